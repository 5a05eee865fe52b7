"""One run, from taking the lock to its last line in the journal, whichever way it ends."""

import errno
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from cuda_triage.flows.extract.files.walk import storable
from cuda_triage.flows.summary import RunSummary
from cuda_triage.schemas.faults import TriageError
from cuda_triage.warehouse.raw import journal
from cuda_triage.warehouse.raw.format import ensure_store
from cuda_triage.warehouse.raw.history import History, replay
from cuda_triage.warehouse.raw.lock import exclusive_run
from cuda_triage.warehouse.store import Store
from cuda_triage.warehouse.workers import ShowProgress, Workers

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_ROOM_WORDS = ("No space left", "Disk quota", "File too large")


class BlockedError(TriageError):
    def __init__(self, message: str, summary: RunSummary | None = None) -> None:
        super().__init__(message)
        self.summary = summary


class Run:
    def __init__(self, store: Store, run_id: str, command: str, workers: Workers, show: ShowProgress) -> None:
        self.store = store
        self.id = run_id
        self.command = command
        self.workers = workers
        self.show = show
        self.summary = RunSummary(run_id=run_id)
        self.held_files_offered: list[str] = []
        self._journal = journal.Journal(store)
        self._history: History | None = None

    @property
    def history(self) -> History:
        self._history = self._history or replay(self._journal.entries)
        return self._history

    def record(self, *entries: journal.Entry) -> None:
        if entries:
            self._journal.append(*entries)
            self._history = None

    def finish(self, status: str, message: str | None = None) -> None:
        self.summary.status, self.summary.message = status, message and storable(message)
        self.record(journal.Finished(self.id, datetime.now(UTC), status, self.summary.message, self.summary.counts))

    @property
    def is_under_way(self) -> bool:
        return self.id in self.history.runs and self.history.runs[self.id].finished_at is None


@contextmanager
def open_run(
    store: Store, command: str, sources: Sequence[str], workers: Workers, show: ShowProgress
) -> Iterator[Run]:
    ensure_store(store)
    with exclusive_run(store) as run_id:
        _empty(store.scratch)
        run = Run(store, run_id, command, workers, show)
        try:
            run.record(journal.Started(run_id, datetime.now(UTC), command, list(map(storable, sources))))
            yield run
        except BaseException as error:
            workers.stop()
            _empty(store.scratch)  # First, since a full disk needs the room for the journal.
            fault = explained(error, store)
            if run.is_under_way:
                status = "failed" if isinstance(error, Exception) else "interrupted"
                with suppress(OSError):
                    run.finish(status, str(fault) if isinstance(fault, TriageError) else repr(fault))
            if fault is error:
                raise
            raise fault from error
        _empty(store.scratch)


def explained(error: BaseException, store: Store) -> BaseException:
    """A fault of the machine, as one line for the user. Any other error is returned as it is."""
    if not isinstance(error, OSError | duckdb.IOException | duckdb.FatalException | duckdb.TransactionException):
        return error
    if getattr(error, "errno", None) in _NO_ROOM or any(words in str(error) for words in _NO_ROOM_WORDS):
        return TriageError(f"There is no room left on the disk under {store.root}. Free some, and run again.")
    return TriageError(str(error).splitlines()[0])


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
