"""The Python API, and a folder for each stage: raw, validate, flatten, triage, load, views, answers.

No stage imports a later one. The API imports what it needs when called, since every import passes here.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from cuda_triage.warehouse.answers.lookup.answer import Answer, ExplainedError
    from cuda_triage.warehouse.store import Store

__all__ = ["classify", "connect", "lookup"]


def classify(text: str, *, rules: str | os.PathLike[str] | None = None) -> list[ExplainedError]:
    """The GPU errors in a log, the root cause first. It needs no warehouse."""
    from cuda_triage.warehouse.answers.lookup.answer import look_up
    from cuda_triage.warehouse.answers.lookup.log_text import text_pieces

    return look_up(text_pieces(text), None, user_rules=Path(rules) if rules else None).errors


def lookup(
    text: str,
    data: str | os.PathLike[str] | None = None,
    *,
    rules: str | os.PathLike[str] | None = None,
    limit: int = 5,
) -> Answer:
    """The answer of `cuda-triage lookup`. `msgspec.to_builtins` turns it into that command's JSON."""
    from cuda_triage.warehouse.answers.lookup.answer import look_up
    from cuda_triage.warehouse.answers.lookup.log_text import text_pieces

    store, folder = _store(data), rules or os.environ.get("CUDA_TRIAGE_RULES")
    user_rules = Path(folder) if folder else store.published_rules
    return look_up(text_pieces(text), store.warehouse, user_rules=user_rules, thread_limit=limit)


def connect(data: str | os.PathLike[str] | None = None) -> DuckDBPyConnection:
    """A read-only connection to the warehouse of a data folder. It never blocks a run."""
    from cuda_triage.warehouse.database import connect_read_only

    return connect_read_only(_store(data).warehouse)


def _store(data: str | os.PathLike[str] | None) -> Store:
    from cuda_triage.warehouse.store import Store

    return Store(Path(data or os.environ.get("CUDA_TRIAGE_DATA") or "data"))
