"""DuckDB connections that never reach the network, and the tables' definitions."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.schemas.table import Table
from cuda_triage.schemas.tables import TABLES
from cuda_triage.warehouse.store import require_usable_path

Connection = duckdb.DuckDBPyConnection

_OFFLINE = {"autoinstall_known_extensions": False}
_OLDEST_READER = "v1.2.0"
_MEMORY_LIMIT = "800MB"
# These columns are nine tenths of the file; DuckDB's default would store them almost uncompressed.
_LONG_TEXT = frozenset(["cooked", "text", "code"])


def connect(path: Path | None = None) -> Connection:
    """A writable connection: to a file, which it creates if need be, or else in memory."""
    config: dict[str, str | bool | int | float | list[str]] = {**_OFFLINE}
    if path is not None:
        config["storage_compatibility_version"] = _OLDEST_READER
    return _prepared(duckdb.connect(str(path or ":memory:"), config=config))


def connect_for_building(work: Path) -> Connection:
    """In memory, of which it takes only so much: the rest spills into the folder `work`."""
    return connect().execute(
        f"set memory_limit = '{_MEMORY_LIMIT}'; set preserve_insertion_order = false;"
        f"set enable_external_file_cache = false; set temp_directory = {sql_text(work / 'spill')}"
    )


def connect_for_loading(path: Path, work: Path) -> Connection:
    """Takes much text quickly. A later write through `connect` would spend seconds regrouping the rows."""
    connection = connect_for_building(work)
    # Cores share the work by row groups, and the default size would give a whole forum only two or three.
    connection.execute(
        f"attach {sql_text(path)} as warehouse (storage_version '{_OLDEST_READER}', row_group_size 16384);"
        "use warehouse"
    )
    # Trying these on every text column takes a third of the time, and gives a larger file.
    connection.execute("set disabled_compression_methods = 'fsst,dict_fsst'")
    return connection


def connect_read_only(path: Path) -> Connection:
    with _opening(path):
        return _prepared(duckdb.connect(str(path.resolve()), read_only=True, config={**_OFFLINE}))


def attach_read_only(connection: Connection, path: Path, name: str) -> None:
    with _opening(path):
        connection.execute(f"attach {sql_text(path.resolve())} as {name} (read_only)")


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    require_usable_path(path.parent, is_for_writing=False)
    if not path.exists():
        raise UsageError(f"No warehouse at {path}. Load a source with `cuda-triage run`, or check --data.")
    try:
        yield
    except duckdb.Error as error:
        remedy = (
            "Another program has it open for writing: close it there, or open it read-only."
            if "lock" in str(error).split(str(path.resolve()))[0].lower()
            else "`cuda-triage rebuild` makes a new one from the raw archive."
        )
        raise TriageError(f"Cannot open {path}. {remedy} ({str(error).splitlines()[0]})") from None


def statement(module_file: str, name: str) -> str:
    """From the folder sql/ beside a module."""
    return (Path(module_file).parent / "sql" / f"{name}.sql").read_text("utf-8")


def all_statements(module_file: str) -> str:
    return "\n".join(path.read_text("utf-8") for path in Path(module_file).with_name("sql").glob("*.sql"))


def create_tables(connection: Connection) -> None:
    """Without comments: `create_views` adds those."""
    connection.execute(";".join(map(_create_table, TABLES.values())))


def sql_text(value: object) -> str:
    """A string literal, for the few statements that take no parameters."""
    return "'" + str(value).replace("'", "''") + "'"


def _create_table(table: Table) -> str:
    columns = ", ".join(
        f'"{column.name}" {column.sql_type}' + (" using compression zstd" if column.name in _LONG_TEXT else "")
        for column in table.columns
    )
    return f"create table {table.name} ({columns})"


def _prepared(connection: Connection) -> Connection:
    connection.execute("set enable_progress_bar = false")
    return connection
