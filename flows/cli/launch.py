"""Starts a flow from a command: opens the run, finds a server, and waits for its records to land."""

import importlib
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from cuda_triage.flows.runtime.processes import preload
from cuda_triage.flows.runtime.run import Run, open_run
from cuda_triage.flows.runtime.server import API_VARIABLE, prefect_server, require_server
from cuda_triage.flows.runtime.summary import RunSummary
from cuda_triage.warehouse.store import Store

_FLOWS = "cuda_triage.flows.refresh"
_RECORDING_SECONDS = 10


def launch(command: str, subjects: Sequence[str], store: Store, **parameters: Any) -> RunSummary:
    is_private = not os.environ.get(API_VARIABLE)
    with (
        open_run(store, command, subjects, parameters["workers"]) as (run, summary),
        prefect_server(store, meanwhile=lambda: _get_ready(run)),
    ):
        flow = getattr(importlib.import_module(_FLOWS), "refresh" if command == "run" else command)
        require_server()
        try:
            flow.with_options(flow_run_name=run.id)(data=str(store.root), **parameters)
        finally:
            if is_private:
                _wait_for_records(run)
    return summary


def _get_ready(run: Run) -> None:
    """All the slow imports, while the private server starts."""
    run.workers.executor.submit(preload, "cuda_triage.warehouse.triage.batches")
    preload(_FLOWS)
    preload("cuda_triage.warehouse.answers.report")


def _wait_for_records(run: Run) -> None:
    """Task runs reach the server as events, which it stores a moment later; stopping it sooner loses them."""
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterName
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogHandler

    from cuda_triage.flows.runtime.stage import ENDED

    ended = {ENDED.pop() for _ in list(ENDED)}
    APILogHandler().flush()
    EventsWorker.drain_all(timeout=_RECORDING_SECONDS)
    this_run = FlowRunFilter(name=FlowRunFilterName(any_=[run.id]))
    deadline = time.monotonic() + _RECORDING_SECONDS
    with suppress(Exception), get_client(sync_client=True) as client:  # The run's own result matters more.
        while time.monotonic() < deadline:
            tasks = client.read_task_runs(flow_run_filter=this_run)
            if ended <= {task.id for task in tasks if task.state and task.state.is_final()}:
                return
            time.sleep(0.1)
