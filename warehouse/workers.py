"""Hands batches to an executor, a few at a time, so that memory stays bounded."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import dataclass
from typing import TypeVar

from cuda_triage.schemas.faults import TriageError
from cuda_triage.schemas.limits import MEGABYTE

Item = TypeVar("Item")
Result = TypeVar("Result")

ShowProgress = Callable[[str, int, int | None], None]


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: int
    show: ShowProgress
    stop: Callable[[], None] = lambda: None
    """Ends the workers for good, so that nothing writes to the run's folder any more."""
    are_local: bool = True
    """Whether they see this machine's files."""

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order. Unlike `Executor.map`, it does not read all the items first."""
        running: deque[Future[Result]] = deque()
        try:
            for item in items:
                running.append(self.executor.submit(work, item))
                if len(running) > self.count + 1:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenExecutor:
            raise TriageError(
                "A worker process died, perhaps for want of memory. Nothing was lost: run again, "
                "with fewer --workers if it recurs."
            ) from None

    def map_all(self, activity: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """`map`, showing progress."""
        results: list[Result] = []
        if items:
            self.show(activity, 0, len(items))
        for result in self.map(work, items):
            results.append(result)
            self.show(activity, len(results), len(items))
        return results


def batch_bytes() -> int:
    """How much input a worker takes at once. Tests set the variable, to get many batches from little data."""
    return int(os.environ.get("CUDA_TRIAGE_BATCH_BYTES", 24 * MEGABYTE))


def naming_faults(work: Callable[[list[Item]], Result], topics: Mapping[int, Item]) -> Result:
    """Does the work on all these topics at once. If that fails, it finds the topic to name."""
    try:
        return work(list(topics.values()))
    except Exception as error:
        if len(topics) == 1:
            raise TriageError(
                f"A fault in cuda-triage stopped it at topic {min(topics)} ({error!r}). Please report it; "
                "`cuda-triage forget RUN_ID` withdraws the input meanwhile."
            ) from error
        for topic_id, topic in topics.items():
            naming_faults(work, {topic_id: topic})
        raise


def in_batches(items: Iterable[Item], weight: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """Consecutive items, each batch ending with the one that takes it to the limit."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
