"""One run at a time in a data folder. The system frees the lock however its holder dies."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from cuda_triage.schemas.faults import TriageError
from cuda_triage.warehouse.store import Store

_TIME_IN_ID = "%Y%m%d-%H%M%S"


@contextmanager
def exclusive_run(store: Store) -> Iterator[str]:
    """Lock the folder, and yield the id of the run that holds it."""
    path = store.lock_file
    with path.open("a+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            run_id, _, process = path.read_text().partition(" ")
            raise TriageError(
                f"Run {run_id} (process {process}) is using {store.root}. Wait for it, or stop it."
            ) from None
        run_id = f"{datetime.now(UTC):{_TIME_IN_ID}}-{secrets.token_hex(2)}"
        file.truncate(0)
        file.write(f"{run_id} {os.getpid()}")
        file.flush()
        yield run_id


def start_of(run_id: str) -> datetime:
    """Rounded up to the second."""
    return datetime.strptime(run_id.rpartition("-")[0], _TIME_IN_ID).replace(tzinfo=UTC) + timedelta(seconds=1)


def running_run_id(store: Store) -> str | None:
    """The run that holds the lock. It asks after the process, since testing the lock could refuse a run."""
    try:
        run_id, _, process = store.lock_file.read_text().partition(" ")
        with suppress(PermissionError):  # Another user's process, and so alive.
            os.kill(int(process), 0)
    except (OSError, ValueError):
        return None
    return run_id
