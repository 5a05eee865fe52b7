"""The work done in worker processes, a batch at a time: archive, validate, flatten and label."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import msgspec

from cuda_triage.schemas.faults import TriageError
from cuda_triage.schemas.limits import MEGABYTE
from cuda_triage.warehouse.build.ledger import LedgerWriter
from cuda_triage.warehouse.build.parts import PartWriter
from cuda_triage.warehouse.flatten.merge import merge
from cuda_triage.warehouse.raw.archive import Selection
from cuda_triage.warehouse.raw.segments import StoredRecord, read_frame, segment_path
from cuda_triage.warehouse.triage.rulebook import cached_rulebook
from cuda_triage.warehouse.validate.reading import Decoded, Reading, decode, read
from cuda_triage.warehouse.validate.topic_record import TopicRecord

BATCH_BYTES = 24 * MEGABYTE


@dataclass(frozen=True)
class Job:
    """What every batch of a build needs to know."""

    folder: Path
    """Where workers write parts."""
    segments: Path
    rules_folder: Path | None
    rules_version: str

    @property
    def known_topics_file(self) -> Path:
        return self.folder / "known-topics.json"

    def part_writer(self) -> PartWriter:
        rules = cached_rulebook(self.rules_folder, self.rules_version)
        if rules.version != self.rules_version:
            raise TriageError("The rules changed while the run was under way. Run it again.")
        return PartWriter(rules)


@dataclass(frozen=True)
class Derived:
    ledger: str
    parts: list[str]


class Deriver:
    """Derives each topic from its one record at once. Those with more are left for `merge_batch`."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._known = _known_topics(job.known_topics_file)
        self._topics: defaultdict[int, list[TopicRecord]] = defaultdict(list)
        self.ledger = LedgerWriter()

    def add(self, run_id: str, stored: StoredRecord, record: Decoded, reading: Reading) -> None:
        self.ledger.add(run_id, stored, record, reading)
        if reading.topic and reading.topic.topic_id not in self._known:
            self._topics[reading.topic.topic_id].append(reading.topic)

    def save(self) -> Derived:
        part = self._job.part_writer()
        for records in self._topics.values():
            if len(records) == 1:
                part.add(merge(records)[0])
        return Derived(self.ledger.save(self._job.folder), part.save(self._job.folder))


def derive_batch(job: Job, selections: Sequence[Selection]) -> Derived:
    deriver = Deriver(job)
    for selection in selections:
        for stored in selection.records():
            record = decode(stored.raw)
            deriver.add(selection.run_id, stored, record, read(record, selection.captured_at[stored.input_id]))
        deriver.ledger.name_segment(selection.path.stem)
    return deriver.save()


@dataclass(frozen=True)
class Place:
    """Where one record of a topic lies in the archive."""

    segment: str
    frame_offset: int
    input_id: str
    record_number: int
    captured_at: datetime | None


@dataclass(frozen=True)
class Contested:
    """A topic that has several records, or has lost posts to another topic."""

    places: list[Place]
    moved_away: frozenset[int]
    size_bytes: int


def merge_batch(job: Job, topics: Sequence[Contested]) -> list[str]:
    records = _read_places(job.segments, [place for topic in topics for place in topic.places])
    part = job.part_writer()
    for topic in topics:
        merged, unused = merge([records.pop(place) for place in topic.places], topic.moved_away)
        part.add(merged, [(topic.places[index].input_id, topic.places[index].record_number) for index in unused])
    return part.save(job.folder)


def _read_places(segments: Path, places: Sequence[Place]) -> dict[Place, TopicRecord]:
    by_frame: defaultdict[tuple[str, int], list[Place]] = defaultdict(list)
    for place in places:
        by_frame[place.segment, place.frame_offset].append(place)
    records = {}
    for (segment, frame_offset), wanted in by_frame.items():
        frame = read_frame(segment_path(segments, segment), frame_offset)
        raws = {(stored.input_id, stored.record_number): stored.raw for stored in frame}
        for place in wanted:
            topic = read(decode(raws[place.input_id, place.record_number]), place.captured_at).topic
            assert topic, "The ledger lists only records that are valid."
            records[place] = topic
    return records


@lru_cache(maxsize=1)
def _known_topics(path: Path) -> frozenset[int]:
    return msgspec.json.decode(path.read_bytes(), type=frozenset[int])
