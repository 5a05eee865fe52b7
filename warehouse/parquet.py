"""Writes Parquet files, and shows them to DuckDB."""

import glob
import secrets
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cuda_triage.warehouse.database import Connection, sql_text

_FREE_TEXT = frozenset(["cooked", "text", "code", "evidence", "prose", "markup"])
_TINY_BYTES = 4096  # Less would save no disk block, and packing it doubles the time.


def new_part_name() -> str:
    """Random, so that a batch tried again after its worker died cannot meet half-written files."""
    return f"part-{secrets.token_hex(8)}"


def write_parquet(table: pa.Table, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    short = [name for name in table.column_names if name not in _FREE_TEXT]
    codec = "zstd" if table.nbytes > _TINY_BYTES else "none"
    pq.write_table(table, path, compression=codec, use_dictionary=short, write_statistics=short)


def read_parquet(path: Path, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read(columns, use_threads=False)


def reading(files: Iterable[Path]) -> str:
    # DuckDB reads each path as a pattern, and a data folder may be named `run[1]`.
    paths = ", ".join(sql_text(glob.escape(str(path))) for path in files)
    return f"read_parquet([{paths}], hive_partitioning = false)"


def view_files(connection: Connection, name: str, files: Iterable[Path]) -> None:
    connection.execute(f"create or replace temp view {name} as from {reading(files)}")


def copy_to_parquet(connection: Connection, query: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    connection.execute(f"copy ({query}\n) to {sql_text(path)} (format parquet, compression zstd)")
