"""`cuda-triage status`."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

import msgspec
import typer

from cuda_triage.flows.cli.options import AsJson, Stores
from cuda_triage.flows.cli.terminal import SAMPLE_NOTICE, console, print_json, say, table_of
from cuda_triage.schemas.faults import UsageError
from cuda_triage.schemas.tables.operations import RunRow
from cuda_triage.warehouse.answers.status import Status, read_status
from cuda_triage.warehouse.forums import refuse_repeats
from cuda_triage.warehouse.store import stores_at

_AGE = re.compile(r"(\d{1,7}(?:\.\d+)?)\s*([a-z]+)")
_UNITS = ("seconds", "minutes", "hours", "days", "weeks")

MaxAge = Annotated[
    str | None,
    typer.Option(
        "--max-age", metavar="AGE", help="Exit 1 unless a run succeeded within this long, as in 36h or 2d."
    ),
]
RunCount = Annotated[int, typer.Option("--runs", min=1, metavar="N", help="How many of the latest runs to list.")]


def status(data: Stores = None, max_age: MaxAge = None, runs: RunCount = 10, as_json: AsJson = False) -> None:
    """Show how fresh the warehouse is, and the latest runs. Exits 1 if any store is stale."""
    age = _parse_age(max_age) if max_age else None
    found = [(store.root, read_status(store, datetime.now(UTC), age)) for store in stores_at(data)]
    refuse_repeats([(folder, each.forum_url) for folder, each in found])
    is_stale, is_one = any(each.is_stale for _, each in found), len(found) == 1
    for _, each in found:
        each.runs = each.runs[:runs]
    if as_json:
        stores = [{"data": str(folder), **msgspec.to_builtins(each)} for folder, each in found]
        print_json(found[0][1] if is_one else {"is_stale": is_stale, "stores": stores})
    else:
        for place, (folder, each) in enumerate(found):
            if not is_one:
                say("\n" * bool(place) + str(folder), "bold")
            _print_status(each, max_age)
    if is_stale:
        raise typer.Exit(1)


def _parse_age(text: str) -> timedelta:
    age = _AGE.fullmatch(text.strip().lower())
    unit = next((unit for unit in _UNITS if unit.startswith(age[2])), None) if age else None
    if not (age and unit):
        raise UsageError(f"--max-age {text} is not an age. Write it as 90m, 36h, 2d or 1w.")
    return timedelta(**{unit: float(age[1])})


def _print_status(found: Status, max_age: str | None) -> None:
    if found.is_stale and max_age:
        say(f"Stale: no run has succeeded within {max_age}.", "bold red")
    say(f"Forum:          {found.forum_url or 'not named (give it with --forum)'}")
    say(f"Last success:   {_when(found.last_success_at)}")
    say(f"Last published: {_when(found.published_at)}")
    if found.published_at:
        say(f"Holds:          {found.topics:,} topics, {found.posts:,} posts")
    if found.rules:
        say(f"Rules:          kept from {found.rules}: {', '.join(found.rule_files)}")
    if found.corrections:
        say(f"Corrections:    {found.corrections:,}, which `cuda-triage correct --list` shows")
    for warning in (*found.warnings, *([SAMPLE_NOTICE] if found.is_sample else [])):
        say(warning, "yellow")
    figures = ("Seconds", "Loaded", "Quarantined")
    console().print("", table_of(("Run", "Command", "Status"), figures, map(_cells, found.runs)), sep="\n")
    if found.runs and found.runs[0].message:
        say(f"\n{found.runs[0].run_id}: {found.runs[0].message}", "red")


def _cells(run: RunRow) -> tuple[str, ...]:
    seconds = f"{(run.finished_at - run.started_at).total_seconds():,.0f}" if run.finished_at else ""
    state = run.status + (", forgotten" if run.is_forgotten else "")
    return run.run_id, run.command, state, seconds, f"{run.records_loaded:,}", f"{run.records_quarantined:,}"


def _when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else "never"
