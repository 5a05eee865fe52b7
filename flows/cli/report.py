"""`cuda-triage report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from cuda_triage.flows.cli import options
from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.warehouse.raw.history import read_history
from cuda_triage.warehouse.store import stores_at


def report(
    data: options.Stores = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", metavar="FILE", help="Default: under reports/; for several forums, the current folder."
        ),
    ] = None,
    figures: Annotated[
        Path | None,
        typer.Option("--figures", metavar="DIR", help="Also write each chart here as SVG, and its numbers as CSV."),
    ] = None,
    since: options.ScopeSince = None,
    until: options.ScopeUntil = None,
    category: options.ScopeCategory = None,
    tag: options.ScopeTag = None,
) -> None:
    """Write the resolution report, one HTML file that needs no network, and print its path."""
    from cuda_triage.warehouse.answers.report import write_resolution_report
    from cuda_triage.warehouse.answers.scope import stated_scope

    stores, scope = stores_at(data), stated_scope(since, until, category, tag)
    # A report of several belongs to no one store.
    folder, name = (stores[0].reports, "resolution") if len(stores) == 1 else (Path(), "resolution-forums")
    target = output or folder / scope.file_name(name, ".html")
    if target.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--output {target}: name a file that ends in .html.")
    if figures and figures.exists() and not figures.is_dir():
        raise UsageError(f"--figures {figures} is a file. Name a folder.")
    for path in filter(None, (target, figures)):
        if not any(path.resolve().is_relative_to(store.reports.resolve()) for store in stores):
            for store in stores:
                store.refuse_as_output(path)
    try:
        evaluation = read_history(stores[0]).evaluation if len(stores) == 1 else None
        drawn = write_resolution_report(
            [store.warehouse for store in stores], target, scope=scope, evaluation=evaluation, figures=figures
        )
    except OSError as error:
        raise TriageError(
            f"Cannot write {target}{f' or {figures}' if figures else ''}: {error.strerror or error}"
        ) from None
    print(target)
    if figures:
        names = ", ".join(path.name for path in drawn) or "none, as there are too few topics to draw"
        print(f"Charts in {figures}, each with a CSV file: {names}.", file=sys.stderr)
