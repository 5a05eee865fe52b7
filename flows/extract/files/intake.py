"""Streams files to the workers, and gathers what they stage. Nothing here touches the archive."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import IO

from msgspec import Struct

from cuda_triage.flows.extract.files.growth import begins_with, new_records
from cuda_triage.flows.extract.files.reader import PlainFile, read_records
from cuda_triage.flows.extract.files.walk import SourceFile, files_of
from cuda_triage.flows.runtime.run import Run
from cuda_triage.flows.runtime.summary import Notes
from cuda_triage.warehouse.raw.history import ArchivedInput, Standing
from cuda_triage.warehouse.raw.journal import Input, storable
from cuda_triage.warehouse.raw.record import RawRecord
from cuda_triage.warehouse.validate.arrivals import Arrival, Piece, Tally, archive_batch
from cuda_triage.warehouse.validate.shapes import FORUM_KEYS
from cuda_triage.warehouse.workers import batch_bytes, in_batches

# What a record costs beyond its bytes, so that a batch of tiny ones is bounded too.
_RECORD_OVERHEAD_BYTES = 500
_MOST_SOURCES_APART = 20
_OPENS_AN_OBJECT = re.compile(rb'\s*\[?\s*\{\s*"')


class FileSource(Struct):
    name: str
    """As the user gave it."""
    path: str

    @property
    def label(self) -> str:
        return storable(self.name)


def in_groups(paths: Sequence[str]) -> list[list[FileSource]]:
    """A group for each path. The many that a shell's `*` gives go together, so that they share batches."""
    sources = [FileSource(path, path) for path in paths]
    return [sources] if len(sources) > _MOST_SOURCES_APART else [[source] for source in sources]


class Staged(Notes):
    """What some sources turned out to hold."""

    input_ids: dict[str, list[str]] = {}
    """By source, in order, whether new or not."""
    known: dict[str, ArchivedInput] = {}
    """Stored inputs that are files of these sources, or the start of one."""
    tallies: dict[str, Tally] = {}
    arrivals: list[Arrival] = []
    not_json: list[tuple[str, str]] = []
    """File names, each with what it holds instead."""
    forgotten: list[tuple[str, str]] = []
    """File names, each with the withdrawn run that brought it."""

    @staticmethod
    def joined(parts: Sequence["Staged"]) -> "Staged":
        whole = Staged()
        for part in parts:
            whole.input_ids |= part.input_ids
            whole.known |= part.known
            whole.tallies |= part.tallies
            whole.arrivals += part.arrivals
            whole.not_json += part.not_json
            whole.forgotten += part.forgotten
            whole.add(part)
        return whole


class FileIntake:
    def __init__(self, run: Run, captured_at: datetime | None, takes_forgotten: bool, earlier: set[str]) -> None:
        """`earlier` are the inputs that this run has staged already."""
        self._run, self._history, self._seen = run, run.history, set(earlier)
        self._captured_at = captured_at
        self._forgotten = {} if takes_forgotten else self._history.forgotten
        self._staged = Staged()
        self._latest = {
            entry.input.source: entry for entry in self._history.with_standing(Standing.ADMITTED).values()
        }

    def stage(self, sources: Sequence[FileSource]) -> Staged:
        pieces = self._pieces({source.name: files_of(source.path) for source in sources})
        batches = in_batches(pieces, _piece_weight, batch_bytes())
        archive = partial(archive_batch, self._run.work, self._run.id, erased=self._history.access().erased)
        for arrival in self._run.workers.map(archive, batches):
            self._staged.arrivals.append(arrival)
            for tally in arrival.tallies:
                if (total := self._staged.tallies.setdefault(tally.input.input_id, tally)) is not tally:
                    total.add(tally)
        return self._staged

    def _pieces(self, sources: Mapping[str, list[SourceFile]]) -> Iterator[Piece]:
        total, done = sum(file.size for files in sources.values() for file in files), 0
        archived, seen, show = self._history.inputs, self._seen, self._run.workers.show
        for source, files in sources.items():
            input_ids = self._staged.input_ids[source] = []
            for file in files:
                with file.opened(self._run.work) as (content, input_id):
                    stored = archived.get(input_id) or self._stored_start(file, content)
                    input_ids += [input_id, *self._note_known(stored)]
                    if input_id in archived or input_id in seen:
                        self._staged.files_already_loaded += 1
                    elif run_id := self._forgotten.get(input_id):
                        self._staged.forgotten.append((file.name, run_id))
                    else:
                        for piece in self._pieces_of(file, content, input_id, stored):
                            seen.add(input_id)
                            yield piece
                            show("Reading", done + min(content.tell(), file.size), total or None)
                done += file.size
                show("Reading", done, total or None)

    def _stored_start(self, file: SourceFile, content: IO[bytes]) -> ArchivedInput | None:
        latest = self._latest.get(file.name)
        return latest if latest and begins_with(content, latest.input) else None

    def _note_known(self, stored: ArchivedInput | None) -> Iterator[str]:
        while stored:
            self._staged.known[stored.input.input_id] = stored
            yield stored.input.input_id
            stored = self._history.inputs.get(stored.input.continues or "")

    def _pieces_of(
        self, file: SourceFile, content: IO[bytes], input_id: str, start: ArchivedInput | None
    ) -> Iterator[Piece]:
        def skip(member: str, description: str) -> None:
            self._staged.not_json.append((member_name(file.name, member), description))

        head, length = content.read(io.DEFAULT_BUFFER_SIZE), content.seek(0, io.SEEK_END)
        input_ = Input(input_id=input_id, source=file.name, captured_at=self._captured_at, file_bytes=length)
        is_plain = _OPENS_AN_OBJECT.match(head) and FORUM_KEYS.search(head) and not start
        # In another process, a name such as /dev/stdin means another file.
        is_shared = self._run.workers.are_local and not str(file.path).startswith(("/dev/", "/proc/"))
        if file.path and is_plain and is_shared and length == file.size <= batch_bytes():
            yield Piece(input_, PlainFile(file.path.resolve(), length, file.modified_ns, input_id))
            return
        records = read_records(content, self._run.work, skip)
        if start:
            records = new_records(records, start.input, input_)
        for index, batch in enumerate(in_batches(records, _weight, batch_bytes())):
            yield Piece(input_, batch, index)


def member_name(source: str, member: str) -> str:
    return f"{source}!{member}" if member else source


def _piece_weight(piece: Piece) -> int:
    return piece.records.length if isinstance(piece.records, PlainFile) else sum(map(_weight, piece.records))


def _weight(record: RawRecord) -> int:
    return len(record.data) + _RECORD_OVERHEAD_BYTES
