"""What a build changes, topic by topic, against the published generation."""

from pathlib import Path

import duckdb
import pyarrow as pa

from cuda_triage.warehouse.database import Connection, statement
from cuda_triage.warehouse.parquet import view_files
from cuda_triage.warehouse.raw.history import History, Standing

_COMPARED = ("topics", "posts", "topic_outcomes", "error_mentions", "fix_mentions")


def find_changes(db: Connection, published: Path, history: History) -> dict[str, list[int]]:
    """From the published Parquet files, which no analyst's connection can lock."""
    try:
        for table in _COMPARED:
            view_files(db, f"old_{table}", sorted((published / table).glob("*.parquet")) or [published / table])
        return dict(db.execute(statement(__file__, "topic_changes")).fetchall())
    except duckdb.Error:  # The first run, a store restored from raw/, or damage that this build repairs.
        pending = list(history.with_standing(Standing.PENDING))
        return dict(db.execute(statement(__file__, "new_topics"), {"pending": pending}).fetchall())


def change_rows(history: History, run_id: str, latest: dict[str, list[int]]) -> pa.Table:
    runs = [*((entry.run_id, entry.topic_ids) for entry in history.changes), (run_id, latest)]
    groups = [{"run_id": run, "change": kind, "ids": ids} for run, found in runs for kind, ids in found.items()]
    schema = pa.schema({"run_id": pa.string(), "change": pa.string(), "ids": pa.list_(pa.int64())})
    return pa.Table.from_pylist(groups, schema)
