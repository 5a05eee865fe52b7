"""Runs a flow for a command, and prints its summary."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cuda_triage.flows.cli.terminal import SAMPLE_NOTICE, console, print_json, say, table_of

if TYPE_CHECKING:
    from cuda_triage.flows.runtime.summary import RunSummary

_LINES_SHOWN = 8
_HEADLINES = {
    "published": ("Published", "bold green"),
    "unchanged": ("Nothing new to publish", "bold"),
    "blocked": ("Blocked; the published warehouse is as it was", "bold red"),
}


def run_flow(
    command: str, subjects: list[str], data: Path, rules: Path | None, as_json: bool, **parameters: Any
) -> None:
    from cuda_triage.flows.cli.launch import launch
    from cuda_triage.flows.runtime.rules import check_rules_folder
    from cuda_triage.flows.runtime.run import BlockedError
    from cuda_triage.warehouse.store import Store

    if rules:
        # A mistake in them is named before the server starts.
        check_rules_folder(rules.absolute(), parameters.get("no_rules", False))
        parameters["rules"] = str(rules.absolute())
    try:
        summary = launch(command, subjects, Store(data.absolute()), **parameters)
    except BlockedError as error:
        if error.summary:
            _print_summary(error.summary, as_json)
        raise
    except KeyboardInterrupt:
        print("Stopped. Run the same command again to go on.", file=sys.stderr)
        raise
    _print_summary(summary, as_json)


def _print_summary(summary: "RunSummary", as_json: bool) -> None:
    if as_json:
        print_json(summary)
        return
    headline, style = _HEADLINES[summary.status]
    say(f"{headline} (run {summary.run_id}).", style)
    for line in (*summary.crawl, *summary.accounts(), *summary.news()):
        say(line)
    for line in _first([f"Skipped {skipped.file}: {skipped.reason}." for skipped in summary.skipped_files]):
        say(line, "dim")
    if summary.counts.records_quarantined and summary.status == "published":
        say('To see what was quarantined, and why: cuda-triage sql "from quarantine"', "dim")
    if summary.quality and summary.status == "published":
        say(f"Quality: {summary.quality}")
    for line in _first([f"Warning: {warning}" for warning in summary.warnings]):
        say(line, "yellow")
    if summary.top_families:
        figures = ("Topics", "Solved", "Rate", "95% interval")
        console().print("", table_of(["Error family"], figures, summary.family_cells()), sep="\n")
    if summary.is_sample:
        say(SAMPLE_NOTICE, "bold yellow")
    if summary.paths:
        print()
    for name, path in summary.paths.items():
        say(f"{name.replace('_', ' ').capitalize() + ':':19}{_shortened(Path(path))}")


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - _LINES_SHOWN
    return lines[:_LINES_SHOWN] + ([f"... and {more:,} more, which --json lists."] if more > 0 else [])


def _shortened(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
