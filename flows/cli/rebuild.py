"""`cuda-triage rebuild`."""

from cuda_triage.flows.cli.closing import run_flow
from cuda_triage.flows.cli.options import DEFAULT_DATA, AsJson, Dask, Data, NoRules, Rules, WorkerCount
from cuda_triage.warehouse.raw.format import require_store
from cuda_triage.warehouse.store import Store


def rebuild(
    data: Data = DEFAULT_DATA,
    rules: Rules = None,
    no_rules: NoRules = False,
    workers: WorkerCount = None,
    dask: Dask = None,
    as_json: AsJson = False,
) -> None:
    """Derive everything again from the raw archive. It needs neither the sources nor a network."""
    require_store(Store(data))
    run_flow("rebuild", [], data, rules, as_json, no_rules=no_rules, workers=workers, dask=dask)
