"""Serves a flow as a Prefect deployment whose runs neither overlap nor pile up."""

import asyncio
import hashlib
import logging
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any
from uuid import UUID

import httpx
from prefect import Flow, get_client
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, State
from prefect.client.schemas.sorting import FlowRunSort
from prefect.runner import Runner
from prefect.schedules import Schedule
from prefect.states import Cancelled, Crashed
from prefect.types.entrypoint import EntrypointType

from cuda_triage.flows.runtime.logs import log_to_standard_error
from cuda_triage.flows.runtime.notify import notify_failure
from cuda_triage.flows.runtime.processes import ctrl_c_blocked
from cuda_triage.flows.runtime.server import require_server
from cuda_triage.flows.runtime.summary import RunSummary
from cuda_triage.schemas.faults import TriageError

_POLL_SECONDS = 3
_ORPHAN_GRACE_SECONDS = 10

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    flow: Flow[..., Any]
    parameters: dict[str, Any]
    schedule: Schedule
    data: Path
    run_now: bool = False

    @property
    def name(self) -> str:
        """One deployment for each data folder, even where several machines share a server."""
        place = hashlib.sha256(os.fsencode(f"{socket.gethostname()}:{self.data}")).hexdigest()[:6]
        return "".join(c if c.isalnum() else "-" for c in self.data.name) + f"-{place}"


def serve_until_stopped(service: Service, announce: Callable[[], None]) -> None:
    """Returns after Ctrl-C or SIGTERM, with the run in progress cancelled and the schedule paused."""
    try:
        require_server()
        with _children_deaf_to_ctrl_c():
            asyncio.run(_serve(service, announce))
    except Exception as error:
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        stopped = f"The scheduler has stopped, so no more runs will start ({type(cause).__name__}: {cause})."
        message = str(error) if isinstance(error, TriageError) else stopped
        notify_failure(message, run_id=None, data=service.data)
        raise TriageError(message) from error


async def _serve(service: Service, announce: Callable[[], None]) -> None:
    # A deployment's own concurrency limit would outlive a killed process, and refuse every run after it.
    runner = Runner(name=service.name, limit=1, query_seconds=_POLL_SECONDS, prefetch_seconds=0)
    deployment_id = await runner.aadd_flow(
        service.flow.with_options(
            on_running=[_end_with_parent, _log_start], on_completion=[_log_result], on_failure=[_log_failure]
        ),
        name=service.name,
        schedule=service.schedule,
        parameters=service.parameters,
        description=f"Keeps {service.data} up to date.",
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    async with get_client() as client:
        keeper = _Keeper(client, deployment_id, service.data)
        await keeper.close_abandoned_runs()
        if service.run_now:
            await client.create_flow_run_from_deployment(deployment_id)
        await keeper.tidy()
        await _run_until_signal(runner, keeper, announce)


async def _run_until_signal(runner: Runner, keeper: "_Keeper", on_start: Callable[[], None]) -> None:
    running = asyncio.create_task(runner.start())
    while not (runner.started or running.done()):
        await asyncio.sleep(0.05)
    # Only now, since the runner sets a handler of its own as it starts.
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    running.add_done_callback(lambda _: stop.set())
    if runner.started:
        on_start()
    while not stop.is_set():
        try:
            await asyncio.wait_for(stop.wait(), _POLL_SECONDS)
        except TimeoutError:
            await keeper.tidy()
    if runner.started:
        logger.info("Stopping.")
        await runner.astop()
    # A run that was being started at that moment had no process to cancel yet.
    while (await asyncio.wait([running], timeout=1))[1]:
        await runner.cancel_all()
    await running


@dataclass
class _Keeper:
    """Does for one deployment what Prefect's runner leaves undone."""

    client: PrefectClient
    deployment_id: UUID
    data: Path
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    reported: set[UUID] = field(default_factory=set)

    async def close_abandoned_runs(self) -> None:
        for run in await self._runs("PENDING", "RUNNING", "CANCELLING"):
            state: State[None] = Crashed(message="The process that served this run was killed.")
            await self.client.set_flow_run_state(run.id, state, force=True)
        # These carry the parameters of the service before, whose sources may no longer be wanted.
        for run in await self._due_runs():
            await self._skip(run, "It came due before this service started.")

    async def tidy(self) -> None:
        try:
            await self._skip_backlog()
            await self._report_crashes()
        except httpx.HTTPError as error:
            # If the server stays away, the runner gives up, and that ends the service.
            logger.warning("The Prefect server did not answer (%s).", type(error).__name__)

    async def _skip_backlog(self) -> None:
        """One waiting run catches up on everything. Runs that someone asked for are left alone."""
        for run in (await self._due_runs())[1:]:
            if run.auto_scheduled:
                await self._skip(run, "An earlier run was still waiting for its turn.")

    async def _due_runs(self) -> list[FlowRun]:
        return await self._runs("SCHEDULED", expected_start_time={"before_": datetime.now(UTC)})

    async def _skip(self, run: FlowRun, reason: str) -> None:
        await self.client.set_flow_run_state(run.id, Cancelled(name="Skipped", message=reason))

    async def _report_crashes(self) -> None:
        """A run that fails calls the webhook itself. One whose process dies cannot."""
        for run in await self._runs("CRASHED", sort=FlowRunSort.EXPECTED_START_TIME_DESC):
            if run.id not in self.reported and run.state and run.state.timestamp >= self.started_at:
                self.reported.add(run.id)
                message = f"Run {run.name} crashed. {run.state.message or ''}".strip()
                logger.error("%s", message)
                await asyncio.to_thread(notify_failure, message, run_id=None, data=self.data)

    async def _runs(
        self, *states: str, sort: FlowRunSort = FlowRunSort.EXPECTED_START_TIME_ASC, **conditions: Any
    ) -> list[FlowRun]:
        conditions |= {"deployment_id": {"any_": [self.deployment_id]}, "state": {"type": {"any_": states}}}
        return await self.client.read_flow_runs(flow_run_filter=FlowRunFilter(**conditions), sort=sort)


@contextmanager
def _children_deaf_to_ctrl_c() -> Iterator[None]:
    """A terminal sends Ctrl-C to the run's process too, which would crash it while the runner cancels it.

    Children inherit this thread's blocked signals. An idle thread receives the signal in its place.
    """
    resource_tracker.ensure_running()  # Starting it would unblock the signal again.
    finished = threading.Event()
    threading.Thread(target=finished.wait, daemon=True).start()
    try:
        with ctrl_c_blocked():
            yield
    finally:
        finished.set()


def _end_with_parent(flow: Flow[..., Any], flow_run: FlowRun, state: Any) -> None:
    """Runs in the run's own process, so that killing the service leaves no crawl going on unseen."""

    def watch(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_ORPHAN_GRACE_SECONDS)
        os._exit(1)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=(parent,), daemon=True).start()


def _log_start(flow: Flow[..., Any], flow_run: FlowRun, state: Any) -> None:
    log_to_standard_error()  # The run's process starts with no logging of ours.
    logger.info("Run %s started at %s.", flow_run.name, f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC")


def _log_result(flow: Flow[..., Any], flow_run: FlowRun, state: Any) -> None:
    summary: RunSummary = state.result()
    lines = [f"Run {flow_run.name} ({summary.run_id}): {summary.status}.", *summary.crawl, *summary.accounts()]
    logger.info("%s", "\n".join([*lines, *(f"Warning: {warning}" for warning in summary.warnings)]))


def _log_failure(flow: Flow[..., Any], flow_run: FlowRun, state: Any) -> None:
    logger.error("Run %s failed: %s", flow_run.name, state.result(raise_on_failure=False))
