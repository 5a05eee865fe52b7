"""The pipeline's tasks. Each takes what it needs, returns what it found, and gives the same if it runs again."""

from pathlib import Path
from typing import Any

from prefect import State, get_run_logger
from prefect.artifacts import create_markdown_artifact

from cuda_triage.expectations.report import write_quality_report
from cuda_triage.expectations.result import QualityResult
from cuda_triage.flows.extract import arrive
from cuda_triage.flows.extract.arrive import Arrived, Request
from cuda_triage.flows.extract.crawl_inbox import CrawlInbox
from cuda_triage.flows.extract.files.intake import FileIntake, FileSource, Staged
from cuda_triage.flows.extract.forum.options import CrawlOptions
from cuda_triage.flows.extract.hub import download_dataset
from cuda_triage.flows.extract.model_options import ModelOptions
from cuda_triage.flows.extract.reading import gather_readings
from cuda_triage.flows.runtime import leftovers
from cuda_triage.flows.runtime.gate import judge
from cuda_triage.flows.runtime.run import Run
from cuda_triage.flows.runtime.stage import stage
from cuda_triage.flows.runtime.summary import Notes
from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.build import Build
from cuda_triage.warehouse.flatten.batches import flatten_batches, plan_merges
from cuda_triage.warehouse.load import publish as publication
from cuda_triage.warehouse.load.generation import plan_build, with_new_readings
from cuda_triage.warehouse.load.tables import load_tables
from cuda_triage.warehouse.raw import archive as raw_archive
from cuda_triage.warehouse.raw.history import Standing
from cuda_triage.warehouse.raw.journal import Changed, Counts
from cuda_triage.warehouse.raw.readings import standing_readings
from cuda_triage.warehouse.store import RESOLUTION_REPORT
from cuda_triage.warehouse.triage.batches import label_topics, stray_corrections
from cuda_triage.warehouse.validate.archived import join_ledgers, validate_archived
from cuda_triage.warehouse.validate.clashes import Clash, find_clash
from cuda_triage.warehouse.validate.rescreening import rescreen
from cuda_triage.warehouse.views import add_views


class Verified(Notes):
    leftovers: set[str]
    """Inputs of earlier runs that were cut short."""


class Downloaded(Notes):
    source: FileSource


class Built(Notes):
    """A build, as far as it has come."""

    build: Build


class Validated(Built):
    new_ledgers: list[str]


class Screened(Notes):
    clash: Clash | None = None
    """Blocks this run."""
    has_changed_input: bool = False


class Merged(Built):
    batches: list[Path]


class Flattened(Built):
    new_parts: list[str]


class Candidate(Built):
    """A whole warehouse that waits at the gate."""

    totals: Counts
    changes: Changed


class Checked(Notes):
    result: QualityResult


@stage("verify-archive")
def verify_archive(run: Run) -> Verified:
    _log(f"Files of the archive that match their checksums: {raw_archive.verify(run.store, run.history):,}.")
    return Verified(leftovers.judge_leftovers(run))


def _may_pass(_task: Any, _task_run: Any, state: State[Any]) -> bool:
    return not isinstance(state.data, UsageError)


@stage("download", retries=3, retry_delay_seconds=[2, 10, 30], retry_condition_fn=_may_pass)
def download(dataset: str, folder: Path) -> Downloaded:
    return Downloaded(FileSource(dataset, str(download_dataset(dataset, folder))))


@stage("extract", task_run_name="extract {sources[0].label}")
def extract_files(run: Run, sources: list[FileSource], request: Request, earlier: set[str]) -> Staged:
    staged = FileIntake(run, request.captured_at, request.accept, earlier).stage(sources)
    records = sum(tally.input.records for tally in staged.tallies.values())
    _log(f"New files: {len(staged.tallies):,}. Records: {records:,}. Known: {staged.files_already_loaded:,}.")
    return arrive.with_notes(staged)


@stage("archive")
def archive(run: Run, parts: list[Staged], request: Request) -> Arrived:
    """Sources are judged together, so that none joins the archive if another is refused."""
    staged = Staged.joined(parts)
    arrived = arrive.archive_files(run, staged, request)
    _log(f"Files archived: {len(arrived.input_ids):,}. Skipped: {staged.counts.files_skipped:,}.")
    return arrived


@stage("extract", task_run_name="extract {forum}")
def extract_forum(forum: str, options: CrawlOptions, inbox: CrawlInbox) -> Notes:
    """No retries here: the crawler retries each request, at the pace that the forum asks for."""
    from cuda_triage.flows.extract.forum.crawl import crawl_forum  # Slow to import.

    crawled = crawl_forum(forum, options, inbox)
    _log(" ".join(crawled.lines()))
    return Notes(crawl=crawled.lines(), warnings=crawled.warnings)


@stage("plan")
def plan(run: Run) -> Built:
    build = plan_build(run.store, run.history, run.work, from_scratch=run.command == "rebuild")
    reused = len(build.previous.recipe.inputs) if build.previous else 0
    _log(f"Inputs: {len(build.recipe.inputs):,}. Already flattened: {reused:,}.")
    return Built(build)


@stage("validate", timed_as="derive")
def validate(run: Run, planned: Built, arrived: Arrived) -> Validated:
    build, history = planned.build, run.history
    covered = {*arrived.input_ids, *(build.previous.recipe.inputs if build.previous else ())}
    remaining = {id_: entry for id_, entry in history.active_inputs().items() if id_ not in covered}
    selections = raw_archive.select(run.store, history, remaining)
    ledgers = validate_archived(build, selections, arrived.ledgers, run.workers)
    join_ledgers(build, ledgers)
    _log(f"Inputs validated from the archive: {len(remaining):,}. On arrival: {len(arrived.input_ids):,}.")
    return Validated(build, ledgers)


@stage("screen")
def screen(run: Run, validated: Validated, verified: Verified) -> Screened:
    """Another forum's input is looked for first: its restricted categories must take nothing of ours out."""
    build, warnings = validated.build, []
    if clash := find_clash(build, run.history):
        intruder = clash.intruder
        if intruder.standing is Standing.PENDING and intruder.input.input_id not in verified.leftovers:
            return Screened(clash=clash)
        leftovers.set_aside(run, intruder.run_id, clash.message)
        warnings = [clash.message]
    elif rescreen(run.store, run.journal, run.proposals, run.work, run.workers):
        warnings = ["What is private, erased or not the forum's was taken out of raw/. Backups keep it."]
    _log(" ".join(warnings) or "The archive holds one forum, and nothing that is marked private.")
    return Screened(has_changed_input=run.history.active_segments() != build.recipe.segments, warnings=warnings)


@stage("merge")
def merge(validated: Validated) -> Merged:
    batches, warnings = plan_merges(validated.build, validated.new_ledgers)
    _log(f"Batches of new or changed topics: {len(batches):,}.")
    return Merged(validated.build, batches, warnings=warnings)


@stage("flatten")
def flatten(run: Run, merged: Merged) -> Flattened:
    parts, topics = flatten_batches(merged.build, merged.batches, run.workers)
    _log(f"Topics flattened: {topics:,}.")
    return Flattened(merged.build, parts, topics_flattened=topics)


@stage("label")
def label(run: Run, flattened: Flattened) -> Built:
    build = flattened.build
    topics = label_topics(build, flattened.new_parts, standing_readings(run.store, run.history), run.workers)
    _log(f"Topics labelled: {topics:,}, by rules {build.recipe.rules_version}.")
    return Built(build, counts=Counts(topics_derived=topics), warnings=stray_corrections(build))


@stage("load")
def load(run: Run, labelled: Built, counts: Counts, verified: Verified) -> Candidate:
    run.workers.show("Loading DuckDB", 0, None)
    build, judged = labelled.build, leftovers.judged_inputs(run, verified.leftovers)
    totals, changes = load_tables(build, run.store.parquet, run.history, run.id, counts, judged)
    add_views(build)
    _log(f"Topics: {totals.topics:,}. Posts: {totals.posts:,}. Quarantined: {totals.records_quarantined:,}.")
    return Candidate(build, totals, changes)


@stage("read")
def read(run: Run, candidate: Candidate, source: ModelOptions | list[Path]) -> Built:
    """From a server, or from files of results. Each reading is kept as it arrives."""
    counts, warnings = gather_readings(run, candidate.build.database, source)
    _log(" ".join(counts.lines()))
    return Built(with_new_readings(candidate.build, run.store, run.history), reading=counts, warnings=warnings)


@stage("report")
def report(run: Run, candidate: Candidate) -> Notes:
    from cuda_triage.warehouse.answers.report import write_resolution_report  # Its charts are slow to import.

    page = candidate.build.folder / RESOLUTION_REPORT
    write_resolution_report(candidate.build.database, page, evaluation=run.history.evaluation)
    _log(f"Wrote the resolution report: {page.stat().st_size:,} bytes.")
    return Notes()


@stage("check")
def check(run: Run, candidate: Candidate, accept_rejections: bool) -> Checked:
    run.workers.show("Checking quality, and writing the report", 0, None)
    build = candidate.build
    result = judge(run.gate, build.database, accept_rejections)
    _log(" ".join([result.headline(), *result.warnings()]))
    create_markdown_artifact(result.markdown(), key="cuda-triage-quality")
    write_quality_report(result, build.database, run.store.reports if result.is_blocked else build.folder)
    return Checked(result, quality=result.headline(), warnings=result.warnings())


@stage("publish")
def publish(run: Run, candidate: Candidate) -> Notes:
    """The journal comes first, so that whatever is published is in it. The next run finishes a switch."""
    if run.is_under_way:
        publication.stow(run.store, candidate.build, run.id)
        run.proposing(candidate.changes).finish("published", candidate.totals)
    publication.switch(run.store, run.id)
    _log(f"Published {run.store.warehouse}.")
    return Notes()


def _log(line: str) -> None:
    get_run_logger().info("%s", line)
