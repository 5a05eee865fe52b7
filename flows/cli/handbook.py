"""`cuda-triage handbook`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cuda_triage.flows.cli import options
from cuda_triage.warehouse.store import Store


def handbook(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="An earlier handbook there is replaced.")],
    form: Annotated[Literal["html", "markdown"], typer.Option("--format", help="The pages' format.")] = "html",
    min_topics: Annotated[
        int, typer.Option(min=1, max=10**9, metavar="N", help="Topics that a signature needs for a page.")
    ] = 3,
    data: options.Data = options.DEFAULT_DATA,
    since: options.ScopeSince = None,
    until: options.ScopeUntil = None,
    category: options.ScopeCategory = None,
    tag: options.ScopeTag = None,
) -> None:
    """Write a page for each error family and each common message, and print the index's path."""
    from cuda_triage.warehouse.answers.handbook import write_handbook
    from cuda_triage.warehouse.answers.scope import stated_scope

    print(
        write_handbook(Store(data).warehouse, folder, form, stated_scope(since, until, category, tag), min_topics)
    )
