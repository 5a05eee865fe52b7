"""Validates what the archive holds and no ledger covers yet, and joins all ledgers into the build's own."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from cuda_triage.warehouse.build import Build
from cuda_triage.warehouse.database import connect_for_building, statement
from cuda_triage.warehouse.parquet import copy_to_parquet, view_files
from cuda_triage.warehouse.raw.archive import Selection
from cuda_triage.warehouse.raw.lock import start_of
from cuda_triage.warehouse.raw.segments import StoredRecord
from cuda_triage.warehouse.validate.contents import Contents, Decoded, decode, read
from cuda_triage.warehouse.validate.ledger import LEDGER_TABLES, LedgerWriter, ledger_path
from cuda_triage.warehouse.workers import Workers, batch_bytes, in_batches


def validate_archived(
    build: Build, selections: Sequence[Selection], ledgers: list[str], workers: Workers
) -> list[str]:
    """Returns `ledgers` and the new ones: at least one in all, so that each table has a file."""
    batches = list(in_batches(selections, lambda selection: selection.size_bytes, batch_bytes() // 2))
    ledgers = ledgers + workers.map_all("Validating", partial(_validate, build.work), batches)
    return ledgers or [_validate(build.work, [])]


def join_ledgers(build: Build, names: Sequence[str]) -> None:
    with connect_for_building(build.work) as db:
        for table in LEDGER_TABLES:
            files = [ledger_path(build.work, table.name, name) for name in names]
            files += [ledger_path(build.previous.folder, table.name)] if build.previous else []
            view_files(db, table.name, files)
            copy_to_parquet(db, statement(__file__, f"keep_{table.name}"), ledger_path(build.folder, table.name))


def contents_of(selection: Selection) -> Iterator[tuple[StoredRecord, Decoded, Contents]]:
    loaded_at = None if selection.is_crawled else start_of(selection.run_id)
    for stored in selection.records():
        record = decode(stored.raw)
        yield stored, record, read(record, selection.captured_at[stored.input_id], loaded_at)


def _validate(folder: Path, selections: Sequence[Selection]) -> str:
    ledger = LedgerWriter()
    for selection in selections:
        for found in contents_of(selection):
            ledger.add(selection.run_id, *found)
        ledger.name_segment(selection.path.stem)
    return ledger.save(folder)
