"""Starts a flow from a command: locks the data folder, finds a server, and waits for its records to land."""

import importlib
import os
import time
from contextlib import suppress
from typing import Any

from cuda_triage.flows.runtime.server import API_VARIABLE, prefect_server, require_server
from cuda_triage.flows.summary import RunSummary
from cuda_triage.warehouse.raw.format import ensure_store
from cuda_triage.warehouse.raw.lock import exclusive_run
from cuda_triage.warehouse.store import Store

_FLOWS = "cuda_triage.flows.refresh"
_RECORDING_SECONDS = 10


def launch(flow_name: str, store: Store, **parameters: Any) -> RunSummary:
    ensure_store(store)
    is_private = not os.environ.get(API_VARIABLE)
    with exclusive_run(store) as run_id, prefect_server(store, meanwhile=lambda: importlib.import_module(_FLOWS)):
        flow = getattr(importlib.import_module(_FLOWS), flow_name).with_options(flow_run_name=run_id)
        require_server()
        try:
            summary: RunSummary = flow(data=str(store.root.absolute()), **parameters)
        finally:
            if is_private:
                _wait_for_records(run_id)
        return summary


def _wait_for_records(run_id: str) -> None:
    """Task runs reach the server as events, which it stores a moment later; stopping it sooner loses them."""
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterName
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogHandler

    APILogHandler().flush()
    EventsWorker.drain_all(timeout=_RECORDING_SECONDS)
    started = importlib.import_module(_FLOWS).stages_started
    this_run = FlowRunFilter(name=FlowRunFilterName(any_=[run_id]))
    deadline = time.monotonic() + _RECORDING_SECONDS
    with suppress(Exception), get_client(sync_client=True) as client:  # The run's own result matters more.
        while time.monotonic() < deadline:
            tasks = client.read_task_runs(flow_run_filter=this_run)
            if sum(bool(task.state and task.state.is_final()) for task in tasks) >= len(started):
                return
            time.sleep(0.1)
