"""The archive's files. Unpacked, a segment is a header line, a record's bytes and a newline, over and over.

It is a series of small zstd frames, so that one record can be read without the rest.
"""

import hashlib
import io
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import msgspec
import zstandard

from cuda_triage.schemas.faults import TriageError
from cuda_triage.warehouse.raw.durable import sync
from cuda_triage.warehouse.raw.journal import Segment
from cuda_triage.warehouse.raw.record import RawRecord

_FRAME_BYTES = 256 * 1024
_READ_BYTES = 32 * 1024
_COMPRESSION_LEVEL = 1


class _Header(msgspec.Struct, omit_defaults=True, gc=False):
    input_id: str
    record_number: int
    position: int
    byte_offset: int
    length: int
    member: str = ""
    fetched_at: datetime | None = None
    damage: str | None = None


class StoredRecord(msgspec.Struct, gc=False):
    input_id: str
    record_number: int
    frame_offset: int
    raw: RawRecord


_HEADER = msgspec.json.Decoder(_Header)


def segment_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.zst"


class SegmentWriter:
    def __init__(self) -> None:
        self._compressor = zstandard.ZstdCompressor(level=_COMPRESSION_LEVEL, write_checksum=True)
        self._packed = io.BytesIO()
        self._frame: list[bytes] = []
        self._frame_bytes = 0
        self._size_bytes = 0
        self._input_ids: dict[str, None] = {}

    def add(self, input_id: str, record_number: int, raw: RawRecord) -> StoredRecord:
        header = _Header(
            input_id, record_number, raw.position, raw.byte_offset, len(raw.data),
            raw.member, raw.fetched_at, raw.damage,
        )  # fmt: skip
        stored = StoredRecord(input_id, record_number, self._packed.tell(), raw)
        self._frame += (msgspec.json.encode(header), b"\n", raw.data, b"\n")
        self._frame_bytes += len(raw.data)
        self._input_ids[input_id] = None
        if self._frame_bytes >= _FRAME_BYTES:
            self._end_frame()
        return stored

    def save(self, folder: Path) -> Segment | None:
        """None if nothing was added."""
        self._end_frame()
        if not self._input_ids:
            return None
        content = self._packed.getbuffer()
        name = hashlib.sha256(content).hexdigest()
        path = segment_path(folder, name)
        path.write_bytes(content)
        sync(path)
        return Segment(name, self._size_bytes, list(self._input_ids))

    def _end_frame(self) -> None:
        if self._frame:
            self._packed.write(self._compressor.compress(b"".join(self._frame)))
            self._size_bytes += self._frame_bytes
            self._frame, self._frame_bytes = [], 0


def read_segment(path: Path) -> Iterator[StoredRecord]:
    size = path.stat().st_size
    with path.open("rb") as file:
        while file.tell() < size:
            yield from _read_frame(file, path)


def read_frame(path: Path, frame_offset: int) -> list[StoredRecord]:
    with path.open("rb") as file:
        file.seek(frame_offset)
        return _read_frame(file, path)


def _read_frame(file: BinaryIO, path: Path) -> list[StoredRecord]:
    frame_offset = file.tell()
    frame = zstandard.ZstdDecompressor().decompressobj()
    pieces = []
    try:
        while not frame.eof:
            if not (packed := file.read(_READ_BYTES)):
                raise zstandard.ZstdError("it is cut short")
            pieces.append(frame.decompress(packed))
    except zstandard.ZstdError as error:
        raise TriageError(f"{path} is damaged ({error}). Restore it from a backup.") from None
    file.seek(-len(frame.unused_data), io.SEEK_CUR)
    content = io.BytesIO(b"".join(pieces))
    records = []
    while line := content.readline():
        header = _HEADER.decode(line)
        data = content.read(header.length)
        content.read(1)
        raw = RawRecord(data, header.position, header.byte_offset, header.fetched_at, header.damage, header.member)
        records.append(StoredRecord(header.input_id, header.record_number, frame_offset, raw))
    return records
