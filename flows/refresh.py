"""The Prefect flows. Their parameters are plain values, since Prefect records them and deployments set them."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from prefect import flow, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from cuda_triage.expectations.result import QualityResult
from cuda_triage.flows import stages
from cuda_triage.flows.extract.arrive import Request
from cuda_triage.flows.extract.forum.options import CrawlOptions
from cuda_triage.flows.extract.sources import sort_sources, stated_forum, stated_time
from cuda_triage.flows.pipeline import P, R, run_stages
from cuda_triage.flows.run import Run, open_run
from cuda_triage.flows.runtime.cluster import dask_workers
from cuda_triage.flows.runtime.gate_process import Gate
from cuda_triage.flows.runtime.notify import notify_failure
from cuda_triage.flows.runtime.processes import local_workers
from cuda_triage.flows.runtime.progress import progress_display
from cuda_triage.flows.summary import RunSummary
from cuda_triage.warehouse.raw.format import ensure_store
from cuda_triage.warehouse.store import Store

_CRAWL = CrawlOptions()

stages_started: list[str] = []
"""By this process. A command waits until its private server has recorded as many."""


@flow(name="cuda-triage-refresh", persist_result=False)
def refresh(
    sources: list[str],
    data: str,
    forum: str | None = None,
    captured_at: str | None = None,
    accept: bool = False,
    workers: int | None = None,
    rules: str | None = None,
    dask: str | None = None,
    rate: float = _CRAWL.rate,
    categories: list[str] | None = None,
    since: str | None = None,
    max_topics: int | None = None,
    refresh_share: float = _CRAWL.refresh_share,
    api_key_block: str | None = None,
    accept_deletions: bool = False,
) -> RunSummary:
    """Load files, a forum or a dataset, and publish a checked warehouse."""
    with _prefect_run("run", sources, data, workers, dask) as (run, gate):
        crawl = CrawlOptions(
            rate=rate,
            categories=tuple(categories or ()),
            since=stated_time("--since", since),
            max_topics=max_topics,
            refresh_share=refresh_share,
            api_key_block=api_key_block,
            accept_deletions=accept_deletions,
        )
        captured = stated_time("--captured-at", captured_at)
        request = Request(sort_sources(sources), stated_forum(forum), captured, accept, crawl)
        run_stages(_AsTasks(run), run, gate, _folder(rules), request)
    return run.summary


@flow(name="cuda-triage-rebuild", persist_result=False)
def rebuild(data: str, workers: int | None = None, rules: str | None = None, dask: str | None = None) -> RunSummary:
    """Derive everything again from the raw archive."""
    with _prefect_run("rebuild", [], data, workers, dask) as (run, gate):
        run_stages(_AsTasks(run), run, gate, _folder(rules), None)
    return run.summary


@flow(name="cuda-triage-forget", persist_result=False)
def forget(run_id: str, data: str, workers: int | None = None, rules: str | None = None) -> RunSummary:
    """Withdraw a run's input, and publish the warehouse without it."""
    with _prefect_run("forget", [run_id], data, workers, None) as (run, gate):
        conductor = _AsTasks(run)
        conductor.stage("withdraw", stages.withdraw, run, run_id)
        run_stages(conductor, run, gate, _folder(rules), None)
    return run.summary


class _AsTasks:
    def __init__(self, run: Run) -> None:
        self._seconds = run.summary.stage_seconds

    def stage(self, name: str, work: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        # A closure, so that Prefect neither walks nor records the run's working objects as parameters.
        @task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)
        def stage() -> R:
            return work(*args, **kwargs)

        stages_started.append(name)
        started = time.monotonic()
        try:
            return stage()
        finally:
            self._seconds[name] = round(time.monotonic() - started, 2)

    def show_quality(self, result: QualityResult) -> None:
        create_markdown_artifact(result.markdown(), key="cuda-triage-quality")


@contextmanager
def _prefect_run(
    command: str, sources: Sequence[str], data: str, workers: int | None, dask: str | None
) -> Iterator[tuple[Run, Gate]]:
    store, run = Store(Path(data).absolute()), None
    try:
        ensure_store(store)
        with (
            progress_display() as show,
            dask_workers(dask, store.root) if dask else local_workers(workers) as pool,
            open_run(store, command, sources, pool, show) as run,
            local_workers(1) as gate_pool,
        ):
            yield run, Gate(gate_pool.executor)
    except Exception as error:
        notify_failure(str(error), run_id=run.id if run else None, data=store.root)
        raise
    finally:
        if run and run.summary.status != "interrupted":
            create_markdown_artifact(run.summary.markdown(), key="cuda-triage-summary")


def _folder(path: str | None) -> Path | None:
    return Path(path).absolute() if path else None
