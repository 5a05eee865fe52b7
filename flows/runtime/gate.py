"""Runs the quality gate in a process of its own, so that its slow import overlaps the other stages."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from cuda_triage.expectations.result import QualityResult
from cuda_triage.warehouse.workers import Workers


def judge(gate: Workers, database: Path, accept_rejections: bool) -> QualityResult:
    [result] = gate.map(partial(_check, accept_rejections), [database])
    return result


def _check(accept_rejections: bool, database: Path) -> QualityResult:
    from cuda_triage.expectations.gate import check_warehouse

    parquet = database.parent / "parquet"
    return check_warehouse(database, parquet, now=datetime.now(UTC), accept_rejections=accept_rejections)
