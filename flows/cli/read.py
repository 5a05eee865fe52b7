"""`cuda-triage read`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cuda_triage.flows.cli import options
from cuda_triage.flows.cli.closing import run_flow
from cuda_triage.flows.extract.model_options import ModelOptions, stated_model
from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.raw.format import require_store
from cuda_triage.warehouse.store import Store

_ANSWER_TOKENS = 200


def read(
    model: options.Model = None,
    endpoint: options.Endpoint = None,
    every_topic: Annotated[bool, typer.Option("--all", help="Every topic, not only those about GPUs.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="At most this many, newest first.")] = None,
    concurrency: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="Requests at once.")
    ] = ModelOptions.concurrency,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the threads and tokens, and stop.")] = False,
    requests: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a batch of requests.")] = None,
    results: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Take in a batch's results. May be repeated.")
    ] = None,
    drop: Annotated[str | None, typer.Option(metavar="NAME", help="Withdraw this model's readings.")] = None,
    data: options.Data = options.DEFAULT_DATA,
    workers: options.WorkerCount = None,
    as_json: options.AsJson = False,
) -> None:
    """Have a language model read the threads, and publish. The key, if any, is $CUDA_TRIAGE_MODEL_KEY."""
    ways = sum(map(bool, (endpoint, requests, results, drop)))
    if ways > 1 or not (ways or dry_run):
        raise UsageError("Give one of --endpoint, --requests, --results and --drop.")
    if (results or drop) and (dry_run or limit):
        raise UsageError("--dry-run and --limit go with --endpoint or --requests.")
    if not (model or results or drop):
        raise UsageError("Name the model, with --model.")
    require_store(store := Store(data))
    if model and (dry_run or requests):
        return _prepare(store, model, every_topic, limit, None if dry_run else requests, as_json)
    from cuda_triage.warehouse.feedback.readings.batch_files import read_results

    # The flow checks these too. Here a mistake is named at once.
    stated_model(model := endpoint and model, endpoint)
    read_results(results or [])
    paths = [str(path.absolute()) for path in results or ()]
    choice = {"every_topic": every_topic, "limit": limit, "concurrency": concurrency, "workers": workers}
    return run_flow(
        "read", paths, data, None, as_json, model=model, endpoint=endpoint, results=paths, drop=drop, **choice
    )


def _prepare(
    store: Store, model: str, every_topic: bool, limit: int | None, file: Path | None, as_json: bool
) -> None:
    from cuda_triage.warehouse.feedback.readings.batch_files import write_requests
    from cuda_triage.warehouse.feedback.readings.requests import estimated_tokens, stored_threads, unread
    from cuda_triage.warehouse.published import open_warehouse
    from cuda_triage.warehouse.raw.history import read_history
    from cuda_triage.warehouse.raw.readings import standing_readings

    kept = standing_readings(store, read_history(store))
    with open_warehouse(store.warehouse) as connection:
        new, failed = unread(stored_threads(connection, every_topic=every_topic), kept, model)
    threads = (new + failed)[:limit]
    sent, answered = sum(map(estimated_tokens, threads)), _ANSWER_TOKENS * len(threads)
    if file:
        write_requests(threads, model, file)
    if as_json:
        print(json.dumps({"threads": len(threads), "prompt_tokens": sent, "completion_tokens": answered}))
    else:
        print(f"{len(threads):,} threads to read: about {sent:,} tokens in, and {answered:,} out.")
        print(
            f"Wrote {file}. Take its results in with `cuda-triage read --results`." if file else "Nothing was sent."
        )
