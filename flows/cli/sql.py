"""`cuda-triage sql`."""

import csv
import json
import shutil
import sys
from enum import StrEnum
from itertools import islice
from typing import Annotated

import typer

from cuda_triage.flows.cli.options import RawCells, Stores
from cuda_triage.flows.cli.terminal import SAMPLE_NOTICE
from cuda_triage.warehouse.answers.query import QueryResult, ask, jsonable
from cuda_triage.warehouse.answers.spreadsheet import defuse
from cuda_triage.warehouse.answers.wording import printable
from cuda_triage.warehouse.store import stores_at

_TABLE_ROWS = 200
_MOST_ROWS_COUNTED = 10_000
_LONGEST_CELL = 300


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


Query = Annotated[str, typer.Argument(metavar="QUERY", help="DuckDB SQL, or - to read it from standard input.")]
FormatOption = Annotated[Format, typer.Option("--format", help=f"A table shows the first {_TABLE_ROWS} rows.")]


def sql(
    query: Query, data: Stores = None, output: FormatOption = Format.TABLE, raw_cells: RawCells = False
) -> None:
    """Run read-only SQL on the warehouse."""
    databases = [store.warehouse for store in stores_at(data)]
    with ask(databases, sys.stdin.read() if query == "-" else query) as answer:
        if output is Format.CSV:
            _write_csv(answer, raw_cells)
        elif output is Format.JSON:
            _write_json(answer)
        else:
            _write_table(answer)
        if answer.is_sample:
            print(SAMPLE_NOTICE, file=sys.stderr)


def _write_csv(answer: QueryResult, raw_cells: bool) -> None:
    def cell(value: object) -> object:
        if isinstance(value, list | dict):
            value = json.dumps(jsonable(value), ensure_ascii=False)
        if not isinstance(value, str):
            return value
        value = value if raw_cells else defuse(value)
        return printable(value) if is_terminal else value

    is_terminal = sys.stdout.isatty()
    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    writer = csv.writer(sys.stdout)
    writer.writerow(map(cell, answer.columns))
    writer.writerows(map(cell, row) for row in answer.rows)


def _write_json(answer: QueryResult) -> None:
    """ASCII only, so that no control character reaches a terminal."""
    separator = "\n"
    sys.stdout.write("[")
    for row in answer.rows:
        sys.stdout.write(separator + json.dumps(dict(zip(answer.columns, map(jsonable, row), strict=True))))
        separator = ",\n"
    sys.stdout.write("\n]\n")


def _write_table(answer: QueryResult) -> None:
    """Columns side by side where they fit, and otherwise each row as a block, so that no value is cut."""
    from rich.cells import cell_len

    rows = [[_shown(value) for value in row] for row in islice(answer.rows, _TABLE_ROWS)]
    names = [printable(name) for name in answer.columns]
    widths = [max(map(cell_len, column)) for column in zip(names, *rows, strict=True)]
    if not sys.stdout.isatty() or sum(widths) + 2 * len(widths) <= shutil.get_terminal_size().columns:
        for cells in (names, ["-" * width for width in widths], *rows):
            padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True))
            print("  ".join(padded).rstrip())
    else:
        label_width = max(map(len, names))
        for number, cells in enumerate(rows, 1):
            print(f"--- row {number}")
            print("\n".join(f"{name:{label_width}}  {cell}" for name, cell in zip(names, cells, strict=True)))
    if more := sum(1 for _ in islice(answer.rows, _MOST_ROWS_COUNTED)):
        count = f"{more:,}" if more < _MOST_ROWS_COUNTED else f"at least {more:,}"
        print(f"... and {count} more rows; --format csv or json gives them all.")
    elif not rows:
        print("(no rows)")


def _shown(value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, float):
        return f"{value:.4f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 else f"{value:.3g}"
    text = " ".join(printable(value).split())
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "..."
