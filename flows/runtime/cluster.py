"""Sends the per-batch work to an existing Dask cluster, whose workers see the data folder at the same path."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.warehouse.versions import code_version
from cuda_triage.warehouse.workers import ShowProgress, Workers

P = ParamSpec("P")
R = TypeVar("R")

_CONNECT_SECONDS = 15


@contextmanager
def dask_workers(address: str, data: Path, show: ShowProgress) -> Iterator[Workers]:
    try:
        import dask
        from distributed import KilledWorker
        from prefect_dask.client import PrefectDaskClient
    except ImportError:
        raise UsageError("--dask needs the dask extra. Install cuda-triage again with [dask].") from None
    try:
        client: Any = PrefectDaskClient(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise TriageError(f"Cannot reach the Dask scheduler at {address}: {error}") from None
    # A batch of records travels inside its task, and is meant to be large.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 GB"}):
        _check_workers(client, address, data)
        executor = client.get_executor(pure=False)
        stop = partial(executor.shutdown, wait=False)
        try:
            yield Workers(_Opaque(executor), sum(client.nthreads().values()), show, stop, are_local=False)
        except KilledWorker as error:
            raise TriageError(f"A batch killed each Dask worker that tried it: {error}") from None


class _Opaque(Executor):
    """Dask would search each argument for futures, and rebuild it in doing so."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def submit(self, fn: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        return self._executor.submit(_Call(partial(fn, *args, **kwargs)))


class _Call(Generic[R]):
    def __init__(self, call: Callable[[], R]) -> None:
        self._call = call

    def __call__(self) -> R:
        return self._call()

    def __repr__(self) -> str:
        return "cuda-triage-batch"  # Dask names the task after it.


def _check_workers(client: Any, address: str, data: Path) -> None:
    try:
        found = client.run(_inspect, data)
    except ImportError as error:
        raise TriageError(f"The Dask workers at {address} need cuda-triage installed ({error}).") from None
    if not found:
        raise TriageError(f"The Dask cluster at {address} has no workers.")
    for worker, (version, sees_data) in found.items():
        if version != code_version():
            raise TriageError(
                f"Dask worker {worker} has another release of cuda-triage, and would give other rows."
            )
        if not sees_data:
            raise TriageError(f"Dask worker {worker} cannot see {data}. Share it, at the same path everywhere.")


def _inspect(data: Path) -> tuple[str, bool]:
    return code_version(), data.is_dir()
