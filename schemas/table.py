"""A table is declared once, as a row class; its Arrow schema and its comments follow from that."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, get_args, get_type_hints

import msgspec

if TYPE_CHECKING:
    import pyarrow as pa

# Timestamps are UTC and carry no zone, so a query gives the same answer on every machine.
_SQL_TYPES = {int: "BIGINT", float: "DOUBLE", bool: "BOOLEAN", str: "VARCHAR", datetime: "TIMESTAMP", bytes: "BLOB"}


class Row(msgspec.Struct, gc=False):
    """Base of all row classes. Each field is `Annotated[type, "description"]`."""


@dataclass(frozen=True)
class Column:
    name: str
    python_type: type
    nullable: bool
    description: str

    @property
    def sql_type(self) -> str:
        return _SQL_TYPES[self.python_type]


@dataclass(frozen=True)
class Table:
    name: str
    row: type[Row]
    key: tuple[str, ...]

    @property
    def description(self) -> str:
        return " ".join(inspect.cleandoc(self.row.__doc__ or "").split())

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        hints = get_type_hints(self.row, include_extras=True)
        return tuple(_column(name, hints[name]) for name in self.row.__struct_fields__)

    @cached_property
    def arrow_schema(self) -> pa.Schema:
        import pyarrow as pa  # Slow to import, and commands that only read DuckDB never need it.

        types = {
            int: pa.int64(),
            float: pa.float64(),
            bool: pa.bool_(),
            str: pa.string(),
            datetime: pa.timestamp("us"),
            bytes: pa.binary(),
        }
        return pa.schema([(column.name, types[column.python_type]) for column in self.columns])

    def to_arrow(self, rows: Sequence[Row]) -> pa.Table:
        import pyarrow as pa

        schema = self.arrow_schema
        if not rows:
            return schema.empty_table()
        values = zip(*map(msgspec.structs.astuple, rows), strict=True)
        arrays = [pa.array(column, field.type) for column, field in zip(values, schema, strict=True)]
        return pa.Table.from_arrays(arrays, schema=schema)


def _column(name: str, hint: Any) -> Column:
    declared, description = get_args(hint)
    options = get_args(declared) or (declared,)
    return Column(name, options[0], type(None) in options, description)
