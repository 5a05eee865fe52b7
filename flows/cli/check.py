"""`cuda-triage check`: judge the published warehouse again."""

import sys
from datetime import UTC, datetime
from functools import partial
from typing import Annotated

import typer

from cuda_triage.flows.cli.options import DEFAULT_DATA, AsJson, Data
from cuda_triage.flows.cli.terminal import console, plain, say
from cuda_triage.warehouse.database import connect_read_only
from cuda_triage.warehouse.raw.history import read_history
from cuda_triage.warehouse.store import Store

DataDocs = Annotated[
    bool,
    typer.Option("--data-docs", help="Also build Great Expectations' Data Docs. Their styles load from the web."),
]


def check(data: Data = DEFAULT_DATA, data_docs: DataDocs = False, as_json: AsJson = False) -> None:
    """Run the quality suites on the published warehouse and write the quality report. Exits 1 if one fails."""
    store = Store(data)
    connect_read_only(store.warehouse).close()  # A wrong --data is named before the slow imports.
    # Resolved now, so that a run that publishes meanwhile cannot mix two generations.
    database, parquet = store.warehouse.resolve(), store.parquet.resolve()
    setback = _setback(store)

    from cuda_triage.expectations.gate import check_warehouse
    from cuda_triage.expectations.report import next_steps, write_quality_report

    site = store.reports / "data_docs" if data_docs else None
    result = check_warehouse(
        database, parquet, now=datetime.now(UTC), accept_rejections=True, is_published=True, data_docs=site
    )
    write_quality_report(result, database, store.reports, setback=setback)

    tell = partial(say, stderr=as_json)
    tell(result.headline(), "bold red" if result.is_blocked else "bold green")
    for label, style, findings in (("failed", "red", result.failures()), ("warning", "yellow", result.warnings())):
        for finding in findings:
            console(stderr=as_json).print(plain(f"  {label}: ", style) + plain(finding), soft_wrap=True)
    for step in next_steps(result):
        tell(step)
    if setback:
        tell(setback, "yellow")
    tell(f"Report: {store.reports / 'quality.html'}")
    if site:
        tell(f"Data Docs: {site / 'index.html'}")
    if as_json:
        sys.stdout.buffer.write((store.reports / "quality.json").read_bytes())
    if result.is_blocked:
        raise typer.Exit(1)


def _setback(store: Store) -> str | None:
    """The published tables know nothing of later runs, and a sound verdict must not hide one that went wrong."""
    runs = list(read_history(store).runs.values())
    if not runs or runs[-1].status in ("published", "unchanged"):
        return None
    run = runs[-1]
    ending = {"blocked": "was blocked", "failed": "failed"}.get(run.status, "has not finished")
    reason = (run.message or "").removeprefix("Blocked. ")
    return f"The latest run, {run.run_id}, {ending}; these tables are from before it. {reason}".strip()
