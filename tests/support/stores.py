"""Runs the real flows in this process, with each task as a plain call, and reads what they published."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from unittest import mock

from prefect import Task
from prefect.logging import disable_run_logger

from cuda_triage.expectations.result import QualityResult
from cuda_triage.flows import refresh as flows
from cuda_triage.flows import tasks
from cuda_triage.flows.runtime import run
from cuda_triage.flows.runtime.summary import Notes, RunSummary
from cuda_triage.schemas.tables import TABLES
from cuda_triage.warehouse import database
from cuda_triage.warehouse.feedback.erasure import commit, survey
from cuda_triage.warehouse.load import tables as loading
from cuda_triage.warehouse.raw.lock import exclusive_run
from cuda_triage.warehouse.store import Store
from cuda_triage.warehouse.workers import Workers
from tests.support.engine import Borrowed, empty_warehouse_file

# These say where and when the rows came from, and so differ between equal stores.
PROVENANCE = ("runs", "inputs", "quarantine", "schema_drift", "snapshot", "topic_changes")


class PlainCall:
    def __init__(self, function):
        self.function = function

    def __call__(self, *args, wait_for=()):
        return self.function(*args)

    def submit(self, *args):
        with ThreadPoolExecutor(1) as executor:
            future = executor.submit(self, *args)
        future.wait = lambda: None
        return future


@contextmanager
def one_thread(count, show):
    with ThreadPoolExecutor(1) as executor:
        yield Workers(executor, 1, show)


def load(data, *sources, **options):
    return _run(flows.refresh, data, sources=[str(source) for source in sources], **options)


def rebuild(data, **options):
    return _run(flows.rebuild, data, **options)


def forget(data, run_id, **options):
    return _run(flows.forget, data, run_id=run_id, **options)


def erase(data, *, is_finished=True, **asked):
    with one_thread(1, lambda *_: None) as workers, exclusive_run(store := Store(data)) as run_id:
        commit(store, run_id, found := survey(store, workers, **asked))
    if is_finished:
        _run(flows.erase, data)
    return found.traces


def correct(data, *corrections, undo=(), **options):
    return _run(flows.correct, data, corrections=list(corrections), undo=list(undo), **options)


def read(data, **options):
    return _run(flows.read, data, **options)


@contextmanager
def on_threads():
    with (
        mock.patch.multiple(run, local_workers=one_thread, preload=str),
        mock.patch.object(database, "connect", partial(Borrowed, "building")),
    ):
        yield


def _with_views(path, work):
    path.write_bytes(empty_warehouse_file())
    return database.connect_for_loading(path, work)


def _run(flow, data, *, checked=False, views=False, call=PlainCall, **parameters):
    """It leaves out what takes most of a small run's time, unless asked: the views, the gate and the reports.

    `checked` is True for all three. Or it names the built-in suites that the gate is to run beside the user's own.
    """
    calls = {name: task.fn for name, task in vars(tasks).items() if isinstance(task, Task)}
    patches = [mock.patch.object(module, "create_markdown_artifact") for module in (flows, tasks)]
    if not checked:
        calls["check"] = lambda *_: tasks.Checked(QualityResult(checked_at=None, checks=()))
    if checked is not True:
        calls["report"] = lambda *_: Notes()
    if checked and checked is not True:
        from cuda_triage.expectations import gate  # Too slow an import for every test.

        chosen = [suite for suite in gate.load_suites() if suite.name in checked]
        patches.append(mock.patch.object(gate, "load_suites", return_value=chosen))
    if views or checked:
        patches += [
            mock.patch.multiple(loading, connect_for_loading=_with_views, create_tables=mock.DEFAULT),
            mock.patch("cuda_triage.warehouse.views.create_views"),
        ]
    else:
        patches += [mock.patch.object(tasks, "add_views"), mock.patch.object(RunSummary, "add_findings")]
    with ExitStack() as stack:
        for patch in (
            *patches,
            disable_run_logger(),
            on_threads(),
            mock.patch.multiple(tasks, **{name: call(function) for name, function in calls.items()}),
            mock.patch("os.fsync"),  # No test cuts the power.
        ):
            stack.enter_context(patch)
        return flow.fn(data=str(data), **parameters)


@contextmanager
def _published(data):
    with Borrowed("reading") as db:
        database.attach_read_only(db, Path(data) / "warehouse.duckdb", "warehouse")
        yield db.execute("use warehouse")


def query(data, sql):
    with _published(data) as db:
        return db.execute(sql).fetchall()


def all_rows(data):
    """Every table but those of provenance, sorted."""
    with _published(data) as db:
        return {
            name: db.execute(f"from {name} order by all").fetchall() for name in TABLES if name not in PROVENANCE
        }
