"""`cuda-triage serve`: scheduled runs."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from zoneinfo import available_timezones

import typer

from cuda_triage.flows.cli import options
from cuda_triage.flows.cli.run import check_parameters
from cuda_triage.flows.extract.files.walk import STANDARD_INPUT
from cuda_triage.flows.extract.forum.options import CrawlOptions
from cuda_triage.flows.extract.hub import parse_dataset_url
from cuda_triage.flows.extract.sources import sort_sources, stated_forum
from cuda_triage.flows.runtime.server import API_VARIABLE, prefect_server
from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.warehouse.answers.wording import printable
from cuda_triage.warehouse.raw.format import ensure_store
from cuda_triage.warehouse.store import Store

if TYPE_CHECKING:
    from prefect.schedules import Schedule

_LONGEST_INTERVAL = 366 * 24 * 3600
_OF_THE_SERVICE = ("cron", "interval", "timezone", "now", "port")  # The other options are the flow's parameters.

Sources = Annotated[
    list[str],
    typer.Argument(metavar="SOURCE...", help="A file, a folder, a forum's URL or hf://datasets/OWNER/NAME."),
]
Cron = Annotated[str | None, typer.Option("--cron", metavar="EXPR", help='When to run, such as "0 3 * * *".')]
Interval = Annotated[
    int | None,
    typer.Option("--interval", min=1, max=_LONGEST_INTERVAL, metavar="SECONDS", help="Or: how often to run."),
]
Timezone = Annotated[str, typer.Option("--timezone", metavar="ZONE", help="The time zone of --cron.")]
Now = Annotated[bool, typer.Option("--now", help="Also run once at the start.")]
Port = Annotated[
    int | None, typer.Option("--port", min=1, max=65535, help="The private server's port. Default: any free one.")
]


def serve(
    sources: Sources,
    cron: Cron = None,
    interval: Interval = None,
    timezone: Timezone = "UTC",
    now: Now = False,
    port: Port = None,
    data: options.Data = options.DEFAULT_DATA,
    forum: options.Forum = None,
    rules: options.Rules = None,
    workers: options.WorkerCount = None,
    dask: options.Dask = None,
    rate: options.Rate = CrawlOptions.rate,
    categories: options.Categories = None,
    since: options.Since = None,
    max_topics: options.MaxTopics = None,
    refresh_share: options.RefreshShare = CrawlOptions.refresh_share,
    api_key_block: options.ApiKeyBlock = None,
    model: options.Model = None,
    endpoint: options.Endpoint = None,
) -> None:
    """Run on a schedule, as a Prefect deployment, until Ctrl-C."""
    parameters = {name: value for name, value in locals().items() if name not in _OF_THE_SERVICE}
    # Whatever can be checked is checked now, rather than at three in the morning.
    if (cron is None) == (interval is None):
        raise UsageError("Give either --cron or --interval.")
    if timezone != "UTC" and timezone not in available_timezones():
        raise UsageError(f"--timezone {timezone} is not a time zone. Write it as Europe/Paris.")
    check_parameters(**parameters)
    if rules:
        from cuda_triage.flows.runtime.rules import check_rules_folder

        check_rules_folder(rules)
    store = Store(data.resolve())
    parameters |= {"sources": _lasting_sources(sources), "data": str(store.root), "forum": stated_forum(forum)}
    parameters["rules"] = rules and str(rules.absolute())
    schedule = partial(_schedule, cron, interval, timezone)
    ensure_store(store)
    is_private = not os.environ.get(API_VARIABLE)
    with _only_service(store), prefect_server(store, ui=True, port=port, meanwhile=schedule) as api_url:
        ui = api_url.removesuffix("/api") if is_private else None
        _serve(store, parameters, schedule(), now, ui)


def _lasting_sources(sources: list[str]) -> list[str]:
    """The sources as the deployment records them: absolute, and with nothing of a URL but the forum's address."""
    if STANDARD_INPUT in sources:
        raise UsageError("Standard input can be read only once. Give a file or a folder.")
    kinds = sort_sources(sources)
    for url in kinds.datasets:
        parse_dataset_url(url)
    return [*(str(Path(path).absolute()) for path in kinds.paths), *kinds.datasets, *kinds.forums]


def _schedule(cron: str | None, interval: int | None, timezone: str) -> "Schedule":
    from prefect import schedules

    if interval is not None:
        return schedules.Interval(timedelta(seconds=interval))
    try:
        return schedules.Cron(cron or "", timezone=timezone)
    except ValueError:
        raise UsageError(f'--cron "{cron}" is not a cron expression. Every day at three is "0 3 * * *".') from None


@contextmanager
def _only_service(store: Store) -> Iterator[None]:
    store.prefect_home.mkdir(exist_ok=True)
    with (store.prefect_home / "serve.lock").open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TriageError(f"Another `cuda-triage serve` is using {store.root}. Stop it first.") from None
        yield


def _serve(store: Store, parameters: dict[str, Any], schedule: "Schedule", now: bool, ui: str | None) -> None:
    from cuda_triage.flows.refresh import refresh
    from cuda_triage.flows.runtime.serve import Service, serve_until_stopped

    service = Service(refresh, parameters, schedule, store.root, run_now=now)
    when = f"at {schedule.cron} ({schedule.timezone})" if schedule.cron else f"every {schedule.interval}"

    def announce() -> None:
        lines = [f"Serving {refresh.name}/{service.name}, which runs {when}. Ctrl-C stops it."]
        print(printable("\n".join([*lines, f"Prefect's UI is at {ui}"] if ui else lines)), flush=True)

    serve_until_stopped(service, announce)
