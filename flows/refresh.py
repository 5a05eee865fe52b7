"""The Prefect flows. Their parameters are plain values, since Prefect records them and deployments set them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from prefect import flow
from prefect.artifacts import create_markdown_artifact

from cuda_triage.flows import tasks
from cuda_triage.flows.extract.arrive import Arrived, Request
from cuda_triage.flows.extract.crawl_inbox import CrawlInbox
from cuda_triage.flows.extract.files.intake import Staged, in_groups
from cuda_triage.flows.extract.forum.options import CrawlOptions
from cuda_triage.flows.extract.model_options import ModelOptions, stated_model
from cuda_triage.flows.extract.sources import sort_sources, stated_forum, stated_time
from cuda_triage.flows.runtime import ending
from cuda_triage.flows.runtime.cluster import dask_workers
from cuda_triage.flows.runtime.leftovers import withdrawing
from cuda_triage.flows.runtime.logs import logging_to_prefect
from cuda_triage.flows.runtime.rules import adopt_rules
from cuda_triage.flows.runtime.run import Run, open_run
from cuda_triage.flows.runtime.summary import Notes, RunSummary
from cuda_triage.warehouse.raw.journal import Corrected, Correction
from cuda_triage.warehouse.raw.readings import dropping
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
    model: str | None = None,
    endpoint: str | None = None,
) -> RunSummary:
    """Load files, a forum or a dataset, and publish a checked warehouse."""
    with _prefect_run("run", sources, data, workers, rules, no_rules, dask) as (run, summary):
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
        _build_and_publish(run, summary, request, stated_model(model, endpoint))
    return summary


@flow(name="cuda-triage-rebuild", persist_result=False)
def rebuild(
    data: str, workers: int | None = None, rules: str | None = None, dask: str | None = None, no_rules: bool = False
) -> RunSummary:
    """Derive everything again from the raw archive."""
    with _prefect_run("rebuild", [], data, workers, rules, no_rules, dask) as (run, summary):
        _build_and_publish(run, summary)
    return summary


@flow(name="cuda-triage-forget", persist_result=False)
def forget(
    run_id: str, data: str, workers: int | None = None, rules: str | None = None, no_rules: bool = False
) -> RunSummary:
    """Withdraw a run's input, and publish the warehouse without it."""
    with _prefect_run("forget", [run_id], data, workers, rules, no_rules) as (run, summary):
        _build_and_publish(withdrawing(run, run_id), summary)
    return summary


@flow(name="cuda-triage-erase", persist_result=False)
def erase(data: str, workers: int | None = None) -> RunSummary:
    """Rewrite the archive without what the journal says is erased, and publish."""
    with _prefect_run("erase", [], data, workers) as (run, summary):
        _build_and_publish(run, summary)
    return summary


@flow(name="cuda-triage-correct", persist_result=False)
def correct(
    corrections: list[dict[str, Any]], undo: list[int], data: str, workers: int | None = None
) -> RunSummary:
    """Keep corrections in the journal, and publish them. Only their own topics are labelled again."""
    with _prefect_run("correct", [], data, workers) as (run, summary):
        corrected = Corrected(run.id, msgspec.convert(corrections, list[Correction]), undo)
        _build_and_publish(run.proposing(corrected), summary)
    return summary


@flow(name="cuda-triage-read", persist_result=False)
def read(
    data: str,
    model: str | None = None,
    endpoint: str | None = None,
    every_topic: bool = False,
    limit: int | None = None,
    concurrency: int = ModelOptions.concurrency,
    results: list[str] | None = None,
    drop: str | None = None,
    workers: int | None = None,
) -> RunSummary:
    """Have a language model read threads, take in a batch's results, or drop a model's readings; and publish."""
    with _prefect_run("read", results or [], data, workers) as (run, summary):
        server = stated_model(model, endpoint, every_topic=every_topic, limit=limit, concurrency=concurrency)
        run = run.proposing(dropping(run.store, run.history, run.id, drop)) if drop else run
        _build_and_publish(run, summary, readings=server or [Path(path) for path in results or ()])
    return summary


def _build_and_publish(
    run: Run, summary: RunSummary, request: Request | None = None, readings: ModelOptions | list[Path] | None = None
) -> None:
    verified = summary.add(tasks.verify_archive(run))
    arrived = _extract(run, summary, request, verified) if request else Arrived()
    while True:
        planned = summary.add(tasks.plan(run, wait_for=[verified, arrived]))
        if not (planned.build.is_needed or readings):
            return ending.unchanged(run, summary, arrived.blocked_input_ids, verified.leftovers)
        validated = summary.add(tasks.validate(run, planned, arrived))
        screened = summary.add(tasks.screen(run, validated, verified))
        if screened.clash:
            raise ending.blocked_by_clash(run, summary, screened.clash, verified.leftovers)
        if not screened.has_changed_input:
            break
        arrived = Arrived()  # What was validated on arrival no longer holds.
    merged = summary.add(tasks.merge(validated, wait_for=[screened]))
    flattened = summary.add(tasks.flatten(run, merged))
    if readings:  # Which threads to read, only the labels can tell.
        draft = tasks.load(run, tasks.label(run, flattened), summary.counts, verified)
        flattened = tasks.Flattened(summary.add(tasks.read(run, draft, readings)).build, flattened.new_parts)
        if not flattened.build.is_needed:
            return ending.unchanged(run, summary, arrived.blocked_input_ids, verified.leftovers)
    labelled = summary.add(tasks.label(run, flattened))
    run.workers.stop()  # Their work is done, and DuckDB can use their memory.
    candidate = summary.add(tasks.load(run, labelled, summary.counts, verified))
    summary.counts = candidate.totals
    page = tasks.report.submit(run, candidate)
    checked = summary.add(tasks.check(run, candidate, bool(request and request.accept)))
    page.wait()
    if checked.result.is_blocked:  # Whatever became of the report.
        raise ending.blocked_by_gate(run, summary, checked.result, verified.leftovers)
    summary.add(tasks.publish(run, candidate, wait_for=[checked, summary.add(page.result())]))
    return ending.published(run, summary)


def _extract(run: Run, summary: RunSummary, request: Request, verified: tasks.Verified) -> Arrived:
    downloads = [summary.add(tasks.download(url, run.store.downloads)) for url in request.sources.datasets]
    staged: list[Staged] = []
    for group in in_groups(request.sources.paths) + [[each.source] for each in downloads]:
        earlier = {id_ for part in staged for id_ in part.tallies}
        staged.append(summary.add(tasks.extract_files(run, group, request, earlier, wait_for=[verified])))
    arrived = summary.add(tasks.archive(run, staged, request, wait_for=[verified]))
    for url in request.sources.forums:
        inbox = CrawlInbox(run, url, arrived.naming)
        try:
            summary.add(tasks.extract_forum(url, request.crawl, inbox, wait_for=[arrived]))
        finally:  # A crawl that is stopped has still made its requests.
            summary.add(Notes(counts=inbox.counts))
    return arrived


@contextmanager
def _prefect_run(
    command: str,
    sources: Sequence[str],
    data: str,
    workers: int | None,
    rules: str | None = None,
    no_rules: bool = False,
    dask: str | None = None,
) -> Iterator[tuple[Run, RunSummary]]:
    summary = None
    try:
        with (
            logging_to_prefect(),
            open_run(Store(Path(data).absolute()), command, sources, workers) as (run, summary),
            ExitStack() as cluster,
        ):
            run, warnings = adopt_rules(run, Path(rules).absolute() if rules else None, no_rules)
            summary.warnings += warnings
            if dask:
                remote = cluster.enter_context(dask_workers(dask, run.store.root, run.workers.show))
                run = msgspec.structs.replace(run, workers=remote)
            yield run, summary
    finally:
        if summary and summary.status != "interrupted":
            create_markdown_artifact(summary.markdown(), key="cuda-triage-summary")
