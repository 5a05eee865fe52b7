"""Writes the Parquet of the tables that span the whole store, and loads every table's into a new DuckDB file."""

from collections.abc import Collection
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from cuda_triage.schemas.tables import TABLES
from cuda_triage.schemas.tables.operations import InputRow, SnapshotRow
from cuda_triage.warehouse.build import Build
from cuda_triage.warehouse.database import Connection, connect_for_loading, create_tables, statement
from cuda_triage.warehouse.flatten.parts import Part, part_folder
from cuda_triage.warehouse.load.changes import change_rows, find_changes
from cuda_triage.warehouse.load.drift import drift_rows
from cuda_triage.warehouse.parquet import reading, view_files, write_parquet
from cuda_triage.warehouse.raw import journal
from cuda_triage.warehouse.raw.history import ArchivedInput, History, finished_run
from cuda_triage.warehouse.validate.ledger import LEDGER_TABLES

# Each has a query in sql/, which may read those before it.
_DERIVED = ("listed_topics", "categories", "users", "topics", "snapshot", "inputs", "quarantine")


def load_tables(
    build: Build,
    published: Path,
    history: History,
    run_id: str,
    counts: journal.Counts,
    judged_inputs: Collection[str],
) -> tuple[journal.Counts, journal.Changed]:
    """Returns the run's counts, completed, and its changes. Its row is written as if it were published."""
    build.database.unlink(missing_ok=True)  # An earlier try's.
    with connect_for_loading(build.database, build.work) as db:
        db.begin()  # One transaction, since each commit waits for the disk.
        create_tables(db)
        for table in sorted(TABLES.keys() - {*_DERIVED, "runs", "schema_drift", "topic_changes"}):
            _load(db, build, table)
        _add_store_wide(db, build, history)
        counts = _completed(db, counts, judged_inputs)
        finish = journal.Finished(run_id, datetime.now(UTC), "published", None, counts)
        runs = {**history.runs, run_id: finished_run(history.runs[run_id], finish)}
        _add(db, build, "runs", TABLES["runs"].to_arrow(list(runs.values())))
        _add(db, build, "schema_drift", TABLES["schema_drift"].to_arrow(drift_rows(db, list(runs.values()))))
        db.commit()
        changes = find_changes(db, published, history)  # Outside the transaction, which its failure would end.
        db.register("changes", change_rows(history, run_id, changes))
        _add(db, build, "topic_changes", db.sql("select run_id, change, unnest(ids) as topic_id from changes"))
    return counts, journal.Changed(run_id, changes)


def _load(db: Connection, build: Build, table: str) -> None:
    parts = sorted(part_folder(build.folder, table).glob("*.parquet"))
    if parts and not any(pq.read_metadata(part).num_rows for part in parts):
        return  # Far quicker than loading no rows. A table without any file is a fault, and fails below.
    db.execute(f"insert into {table} by name from {reading(parts)}")


def _add(db: Connection, build: Build, table: str, rows: object) -> None:
    """`rows` is anything that Arrow can read."""
    schema = TABLES[table].arrow_schema
    write_parquet(pa.table(rows).select(schema.names).cast(schema), Part(build.folder, "part-0").path(table))
    _load(db, build, table)


def _add_store_wide(db: Connection, build: Build, history: History) -> None:
    for name in ("merged_topics", "superseded", *(ledger.name for ledger in LEDGER_TABLES)):
        view_files(db, name, part_folder(build.folder, name).glob("*.parquet"))
    db.register("build", TABLES["snapshot"].to_arrow([_snapshot_row(build, history)]))
    inputs = [_input_row(archived) for archived in history.active_inputs().values()]
    db.register("journal_inputs", TABLES["inputs"].to_arrow(inputs))
    gone = [{"topic_id": id_, "gone_at": entry.at} for entry in history.gone for id_ in entry.topic_ids]
    schema = pa.schema({"topic_id": pa.int64(), "gone_at": pa.timestamp("us")})
    db.register("gone", pa.Table.from_pylist(gone, schema))
    db.execute(statement(__file__, "outdated_records"))
    for table in _DERIVED:
        _add(db, build, table, db.sql(statement(__file__, f"derive_{table}")))


def _completed(db: Connection, counts: journal.Counts, judged_inputs: Collection[str]) -> journal.Counts:
    result = db.execute(statement(__file__, "run_counts"), {"judged": list(judged_inputs)})
    found = dict(zip([column[0] for column in result.description], result.fetchall()[0], strict=True))
    # Files with nothing to archive were counted on arrival, and have no row in inputs.
    for name in ("records_read", "records_skipped", "records_private"):
        found[name] += getattr(counts, name)
    return msgspec.structs.replace(counts, **found)


def _snapshot_row(build: Build, history: History) -> SnapshotRow:
    return SnapshotRow(
        forum_url=history.forum.url if history.forum else None,
        as_of=None,
        rules_version=build.recipe.rules_version,
        software_version=version("cuda-triage"),
        is_sample=history.holds_sample(),
        topics_archived=0,
        posts_merged=0,
    )


def _input_row(archived: ArchivedInput) -> InputRow:
    return InputRow(
        input_id=archived.input.input_id,
        source=archived.input.source,
        run_id=archived.run_id,
        captured_at=archived.captured_at,
        size_bytes=archived.input.size_bytes,
        records_read=archived.input.records,
        records_private=archived.input.private_records,
        records_loaded=0,
        records_superseded=0,
        records_skipped=0,
        records_quarantined=0,
    )
