"""Loads a build's Parquet into a new DuckDB file, and adds the tables that span the whole store."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import msgspec
import pyarrow as pa

from cuda_triage.schemas.table import Row
from cuda_triage.schemas.tables import TABLES
from cuda_triage.schemas.tables.operations import InputRow, SnapshotRow
from cuda_triage.warehouse.build import Build
from cuda_triage.warehouse.database import Connection, connect_for_loading, create_tables, limit_memory, statement
from cuda_triage.warehouse.flatten.parts import part_folder
from cuda_triage.warehouse.load.changes import change_rows, find_changes
from cuda_triage.warehouse.load.drift import drift_rows
from cuda_triage.warehouse.parquet import copy_to_parquet, view_files
from cuda_triage.warehouse.raw import journal
from cuda_triage.warehouse.raw.history import ArchivedInput, History, finished_run
from cuda_triage.warehouse.validate.ledger import LEDGER_TABLES, ledger_path


def load_tables(
    build: Build,
    published: Path,
    history: History,
    run_id: str,
    counts: journal.Counts,
    judged_inputs: Collection[str],
) -> tuple[journal.Counts, journal.Changed]:
    """Returns the run's counts, completed, and its changes. Its row is written as if it were published."""
    with connect_for_loading(build.database) as db:
        limit_memory(db, build.work)
        db.begin()  # One transaction, since each commit waits for the disk.
        create_tables(db)
        finished = _load_parts(db, build)
        _load_store_wide(db, build, history)
        counts = _completed(db, counts, judged_inputs)
        finish = journal.Finished(run_id, datetime.now(UTC), "published", None, counts)
        runs = {**history.runs, run_id: finished_run(history.runs[run_id], finish)}
        _insert(db, "runs", list(runs.values()))
        _insert(db, "schema_drift", drift_rows(db, list(runs.values())))
        db.commit()
        changes = find_changes(db, published, history)  # Outside the transaction, which its failure would end.
        db.register("changes", change_rows(history, run_id, changes))
        db.execute("insert into topic_changes by name select run_id, change, unnest(ids) as topic_id from changes")
        for table in TABLES.keys() - finished:
            copy_to_parquet(db, f"from {table}", build.folder / "parquet" / table / "part-0.parquet")
    return counts, journal.Changed(run_id, changes)


def _load_parts(db: Connection, build: Build) -> set[str]:
    """Returns the tables that earlier stages have finished."""

    def view(name: str, table: str) -> None:
        view_files(db, name, sorted(part_folder(build.folder, table).glob("*.parquet")))

    finished = {folder.name for folder in (build.folder / "parquet").iterdir()}
    for table in sorted(finished):
        view("part_rows", table)
        db.execute(f"insert into {table} by name from part_rows")
    view("derived_topics", "topics")
    view("merges", "merges")
    view("superseded", "superseded")
    for ledger in LEDGER_TABLES:
        view_files(db, ledger.name, [ledger_path(build.folder, ledger.name)])
    return finished


def _load_store_wide(db: Connection, build: Build, history: History) -> None:
    _insert(db, "snapshot", [_snapshot_row(build, history)])
    inputs = [_input_row(archived) for archived in history.active_inputs().values()]
    db.register("journal_inputs", TABLES["inputs"].to_arrow(inputs))
    gone = [{"topic_id": id_, "gone_at": entry.at} for entry in history.gone for id_ in entry.topic_ids]
    db.register(
        "gone", pa.Table.from_pylist(gone, pa.schema({"topic_id": pa.int64(), "gone_at": pa.timestamp("us")}))
    )
    for step in ("load_references", "load_topics", "load_accounts"):
        db.execute(statement(__file__, step))


def _completed(db: Connection, counts: journal.Counts, judged_inputs: Collection[str]) -> journal.Counts:
    db.register("judged_inputs", pa.table({"input_id": pa.array(list(judged_inputs), pa.string())}))
    result = db.execute(statement(__file__, "run_counts"))
    found = dict(zip([column[0] for column in result.description], result.fetchall()[0], strict=True))
    # Files with nothing to archive were counted on arrival, and have no row in inputs.
    for name in ("records_read", "records_skipped", "records_private"):
        found[name] += getattr(counts, name)
    return msgspec.structs.replace(counts, **found)


def _insert(db: Connection, table: str, rows: Sequence[Row]) -> None:
    db.register("new_rows", TABLES[table].to_arrow(rows))
    db.execute(f"insert into {table} by name from new_rows")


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
