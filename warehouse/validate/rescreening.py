"""Takes out of an older archive what would not be let in today: private records, and what is not forum data."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from cuda_triage.warehouse.raw import archive
from cuda_triage.warehouse.raw.durable import checksum, sync
from cuda_triage.warehouse.raw.journal import Archived, Entry, Input, Journal, Segment
from cuda_triage.warehouse.raw.segments import SegmentWriter, read_segment, segment_path
from cuda_triage.warehouse.store import Store
from cuda_triage.warehouse.validate.arrivals import Tally, screen
from cuda_triage.warehouse.workers import Workers


@dataclass
class _Change:
    segment: Segment | None = None
    records: Counter[str] = field(default_factory=Counter)
    private: Counter[str] = field(default_factory=Counter)
    """These two are what each input's counts gain."""


def rescreen(store: Store, journal: Journal, work: Path, workers: Workers) -> int:
    """Returns how many segments it rewrote. Stopped anywhere, it leaves a whole archive and goes on next time."""
    screened = set(store.screened.read_text(errors="replace").split() if store.screened.exists() else ())
    unscreened = [path for path in sorted(store.segments.glob("*.zst")) if path.stem not in screened]
    paths = [path for path in unscreened if checksum(path) == path.stem]  # Damage is for `verify` to report.
    found = workers.map_all("Screening the archive", partial(_rescreen, work), paths)
    changes = {path.stem: change for path, change in zip(paths, found, strict=True) if change}
    if changes:
        archive.move_in(store, work, [change.segment for change in changes.values() if change.segment])
        journal.rewrite([_changed(entry, changes) for entry in journal.entries])
        for name in changes:
            segment_path(store.segments, name).unlink()
        sync(store.segments)
    archive.mark_screened(store, [path.stem for path in paths if path.stem not in changes])
    return len(changes)


def _rescreen(work: Path, path: Path) -> _Change | None:
    change, writer, is_changed = _Change(), SegmentWriter(), False
    for input_id, group in groupby(read_segment(path), lambda stored: stored.input_id):
        stored = list(group)
        before, tally = [one.raw for one in stored], Tally(Input(input_id=input_id, source=""))
        # Quarantined bytes were promised to be kept, even if nothing else of their file loads.
        after = [record.raw for record, _ in screen(before, tally, None, is_vouched_for=True)]
        is_changed |= after != before
        for number, raw in enumerate(after, stored[0].record_number):
            writer.add(input_id, number, raw)
        change.records[input_id] += tally.input.records - len(before)
        change.private[input_id] += tally.input.private_records
    if is_changed:
        change.segment = writer.save(work)
    return change if is_changed else None


def _changed(entry: Entry, changes: dict[str, _Change]) -> Entry:
    if not isinstance(entry, Archived) or not (
        own := [changes[s.name] for s in entry.segments if s.name in changes]
    ):
        return entry
    segments = [new for old in entry.segments if (new := changes[old.name].segment if old.name in changes else old)]
    remaining = {id_ for segment in segments for id_ in segment.input_ids}
    inputs = [
        replace(
            input_,
            records=input_.records + sum(change.records[input_.input_id] for change in own),
            private_records=input_.private_records + sum(change.private[input_.input_id] for change in own),
        )
        for input_ in entry.inputs
        if input_.input_id in remaining
    ]
    return Archived(entry.run_id, inputs, segments)
