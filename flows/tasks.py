"""The pipeline's tasks. Each takes what an earlier one returned, and calls plain functions that do the work."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct
from prefect import State, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.runtime import task_run

from cuda_triage.expectations.report import write_quality_report
from cuda_triage.expectations.result import QualityResult
from cuda_triage.flows.extract import arrive
from cuda_triage.flows.extract.arrive import Archived, Request
from cuda_triage.flows.extract.crawl_inbox import CrawlInbox
from cuda_triage.flows.extract.files.intake import FileIntake, FileSource, Staged
from cuda_triage.flows.extract.forum.summary import CrawlSummary
from cuda_triage.flows.extract.hub import download_dataset
from cuda_triage.flows.runtime import ending
from cuda_triage.flows.runtime.gate import judge
from cuda_triage.flows.runtime.leftovers import judge_leftovers
from cuda_triage.flows.runtime.run import Run, current_run
from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.build import Build
from cuda_triage.warehouse.flatten.batches import flatten_batches, plan_merges
from cuda_triage.warehouse.load import publish as publication
from cuda_triage.warehouse.load.generation import plan_build
from cuda_triage.warehouse.load.tables import load_tables
from cuda_triage.warehouse.raw import archive as raw_archive
from cuda_triage.warehouse.raw.journal import Corrected, Correction, Forgot
from cuda_triage.warehouse.triage.batches import label_topics, stray_corrections
from cuda_triage.warehouse.validate.archived import join_ledgers, validate_archived
from cuda_triage.warehouse.views import add_views


class Validated(Struct):
    build: Build
    new_ledgers: list[str]


class MergePlan(Struct):
    build: Build
    batches: list[Path]


class Flattened(Struct):
    build: Build
    new_parts: list[str]


class Labelled(Struct):
    topics: int


class Candidate(Struct):
    """A whole warehouse that waits at the gate."""

    build: Build


@task(task_run_name="withdraw", persist_result=False)
def withdraw(run_id: str) -> Forgot:
    with _stage("withdraw") as run:
        run.history.require_forgettable(run_id)
        run.record(entry := Forgot(run.id, run_id))
        _log(f"Withdrew the input of run {run_id}.")
        return entry


@task(name="take-corrections", task_run_name="take-corrections", persist_result=False)
def take_corrections(corrections: list[Correction], undo: list[int]) -> Corrected:
    with _stage("take-corrections") as run:
        run.propose(entry := Corrected(run.id, corrections, undo))
        _log(f"Topics corrected: {len(corrections):,}. Corrections undone: {len(undo):,}.")
        return entry


@task(name="verify-archive", task_run_name="verify-archive", persist_result=False)
def verify_archive() -> Archived:
    with _stage("verify-archive") as run:
        run.rescreen_archive()
        _log(f"Files of the archive that match their checksums: {raw_archive.verify(run.store, run.history):,}.")
        judge_leftovers(run)
        return Archived()


def _may_pass(_task: Any, _task_run: Any, state: State[Any]) -> bool:
    return not isinstance(state.data, UsageError)


@task(
    task_run_name="download",
    persist_result=False,
    retries=3,
    retry_delay_seconds=[2, 10, 30],
    retry_condition_fn=_may_pass,
)
def download(dataset: str) -> FileSource:
    with _stage("download") as run:
        return FileSource(dataset, str(download_dataset(dataset, run.store.downloads)))


@task(name="extract", task_run_name="extract {sources[0].label}", persist_result=False)
def extract_files(sources: list[FileSource], request: Request) -> Staged:
    with _stage("extract") as run:
        staged = FileIntake(run, request.captured_at, request.accept).stage(sources)
        records = sum(tally.input.records for tally in staged.tallies.values())
        _log(f"New files: {len(staged.tallies):,}. Records: {records:,}. Known files: {staged.repeated_files:,}.")
        return staged


@task(task_run_name="archive", persist_result=False)
def archive(staged: list[Staged], request: Request) -> Archived:
    """Sources are judged together, so that none joins the archive if another is refused."""
    with _stage("archive") as run:
        archived = arrive.archive_files(run, Staged.joined(staged), request)
        _log(f"Files archived: {len(archived.input_ids):,}. Skipped: {run.summary.counts.files_skipped:,}.")
        return archived


@task(name="extract", task_run_name="extract {forum}", persist_result=False)
def extract_forum(forum: str, request: Request, archived: Archived) -> CrawlSummary:
    """No retries here: the crawler retries each request, at the pace that the forum asks for."""
    from cuda_triage.flows.extract.forum.crawl import crawl_forum  # Slow to import.

    with _stage("extract") as run:
        crawled = crawl_forum(forum, request.crawl, CrawlInbox(run, forum, archived.naming))
        run.summary.crawl += crawled.lines()
        run.summary.warnings += crawled.warnings
        _log(" ".join(crawled.lines()))
        return crawled


@task(task_run_name="plan", persist_result=False)
def plan() -> Build:
    with _stage("plan") as run:
        build = plan_build(run.store, run.history, run.work, from_scratch=run.command == "rebuild")
        reused = len(build.previous.recipe.inputs) if build.previous else 0
        _log(f"Inputs: {len(build.recipe.inputs):,}. Already flattened: {reused:,}.")
        return build


@task(task_run_name="validate", persist_result=False)
def validate(build: Build, archived: Archived) -> Validated:
    with _stage("derive") as run:  # Its name in `stage_seconds`, which is public.
        covered = {*archived.input_ids, *(build.previous.recipe.inputs if build.previous else ())}
        remaining = {id_: entry for id_, entry in run.history.active_inputs().items() if id_ not in covered}
        selections = raw_archive.select(run.store, run.history, remaining)
        ledgers = validate_archived(build, selections, archived.ledgers, run.workers)
        _log(f"Inputs validated from the archive: {len(remaining):,}. On arrival: {len(archived.input_ids):,}.")
        return Validated(build, ledgers)


@task(task_run_name="merge", persist_result=False)
def merge(validated: Validated) -> MergePlan:
    with _stage("merge") as run:
        join_ledgers(validated.build, validated.new_ledgers)
        batches, warnings = plan_merges(validated.build, validated.new_ledgers)
        run.summary.warnings += warnings
        _log(f"Batches of new or changed topics: {len(batches):,}.")
        return MergePlan(validated.build, batches)


@task(task_run_name="flatten", persist_result=False)
def flatten(merges: MergePlan) -> Flattened:
    with _stage("flatten") as run:
        parts, run.summary.topics_flattened = flatten_batches(merges.build, merges.batches, run.workers)
        _log(f"Topics flattened: {run.summary.topics_flattened:,}.")
        return Flattened(merges.build, parts)


@task(task_run_name="label", persist_result=False)
def label(flattened: Flattened) -> Labelled:
    with _stage("label") as run:
        topics = label_topics(flattened.build, flattened.new_parts, run.workers)
        run.summary.warnings += stray_corrections(flattened.build)
        _log(f"Topics labelled: {topics:,}, by rules {flattened.build.recipe.rules_version}.")
        return Labelled(topics)


@task(task_run_name="load", persist_result=False)
def load(flattened: Flattened, labelled: Labelled) -> Candidate:
    with _stage("load") as run:
        run.workers.stop()  # Their work is done, and DuckDB can use their memory.
        run.workers.show("Loading DuckDB", 0, None)
        summary, build = run.summary, flattened.build
        summary.counts.topics_derived = labelled.topics
        summary.counts, changes = load_tables(
            build, run.store.parquet, run.history, run.id, summary.counts, run.judged_inputs()
        )
        run.propose(changes)
        add_views(build.database, build.rules_folder)
        _log(" ".join([*summary.accounts(), summary.size()]))
        return Candidate(build)


@task(task_run_name="report", persist_result=False)
def report(candidate: Candidate) -> Path:
    with _stage("report") as run:
        from cuda_triage.warehouse.answers.report import write_resolution_report  # Its charts are slow to import.

        run.workers.show("Checking quality, and writing the report", 0, None)
        page = candidate.build.folder / ending.RESOLUTION_REPORT
        write_resolution_report(candidate.build.database, page, evaluation=run.history.evaluation)
        _log(f"Wrote the resolution report: {page.stat().st_size:,} bytes.")
        return page


@task(task_run_name="check", persist_result=False)
def check(candidate: Candidate, accept_rejections: bool) -> QualityResult:
    with _stage("check") as run:
        build = candidate.build
        result = judge(run.gate, build.database, accept_rejections)
        run.summary.quality = result.headline()
        run.summary.warnings += result.warnings()
        _log(" ".join([result.headline(), *result.warnings()]))
        create_markdown_artifact(result.markdown(), key="cuda-triage-quality")
        write_quality_report(result, build.database, run.store.reports if result.is_blocked else build.folder)
        if result.is_blocked:
            raise ending.blocked_by_gate(run, result)
        return result


@task(task_run_name="publish", persist_result=False)
def publish(candidate: Candidate, passed: QualityResult, page: Path) -> None:
    with _stage("publish") as run:
        publication.publish(run.store, candidate.build, run.id)
        ending.published(run)
        _log(f"Published {run.store.warehouse} and {page.name}, after {len(passed.checks)} checks.")


@task(name="keep-published", task_run_name="keep-published", persist_result=False)
def keep_published(build: Build, archived: Archived) -> None:
    with _stage("keep-published") as run:
        ending.unchanged(run, archived.blocked_input_ids)
        _log(f"Nothing has changed: the warehouse holds all {len(build.recipe.inputs):,} inputs.")


@contextmanager
def _stage(name: str) -> Iterator[Run]:
    run, started = current_run(), time.monotonic()
    run.task_run_ids.add(task_run.get_id())
    try:
        yield run
    finally:
        seconds = run.summary.stage_seconds
        seconds[name] = round(seconds.get(name, 0) + time.monotonic() - started, 2)


def _log(line: str) -> None:
    get_run_logger().info("%s", line)
