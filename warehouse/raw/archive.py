"""The archive as a whole: adding segments, finding an input's records, and checking for damage."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from cuda_triage.schemas.faults import TriageError
from cuda_triage.warehouse.raw.durable import checksum, sync
from cuda_triage.warehouse.raw.history import ArchivedInput, History
from cuda_triage.warehouse.raw.journal import Access, Segment
from cuda_triage.warehouse.raw.segments import StoredRecord, read_segment, segment_path
from cuda_triage.warehouse.store import Store
from cuda_triage.warehouse.versions import WAREHOUSE, digest, logic_version


@dataclass(frozen=True)
class Selection:
    """The records of one segment that belong to some inputs."""

    path: Path
    run_id: str
    size_bytes: int
    captured_at: dict[str, datetime | None]
    """By input id, for each input that is wanted."""
    is_crawled: bool

    def records(self) -> Iterator[StoredRecord]:
        return (record for record in read_segment(self.path) if record.input_id in self.captured_at)


def select(store: Store, history: History, inputs: Mapping[str, ArchivedInput]) -> list[Selection]:
    selections = []
    for run_id, segment in history.segments:
        wanted = {id_: inputs[id_].captured_at for id_ in segment.input_ids if id_ in inputs}
        if wanted:
            path = segment_path(store.segments, segment.name)
            is_crawled = any(inputs[id_].input.crawled_from for id_ in wanted)
            selections.append(Selection(path, run_id, segment.size_bytes, wanted, is_crawled))
    return selections


def move_in(store: Store, staging: Path, segments: Sequence[Segment]) -> None:
    """A segment counts only once the journal names it, so a crash in between does no harm."""
    store.segments.mkdir(exist_ok=True)
    for segment in segments:
        segment_path(staging, segment.name).replace(segment_path(store.segments, segment.name))
    sync(store.segments)
    sync(store.raw)
    mark_screened(store, [segment.name for segment in segments], Access())


def mark_screened(store: Store, names: Iterable[str], access: Access) -> None:
    """A name that a crash loses costs only a second look at its segment."""
    screening = _screening(access)
    with store.screened.open("a") as file:
        file.writelines(f"{name}:{screening}\n" for name in names)


def unscreened(store: Store, access: Access) -> list[Path]:
    """The segments that today's code has not screened with these restrictions."""
    screened = set(store.screened.read_text(errors="replace").split() if store.screened.exists() else ())
    screening = _screening(access)
    return [path for path in sorted(store.segments.glob("*.zst")) if f"{path.stem}:{screening}" not in screened]


def _screening(access: Access) -> str:
    kept_out = msgspec.json.encode([access.restricted(), access.erased])
    return digest([logic_version(WAREHOUSE / "validate").encode(), kept_out])


def verify(store: Store, history: History) -> int:
    """Returns how many files it checked."""
    selections = select(store, history, history.active_inputs())
    for selection in selections:
        found = checksum(selection.path)
        if found != selection.path.stem:
            raise TriageError(
                f"{selection.path} is {'damaged' if found else 'missing'}. Restore it from a backup, or run "
                f"`cuda-triage forget {selection.run_id}` and load that run's sources again with --accept."
            )
    return len(selections)
