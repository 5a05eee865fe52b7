"""All the records of one file, however it is packed."""

import hashlib
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

from cuda_triage.flows.extract.files.split import Splitter
from cuda_triage.flows.extract.files.text import describe_if_not_json, utf8_chunks
from cuda_triage.flows.extract.files.unpack import Member, Unpacker
from cuda_triage.schemas.faults import TriageError
from cuda_triage.warehouse.raw.record import RawRecord
from cuda_triage.warehouse.validate.shapes import FORUM_KEYS

Skip = Callable[[str, str], None]
"""Is told the name of a member that holds no JSON, and what it holds instead."""


@dataclass(frozen=True)
class PlainFile:
    """The records of a file of JSON, for a worker to read by itself. That costs far less than sending them."""

    path: Path
    length: int
    modified_ns: int
    sha256: str

    def __iter__(self) -> Iterator[RawRecord]:
        with self.path.open("rb") as file:
            content = file.read(self.length)  # What has been appended since is left for the next run.
        if self.path.stat().st_mtime_ns != self.modified_ns and hashlib.sha256(content).hexdigest() != self.sha256:
            raise TriageError(f"{self.path} changed while it was being read. Run again.")
        return _member_records(Member("", io.BytesIO(content)), lambda *_: None)


def read_records(file: IO[bytes], scratch: Path, skip: Skip) -> Iterator[RawRecord]:
    packed_bytes = file.seek(0, io.SEEK_END)
    file.seek(0)
    for member in Unpacker(packed_bytes, scratch).members(file):
        yield from _member_records(member, skip)


def _member_records(member: Member, skip: Skip) -> Iterator[RawRecord]:
    """A loss that no damaged record shows gets a record without bytes, so that quarantine shows it."""
    fault, position = member.fault, 0
    if member.content:
        chunks = utf8_chunks(member.content)
        head = next(chunks, b"")
        if description := describe_if_not_json(head):
            skip(member.name, description)
        else:
            splitter = Splitter(chain([head], chunks), member.name)
            for record in splitter.records():
                position = record.position
                yield record
            if splitter.ended_in_damage:
                fault = None
            elif splitter.array_is_open and FORUM_KEYS.search(head):
                fault = fault or "The file is cut off between two records: its array never closes"
    if fault:
        yield RawRecord(b"", position + 1, damage=fault, member=member.name)
