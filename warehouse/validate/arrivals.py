"""Archives a batch of arriving records and, in the same pass, validates them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, groupby
from pathlib import Path

import msgspec

from cuda_triage.schemas.discourse import PRIVATE_MESSAGE
from cuda_triage.warehouse.raw.erasure import Erasure
from cuda_triage.warehouse.raw.journal import Access, Input, Segment
from cuda_triage.warehouse.raw.lock import start_of
from cuda_triage.warehouse.raw.record import RawRecord
from cuda_triage.warehouse.raw.segments import SegmentWriter
from cuda_triage.warehouse.validate.admission import admit
from cuda_triage.warehouse.validate.contents import NOT_KEPT, Contents, Decoded, decode, read, without_content
from cuda_triage.warehouse.validate.erasing import Eraser
from cuda_triage.warehouse.validate.forums import forums_named_by
from cuda_triage.warehouse.validate.ledger import LedgerWriter
from cuda_triage.warehouse.validate.privacy import looks_private
from cuda_triage.warehouse.validate.restricted import Sieve
from cuda_triage.warehouse.validate.shapes import FORUM_KEYS

# One arriving record can open into many, so each piece of a large file numbers its own from a fixed base.
_RECORDS_PER_PIECE = 10**9
_PRIVATE_CELL = f'"{PRIVATE_MESSAGE}"'.encode()
_OWN_KEYS = frozenset(["id", "post_stream", "topic_list", "category_list"])
_ALL_PRIVATE = "private messages, whispers, or deleted, restricted or erased posts, which are never stored"
_NAMELESS_COLUMNS = 'rows without column names, some of them private: save them with to_json(orient="records")'

_Read = tuple[Decoded, Contents]


@dataclass
class Piece:
    """An input's records, or some of them if it is larger than a batch."""

    input: Input
    records: Iterable[RawRecord]
    index: int = 0


@dataclass
class Tally:
    """What a piece turned out to hold."""

    input: Input
    """Counts what is archived, and the private records that came with it."""
    members: dict[str, str | None] = field(default_factory=dict)
    """Why nothing of each loads; None if something does. A plain file is one member, without a name."""
    skipped: int = 0
    private: int = 0
    """These two count the records of members that left no trace in the archive."""
    notes: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Tally") -> None:
        for count in ("records", "private_records", "readable_records", "size_bytes"):
            setattr(self.input, count, getattr(self.input, count) + getattr(other.input, count))
        self.input.forums = sorted({*self.input.forums, *other.input.forums})
        self.note(other.input.access)
        self.members |= {name: why and self.members.get(name, why) for name, why in other.members.items()}
        self.skipped += other.skipped
        self.private += other.private
        self.notes += other.notes

    def note(self, access: Access | None) -> None:
        if access and access != Access():
            self.input.access = self.input.access or Access()
            self.input.access.add(access)


@dataclass(frozen=True)
class Arrival:
    segment: Segment | None
    tallies: list[Tally]
    ledger: str | None


def archive_batch(
    folder: Path, run_id: str, pieces: Sequence[Piece], *, erased: Erasure | None = None, keep_ledger: bool = True
) -> Arrival:
    """The segment stays in `folder` until its source has been judged as a whole."""
    writer, ledger, tallies = SegmentWriter(), LedgerWriter(), []
    for piece in pieces:
        tallies.append(tally := Tally(msgspec.structs.replace(piece.input, forums=[])))
        # A crawl's replies and a file's new lines are forum data even if none of them loads.
        is_vouched_for = bool(piece.input.crawled_from or piece.input.continues)
        kept = screen(
            piece.records, tally, start_of(run_id), is_vouched_for=is_vouched_for, known=Access(erased=erased)
        )
        for number, (record, contents) in enumerate(kept, piece.index * _RECORDS_PER_PIECE + 1):
            ledger.add(run_id, writer.add(piece.input.input_id, number, record.raw), record, contents)
    segment = writer.save(folder)
    if segment is None or not keep_ledger:
        return Arrival(segment, tallies, None)
    ledger.name_segment(segment.name)
    return Arrival(segment, tallies, ledger.save(folder))


def screen(
    records: Iterable[RawRecord],
    tally: Tally,
    loaded_at: datetime | None,
    *,
    is_vouched_for: bool,
    known: Access | None = None,
) -> Iterator[_Read]:
    """What the archive keeps of the records. The tally is complete once this is exhausted.

    One record at a time, so that its decoded form is used and freed while it is in the processor's cache.
    """
    counts, forums, learned = tally.input, set(), Access()
    sieve = Sieve(known or Access(), learned)
    eraser = Eraser(known.erased) if known and known.erased else None

    def read_public(record: Decoded | None, is_erased: bool = False) -> _Read | None:
        if record is None:
            return None
        contents = read(record, counts.captured_at, loaded_at)
        if (public := sieve.public_part(record, contents)) is not record:
            return read_public(public, is_erased)
        if eraser and not is_erased and (left := eraser.remainder(record, contents)) is not record:
            return read_public(left, is_erased=True)
        return record, contents

    for member, group in groupby(records, lambda raw: raw.member):
        raws = list(group)
        counts.size_bytes += sum(len(raw.data) for raw in raws)
        if _PRIVATE_CELL in (raw.data for raw in raws):
            tally.members[member], tally.skipped = _NAMELESS_COLUMNS, tally.skipped + len(raws)
            continue
        reads = map(read_public, admit(raws))
        first = _up_to_one_that_loads(reads)
        found = [pair for pair in first if pair]
        problems = [contents.rejection or contents.skipped for _, contents in found]
        loads = None in problems
        tally.members[member] = None if loads else str(problems[0]) if problems else _ALL_PRIVATE
        if not (loads or any(_is_loss(record) for record, contents in found if contents.rejection)):
            tally.skipped += len(found)
            tally.private += len(first) - len(found)
            continue
        for pair in chain(first, reads):
            counts.records += 1
            if pair is None:
                counts.private_records += 1
                continue
            record, contents = pair
            if not (contents.rejection or contents.skipped):
                counts.readable_records += 1
                forums |= forums_named_by(record)
                if record.note:
                    tally.notes[record.note] += 1
            elif contents.skipped or looks_private(record.raw.data) or not (loads or is_vouched_for):
                record = decode(without_content(record.raw, contents))
                contents = read(record, None)
            yield record, contents
    counts.forums = sorted(forums)
    learned.erased = eraser.learned if eraser and eraser.learned != Erasure() else None
    tally.note(learned)


def _up_to_one_that_loads(reads: Iterator[_Read | None]) -> list[_Read | None]:
    first = []
    for pair in reads:
        first.append(pair)
        if pair and not (pair[1].rejection or pair[1].skipped):
            break
    return first


def _is_loss(record: Decoded) -> bool:
    """Whether a rejected record is the forum's, and so for quarantine and the gate to count.

    Damage with no bytes stands for something that could not be unpacked. What has no id is in another layout.
    """
    raw = record.raw
    if record.fault:
        return bool(raw.fetched_at or not raw.data or raw.data.startswith(NOT_KEPT) or FORUM_KEYS.search(raw.data))
    return bool(raw.fetched_at) or not _OWN_KEYS.isdisjoint(record.value)
