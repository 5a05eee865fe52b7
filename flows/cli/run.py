"""`cuda-triage run`: the main job."""

from typing import Annotated, Any

import typer

from cuda_triage.flows.cli import options
from cuda_triage.flows.cli.closing import run_flow
from cuda_triage.flows.extract.forum.options import CrawlOptions
from cuda_triage.flows.extract.model_options import stated_model
from cuda_triage.flows.extract.sources import sort_sources, stated_forum, stated_time
from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.raw.format import require_store
from cuda_triage.warehouse.store import Store

Sources = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="SOURCE...",
        help="A file, a folder, - for standard input, a forum's URL or hf://datasets/OWNER/NAME.",
    ),
]
Accept = Annotated[
    bool,
    typer.Option(
        "--accept",
        help="Admit input that was forgotten, or that rejects too much. With no SOURCE: all that is blocked.",
    ),
]
AcceptDeletions = Annotated[
    bool, typer.Option("--accept-deletions", help="Crawl: mark topics as gone even if very many have vanished.")
]


def run(
    sources: Sources = None,
    data: options.Data = options.DEFAULT_DATA,
    forum: options.Forum = None,
    captured_at: options.CapturedAt = None,
    accept: Accept = False,
    rules: options.Rules = None,
    no_rules: options.NoRules = False,
    workers: options.WorkerCount = None,
    dask: options.Dask = None,
    rate: options.Rate = CrawlOptions.rate,
    categories: options.Categories = None,
    since: options.Since = None,
    max_topics: options.MaxTopics = None,
    refresh_share: options.RefreshShare = CrawlOptions.refresh_share,
    api_key_block: options.ApiKeyBlock = None,
    accept_deletions: AcceptDeletions = False,
    as_json: options.AsJson = False,
    model: options.Model = None,
    endpoint: options.Endpoint = None,
) -> None:
    """Load files, a forum or a dataset, and publish a checked warehouse."""
    sources = sources or []
    parameters = dict(locals())  # The options have the names of the flow's parameters.
    if not sources:
        if not (accept or forum or rules or no_rules):
            raise UsageError("Give a SOURCE: a file, a folder or a forum's URL. `cuda-triage demo` needs none.")
        require_store(Store(data))
    stated_time("--captured-at", captured_at)
    check_parameters(**parameters)
    run_flow("run", sources, **parameters)


def check_parameters(**given: Any) -> None:
    """The flow checks these too. Here a mistake is named at once, and a URL with a password is never recorded."""
    is_crawl = bool(sort_sources(given["sources"]).forums)
    stated_forum(given["forum"])
    stated_model(given["model"], given["endpoint"])
    stated_time("--since", given["since"])
    CrawlOptions(given["rate"], max_topics=given["max_topics"], refresh_share=given["refresh_share"])
    if (given["categories"] or given["since"] or given["max_topics"]) and not is_crawl:
        raise UsageError("--category, --since and --max-topics narrow a crawl, and no SOURCE is a forum's URL.")
