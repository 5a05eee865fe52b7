"""Takes out of the archive what would not be let in today: what is private, erased or not forum data."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from cuda_triage.warehouse.raw import archive
from cuda_triage.warehouse.raw.durable import checksum, sync
from cuda_triage.warehouse.raw.format import write_format
from cuda_triage.warehouse.raw.history import History, replay
from cuda_triage.warehouse.raw.journal import Access, Archived, Entry, Input, Journal, Segment
from cuda_triage.warehouse.raw.lock import start_of
from cuda_triage.warehouse.raw.readings import forget_answers
from cuda_triage.warehouse.raw.segments import SegmentWriter, read_segment, segment_path
from cuda_triage.warehouse.store import Store
from cuda_triage.warehouse.validate.arrivals import Tally, screen
from cuda_triage.warehouse.workers import Workers

_Times = tuple[datetime | None, datetime | None]
"""When an input was captured, and when it was loaded."""


@dataclass
class _Screened:
    gains: list[Input]
    """What each input gains, in counts and in what it says of access."""
    is_changed: bool
    segment: Segment | None
    """What is left, if it is changed."""


def rescreen(store: Store, journal: Journal, proposals: Sequence[Entry], work: Path, workers: Workers) -> bool:
    """Returns whether it changed a segment. Stopped anywhere, it leaves a whole archive and goes on next time.

    One pass can learn of a restriction that the next must apply.
    """
    is_changed = False
    while True:
        history = replay([*journal.entries, *proposals])
        access = history.access()
        # Damage is for `verify` to report.
        paths = [path for path in archive.unscreened(store, access) if checksum(path) == path.stem]
        if not paths:
            return is_changed
        if topics := dict(access.restricted()[1]):
            forget_answers(store, topics)
        results = workers.map_all("Screening the archive", partial(_rescreen, work, access, _times(history)), paths)
        found = {path.stem: result for path, result in zip(paths, results, strict=True)}
        changed = {name for name, result in found.items() if result.is_changed}
        new = [result.segment for result in results if result.segment]
        archive.move_in(store, work, new)
        if (entries := [_changed(entry, found) for entry in journal.entries]) != journal.entries:
            write_format(store)
            journal.rewrite(entries)
        for name in changed:
            segment_path(store.segments, name).unlink()
        sync(store.segments)
        archive.mark_screened(store, [*found.keys() - changed, *(segment.name for segment in new)], access)
        is_changed |= bool(changed)


def _times(history: History) -> dict[str, _Times]:
    return {
        id_: (each.captured_at, None if each.input.crawled_from else start_of(each.run_id))
        for id_, each in history.inputs.items()
    }


def _rescreen(work: Path, access: Access, times: Mapping[str, _Times], path: Path) -> _Screened:
    gains, writer, is_changed = [], SegmentWriter(), False
    for input_id, group in groupby(read_segment(path), lambda stored: stored.input_id):
        stored, (captured_at, loaded_at) = list(group), times.get(input_id, (None, None))
        before = [one.raw for one in stored]
        tally = Tally(Input(input_id=input_id, source="", captured_at=captured_at))
        # Quarantined bytes were promised to be kept, even if nothing else of their file loads.
        after = [record.raw for record, _ in screen(before, tally, loaded_at, is_vouched_for=True, known=access)]
        is_changed |= after != before
        for number, raw in enumerate(after, stored[0].record_number):
            writer.add(input_id, number, raw)
        tally.input.records += tally.private - len(before)
        tally.input.private_records += tally.private
        gains.append(tally.input)
    return _Screened(gains, is_changed, writer.save(work) if is_changed else None)


def _changed(entry: Entry, found: Mapping[str, _Screened]) -> Entry:
    if not isinstance(entry, Archived) or not (own := [found[s.name] for s in entry.segments if s.name in found]):
        return entry
    left = (each.segment if (each := found.get(old.name)) and each.is_changed else old for old in entry.segments)
    segments = list(filter(None, left))
    tallies = {each.input_id: Tally(deepcopy(each)) for each in entry.inputs}
    for gain in (gain for result in own for gain in result.gains):
        tally = tallies[gain.input_id]
        readable = -min(gain.private_records, tally.input.readable_records)
        tally.add(Tally(replace(gain, readable_records=readable, size_bytes=0, forums=[])))
    return Archived(entry.run_id, [tally.input for tally in tallies.values() if tally.input.records], segments)
