"""The Prefect flows. Their parameters are plain values, since Prefect records them and deployments set them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from prefect import flow
from prefect.artifacts import create_markdown_artifact

from cuda_triage.flows import tasks
from cuda_triage.flows.extract.arrive import Archived, Request
from cuda_triage.flows.extract.files.intake import in_groups
from cuda_triage.flows.extract.forum.options import CrawlOptions
from cuda_triage.flows.extract.forum.summary import CrawlSummary
from cuda_triage.flows.extract.sources import sort_sources, stated_forum, stated_time
from cuda_triage.flows.runtime.cluster import dask_workers
from cuda_triage.flows.runtime.logs import logging_to_prefect
from cuda_triage.flows.runtime.rules import adopt_rules
from cuda_triage.flows.runtime.run import Run, open_run
from cuda_triage.flows.runtime.summary import RunSummary
from cuda_triage.warehouse.raw.journal import Correction
from cuda_triage.warehouse.store import Store

_CRAWL = CrawlOptions()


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
    rate: float | None = _CRAWL.rate,
    categories: list[str] | None = None,
    since: str | None = None,
    max_topics: int | None = None,
    refresh_share: float = _CRAWL.refresh_share,
    api_key_block: str | None = None,
    accept_deletions: bool = False,
    no_rules: bool = False,
) -> RunSummary:
    """Load files, a forum or a dataset, and publish a checked warehouse."""
    with _prefect_run("run", sources, data, workers, rules, no_rules, dask) as run:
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

        verified = tasks.verify_archive()
        groups = in_groups(request.sources.paths) + [[tasks.download(url)] for url in request.sources.datasets]
        staged = [tasks.extract_files(group, request, wait_for=[verified]) for group in groups]
        archived = tasks.archive(staged, request, wait_for=[verified])
        crawled = [tasks.extract_forum(url, request, archived) for url in request.sources.forums]
        _build_and_publish(archived, crawled, accept)
    return run.summary


@flow(name="cuda-triage-rebuild", persist_result=False)
def rebuild(
    data: str, workers: int | None = None, rules: str | None = None, dask: str | None = None, no_rules: bool = False
) -> RunSummary:
    """Derive everything again from the raw archive."""
    with _prefect_run("rebuild", [], data, workers, rules, no_rules, dask) as run:
        _build_and_publish(tasks.verify_archive())
    return run.summary


@flow(name="cuda-triage-forget", persist_result=False)
def forget(
    run_id: str, data: str, workers: int | None = None, rules: str | None = None, no_rules: bool = False
) -> RunSummary:
    """Withdraw a run's input, and publish the warehouse without it."""
    with _prefect_run("forget", [run_id], data, workers, rules, no_rules) as run:
        withdrawn = tasks.withdraw(run_id)
        _build_and_publish(tasks.verify_archive(wait_for=[withdrawn]))
    return run.summary


@flow(name="cuda-triage-correct", persist_result=False)
def correct(
    corrections: list[dict[str, Any]], undo: list[int], data: str, workers: int | None = None
) -> RunSummary:
    """Keep corrections in the journal, and publish them. Only their own topics are labelled again."""
    with _prefect_run("correct", [], data, workers) as run:
        taken = tasks.take_corrections(msgspec.convert(corrections, list[Correction]), undo)
        _build_and_publish(tasks.verify_archive(wait_for=[taken]))
    return run.summary


def _build_and_publish(archived: Archived, crawled: Sequence[CrawlSummary] = (), accept: bool = False) -> None:
    build = tasks.plan(wait_for=[archived, *crawled])
    if not build.is_needed:
        tasks.keep_published(build, archived)
        return
    validated = tasks.validate(build, archived)
    merges = tasks.merge(validated)
    flattened = tasks.flatten(merges)
    labelled = tasks.label(flattened)
    candidate = tasks.load(flattened, labelled)
    verdict = tasks.check.submit(candidate, accept)
    page = tasks.report(candidate)
    tasks.publish(candidate, verdict.result(), page)


@contextmanager
def _prefect_run(
    command: str,
    sources: Sequence[str],
    data: str,
    workers: int | None,
    rules: str | None = None,
    no_rules: bool = False,
    dask: str | None = None,
) -> Iterator[Run]:
    run = None
    try:
        with (
            logging_to_prefect(),
            open_run(Store(Path(data).absolute()), command, sources, workers) as run,
            ExitStack() as cluster,
        ):
            adopt_rules(run, Path(rules).absolute() if rules else None, no_rules)  # Before anything is archived.
            if dask:
                run.workers = cluster.enter_context(dask_workers(dask, run.store.root, run.workers.show))
            yield run
    finally:
        if run and run.summary.status != "interrupted":
            create_markdown_artifact(run.summary.markdown(), key="cuda-triage-summary")
