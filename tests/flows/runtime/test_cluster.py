"""A real Dask scheduler, and two worker processes, on loopback."""

import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.flows.cli.test_run import OOM, eventually
from tests.support.forum import post, topic, write_lines
from tests.support.stores import all_rows, load, rebuild

distributed = pytest.importorskip("distributed", reason="needs the dask extra")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def test_rows_equal_a_local_runs_also_when_a_worker_is_killed(client, cli_here, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_TRIAGE_BATCH_BYTES", "200000")
    for batch in range(3):  # The batches overlap, so that there is merging to do too.
        ids = range(1 + 250 * batch, 301 + 250 * batch)
        topics = (topic(id_, [post(id_, 1, OOM), post(id_, 2)], age_days=batch) for id_ in ids)
        write_lines(tmp_path / "dump" / str(batch), *topics)
    load(tmp_path / "local", tmp_path / "dump")
    address = client.scheduler.address
    pids = client.run(lambda: psutil.Process().pid)

    def kill_a_busy_worker():
        busy = eventually(lambda: [worker for worker, tasks in client.processing().items() if tasks])
        psutil.Process(pids[busy[0]]).kill()

    with ThreadPoolExecutor(1) as executor:
        killing = executor.submit(kill_a_busy_worker)
        done = cli_here("run", tmp_path / "dump", "--dask", address, "--data", tmp_path / "remote", "--json")
        killing.result()
    summary = json.loads(done.stdout)
    assert summary["counts"]["topics"] == 800
    assert all_rows(tmp_path / "remote") == all_rows(tmp_path / "local")

    rebuild(tmp_path / "remote", dask=address)
    assert all_rows(tmp_path / "remote") == all_rows(tmp_path / "local")
