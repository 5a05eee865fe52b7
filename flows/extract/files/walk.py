"""Finds the files of a source."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.raw.journal import storable
from cuda_triage.warehouse.store import Store

STANDARD_INPUT = "-"


@dataclass(frozen=True)
class SourceFile:
    name: str
    path: Path | None
    """None for standard input."""
    size: int = 0
    modified_ns: int = 0

    @contextmanager
    def opened(self, scratch: Path) -> Iterator[tuple[BinaryIO, str]]:
        """The file, seekable, and the SHA-256 of its content."""
        if self.path is None:
            file = _spooled(sys.stdin.buffer, scratch)
        else:
            try:
                file = self.path.open("rb")
            except OSError as error:
                raise UsageError(f"Cannot read {self.name}: {error.strerror}.") from None
            if not file.seekable():
                with file as pipe:
                    file = _spooled(pipe, scratch)
        with file:
            digest = file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
            file.seek(0)
            yield file, digest


def files_of(source: str) -> list[SourceFile]:
    if source == STANDARD_INPUT:
        return [SourceFile("standard input", None)]
    path = Path(source)
    paths = _walk(path) if path.is_dir() else [path]
    return list(map(_source_file, paths))


def _source_file(path: Path) -> SourceFile:
    name = storable(str(path))
    if not path.exists():
        return SourceFile(name, path)
    status = path.stat()
    return SourceFile(name, path, status.st_size, status.st_mtime_ns)


def _walk(folder: Path) -> Iterator[Path]:
    """Leaves out hidden folders, such as .git, and data folders, so that `run .` does not read its own output."""
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        here = Path(parent)
        if here.resolve() in visited:
            folders.clear()
            continue
        visited.add(here.resolve())
        if Store(here).format_file.exists():
            ours = Store(here).own_names
            folders[:] = [name for name in folders if name not in ours]
            names = [name for name in names if name not in ours]
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        # A link to nothing stays in, so that reading it fails aloud.
        yield from (here / name for name in sorted(names) if (here / name).is_file() or not (here / name).exists())


def _refuse(error: OSError) -> None:
    raise UsageError(f"Cannot read {error.filename}: {error.strerror}.")


def _spooled(stream: BinaryIO, scratch: Path) -> BinaryIO:
    """The copy has no name, so nothing of it outlives the process."""
    copy = TemporaryFile(dir=scratch)  # noqa: SIM115 - the caller closes it
    shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy
