"""Reads the .sql files, and creates what they define.

A file holds one statement and is named after what it creates. Its opening comment is the description;
after a line `-- Columns:` come `-- name: meaning` lines for the columns that columns.toml does not describe.
"""

import re
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from cuda_triage.warehouse.database import Connection, sql_text

VIEW, MACRO, TABLE_MACRO = "view", "macro", "table macro"

_COMMENT_TARGETS = {VIEW: "view", MACRO: "macro", TABLE_MACRO: "macro table"}
_SCOPE = "with topics as (from topics_in_scope(since, until, category, tag))"
_FOLDER = Path(__file__).parent
_COLUMN = re.compile(r"^(\w+): (.+(?:\n  .+)*)", re.MULTILINE)
_COMMENT_OR_TEXT = re.compile(r"--.*|'[^']*'")
_RELATION_OR_CALL = re.compile(r"\b(?:from|join)\s+(\w+)|\b(\w+)\(")
_MACRO_HEAD = re.compile(r"create macro \w+\((.*?)\) as( table)?\b", re.DOTALL)


@dataclass(frozen=True)
class Definition:
    name: str
    kind: str
    parameters: str
    description: str
    columns: dict[str, str]
    sql: str


@cache
def read_definitions() -> tuple[Definition, ...]:
    """Every view and macro, each after those that it uses."""
    by_name = {path.stem: _read(path) for path in sorted(_FOLDER.rglob("*.sql"))}
    uses = {name: sorted(_names_in(d.sql) & (by_name.keys() - {name})) for name, d in by_name.items()}
    ordered = [by_name[name] for name in TopologicalSorter(uses).static_order()]
    return tuple(_scoped(d, ordered, uses) if _SCOPE in d.sql else d for d in ordered)


def _scoped(macro: Definition, ordered: list[Definition], uses: dict[str, list[str]]) -> Definition:
    """A view cannot see a macro's own `topics`, so the views that it rests on are written into it."""
    needed = {macro.name}
    for definition in reversed(ordered):
        needed.update(uses[definition.name] if definition.name in needed else ())
    views = [d for d in ordered if d.kind == VIEW and d.name in needed]
    steps = "".join(
        f",\n{view.name} as ({view.sql.removeprefix(f'create view {view.name} as')}\n)" for view in views
    )
    return replace(macro, sql=macro.sql.replace(_SCOPE, _SCOPE + steps))


@cache
def shared_columns() -> dict[str, str]:
    """Descriptions of the columns that mean the same in several views."""
    return tomllib.loads((_FOLDER / "columns.toml").read_text(encoding="utf-8"))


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


def _read(path: Path) -> Definition:
    header, create, rest = path.read_text(encoding="utf-8").partition("\ncreate ")
    sql = (create + rest).strip().removesuffix(";")
    comment = "\n".join(line[len("-- ") :] for line in header.splitlines())
    description, _, columns = comment.partition("\nColumns:\n")
    macro = _MACRO_HEAD.match(sql)
    return Definition(
        name=path.stem,
        kind=VIEW if macro is None else TABLE_MACRO if macro[2] else MACRO,
        parameters=_one_line(macro[1]) if macro else "",
        description=_one_line(description),
        columns={name: _one_line(meaning) for name, meaning in _COLUMN.findall(columns)},
        sql=sql,
    )


def _names_in(sql: str) -> set[str]:
    return {relation or call for relation, call in _RELATION_OR_CALL.findall(_COMMENT_OR_TEXT.sub("", sql))}


def _one_line(text: str) -> str:
    return " ".join(text.split())
