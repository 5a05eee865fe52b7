"""Worker processes that never outlive the run that started them."""

import ctypes
import gc
import multiprocessing
import os
import platform
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

from cuda_triage.schemas.limits import MEGABYTE
from cuda_triage.warehouse.workers import Workers

P = ParamSpec("P")
R = TypeVar("R")

# Beyond this many, the one process that reads the files cannot keep them busy.
_MOST_WORKERS_BY_DEFAULT = 8
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.


@contextmanager
def local_workers(count: int | None) -> Iterator[Workers]:
    """Processes start only when there is work for them."""
    _reuse_freed_memory()
    count = count or min(_usable_cores(), _MOST_WORKERS_BY_DEFAULT)
    pool = _Pool(count, multiprocessing.get_context("spawn"), initializer=_become_worker)

    def stop() -> None:
        # The pool has no public way to end its processes before Python 3.14.
        for process in list((pool._processes or {}).values()):
            process.kill()
        pool.shutdown(cancel_futures=True)

    try:
        yield Workers(pool, count, stop)
    finally:
        stop()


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
        with ctrl_c_blocked():
            return super().submit(fn, *args, **kwargs)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _reuse_freed_memory() -> None:
    """glibc would hand each batch's memory back to the kernel, and then fault it in again page by page."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 * MEGABYTE)
        mallopt(_M_TRIM_THRESHOLD, 128 * MEGABYTE)


def _become_worker() -> None:
    _reuse_freed_memory()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # Under "spawn", a lock that some library makes here is named, and killing us would be reported as a leak.
    multiprocessing.set_start_method("fork", force=True)
    # A batch makes millions of objects and almost no cycles.
    gc.set_threshold(1_000_000)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
