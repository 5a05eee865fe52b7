"""How fresh a store is, from its journal. It opens no database, so it answers whoever holds that."""

from datetime import datetime, timedelta

import msgspec

from cuda_triage.schemas.tables.operations import RunRow
from cuda_triage.warehouse.raw.format import require_store
from cuda_triage.warehouse.raw.history import left_out, read_history
from cuda_triage.warehouse.raw.lock import running_run_id
from cuda_triage.warehouse.store import Store


class Status(msgspec.Struct, kw_only=True):
    forum_url: str | None
    format_version: int
    is_sample: bool
    is_stale: bool
    last_success_at: datetime | None
    """When sources were last read with success, whether or not they held anything new."""
    published_at: datetime | None
    topics: int | None
    posts: int | None
    rules: str | None
    """The folder that the kept rules came from."""
    rule_files: list[str]
    corrections: int
    warnings: list[str]
    runs: list[RunRow]
    """Newest first."""


def read_status(store: Store, now: datetime, max_age: timedelta | None) -> Status:
    format_version = require_store(store)
    history = read_history(store)
    runs = list(reversed(history.runs.values()))
    if runs and runs[0].finished_at is None and runs[0].run_id == running_run_id(store):
        runs[0].status = "running"
    # A rebuild reads no source, so it makes nothing fresher.
    successes = (run for run in runs if run.command == "run" and run.sources and not run.is_forgotten)
    last_success_at = next((run.finished_at for run in successes if run.status in ("published", "unchanged")), None)
    published = next((run for run in runs if run.status == "published"), None)
    is_too_old = max_age is not None and (last_success_at is None or now - last_success_at > max_age)
    warnings = list(map(left_out, history.blocked_runs()))
    if store.current.resolve().name in history.runs_before_erasure:
        warnings.append("An erasure is not finished. `cuda-triage rebuild`, or any other run, finishes it.")
    if store.stray_wal.exists():
        warnings.append(
            f"{store.stray_wal} is a stray write-ahead log from a DuckDB client older than 1.5, and such clients "
            "replay it over the published tables. Close that client, delete the file, and connect read-only."
        )
    if not store.warehouse.exists():
        warnings.append("No warehouse is published.")
    return Status(
        forum_url=history.forum.url if history.forum else None,
        format_version=format_version,
        is_sample=history.holds_sample(),
        is_stale=is_too_old or not store.warehouse.exists(),
        last_success_at=last_success_at,
        published_at=published.finished_at if published else None,
        topics=published.topics if published else None,
        posts=published.posts if published else None,
        rules=history.rules.source,
        rule_files=list(history.rules.files),
        corrections=len(history.corrections),
        warnings=warnings,
        runs=runs,
    )
