"""`cuda-triage report`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from cuda_triage.flows.cli import options
from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.warehouse.raw.history import replay
from cuda_triage.warehouse.raw.journal import Journal
from cuda_triage.warehouse.store import Store


def report(
    data: options.Data = options.DEFAULT_DATA,
    output: Annotated[
        Path | None, typer.Option("--output", metavar="FILE", help="Write here instead of under reports/.")
    ] = None,
    since: options.ScopeSince = None,
    until: options.ScopeUntil = None,
    category: options.ScopeCategory = None,
    tag: options.ScopeTag = None,
) -> None:
    """Write the resolution report, one HTML file that needs no network, and print its path."""
    from cuda_triage.warehouse.answers.report import write_resolution_report
    from cuda_triage.warehouse.answers.scope import stated_scope

    store, scope = Store(data), stated_scope(since, until, category, tag)
    # A narrowed report has a name of its own, so that it never passes for the whole.
    stated = " ".join(f"{name} {value}" for name, value in vars(scope).items() if value)
    target = output or store.reports / ("-".join(["resolution", *re.findall(r"\w+", stated)])[:200] + ".html")
    if target.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--output {target}: name a file that ends in .html.")
    try:
        evaluation = replay(Journal(store).entries).evaluation
        write_resolution_report(store.warehouse, target, scope=scope, evaluation=evaluation)
    except OSError as error:
        raise TriageError(f"Cannot write {target}: {error.strerror or error}") from None
    print(target)
