"""Measures each table in Parquet and in DuckDB, for the parquet suite to compare."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from cuda_triage.schemas.table import Table
from cuda_triage.schemas.tables import TABLES
from cuda_triage.warehouse.database import Connection
from cuda_triage.warehouse.parquet import reading

# A row count and a sum of row hashes, which no order of rows changes.
_Measure = tuple[int, str]
# A message that quotes the damaged bytes can itself fail to decode.
_UNREADABLE = (duckdb.Error, pa.ArrowException, OSError, UnicodeDecodeError)


class _BadFile(Exception):
    pass


def measure_parquet(
    connection: Connection, parquet: Path, *, every_column: bool, without: Collection[str] = ()
) -> None:
    """Fill the temporary table `parquet`. Hashing every column reads all the text; keys alone are quick."""
    for table in [table for table in TABLES.values() if table.name not in without]:
        columns = [column.name for column in table.columns] if every_column else list(table.key)
        in_duckdb = _measure(connection, table.name, columns)
        try:
            row = [None, *in_duckdb, *_measure_folder(connection, parquet / table.name, table, columns)]
        except _BadFile as error:
            row = [str(error), *in_duckdb, None, None]
        connection.execute("insert into parquet values (?, ?, ?, ?, ?, ?)", [table.name, *row])


def _measure_folder(connection: Connection, folder: Path, table: Table, columns: list[str]) -> _Measure:
    files = sorted(folder.glob("*.parquet"))
    if not files:
        raise _BadFile(f"parquet/{table.name}/ holds no Parquet file")
    for file in files:
        with _naming(file):
            schema = pq.read_schema(file)
            if (schema.names, schema.types) != (table.arrow_schema.names, table.arrow_schema.types):
                raise _BadFile(f"parquet/{table.name}/{file.name} does not have the table's columns and types")
    try:
        return _measure(connection, reading(files), columns)
    except _UNREADABLE:
        # One query for all files is far quicker, but its error need not say which is at fault.
        for file in files:
            with _naming(file):
                _measure(connection, reading([file]), columns)
        raise


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    try:
        yield
    except _UNREADABLE as error:
        reason = str(error).strip().partition("\n")[0].replace(str(file), file.name)
        raise _BadFile(f"parquet/{file.parent.name}/{file.name} cannot be read: {reason}") from None


def _measure(connection: Connection, source: str, columns: list[str]) -> _Measure:
    listed = ", ".join(f'"{name}"' for name in columns)
    [(rows, digest)] = connection.execute(f"select count(*), sum(hash({listed})) from {source}").fetchall()
    return rows, str(digest or 0)
