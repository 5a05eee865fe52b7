"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from cuda_triage.warehouse.store import refuse_folder_of_stores

DEFAULT_DATA = Path("data")


def _one_store(folder: Path) -> Path:
    refuse_folder_of_stores(folder)
    return folder


Data = Annotated[
    Path,
    typer.Option("--data", envvar="CUDA_TRIAGE_DATA", metavar="DIR", callback=_one_store, help="The data folder."),
]
# `stores_at` reads the variable, which Click would split into several.
Stores = Annotated[
    list[Path] | None,
    typer.Option(
        "--data",
        metavar="DIR",
        help="A data folder, or a folder of them. Repeat it to read several forums as one. "
        "Default: $CUDA_TRIAGE_DATA, else data.",
    ),
]
Rules = Annotated[
    Path | None,
    typer.Option(
        "--rules",
        envvar="CUDA_TRIAGE_RULES",
        metavar="DIR",
        help="A folder of your own rules, views and expectations. The store keeps it for later runs.",
    ),
]
RulesForNow = Annotated[
    Path | None,
    typer.Option("--rules", envvar="CUDA_TRIAGE_RULES", metavar="DIR", help="Use these rules, not the store's."),
]
RawCells = Annotated[
    bool, typer.Option("--raw-cells", help="In CSV, leave cells that start like a formula as they are.")
]
NoRules = Annotated[bool, typer.Option("--no-rules", help="Drop the rules folder that the store keeps.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Port = Annotated[int | None, typer.Option("--port", min=1, max=65535, help="The port. Default: any free one.")]
Browser = Annotated[bool, typer.Option("--browser/--no-browser", help="Open it in a browser, when on a terminal.")]

Forum = Annotated[
    str | None,
    typer.Option("--forum", metavar="URL", help="The forum that the sources are from, if they do not say."),
]
CapturedAt = Annotated[
    str | None, typer.Option("--captured-at", metavar="DATE", help="When the files were saved from the forum.")
]
WorkerCount = Annotated[
    int | None,
    typer.Option("--workers", min=1, metavar="N", help="Worker processes. Default: one a core, up to 8."),
]
Dask = Annotated[
    str | None, typer.Option("--dask", metavar="ADDRESS", help="Send the per-batch work to this Dask scheduler.")
]

Rate = Annotated[
    float | None,
    typer.Option("--rate", metavar="PER_SECOND", help="Crawl: requests a second. Default: 2, or 0.5 with a key."),
]
Categories = Annotated[
    list[str] | None,
    typer.Option(
        "--category", metavar="NAME", help="Crawl: only this category and those under it. May be repeated."
    ),
]
Since = Annotated[str | None, typer.Option("--since", metavar="DATE", help="Crawl: only topics active since then.")]
MaxTopics = Annotated[int | None, typer.Option("--max-topics", metavar="N", help="Crawl: fetch at most this many.")]
RefreshShare = Annotated[
    float,
    typer.Option(
        "--refresh-share", metavar="SHARE", help="Crawl: the share of stored topics to fetch again, for edits."
    ),
]
ApiKeyBlock = Annotated[
    str | None,
    typer.Option("--api-key-block", metavar="NAME", help="Crawl: the Prefect Secret block that holds an API key."),
]

Model = Annotated[str | None, typer.Option("--model", metavar="NAME", help="A language model, to read threads.")]
Endpoint = Annotated[
    str | None,
    typer.Option("--endpoint", metavar="URL", help="Its OpenAI-compatible server, as in http://localhost:8000/v1."),
]

ScopeSince = Annotated[
    str | None, typer.Option("--since", metavar="DATE", help="Only topics asked from this day on.")
]
ScopeUntil = Annotated[
    str | None, typer.Option("--until", metavar="DATE", help="Only topics asked up to this day, included.")
]
ScopeCategory = Annotated[
    str | None, typer.Option("--category", metavar="ID|NAME", help="Only this category and those under it.")
]
ScopeTag = Annotated[str | None, typer.Option("--tag", metavar="TAG", help="Only topics with this tag.")]
