"""reports/quality.html and quality.json: the verdict first, then what an operator needs to act on it."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

import duckdb
import msgspec

from cuda_triage.expectations.result import QualityResult
from cuda_triage.expectations.trends import trend_charts
from cuda_triage.warehouse.answers import pages
from cuda_triage.warehouse.database import Connection, connect_read_only, statement
from cuda_triage.warehouse.published import SAMPLE_NOTICE, Record, records


def write_quality_report(
    result: QualityResult, database: Path, reports: Path, *, setback: str | None = None
) -> None:
    """`database` is the one that was judged. A `setback` tells of a later run that did not replace it."""
    with connect_read_only(database) as connection:
        report = _report(result, connection, setback)
    templates = pages.environment(Path(__file__).with_name("templates"))
    templates.filters.update(cell=_cell)
    page = templates.get_template("quality.html").render(
        report, charts=trend_charts(report["runs"]), sample_notice=SAMPLE_NOTICE
    )
    pages.write_page(reports / "quality.json", json.dumps(msgspec.to_builtins(report), indent=2) + "\n")
    pages.write_page(reports / "quality.html", page)


def next_steps(result: QualityResult, run: Record | None = None) -> list[str]:
    """What to do about a blocking failure. Commands stand between backticks."""
    if not result.is_blocked:
        return []
    rebuild = "`cuda-triage rebuild` derives every table and Parquet file again from the raw archive."
    if result.is_published:
        return ["Do not rely on these tables as they are.", rebuild]
    if result.is_waivable:
        steps = [
            "Read the reasons in quarantine. If the source is at fault, mend it and run again.",
            "To publish all blocked input without its rejected records: `cuda-triage run --accept`.",
        ]
    elif all(check.id.startswith("own_") for check in result.failed("block")):
        steps = [
            "Your own expectations failed. Mend the data, or change them and give `--rules` again.",
            "Then `cuda-triage run --accept` tries blocked input again.",
        ]
    else:
        steps = [
            f"The cause is a damaged file or a bug in cuda-triage. {rebuild}",
            "`cuda-triage run --accept` tries blocked input again. It waives only the rejection rate, not this.",
        ]
    if run and run["command"] == "run":
        steps.append(f"To withdraw this run's input for good: `cuda-triage forget {run['run_id']}`.")
    return steps


def _report(result: QualityResult, connection: Connection, setback: str | None) -> dict[str, Any]:
    runs = _query(connection, "runs") or []
    run = runs[0] if runs else None
    if run and result.verdict == "blocked":
        run.update(status="blocked", message=result.headline())
    return {
        "verdict": result.verdict,
        "is_blocked": result.is_blocked,
        "headline": result.headline(),
        "checked_at": result.checked_at,
        "setback": setback,
        "next_steps": next_steps(result, run),
        "failures": result.failed("block"),
        "warnings": result.failed("warn"),
        "run": run,
        "snapshot": next(iter(_query(connection, "snapshot") or []), None),
        "quarantine": _query(connection, "quarantine"),
        "schema_drift": _query(connection, "schema_drift"),
        "runs": runs,
        "checks": result.checks,
    }


def _query(connection: Connection, name: str) -> list[Record] | None:
    try:
        return records(connection, statement(__file__, name))
    except duckdb.Error:
        return None  # The table's suite has failed for the same reason, and the report must still say so.


def _cell(value: object) -> str:
    """Ids are shown as they would be typed, with no separators."""
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return f"{value:,.3f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)
