"""What a small build spends most of its time on, done once: starting DuckDB, and defining the views."""

import tempfile
from functools import cache
from pathlib import Path

import duckdb

from cuda_triage.warehouse.database import connect, create_tables
from cuda_triage.warehouse.views import create_views


@cache
def empty_warehouse_file():
    """The bytes of a DuckDB file with every table and view, and no rows."""
    with tempfile.TemporaryDirectory() as folder:
        with connect(path := Path(folder, "warehouse.duckdb")) as connection:
            create_tables(connection.begin())
            create_views(connection)
            connection.commit()
        return path.read_bytes()


@cache
def _engine(purpose):
    settings = {"threads": 1, "enable_external_file_cache": False, "autoinstall_known_extensions": False}
    return duckdb.connect(config=settings)


class Borrowed:
    """A connection that lets go of its `warehouse` when it closes. Each purpose has settings of its own."""

    def __init__(self, purpose):
        self._engine = _engine(purpose)
        self._connection = self._engine.cursor()

    def __getattr__(self, name):
        return getattr(self._connection, name)

    def execute(self, *arguments):
        self._connection.execute(*arguments)
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._connection.close()
        self._engine.execute("detach database if exists warehouse")
