"""Streams files to the workers, and gathers what they stage. Nothing here touches the archive."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import IO

from cuda_triage.flows.extract.files.reader import read_records
from cuda_triage.flows.extract.files.walk import SourceFile
from cuda_triage.warehouse.build.arrivals import Arrival, Piece, Tally, archive_batch
from cuda_triage.warehouse.build.batches import BATCH_BYTES, Job
from cuda_triage.warehouse.raw.history import ArchivedInput
from cuda_triage.warehouse.raw.journal import Input
from cuda_triage.warehouse.raw.record import RawRecord
from cuda_triage.warehouse.workers import ShowProgress, Workers, in_batches

# What a record costs beyond its bytes, so that a batch of tiny ones is bounded too.
_RECORD_OVERHEAD_BYTES = 500


@dataclass
class Staged:
    """What the sources turned out to hold."""

    input_ids: dict[str, list[str]] = field(default_factory=dict)
    """By source, in order, whether new or not."""
    known: dict[str, ArchivedInput] = field(default_factory=dict)
    tallies: dict[str, Tally] = field(default_factory=dict)
    arrivals: list[Arrival] = field(default_factory=list)
    not_json: list[tuple[str, str]] = field(default_factory=list)
    """File names, each with what it holds instead."""
    repeated_files: int = 0


class FileIntake:
    def __init__(
        self,
        job: Job,
        run_id: str,
        archived: Mapping[str, ArchivedInput],
        captured_at: datetime | None,
        show: ShowProgress,
    ) -> None:
        self._job = job
        self._run_id = run_id
        self._archived = archived
        self._captured_at = captured_at
        self._show = show
        self._staged = Staged()

    def stage(self, sources: Mapping[str, list[SourceFile]], workers: Workers) -> Staged:
        batches = in_batches(self._pieces(sources), lambda piece: sum(map(_weight, piece.records)), BATCH_BYTES)
        for arrival in workers.map(partial(archive_batch, self._job, self._run_id), batches):
            self._staged.arrivals.append(arrival)
            for tally in arrival.tallies:
                self._add(tally)
        return self._staged

    def _pieces(self, sources: Mapping[str, list[SourceFile]]) -> Iterator[Piece]:
        total, done = sum(file.size for files in sources.values() for file in files), 0
        seen: set[str] = set()
        for source, files in sources.items():
            input_ids = self._staged.input_ids[source] = []
            for file in files:
                with file.opened(self._job.folder) as (content, input_id):
                    input_ids.append(input_id)
                    if input_id in self._archived:
                        self._staged.known[input_id] = self._archived[input_id]
                    if input_id in self._archived or input_id in seen:
                        self._staged.repeated_files += 1
                    else:
                        for piece in self._pieces_of(file, content, input_id):
                            seen.add(input_id)
                            yield piece
                            self._show("Reading", done + min(content.tell(), file.size), total or None)
                done += file.size
                self._show("Reading", done, total or None)

    def _pieces_of(self, file: SourceFile, content: IO[bytes], input_id: str) -> Iterator[Piece]:
        def skip(member: str, description: str) -> None:
            self._staged.not_json.append((f"{file.name}!{member}" if member else file.name, description))

        input_ = Input(input_id=input_id, source=file.name, captured_at=self._captured_at)
        records = read_records(content, self._job.folder, skip)
        for index, batch in enumerate(in_batches(records, _weight, BATCH_BYTES)):
            yield Piece(input_, batch, index, is_whole=index == 0 and sum(map(_weight, batch)) < BATCH_BYTES)

    def _add(self, tally: Tally) -> None:
        total = self._staged.tallies.setdefault(tally.input.input_id, tally)
        if total is not tally:
            for count in ("records", "private_records", "readable_records", "size_bytes"):
                setattr(total.input, count, getattr(total.input, count) + getattr(tally.input, count))
            total.input.forums = sorted({*total.input.forums, *tally.input.forums})
            total.rejected += tally.rejected
            total.first_problem = total.first_problem or tally.first_problem
            total.notes += tally.notes


def _weight(record: RawRecord) -> int:
    return len(record.data) + _RECORD_OVERHEAD_BYTES
