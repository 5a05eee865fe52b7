"""The stages of a run after extraction, as plain functions. `flows.refresh` makes each a Prefect task."""

from collections.abc import Callable
from pathlib import Path

from cuda_triage.expectations.report import write_quality_report
from cuda_triage.expectations.result import QualityResult
from cuda_triage.flows.run import BlockedError, Run
from cuda_triage.flows.runtime.gate_process import Gate
from cuda_triage.warehouse.build.build import Build
from cuda_triage.warehouse.build.load import load_warehouse
from cuda_triage.warehouse.load import publish as publication
from cuda_triage.warehouse.raw import archive, journal
from cuda_triage.warehouse.raw.durable import write_atomically
from cuda_triage.warehouse.raw.history import Standing

RESOLUTION_REPORT = "resolution.html"
QUALITY_REPORT = "quality.html"


def withdraw(run: Run, run_id: str) -> None:
    run.history.require_forgettable(run_id)
    run.record(journal.Forgot(run.id, run_id))


def prepare(run: Run, rules: Path | None) -> Build:
    archive.verify(run.store, run.history)
    return Build(run.store, run.history, run.id, rules, from_scratch=run.command == "rebuild")


def derive(run: Run, build: Build) -> None:
    build.derive_remaining(run.history, run.workers, run.show)


def merge(run: Run, build: Build) -> None:
    build.merge_contested(run.history, run.workers, run.show)
    run.summary.counts.topics_derived = build.topics_derived


def load(run: Run, build: Build) -> None:
    run.workers.stop()  # Their work is done, and DuckDB can use their memory.
    run.show("Loading DuckDB", 0, None)
    history = run.history
    judged = history.active_inputs() if run.command == "rebuild" else history.with_standing(Standing.PENDING)
    run.summary.counts = load_warehouse(build, history, run.id, run.summary.counts, judged)


def draft_report(run: Run, build: Build) -> None:
    from cuda_triage.warehouse.answers.report import write_resolution_report  # Its charts are slow to import.

    run.show("Writing the report", 0, None)
    write_resolution_report(build.database, build.folder / RESOLUTION_REPORT)


def check(run: Run, build: Build, gate: Gate, on_result: Callable[[QualityResult], object]) -> None:
    run.show("Checking quality", 0, None)
    result = gate.verdict()
    run.summary.quality = result.headline()
    run.summary.warnings += result.warnings()
    on_result(result)
    # A sound build's report waits with it, so that it never describes tables that were not published.
    write_quality_report(result, build.database, run.store.reports if result.is_blocked else build.folder)
    if result.is_blocked:
        run.summary.paths["quality_report"] = str(run.store.reports / QUALITY_REPORT)
        has_input = run.history.with_standing(Standing.PENDING)
        _block(run, result.headline() + (f" {_held_advice(run.id, result.is_waivable)}" if has_input else ""))


def publish(run: Run, build: Build) -> None:
    publication.publish(run.store, build.folder, run.id)
    run.finish("published")
    _copy_reports(run, RESOLUTION_REPORT, QUALITY_REPORT, "quality.json")
    _conclude(run)


def keep_published(run: Run) -> None:
    """Nothing has changed, so there is no build and no gate."""
    if run.held_files_offered:
        holder = run.history.inputs[run.held_files_offered[0]].run_id
        _block(run, f"Nothing new: run {holder} brought these files, and was blocked. {_held_advice(holder, True)}")
    # A run that was killed just after publishing left its reports and its pruning undone.
    publisher = run.history.runs.get(run.store.current.resolve().name)
    was_cut_short = publisher is not None and publisher.status != "published"
    _copy_reports(run, RESOLUTION_REPORT, *([QUALITY_REPORT, "quality.json"] if was_cut_short else []))
    publication.prune(run.store)
    run.finish("unchanged")
    _conclude(run)


def _held_advice(run_id: str, is_waivable: bool) -> str:
    admit = "`cuda-triage run --accept` admits it" + ("" if is_waivable else " once it passes")
    return f"The input is held: {admit}, and `cuda-triage forget {run_id}` withdraws it."


def _block(run: Run, message: str) -> None:
    run.finish("blocked", message)
    raise BlockedError(message, run.summary)


def _copy_reports(run: Run, *names: str) -> None:
    run.store.reports.mkdir(exist_ok=True)
    for name in names:
        if (run.store.current / name).exists():
            write_atomically(run.store.reports / name, (run.store.current / name).read_bytes())


def _conclude(run: Run) -> None:
    store, summary = run.store, run.summary
    if held := run.history.with_standing(Standing.HELD):
        holder = next(iter(held.values())).run_id
        summary.warnings.append(f"Run {holder} was blocked, and is left out. {_held_advice(holder, True)}")
    summary.paths = {
        "warehouse": str(store.warehouse),
        "parquet": str(store.parquet),
        "resolution_report": str(store.reports / RESOLUTION_REPORT),
        "quality_report": str(store.reports / QUALITY_REPORT),
    }
    summary.add_findings(store.warehouse)
