"""Hashes of the installed code, by which a build knows what it must derive again."""

import ast
import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from cuda_triage import schemas, warehouse
from cuda_triage.schemas.table import Table

WAREHOUSE, SCHEMAS = Path(warehouse.__path__[0]), Path(schemas.__path__[0])


@cache
def code_version() -> str:
    """Changes with any edit."""
    return digest(path.read_bytes() for path in _files(SCHEMAS, WAREHOUSE))


@cache
def logic_version(sources: tuple[Path, ...], tables: tuple[Table, ...]) -> str:
    """Changes with what the sources do and with the tables' columns, but not with a comment."""
    columns = [(table.name, column.name, column.sql_type) for table in tables for column in table.columns]
    return digest([repr(columns).encode(), *map(_logic, _files(*sources))])


def digest(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(content).digest() for content in contents)).hexdigest()[:16]


def _files(*sources: Path) -> Iterator[Path]:
    for source in sources:
        paths = sorted(source.rglob("[!.]*.*")) if source.is_dir() else [source]
        yield from (path for path in paths if path.parent.name != "__pycache__")


def _logic(path: Path) -> bytes:
    content = path.read_bytes()
    if path.suffix == ".py":
        tree = ast.parse(content)
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                node.body = [statement for statement in node.body if not _is_docstring(statement)]
        return ast.dump(tree).encode()
    if path.suffix == ".sql":
        return re.sub(rb"(?m)^ *--.*\n", b"", content)
    return b"" if path.suffix == ".toml" else content  # Rules are hashed as they are read.


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
