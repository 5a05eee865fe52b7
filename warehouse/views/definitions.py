"""Reads the .sql files, and creates what they define.

A file holds one statement and is named after what it creates. Its opening comment is the description;
after a line `-- Columns:` come `-- name: meaning` lines for the columns that columns.toml does not describe.
A table macro that takes only `topics_table` also gives a view of its name, over all topics.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from cuda_triage.schemas.tables import TABLES
from cuda_triage.warehouse.database import Connection, sql_text

VIEW, MACRO, TABLE_MACRO = "view", "macro", "table macro"

_COMMENT_TARGETS = {VIEW: "view", MACRO: "macro", TABLE_MACRO: "macro table"}
_TOPICS = "topics_table"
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

    def statements(self, create: str = "create") -> str:
        view = f";{create} view {self.name} as from {self.name}('topics')"
        return create + self.sql.removeprefix("create") + view * (self.parameters == _TOPICS)


@cache
def read_definitions() -> tuple[Definition, ...]:
    """Every view and macro, each after those that it uses."""
    by_name = {path.stem: _read(path) for path in sorted(_FOLDER.rglob("*.sql"))}
    uses = {name: sorted(_names_in(d.sql) & (by_name.keys() - {name})) for name, d in by_name.items()}
    return tuple(by_name[name] for name in TopologicalSorter(uses).static_order())


def definitions_for(sql: str) -> list[Definition]:
    """Those that it uses, directly or through others, each after those that it uses."""
    names = _names_in(sql)
    for definition in reversed(read_definitions()):
        if definition.name in names:
            names |= _names_in(definition.sql)
    return [definition for definition in read_definitions() if definition.name in names]


@cache
def shared_columns() -> dict[str, str]:
    """Descriptions of the columns that mean the same in several views."""
    return tomllib.loads((_FOLDER / "columns.toml").read_text(encoding="utf-8"))


def create_views(connection: Connection, *, with_comments: bool = True) -> None:
    """Create every view and macro over the tables. The comments are on the tables too."""
    definitions = read_definitions()
    connection.execute(";\n".join(definition.statements() for definition in definitions))
    if not with_comments:
        return
    comments = [(f"{_COMMENT_TARGETS[d.kind]} {d.name}", d.description) for d in definitions]
    comments += [(f"macro table {d.name}", d.description) for d in definitions if d.parameters == _TOPICS]
    comments += [(f"table {name}", table.description) for name, table in TABLES.items()]
    meanings = {d.name: shared_columns() | d.columns for d in definitions if d.kind == VIEW}
    meanings |= {name: {c.name: c.description for c in table.columns} for name, table in TABLES.items()}
    columns = "select table_name, column_name from duckdb_columns() where database_name = current_database()"
    for owner, column in connection.execute(columns).fetchall():
        if meaning := meanings.get(owner, {}).get(column):
            comments.append((f'column {owner}."{column}"', meaning))
    connection.execute(";".join(f"comment on {target} is {sql_text(text)}" for target, text in comments))


def _read(path: Path) -> Definition:
    header, create, rest = path.read_text(encoding="utf-8").partition("\ncreate ")
    sql = (create + rest).strip().removesuffix(";")
    comment = "\n".join(line[len("-- ") :] for line in header.splitlines())
    description, _, columns = comment.partition("\nColumns:\n")
    macro = _MACRO_HEAD.match(sql)
    return Definition(
        name=path.stem,
        kind=VIEW if macro is None or macro[1] == _TOPICS else TABLE_MACRO if macro[2] else MACRO,
        parameters=_one_line(macro[1]) if macro else "",
        description=_one_line(description),
        columns={name: _one_line(meaning) for name, meaning in _COLUMN.findall(columns)},
        sql=sql,
    )


def _names_in(sql: str) -> set[str]:
    return {relation or call for relation, call in _RELATION_OR_CALL.findall(_COMMENT_OR_TEXT.sub("", sql))}


def _one_line(text: str) -> str:
    return " ".join(text.split())
