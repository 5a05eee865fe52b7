"""One run, from taking the lock to its last line in the journal, whichever way it ends."""

import errno
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path

import duckdb
from msgspec import Struct
from msgspec.structs import replace

from cuda_triage.flows.runtime.notify import notify_failure
from cuda_triage.flows.runtime.processes import local_workers, preload
from cuda_triage.flows.runtime.progress import progress_display
from cuda_triage.flows.runtime.summary import RunSummary
from cuda_triage.schemas.faults import TriageError
from cuda_triage.warehouse.load.publish import finish_switch, sweep_erased
from cuda_triage.warehouse.raw.format import ensure_store, write_format
from cuda_triage.warehouse.raw.history import History, replay
from cuda_triage.warehouse.raw.journal import Counts, Entry, Finished, Journal, Remembered, Started, storable
from cuda_triage.warehouse.raw.lock import exclusive_run
from cuda_triage.warehouse.store import Store
from cuda_triage.warehouse.workers import Workers

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_ROOM_WORDS = ("No space left", "Disk quota", "File too large")


class BlockedError(TriageError):
    def __init__(self, message: str, summary: RunSummary | None = None) -> None:
        super().__init__(message)
        self.summary = summary


class Run(Struct, frozen=True):
    """Where a run works, and with what. It holds no findings: tasks return those."""

    store: Store
    id: str
    command: str
    workers: Workers
    gate: Workers
    journal: Journal
    proposals: tuple[Entry, ...] = ()
    """They count for this run's build, and reach the journal only if the run succeeds."""

    @property
    def work(self) -> Path:
        return self.store.scratch / self.id / "work"

    @property
    def history(self) -> History:
        return replay([*self.journal.entries, *self.proposals])

    @property
    def is_under_way(self) -> bool:
        row = self.history.runs.get(self.id)
        return row is not None and row.finished_at is None

    def proposing(self, *entries: Entry) -> "Run":
        return replace(self, proposals=(*self.proposals, *entries))

    def record(self, *entries: Entry) -> None:
        if any(isinstance(entry, Remembered) for entry in entries):
            write_format(self.store)
        if entries:
            self.journal.append(*entries)

    def finish(self, status: str, counts: Counts, message: str | None = None, spared: Iterable[str] = ()) -> None:
        finished = Finished(self.id, datetime.now(UTC), status, message and storable(message), counts)
        proposals = self.proposals if status in ("published", "unchanged") else ()
        self.record(*proposals, finished, *self.history.sparing(spared))


_opened: ContextVar[tuple[Run, RunSummary]] = ContextVar("opened")


@contextmanager
def open_run(
    store: Store, command: str, sources: Sequence[str], workers: int | None
) -> Iterator[tuple[Run, RunSummary]]:
    """A command opens its run before Prefect starts, so as to refuse at once; its flow then joins that run."""
    if opened := _opened.get(None):
        with _recording_failure(*opened):
            yield opened
        return
    run_id = None
    try:
        ensure_store(store)
        with (
            exclusive_run(store) as run_id,
            progress_display() as show,
            local_workers(workers, show) as pool,
            local_workers(1, show) as gate,
        ):
            _empty(store.scratch)
            run = Run(store, run_id, command, pool, gate, Journal(store))
            token = _opened.set(opened := (run, RunSummary(run_id=run_id)))
            try:
                with _recording_failure(*opened):
                    run.record(Started(run_id, datetime.now(UTC), command, list(map(storable, sources))))
                    run.work.mkdir(parents=True)
                    finish_switch(store, run.history)
                    gate.executor.submit(preload, "cuda_triage.expectations.gate")
                    yield opened
            finally:
                _opened.reset(token)
                sweep_erased(store, run.history)
            _empty(store.scratch)
    except Exception as error:
        notify_failure(str(error), run_id=run_id, data=store.root)
        raise


@contextmanager
def _recording_failure(run: Run, summary: RunSummary) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        run.workers.stop()
        run.gate.stop()
        _empty(run.store.scratch)  # First, since a full disk needs the room for the journal.
        fault = _explained(error, run.store)
        if run.is_under_way:
            summary.status = "failed" if isinstance(error, Exception) else "interrupted"
            summary.message = str(fault) if isinstance(fault, TriageError) else repr(fault)
            with suppress(OSError):
                run.finish(summary.status, summary.counts, summary.message)
        if fault is error:
            raise
        raise fault from error


def _explained(error: BaseException, store: Store) -> BaseException:
    """A fault of the machine, as one line for the user. Any other error is returned as it is."""
    if not isinstance(error, OSError | duckdb.IOException | duckdb.FatalException | duckdb.TransactionException):
        return error
    if getattr(error, "errno", None) in _NO_ROOM or any(words in str(error) for words in _NO_ROOM_WORDS):
        return TriageError(f"There is no room left on the disk under {store.root}. Free some, and run again.")
    return TriageError(str(error).splitlines()[0])


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
