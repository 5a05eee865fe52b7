"""How a run that did not fail ends: published, unchanged or blocked."""

from collections.abc import Sequence
from itertools import takewhile

from msgspec.structs import replace

from cuda_triage.expectations.result import QualityResult
from cuda_triage.flows.runtime.notify import notify_digest
from cuda_triage.flows.runtime.run import BlockedError, Run
from cuda_triage.flows.runtime.summary import RunSummary
from cuda_triage.warehouse.load.publish import copy_reports, prune
from cuda_triage.warehouse.raw.history import Standing, left_out
from cuda_triage.warehouse.raw.journal import RulesKept
from cuda_triage.warehouse.store import RESOLUTION_REPORT
from cuda_triage.warehouse.validate.clashes import Clash

_QUALITY_REPORT = "quality.html"
_REPORTS = (RESOLUTION_REPORT, _QUALITY_REPORT, "quality.json")


def published(run: Run, summary: RunSummary) -> None:
    copy_reports(run.store, *_REPORTS)
    _conclude(run, summary, "published")
    if summary.digest:
        notify_digest(summary.digest, run.store.root)


def unchanged(run: Run, summary: RunSummary, blocked_input_ids: Sequence[str], leftovers: set[str]) -> None:
    history = run.history
    if blocked_input_ids:
        earlier = history.inputs[blocked_input_ids[0]].run_id
        raise _blocked(run, summary, f"Nothing new: these files came before. {left_out(earlier)}", leftovers)
    # A run that was killed just after publishing left its reports undone. A later block's quality report stays.
    since = takewhile(lambda row: row.status != "published", reversed(history.runs.values()))
    shows_block = run.store.reports.exists() and any(row.status == "blocked" for row in since)
    copy_reports(run.store, *([RESOLUTION_REPORT] if shows_block else _REPORTS))
    prune(run.store)
    run.finish("unchanged", summary.counts)
    _conclude(run, summary, "unchanged")


def blocked_by_gate(run: Run, summary: RunSummary, result: QualityResult, leftovers: set[str]) -> BlockedError:
    summary.paths["quality_report"] = str(run.store.reports / _QUALITY_REPORT)
    if result.is_waivable:  # The rules are not to blame, and stay, so that `run --accept` has them.
        run.record(*(entry for entry in run.proposals if isinstance(entry, RulesKept)))
        run = replace(run, proposals=())
    spared = leftovers if result.is_waivable else set()  # Any new input may have broken an invariant.
    pending = run.history.with_standing(Standing.PENDING)
    run_ids = dict.fromkeys(entry.run_id for id_, entry in pending.items() if id_ not in spared)
    return _blocked(run, summary, " ".join([result.headline(), *map(left_out, run_ids)]), spared)


def blocked_by_clash(run: Run, summary: RunSummary, clash: Clash, leftovers: set[str]) -> BlockedError:
    forget = f"The input is left out; `cuda-triage forget {clash.intruder.run_id}` withdraws it."
    return _blocked(run, summary, f"Blocked. {clash.message} {forget}", leftovers)


def _blocked(run: Run, summary: RunSummary, message: str, spared: set[str]) -> BlockedError:
    if any(isinstance(entry, RulesKept) for entry in run.proposals):
        summary.warnings.append("The store keeps the rules that it had before this run.")
    summary.status, summary.message = "blocked", message
    run.finish("blocked", summary.counts, message, spared & run.history.with_standing(Standing.PENDING).keys())
    return BlockedError(message, summary)


def _conclude(run: Run, summary: RunSummary, status: str) -> None:
    store, summary.status = run.store, status
    summary.warnings += map(left_out, run.history.blocked_runs())
    summary.paths = {
        "warehouse": str(store.warehouse),
        "parquet": str(store.parquet),
        "resolution_report": str(store.reports / RESOLUTION_REPORT),
        "quality_report": str(store.reports / _QUALITY_REPORT),
    }
    summary.add_findings(store.warehouse, run.history.evaluation)
