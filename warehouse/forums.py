"""Several warehouses read as one. Each table is a view of the rows of all, with ids made unique."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import cache
from pathlib import Path

from cuda_triage.schemas.faults import UsageError
from cuda_triage.schemas.table import Column, Table
from cuda_triage.schemas.tables import TABLES
from cuda_triage.warehouse.database import Connection, attach_read_only, sql_text
from cuda_triage.warehouse.views.definitions import definitions_for, read_definitions

log = logging.getLogger(__name__)

ID_STEP = 10**12
"""Of several forums in order of name, the nth has n times this added to its ids."""

_ID_COLUMNS = ("topic_id", "post_id", "user_id", "asker_id", "category_id")
_TABLES_FROM_RULES = ("error_families", "error_causes", "remedies")
# Their ids are checked on opening. A plain sum lets DuckDB find a topic without reading the whole table.
_CHECKED_IDS = {"topics": "topic_id", "listed_topics": "topic_id", "posts": "post_id"}


@dataclass(frozen=True)
class Forum:
    name: str | None
    """Its address without the scheme. Among several, a store that does not know it goes by its folder."""
    url: str | None
    rules_version: str | None
    given: int = 0
    """Its place among the warehouses as they were given, from 0."""
    offset: int = 0
    """What is added to its ids."""


def forum_name(url: str | None) -> str | None:
    return url and url.partition("://")[2]


def locate(forums: Sequence[Forum], id_: int) -> tuple[Forum, int]:
    """The forum that an id of the tables belongs to, and its id there."""
    forum = next((each for each in forums if each.offset <= id_ < each.offset + ID_STEP), None)
    return (forum, id_ - forum.offset) if forum else (forums[0], id_)


def on_forum(forums: Sequence[Forum], topic: int | str | None) -> str:
    """Words to follow a thread, given by its id or address. With one forum there are none."""
    if isinstance(topic, int):
        return f" on {locate(forums, topic)[0].name}" * (len(forums) > 1)
    named = (f" on {forum.name}" for forum in forums if str(topic).startswith(f"{forum.url}/t/"))
    return next(named, "") * (len(forums) > 1)


def refuse_repeats(stores: Sequence[tuple[Path, str | None]]) -> None:
    """Takes each store's folder and forum address."""
    seen: dict[str, Path] = {}
    for folder, url in stores:
        name = (forum_name(url) or "").lower().removeprefix("www.") or str(folder.resolve())
        if name in seen:
            raise UsageError(
                f"{seen[name]} and {folder} hold the same forum, {name}, which would count twice. Leave one out."
            )
        seen[name] = folder


def forums_of(connection: Connection) -> list[Forum]:
    """In order of name."""
    [(united,)] = connection.execute(
        "select count(*) from duckdb_schemas() where schema_name = 'united'"
    ).fetchall()
    if united:
        return [Forum(*row) for row in connection.execute("from united.forums order by all").fetchall()]
    return [_forum(connection, "snapshot", 0)]


def _forum(connection: Connection, table: str, given: int) -> Forum:
    [(url, version)] = connection.execute(f"select max(forum_url), max(rules_version) from {table}").fetchall()
    return Forum(forum_name(url), url, version, given)


def unite(connection: Connection, databases: Sequence[Path], for_sql: str | None = None) -> None:
    """Defines today's tables and views in an empty database. What an earlier release did not store is NULL."""
    forums = []
    for given, database in enumerate(databases):
        attach_read_only(connection, database, f"store_{given}")
        forums.append(_forum(connection, f"store_{given}.snapshot", given))
    definitions = read_definitions() if for_sql is None else definitions_for(for_sql)
    statements, own_ways = [], {}
    if len(forums) > 1:
        folders = [database.parent for database in databases]
        refuse_repeats([(folders[forum.given], forum.url) for forum in forums])
        _check(connection, forums, folders)
        names = {forum: forum.name or str(folders[forum.given]) for forum in forums}
        in_order = enumerate(sorted(forums, key=names.__getitem__), 1)
        forums = [replace(forum, name=names[forum], offset=ID_STEP * place) for place, forum in in_order]
        rows = ", ".join(f"({', '.join(map(_literal, astuple(forum)))})" for forum in forums)
        statements = ["create schema united", f"create view united.forums as values {rows}"]
        own_ways = _by_forum(forums)
    if len({forum.rules_version for forum in forums}) > 1:
        _warn_once(", ".join(f"{forum.name} ({forum.rules_version})" for forum in forums))
    columns = "select database_name, table_name, column_name from duckdb_columns() where not internal"
    stored = set(connection.execute(columns).fetchall())
    widths = Counter(store for store, *_ in stored)
    newest_first = sorted(forums, key=lambda forum: -widths[f"store_{forum.given}"])
    statements += [_union(each, [_rows(each, forum, stored) for forum in newest_first]) for each in TABLES.values()]
    statements += [own_ways.get(each.name) or each.statements() for each in definitions]
    connection.execute(";".join(statements))


@cache
def _warn_once(forums: str) -> None:
    log.warning("Different rules labelled %s. To align them, `cuda-triage rebuild` each with the same.", forums)


def _check(connection: Connection, forums: Sequence[Forum], folders: Sequence[Path]) -> None:
    for forum in forums:
        store, folder = f"store_{forum.given}", folders[forum.given]
        for table, column in _CHECKED_IDS.items():
            if connection.execute(f"select 1 from {store}.{table} where {column} >= {ID_STEP}").fetchone():
                raise UsageError(f"{folder} has a {column} of over 12 digits. Read it by itself.")
        for other in (other.given for other in forums if other != forum and not forum.url):
            if connection.execute(f"from {store}.inputs join store_{other}.inputs using (input_id)").fetchone():
                raise UsageError(
                    f"{folder} names no forum, and holds a file that {folders[other]} holds too. Leave one out or, "
                    "if it is another forum, name it with `cuda-triage run --forum URL`."
                )


def _literal(value: str | int | None) -> str:
    return str(value) if isinstance(value, int) else sql_text(value) if value else "null::varchar"


def _union(table: Table, parts: list[str]) -> str:
    rows = " union all ".join(parts)
    if table.name in _TABLES_FROM_RULES:  # One row for each key, from the first store that has it.
        ranked = " union all ".join(f"select *, {place} as place from ({part})" for place, part in enumerate(parts))
        rows = f"select distinct on ({table.key[0]}) * exclude (place) from ({ranked}) order by place"
    return f"create view {table.name} as {rows}"


def _rows(table: Table, forum: Forum, stored: set[tuple[str, str, str]]) -> str:
    schema = f"store_{forum.given}"

    def value(column: Column) -> str:
        name = f'stored."{column.name}"'
        if column.name == "forum":
            return _literal(forum.name)
        if column.name == "forum_topic_id":
            return "stored.topic_id"
        if (schema, table.name, column.name) not in stored:
            return f"null::{column.sql_type}"
        if not forum.offset:
            return name
        if column.name in ("run_id", "input_id"):
            return f"{sql_text(forum.name)} || ':' || {name}"
        if column.name in _CHECKED_IDS.values() and table.name != "quarantine":
            return f"{name} + {forum.offset}"
        # Bots stay negative. An id that is too long, as a link can have, is NULL.
        if column.name.endswith(_ID_COLUMNS):
            return f"if(abs({name}) < {ID_STEP}, {name} + if({name} < 0, -1, 1) * {forum.offset}, null)"
        return name

    values = ", ".join(f'{value(column)} as "{column.name}"' for column in table.columns)
    has_table = (schema, table.name, table.key[0]) in stored or table.name == "topics"
    return f"select {values} " + (f"from {schema}.{table.name} as stored" if has_table else "where false")


def _by_forum(forums: Sequence[Forum]) -> dict[str, str]:
    """In place of the two definitions that rest on a store having one forum."""
    urls = ", ".join(_literal(forum.url) for forum in forums)
    each = " union all ".join(
        f"(with forum_topics as (from topics where forum = {name})"
        f" select {name} as forum, * from resolution_by_family('forum_topics'))"
        for name in (sql_text(forum.name) for forum in forums)
    )
    return {
        "link_to_topic": f"create macro link_to_topic(id) as [{urls}][id // {ID_STEP}] || '/t/' || id % {ID_STEP}",
        "resolution_by_forum": f"create view resolution_by_forum as {each} order by forum, topics desc, family",
    }
