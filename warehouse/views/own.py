"""A user's own views and macros, from views/*.sql in their rules folder."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb

from cuda_triage.schemas.faults import UsageError
from cuda_triage.schemas.tables import TABLES
from cuda_triage.warehouse.database import Connection, connect, create_tables
from cuda_triage.warehouse.raw.rules import rule_text
from cuda_triage.warehouse.views.definitions import create_views, read_definitions

_SECONDS_VARIABLE, _SECONDS = "CUDA_TRIAGE_VIEW_SECONDS", "120"
_COMMENT = re.compile(r"\s+|--.*|/\*[\s\S]*?\*/")
_CREATE = re.compile(
    r"create +(?:or +replace +)?(view|macro|function) +(?:if +not +exists +)?"
    r'(?:(?:"[^"]+"|\w+) *\. *)*("[^"]+"|\w+)',
    re.IGNORECASE,
)


def empty_warehouse(folder: Path) -> Connection:
    connection = connect()
    create_tables(connection)
    create_views(connection, with_comments=False)
    create_own_views(connection, folder)
    return connection


def create_own_views(connection: Connection, folder: Path, *, is_tried: bool = True) -> None:
    """They may use each other, in any order of files. Each view is run once, so that none fails later."""
    waiting = [each for path in sorted(folder.glob("views/[!.]*.sql")) for each in _statements(connection, path)]
    while waiting:
        faults = []
        for path, sql, view in waiting:
            try:
                connection.execute(sql)
            except (duckdb.CatalogException, duckdb.BinderException) as error:
                faults.append(((path, sql, view), error))
                continue
            except duckdb.Error as error:
                raise _broken(path, error) from None
            try:
                _try_view(connection, view if view and is_tried else "(select 1)")
            except (duckdb.Error, TimeoutError) as error:
                raise _broken(path, error) from None
        if len(faults) == len(waiting):
            # One that only lacks another of theirs is not the one to mend.
            names = [str(view).strip('"').lower() for *_, view in waiting]
            (path, *_), fault = min(
                faults, key=lambda pair: any(f"name {n} does" in str(pair[1]).lower() for n in names)
            )
            raise _broken(path, fault)
        waiting = [statement for statement, _ in faults]


def _try_view(connection: Connection, view: str) -> None:
    """In another thread, since a query that never ends would keep Ctrl-C from this one."""
    if not (seconds := os.environ.get(_SECONDS_VARIABLE) or _SECONDS).isdecimal():
        raise UsageError(f"${_SECONDS_VARIABLE} must be a whole number of seconds.")
    with ThreadPoolExecutor(1) as executor:
        query = executor.submit(connection.execute, f"select max(hash(each_row)) from {view} as each_row")
        try:
            query.result(int(seconds))
        except TimeoutError:
            raise TimeoutError(f"{view} takes over {seconds} seconds, the limit in ${_SECONDS_VARIABLE}") from None
        finally:
            if not query.done():
                connection.interrupt()


def _statements(connection: Connection, path: Path) -> list[tuple[Path, str, str | None]]:
    """Each with the view that it creates, if any. A bare query becomes a view with its file's name."""
    try:
        parsed = connection.extract_statements(rule_text(path))
    except duckdb.Error as error:
        raise _broken(path, error) from None
    if not parsed:
        raise _broken(path, "it holds no statement")
    statements = []
    for statement in parsed:
        sql = statement.query
        if statement.type == duckdb.StatementType.SELECT:
            sql = f'create view "{path.stem}" as {sql}'
        words = _COMMENT.sub(" ", sql).strip()
        created = _CREATE.match(words)
        if not (created or words.lower().startswith("comment on")):
            raise _broken(path, "it may hold only a query, or create view, create macro and comment on")
        if created and _is_built_in(connection, created[1].lower(), created[2].strip('"').lower()):
            raise _broken(path, f"{created[2]} is built in. Give yours another name")
        statements.append((path, sql, created[2] if created and created[1].lower() == "view" else None))
    return statements


def _is_built_in(connection: Connection, kind: str, name: str) -> bool:
    """Ours, or DuckDB's: an own macro `year` would change every view that calls year()."""
    catalog, column = ("duckdb_views()", "view_name") if kind == "view" else ("duckdb_functions()", "function_name")
    duckdbs = connection.execute(f"select 1 from {catalog} where internal and lower({column}) = ?", [name])
    return bool(duckdbs.fetchall()) or name in {*TABLES, *(each.name for each in read_definitions())}


def _broken(path: Path, cause: object) -> UsageError:
    return UsageError(f"views/{path.name} in the rules folder is broken: {str(cause).splitlines()[0]}")
