import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import httpx
import psutil
import pytest

from cuda_triage.flows.cli.serve import serve
from cuda_triage.flows.runtime.notify import WEBHOOK_VARIABLE
from cuda_triage.schemas.faults import UsageError
from tests.support import fake_forum_faults as faults
from tests.support.fake_forum import FakeForum
from tests.support.loopback import LoopbackServer
from tests.support.stores import query

PREFECT_YAML = Path(__file__).resolve().parents[3] / "prefect.yaml"
BIN = Path(sys.executable).parent


@pytest.fixture
def api(prefect_api):
    with httpx.Client(base_url=prefect_api, trust_env=False, timeout=60) as client:
        yield client


def wait_for(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.1)


@contextmanager
def running(arguments, env, output, stop):
    """Afterwards it must stop cleanly, and leave no process behind."""
    command = [BIN / "cuda-triage", *arguments]
    service = subprocess.Popen(command, env=env, stdout=output, stderr=output, start_new_session=True)
    try:
        yield service
        children = psutil.Process(service.pid).children(recursive=True)
        stop(service.pid)
        assert service.wait(120) == 0
    finally:
        service.kill()
    deadline = time.monotonic() + 30
    while any(map(is_alive, children)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_scheduled_runs_publish_fail_crash_and_stop(api, cli, cli_env, tmp_path):
    data, log = tmp_path / "served", tmp_path / "log"
    is_fifth_run, is_over = threading.Event(), threading.Event()
    with FakeForum() as forum, LoopbackServer() as webhook, log.open("w") as output:
        topic = forum.add_topics(3)[0]

        def kill_the_run(request):
            os.kill(int((data / ".lock").read_text().split()[1]), signal.SIGKILL)

        def hang(request):
            is_fifth_run.set()
            is_over.wait()

        # Each run asks for /latest once, which puts these between the runs.
        forum.inject("latest", lambda request: setattr(topic, "accepted", 2), skip=1)
        forum.inject("latest", faults.crawler_blocked(), skip=2)
        forum.inject("latest", kill_the_run, skip=3)
        forum.inject("latest", hang, skip=4)
        arguments = ["serve", forum.url, "--interval", "2", "--rate", "500", "--workers", "1", "--data", data]
        env = {**cli_env, WEBHOOK_VARIABLE: webhook.origin}
        with running(arguments, env, output, stop=lambda pid: os.killpg(pid, signal.SIGINT)) as service:
            wait_for(lambda: is_fifth_run.is_set() and len(webhook.requests) >= 2, service)
            second_service = cli(*arguments)
        is_over.set()

        # The run that was waiting must not crawl the forum under a service that names other sources.
        forum.requests.clear()
        arguments = ["serve", tmp_path, "--cron", "0 3 29 2 *", "--data", data]
        with running(arguments, env, output, stop=lambda pid: os.kill(pid, signal.SIGTERM)) as service:
            wait_for(lambda: log.read_text().count("Serving") == 2, service)
        assert forum.requests == []

    assert "Traceback" not in log.read_text()
    assert "Fetched 2 (1 changed, 1 refreshed)" in log.read_text()
    assert (second_service.returncode, "Another `cuda-triage serve`" in second_service.stderr) == (1, True)
    assert query(data, "select status from runs order by started_at") == [("published",), ("published",)]
    assert query(data, "select topic_id from topics where accepted_post_number = 2") == [(topic.id,)]

    [deployment] = api.post("/deployments/filter", json={"deployments": {"name": {"like_": "served-"}}}).json()
    assert deployment["paused"]
    assert deployment["parameters"]["sources"] == [str(tmp_path)]
    ours = {"flow_runs": {"deployment_id": {"any_": [deployment["id"]]}}, "sort": "EXPECTED_START_TIME_ASC"}
    runs = api.post("/flow_runs/filter", json=ours).json()
    started = [run for run in runs if run["run_count"]]
    assert [run["state_name"] for run in started] == ["Completed", "Completed", "Failed", "Crashed", "Cancelled"]
    assert all(run["auto_scheduled"] for run in started)
    assert all(earlier["end_time"] <= later["start_time"] for earlier, later in pairwise(started[:3]))
    assert {run["state"]["message"] for run in runs if run["state_name"] == "Skipped"} == {
        "An earlier run was still waiting for its turn.",
        "It came due before this service started.",
    }

    of_second_run = {"artifacts": {"flow_run_id": {"any_": [started[1]["id"]]}}}
    artifacts = api.post("/artifacts/filter", json=of_second_run).json()
    assert {artifact["key"] for artifact in artifacts} == {"cuda-triage-summary", "cuda-triage-quality"}
    failure, crash = (json.loads(request.body)["message"] for request in webhook.requests)
    assert "HTTP 403" in failure
    assert "crashed" in crash


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (".", {}, "either --cron or --interval"),
        (".", {"cron": "0 3 * * *", "interval": 60}, "either --cron or --interval"),
        (".", {"cron": "0 3 * * *", "timezone": "Mars"}, "not a time zone"),
        (".", {"interval": 60, "max_topics": 5}, "no SOURCE is a forum"),
        ("-", {"interval": 60}, "only once"),
        ("no-such-folder", {"interval": 60}, "No such file"),
        ("hf://a", {"interval": 60}, "OWNER/NAME"),
    ],
)
def test_mistakes_are_named_before_anything_starts(tmp_path, source, options, cause):
    with pytest.raises(UsageError, match=cause):
        serve([source], data=tmp_path / "data", **options)
    assert not (tmp_path / "data").exists()


def test_a_wrong_cron_expression_is_named(cli, tmp_path):
    result = cli("serve", tmp_path, "--cron", "daily", "--data", tmp_path / "data")
    assert result.returncode == 2
    assert "not a cron expression" in result.stderr


def test_prefect_yaml_deploys(api, cli_env, tmp_path):
    # The pool is paused and has no worker, so nothing runs.
    api.post("/work_pools/", json={"name": "cuda-triage", "type": "process", "is_paused": True}).raise_for_status()
    command = [BIN / "prefect", "--no-prompt", "deploy", "--name", "cuda-triage", "--prefect-file", PREFECT_YAML]
    subprocess.run(command, env=cli_env, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    deployment = api.get("/deployments/name/cuda-triage-refresh/cuda-triage").json()
    api.delete(f"/deployments/{deployment['id']}")
    assert set(deployment["parameters"]) == set(deployment["parameter_openapi_schema"]["required"])
    assert deployment["global_concurrency_limit"]["limit"] == 1
    assert deployment["schedules"][0]["schedule"]["cron"] == "0 3 * * *"
