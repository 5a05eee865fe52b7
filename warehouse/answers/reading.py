"""Reading a published warehouse."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from cuda_triage.schemas.faults import TriageError
from cuda_triage.warehouse.database import Connection, connect_read_only

Record = dict[str, Any]

SAMPLE_NOTICE = "This is the made-up sample: its threads, people and figures are not real."


@contextmanager
def open_warehouse(database: Path) -> Iterator[Connection]:
    with connect_read_only(database) as connection:
        try:
            yield connection
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            raise TriageError(
                f"{database} lacks something that this release reads. `cuda-triage rebuild` brings it up to date. "
                f"({str(error).splitlines()[0]})"
            ) from None


def records(connection: Connection, query: str, parameters: Record | None = None) -> list[Record]:
    cursor = connection.execute(query, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def snapshot(connection: Connection) -> Record:
    """What built the tables; all NULL if the warehouse does not say."""
    return records(connection, "select snapshot.* from (select 1) left join snapshot on true")[0]
