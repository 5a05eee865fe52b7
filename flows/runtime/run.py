"""One run, from taking the lock to its last line in the journal, whichever way it ends."""

import errno
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from cuda_triage.flows.runtime.notify import notify_failure
from cuda_triage.flows.runtime.processes import local_workers, preload
from cuda_triage.flows.runtime.progress import progress_display
from cuda_triage.flows.runtime.summary import RunSummary
from cuda_triage.schemas.faults import TriageError
from cuda_triage.warehouse.raw import journal
from cuda_triage.warehouse.raw.format import ensure_store, write_format
from cuda_triage.warehouse.raw.history import History, Standing, replay
from cuda_triage.warehouse.raw.journal import storable
from cuda_triage.warehouse.raw.lock import exclusive_run
from cuda_triage.warehouse.store import Store
from cuda_triage.warehouse.validate.rescreening import rescreen
from cuda_triage.warehouse.workers import Workers

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_ROOM_WORDS = ("No space left", "Disk quota", "File too large")


class BlockedError(TriageError):
    def __init__(self, message: str, summary: RunSummary | None = None) -> None:
        super().__init__(message)
        self.summary = summary


class Run:
    """What the tasks of one run share: its journal, its worker processes and its summary."""

    def __init__(self, store: Store, run_id: str, command: str, workers: Workers, gate: Workers) -> None:
        self.store = store
        self.id = run_id
        self.command = command
        self.workers = workers
        self.gate = gate
        self.work = store.scratch / run_id / "work"
        self.summary = RunSummary(run_id=run_id)
        self.inputs_staged: set[str] = set()
        self.leftovers: set[str] = set()
        """Inputs of earlier runs that were cut short."""
        self.task_run_ids: set[str | None] = set()
        self._proposals: list[journal.Remembered] = []
        self._journal = journal.Journal(store)
        self._history: History | None = None

    @property
    def history(self) -> History:
        self._history = self._history or replay([*self._journal.entries, *self._proposals])
        return self._history

    def record(self, *entries: journal.Entry) -> None:
        if any(isinstance(entry, journal.Remembered) for entry in entries):
            write_format(self.store)
        if entries:
            self._journal.append(*entries)
            self._history = None

    def propose(self, entry: journal.Remembered) -> None:
        """It counts for this run's build, and reaches the journal only if the run succeeds."""
        self._proposals.append(entry)
        self._history = None

    def settle_proposals(self, *, keeping_rules: bool) -> None:
        """For a blocked run. Rules that are not to blame stay, so that `run --accept` has them."""
        rules = [entry for entry in self._proposals if isinstance(entry, journal.RulesKept)]
        self._proposals, self._history = [], None
        if keeping_rules:
            self.record(*rules)
        elif rules:
            self.summary.warnings.append("The store keeps the rules that it had before this run.")

    def rescreen_archive(self) -> None:
        if rewritten := rescreen(self.store, self._journal, self.work, self.workers):
            self._history = None
            self.summary.warnings.append(
                f"Private records, or data that is not the forum's, were taken out of {rewritten:,} files in raw/. "
                "Older backups still hold them."
            )

    def judged_inputs(self) -> set[str]:
        """Those that the run's counts cover: its own or, if it only finishes the work of others, theirs."""
        if self.command == "rebuild":
            return set(self.history.active_inputs())
        pending = set(self.history.with_standing(Standing.PENDING))
        return pending - self.leftovers or pending

    def finish(self, status: str, message: str | None = None) -> None:
        self.summary.status, self.summary.message = status, message and storable(message)
        finished = journal.Finished(self.id, datetime.now(UTC), status, self.summary.message, self.summary.counts)
        proposals, self._proposals = self._proposals if status in ("published", "unchanged") else [], []
        self.record(*proposals, finished, *self.history.sparing(self.leftovers if status == "blocked" else ()))

    @property
    def is_under_way(self) -> bool:
        return self.id in self.history.runs and self.history.runs[self.id].finished_at is None


_current: ContextVar[Run] = ContextVar("run")
current_run = _current.get


@contextmanager
def open_run(store: Store, command: str, sources: Sequence[str], workers: int | None) -> Iterator[Run]:
    """A command opens its run before Prefect starts, so as to refuse at once; its flow then joins that run."""
    if run := current_run(None):
        with _recording_failure(run):
            yield run
        return
    try:
        ensure_store(store)
        with (
            exclusive_run(store) as run_id,
            progress_display() as show,
            local_workers(workers, show) as pool,
            local_workers(1, show) as gate,
        ):
            _empty(store.scratch)
            token = _current.set(run := Run(store, run_id, command, pool, gate))
            try:
                with _recording_failure(run):
                    run.record(journal.Started(run_id, datetime.now(UTC), command, list(map(storable, sources))))
                    run.work.mkdir(parents=True)
                    gate.executor.submit(preload, "cuda_triage.expectations.gate")
                    yield run
            finally:
                _current.reset(token)
            _empty(store.scratch)
    except Exception as error:
        notify_failure(str(error), run_id=run.id if run else None, data=store.root)
        raise


@contextmanager
def _recording_failure(run: Run) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        run.workers.stop()
        run.gate.stop()
        _empty(run.store.scratch)  # First, since a full disk needs the room for the journal.
        fault = _explained(error, run.store)
        if run.is_under_way:
            status = "failed" if isinstance(error, Exception) else "interrupted"
            with suppress(OSError):
                message = str(fault) if isinstance(fault, TriageError) else repr(fault)
                run.finish("blocked" if isinstance(error, BlockedError) else status, message)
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
