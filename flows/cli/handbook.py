"""`cuda-triage handbook`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cuda_triage.flows.cli import options
from cuda_triage.warehouse.store import rules_of, stores_at


def handbook(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="An earlier handbook there is replaced.")],
    form: Annotated[Literal["html", "markdown"], typer.Option("--format", help="The pages' format.")] = "html",
    min_topics: Annotated[
        int, typer.Option(min=1, max=10**9, metavar="N", help="Topics that a signature needs for a page.")
    ] = 3,
    data: options.Stores = None,
    rules: options.RulesForNow = None,
    since: options.ScopeSince = None,
    until: options.ScopeUntil = None,
    category: options.ScopeCategory = None,
    tag: options.ScopeTag = None,
) -> None:
    """Write a page for each error family, common message and known fix, and print the index's path."""
    from cuda_triage.warehouse.answers.handbook import write_handbook
    from cuda_triage.warehouse.answers.scope import stated_scope

    stores, scope = stores_at(data), stated_scope(since, until, category, tag)
    for store in stores:
        store.refuse_as_output(folder)
    databases = [store.warehouse for store in stores]
    print(write_handbook(databases, folder, form, scope, min_topics, rules or rules_of(stores)))
