"""The SQL views and macros, one file each."""

from pathlib import Path

from cuda_triage.warehouse.database import Connection, connect_for_loading, sql_text
from cuda_triage.warehouse.views.definitions import MACRO, TABLE_MACRO, VIEW, read_definitions, shared_columns

_COMMENT_TARGETS = {VIEW: "view", MACRO: "macro", TABLE_MACRO: "macro table"}


def add_views(database: Path) -> None:
    """On a connection of its own, so that no view can come to depend on the load's temporary ones."""
    with connect_for_loading(database) as connection:
        connection.begin()
        create_views(connection)
        connection.commit()


def create_views(connection: Connection) -> None:
    """Create every view and macro over the tables, with their comments."""
    definitions = read_definitions()
    statements = [definition.sql for definition in definitions]
    statements += [
        f"comment on {_COMMENT_TARGETS[d.kind]} {d.name} is {sql_text(d.description)}" for d in definitions
    ]
    connection.execute(";\n".join(statements))

    described = {d.name: shared_columns() | d.columns for d in definitions if d.kind == VIEW}
    columns = connection.execute(
        "select table_name, column_name from duckdb_columns()"
        " where database_name = current_database() and list_contains(?, table_name)",
        [list(described)],
    ).fetchall()
    connection.execute(
        ";".join(
            f'comment on column {view}."{column}" is {sql_text(described[view][column])}'
            for view, column in columns
            if column in described[view]
        )
    )
