"""Runs the real pipeline in this process, without Prefect, and reads what it published."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cuda_triage.flows import stages
from cuda_triage.flows.extract.arrive import Request
from cuda_triage.flows.extract.sources import sort_sources, stated_time
from cuda_triage.flows.pipeline import run_stages
from cuda_triage.flows.run import open_run
from cuda_triage.flows.runtime.gate_process import Gate
from cuda_triage.schemas.tables import TABLES
from cuda_triage.warehouse.database import connect_read_only
from cuda_triage.warehouse.store import Store
from cuda_triage.warehouse.workers import Workers

# These say where and when the rows came from, and so differ between equal stores.
PROVENANCE = ("runs", "inputs", "quarantine", "schema_drift", "snapshot")


class PlainCalls:
    """With `checked` false it leaves out the gate and the reports, which take most of a small run's time."""

    def __init__(self, checked):
        self.checked = checked

    def stage(self, name, work, /, *args, **kwargs):
        return work(*args, **kwargs) if self.checked or name not in ("report", "check") else None

    def show_quality(self, result):
        pass


class NoGate:
    def warm_up(self):
        pass

    def start(self, database, *, accept_rejections):
        pass


def load(data, *sources, forum=None, captured_at=None, accept=False, crawl=None, **how):
    request = Request(
        sort_sources([str(source) for source in sources]),
        forum,
        stated_time("--captured-at", captured_at),
        accept,
        **({"crawl": crawl} if crawl else {}),
    )
    return _run(data, "run", [str(source) for source in sources], request, **how)


def rebuild(data, **how):
    return _run(data, "rebuild", [], None, **how)


def forget(data, run_id, **how):
    return _run(data, "forget", [run_id], None, **how)


def _run(data, command, sources, request, *, rules=None, checked=False, conductor=None):
    with (
        ThreadPoolExecutor(1) as executor,
        open_run(Store(Path(data)), command, sources, Workers(executor, 1), lambda *_: None) as run,
    ):
        if command == "forget":
            stages.withdraw(run, sources[0])
        run_stages(conductor or PlainCalls(checked), run, Gate(executor) if checked else NoGate(), rules, request)
    return run.summary


def query(data, sql):
    with connect_read_only(Path(data) / "warehouse.duckdb") as db:
        return db.execute(sql).fetchall()


def all_rows(data):
    """Every table but those of provenance, sorted."""
    with connect_read_only(Path(data) / "warehouse.duckdb") as db:
        return {
            name: db.execute(f"from {name} order by all").fetchall() for name in TABLES if name not in PROVENANCE
        }
