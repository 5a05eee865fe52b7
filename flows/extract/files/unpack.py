"""Opens compressed files, archives and Parquet, by their content rather than their name."""

import bz2
import gzip
import json
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, cast

import pyarrow as pa
import pyarrow.parquet as pq
import zstandard

from cuda_triage.schemas import limits
from cuda_triage.warehouse.raw.journal import storable

_CHUNK_BYTES = limits.MEGABYTE
_IN_MEMORY_BYTES = 64 * limits.MEGABYTE
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# zstd can expand 30,000-fold, so it is fed little at a time.
_ZSTD_READ_BYTES = 2048
_CORRUPTION = (zlib.error, gzip.BadGzipFile, lzma.LZMAError, zstandard.ZstdError, zipfile.BadZipFile)
_PARQUET_ROWS_AT_ONCE = 64


@dataclass
class Member:
    """One plain file. With a fault and no content, it stands for something that could not be unpacked."""

    name: str
    content: IO[bytes] | None
    fault: str | None = None


class _TooLargeError(Exception):
    pass


class Unpacker:
    def __init__(self, packed_bytes: int, scratch: Path) -> None:
        self._limit = max(limits.ALWAYS_ALLOWED_EXPANSION_BYTES, packed_bytes * limits.MAX_EXPANSION_RATIO)
        self._unpacked = 0
        self._scratch = scratch

    def members(self, file: IO[bytes]) -> Iterator[Member]:
        try:
            yield from self._open(Member("", file), 0)
        except _TooLargeError:
            yield Member(
                "",
                None,
                f"It unpacks to over {self._limit // limits.MEGABYTE} MB, more than {limits.MAX_EXPANSION_RATIO} "
                "times its size. If that is right, unpack it first",
            )

    def _open(self, member: Member, depth: int) -> Iterator[Member]:
        file = member.content
        head = b""
        if file:
            head = file.read(512)
            file.seek(0)
        decompress = next((read for magic, read in _DECOMPRESSORS.items() if head.startswith(magic)), None)
        is_zip, is_tar = head.startswith(b"PK\x03\x04"), head[257:262] == b"ustar"
        if not file or not (decompress or is_zip or is_tar):
            yield member
        elif depth >= 2 * limits.MAX_ARCHIVE_DEPTH:  # A compressed archive is two layers.
            yield Member(member.name, None, "Archives are nested too deeply. Unpack it first")
        elif decompress:
            yield from self._open_copy(member.name, decompress(file), depth, member.fault)
        else:
            yield from (self._open_zip if is_zip else self._open_tar)(member.name, file, depth)
            if member.fault:
                yield Member(member.name, None, member.fault)

    def _open_copy(
        self, name: str, chunks: Iterator[bytes], depth: int, fault: str | None = None
    ) -> Iterator[Member]:
        """Unpack whole before reading: only the checksum at the end shows whether any of it can be trusted."""
        with SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=str(self._scratch)) as copy:
            try:
                for chunk in chunks:
                    self._unpacked += copy.write(chunk)
                    if self._unpacked > self._limit:
                        raise _TooLargeError
            except (EOFError, tarfile.ReadError):
                fault = "The compressed data is cut short"
            except (*_CORRUPTION, OSError) as error:
                if isinstance(error, OSError) and error.errno:
                    raise
                yield Member(name, None, f"The compressed data is corrupt, so none of it can be trusted ({error})")
                return
            copy.seek(0)
            yield from self._open(Member(name, copy, fault), depth + 1)

    def _open_zip(self, name: str, file: IO[bytes], depth: int) -> Iterator[Member]:
        try:
            archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            yield Member(name, None, f"The zip archive is damaged or cut short ({error})")
            return
        if "[Content_Types].xml" in archive.namelist():  # An Office document, named as such further on.
            file.seek(0)
            yield Member(name, file)
            return
        for entry in archive.infolist():
            if not entry.is_dir():
                inner = _joined(name, entry.filename)
                try:
                    content = archive.open(entry)
                except (RuntimeError, zipfile.BadZipFile, OSError, ValueError) as error:
                    reason = "It is encrypted" if entry.flag_bits & 1 else f"It cannot be unpacked ({error})"
                    yield Member(inner, None, reason)
                else:
                    yield from self._open_copy(inner, _chunks(content), depth)

    def _open_tar(self, name: str, file: IO[bytes], depth: int) -> Iterator[Member]:
        try:
            # ignore_zeros also steps over a damaged header, which would otherwise end the archive in silence.
            with tarfile.open(fileobj=file, mode="r:", ignore_zeros=True) as archive:
                expected_offset = 0
                for entry in archive:
                    if _holds_data(file, expected_offset, entry.offset):
                        yield Member(name, None, f"The tar archive is damaged before {storable(entry.name)}")
                    expected_offset = archive.offset
                    if entry.isfile() and (content := archive.extractfile(entry)):
                        yield from self._open_copy(_joined(name, entry.name), _chunks(content), depth)
                if _holds_data(file, expected_offset, file.seek(0, 2)):
                    yield Member(name, None, "The end of the tar archive is damaged")
        except tarfile.TarError as error:
            yield Member(name, None, f"The tar archive is damaged or cut short ({error})")


def _holds_data(file: IO[bytes], start: int, end: int) -> bool:
    file.seek(start)
    return bool(file.read(min(max(end - start, 0), _CHUNK_BYTES)).strip(b"\0"))


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    # read1 hands over what is unpacked so far; read would lose it on meeting a cut.
    return iter(lambda: cast("gzip.GzipFile", stream).read1(_CHUNK_BYTES), b"")


def _zstd_chunks(file: IO[bytes]) -> Iterator[bytes]:
    """Frame by frame, since zstandard's own reader ends without a word when the data is cut short."""
    decompressor, packed = zstandard.ZstdDecompressor(max_window_size=1 << 30), b""
    while packed := packed or file.read(_ZSTD_READ_BYTES):
        frame = decompressor.decompressobj()
        yield frame.decompress(packed)
        while not frame.eof:
            if not (packed := file.read(_ZSTD_READ_BYTES)):
                raise EOFError
            yield frame.decompress(packed)
        packed = frame.unused_data


def _parquet_lines(file: IO[bytes]) -> Iterator[bytes]:
    """Its rows as JSON Lines. Parquet gives every row every column, so a null stands for an absent field."""
    try:
        for batch in pq.ParquetFile(file, page_checksum_verification=True).iter_batches(_PARQUET_ROWS_AT_ONCE):
            for row in batch.to_pylist(maps_as_pydicts="lossy"):
                fields = {name: value for name, value in row.items() if value is not None}
                yield json.dumps(fields, ensure_ascii=False, default=_as_text).encode() + b"\n"
    except (pa.ArrowException, ValueError, TypeError, OverflowError) as error:
        raise OSError(f"Parquet: {error}") from None


def _as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _joined(outer: str, inner: str) -> str:
    return storable(f"{outer}!{inner}" if outer else inner)


_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Iterator[bytes]]] = {
    b"\x1f\x8b": lambda file: _chunks(cast("IO[bytes]", gzip.GzipFile(fileobj=file, mode="rb"))),
    b"BZh": lambda file: _chunks(bz2.BZ2File(file)),
    b"\xfd7zXZ\0": lambda file: _chunks(lzma.LZMAFile(file)),  # noqa: SIM115 - it owns no file
    b"PAR1": _parquet_lines,
    _ZSTD_MAGIC: _zstd_chunks,
    b"\x50\x2a\x4d\x18": _zstd_chunks,  # A skippable frame, with which pzstd begins.
}
