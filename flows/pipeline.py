"""The order of a run's stages."""

from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec, Protocol, TypeVar

from cuda_triage.expectations.result import QualityResult
from cuda_triage.flows import stages
from cuda_triage.flows.extract.arrive import Request, extract_sources
from cuda_triage.flows.run import Run
from cuda_triage.flows.runtime.gate_process import Gate

P = ParamSpec("P")
R = TypeVar("R")


class Conductor(Protocol):
    """Runs each stage: as a Prefect task, or in tests as a plain call."""

    def stage(self, name: str, work: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R: ...

    def show_quality(self, result: QualityResult) -> None: ...


def run_stages(conductor: Conductor, run: Run, gate: Gate, rules: Path | None, request: Request | None) -> None:
    build = conductor.stage("verify-archive", stages.prepare, run, rules)
    if build.is_needed(run.history):
        gate.warm_up()
    if request:
        conductor.stage("extract", extract_sources, run, build, request)
    if not build.is_needed(run.history):
        conductor.stage("keep-published", stages.keep_published, run)
        return
    gate.warm_up()
    conductor.stage("derive", stages.derive, run, build)
    conductor.stage("merge", stages.merge, run, build)
    conductor.stage("load", stages.load, run, build)
    gate.start(build.database, accept_rejections=bool(request and request.accept))
    conductor.stage("report", stages.draft_report, run, build)
    conductor.stage("check", stages.check, run, build, gate, conductor.show_quality)
    conductor.stage("publish", stages.publish, run, build)
