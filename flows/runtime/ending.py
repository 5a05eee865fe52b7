"""How a run that did not fail ends: published, unchanged or blocked."""

from collections.abc import Sequence

from cuda_triage.expectations.result import QualityResult
from cuda_triage.flows.runtime.notify import notify_digest
from cuda_triage.flows.runtime.run import BlockedError, Run
from cuda_triage.warehouse.load.publish import copy_reports, prune
from cuda_triage.warehouse.raw.history import Standing, left_out

RESOLUTION_REPORT, _QUALITY_REPORT = "resolution.html", "quality.html"
_REPORTS = (RESOLUTION_REPORT, _QUALITY_REPORT, "quality.json")


def published(run: Run) -> None:
    run.finish("published")
    copy_reports(run.store, *_REPORTS)
    _conclude(run)
    if run.summary.digest:
        notify_digest(run.summary.digest, run.store.root)


def unchanged(run: Run, blocked_input_ids: Sequence[str]) -> None:
    if blocked_input_ids:
        run.settle_proposals(keeping_rules=False)
        earlier = run.history.inputs[blocked_input_ids[0]].run_id
        raise BlockedError(f"Nothing new: these files came before. {left_out(earlier)}", run.summary)
    # A run that was killed just after publishing left its reports and its pruning undone.
    publisher = run.history.runs.get(run.store.current.resolve().name)
    was_cut_short = publisher is not None and publisher.status != "published"
    copy_reports(run.store, *(_REPORTS if was_cut_short or not run.store.reports.exists() else [RESOLUTION_REPORT]))
    prune(run.store)
    run.finish("unchanged")
    _conclude(run)


def blocked_by_gate(run: Run, result: QualityResult) -> BlockedError:
    run.summary.paths["quality_report"] = str(run.store.reports / _QUALITY_REPORT)
    if not result.is_waivable:  # Any new input may have broken the invariant.
        run.leftovers = set()
    run.settle_proposals(keeping_rules=result.is_waivable)
    pending = run.history.with_standing(Standing.PENDING)
    run_ids = dict.fromkeys(entry.run_id for id_, entry in pending.items() if id_ not in run.leftovers)
    return BlockedError(" ".join([result.headline(), *map(left_out, run_ids)]), run.summary)


def _conclude(run: Run) -> None:
    store, summary = run.store, run.summary
    summary.warnings += map(left_out, run.history.blocked_runs())
    summary.paths = {
        "warehouse": str(store.warehouse),
        "parquet": str(store.parquet),
        "resolution_report": str(store.reports / RESOLUTION_REPORT),
        "quality_report": str(store.reports / _QUALITY_REPORT),
    }
    summary.add_findings(store.warehouse)
