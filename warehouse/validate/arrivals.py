"""Archives a batch of arriving records and, in the same pass, validates them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from pathlib import Path

import msgspec

from cuda_triage.warehouse.raw.journal import Input, Segment
from cuda_triage.warehouse.raw.lock import start_of
from cuda_triage.warehouse.raw.record import RawRecord
from cuda_triage.warehouse.raw.segments import SegmentWriter
from cuda_triage.warehouse.validate.admission import admit
from cuda_triage.warehouse.validate.forums import forums_named_by
from cuda_triage.warehouse.validate.ledger import LedgerWriter
from cuda_triage.warehouse.validate.reading import Decoded, Reading, read
from cuda_triage.warehouse.validate.shapes import FORUM_KEYS

# One arriving record can open into many, so each piece of a large file numbers its own from a fixed base.
_RECORDS_PER_PIECE = 10**9


@dataclass
class Piece:
    """An input's records, or some of them if it is larger than a batch."""

    input: Input
    records: list[RawRecord]
    index: int = 0
    is_whole: bool = True


@dataclass
class Tally:
    """What a piece turned out to hold."""

    input: Input
    is_archived: bool = True
    rejected: int = 0
    first_problem: str | None = None
    notes: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Arrival:
    segment: Segment | None
    tallies: list[Tally]
    ledger: str | None


def archive_batch(folder: Path, run_id: str, pieces: Sequence[Piece], *, keep_ledger: bool = True) -> Arrival:
    """The segment stays in `folder` until its source has been judged as a whole."""
    writer, ledger, tallies = SegmentWriter(), LedgerWriter(), []
    for piece in pieces:
        tally = Tally(msgspec.structs.replace(piece.input, forums=[]))
        tallies.append(tally)
        # One record at a time, so that its decoded form is used and freed while it is in the processor's cache.
        readings, first_readings = _read_piece(piece, tally, start_of(run_id)), []
        for record, reading in readings:
            first_readings.append((record, reading))
            if _is_forum_data(record):
                break
        else:
            if piece.is_whole:
                tally.is_archived = False
                continue
        first_number = piece.index * _RECORDS_PER_PIECE + 1
        for number, (record, reading) in enumerate(chain(first_readings, readings), first_number):
            ledger.add(run_id, writer.add(piece.input.input_id, number, record.raw), record, reading)
    segment = writer.save(folder)
    if segment is None or not keep_ledger:
        return Arrival(segment, tallies, None)
    ledger.name_segment(segment.name)
    return Arrival(segment, tallies, ledger.save(folder))


def _read_piece(piece: Piece, tally: Tally, loaded_at: datetime) -> Iterator[tuple[Decoded, Reading]]:
    """The tally is complete once this is exhausted."""
    forums, counts = set(), tally.input
    for raw in piece.records:
        counts.size_bytes += len(raw.data)
        for record in admit(raw):
            counts.records += 1
            if record is None:
                counts.private_records += 1
                continue
            reading = read(record, counts.captured_at, loaded_at)
            yield record, reading
            if problem := reading.rejection or reading.skipped:
                tally.rejected += reading.rejection is not None
                tally.first_problem = tally.first_problem or str(problem)
            else:
                counts.readable_records += 1
                forums |= forums_named_by(record)
            if record.note:
                tally.notes[record.note] += 1
    counts.forums = sorted(forums)


def _is_forum_data(record: Decoded) -> bool:
    """Damage with no bytes stands for something that could not be unpacked or kept, and so counts."""
    data = record.raw.data
    return bool(record.shape or (record.fault and (not data or FORUM_KEYS.search(data))))
