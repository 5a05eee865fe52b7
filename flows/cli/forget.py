"""`cuda-triage forget`."""

from typing import Annotated

import typer

from cuda_triage.flows.cli.closing import run_flow
from cuda_triage.flows.cli.options import DEFAULT_DATA, AsJson, Data, NoRules, Rules, WorkerCount
from cuda_triage.warehouse.raw.format import require_store
from cuda_triage.warehouse.raw.history import read_history
from cuda_triage.warehouse.store import Store

RunId = Annotated[str, typer.Argument(metavar="RUN_ID", help="As `cuda-triage status` lists it.")]


def forget(
    run_id: RunId,
    data: Data = DEFAULT_DATA,
    rules: Rules = None,
    no_rules: NoRules = False,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Withdraw a run's input, and publish the warehouse without it."""
    store = Store(data)
    require_store(store)
    read_history(store).require_forgettable(run_id)
    run_flow("forget", [run_id], data, rules, as_json, run_id=run_id, no_rules=no_rules, workers=workers)
