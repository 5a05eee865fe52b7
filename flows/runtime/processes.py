"""Worker processes that never outlive the run that started them."""

import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from types import ModuleType
from typing import ParamSpec, TypeVar

from cuda_triage.warehouse.workers import ShowProgress, Workers

P = ParamSpec("P")
R = TypeVar("R")

# Beyond this many, the one process that reads the files cannot keep them busy.
_MOST_WORKERS_BY_DEFAULT = 8
_STARTING = threading.Lock()
WORKER_SETTINGS = {
    # glibc would hand each batch's memory back to the kernel, and then fault it in again page by page.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # Arrow's own allocator would do so too.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # Larger pages, and so fewer faults.
    # Each core has a worker already.
    "OPENBLAS_NUM_THREADS": "1",
}


@contextmanager
def local_workers(count: int | None, show: ShowProgress) -> Iterator[Workers]:
    """Processes start only when there is work for them."""
    count = count or min(_usable_cores(), _MOST_WORKERS_BY_DEFAULT)
    os.environ.update(WORKER_SETTINGS | os.environ)
    lifeline, our_end = multiprocessing.Pipe(duplex=False)
    pool = _Pool(count, multiprocessing.get_context("spawn"), _become_worker, (lifeline,))

    def stop() -> None:
        our_end.close()
        pool.shutdown(cancel_futures=True)

    try:
        yield Workers(pool, count, show, stop)
    finally:
        stop()


def preload(module: str) -> None:
    """For a worker that has time to spare now."""
    importlib.import_module(module)


@contextmanager
def ctrl_c_blocked() -> Iterator[None]:
    """In this thread, and for good in the processes that it starts meanwhile."""
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


class _Pool(ProcessPoolExecutor):
    def submit(self, fn: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        """A worker starts here, and inherits the block: Ctrl-C during its imports would print a traceback."""
        with _STARTING, ctrl_c_blocked():
            # It would also run the main script again, and with it any flow that the script calls unguarded.
            main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
            try:
                return super().submit(fn, *args, **kwargs)
            finally:
                sys.modules["__main__"] = main


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _become_worker(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_exit_when_cut, args=(lifeline,), daemon=True).start()
    # Under "spawn", a lock that some library makes here is named, and ending us would be reported as a leak.
    multiprocessing.set_start_method("fork", force=True)
    # A batch makes millions of objects and almost no cycles.
    gc.set_threshold(1_000_000)


def _exit_when_cut(lifeline: Connection) -> None:
    """The pipe closes when the parent stops the pool, and however the parent dies."""
    lifeline.poll(None)
    os._exit(1)
