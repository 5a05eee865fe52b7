"""Runs the quality gate in a process of its own, so that its slow import overlaps the other stages."""

import importlib
from concurrent.futures import Executor, Future
from datetime import UTC, datetime
from pathlib import Path

from cuda_triage.expectations.result import QualityResult
from cuda_triage.warehouse.workers import explaining_dead_workers


class Gate:
    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._warming: Future[None] | None = None
        self._verdict: Future[QualityResult] | None = None

    def warm_up(self) -> None:
        self._warming = self._warming or self._executor.submit(_import_gate)

    def start(self, database: Path, *, accept_rejections: bool) -> None:
        with explaining_dead_workers():
            self._verdict = self._executor.submit(_check, database, accept_rejections)

    def verdict(self) -> QualityResult:
        assert self._verdict, "start comes first"
        with explaining_dead_workers():
            return self._verdict.result()


def _import_gate() -> None:
    importlib.import_module("cuda_triage.expectations.gate")


def _check(database: Path, accept_rejections: bool) -> QualityResult:
    from cuda_triage.expectations.gate import check_warehouse

    parquet = database.parent / "parquet"
    return check_warehouse(database, parquet, now=datetime.now(UTC), accept_rejections=accept_rejections)
