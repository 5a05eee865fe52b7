"""The commands as a user runs them, against a real Prefect server."""

import json
import os
import pty
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from select import select

import httpx
import psutil
import pytest

from tests.conftest import COMMAND
from tests.support.forum import post, topic, write_lines
from tests.support.stores import load, query

OOM = "<pre><code>RuntimeError: CUDA out of memory.</code></pre>"
STAGES = {
    "verify-archive",
    "extract",
    "archive",
    "plan",
    "validate",
    "screen",
    "merge",
    "flatten",
    "label",
    "load",
    "report",
    "check",
    "publish",
}


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return result


def prefect_records(api, kind, run_id):
    return httpx.post(f"{api}/{kind}/filter", json={"flow_runs": {"name": {"any_": [run_id]}}}).json()


def task_runs(api, run_id):
    """By name, without the source."""
    return {task["name"].split()[0]: task for task in prefect_records(api, "task_runs", run_id)}


def runs(cli, data):
    return json.loads(cli("status", "--json", "--data", data).stdout)["runs"]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def stalled_run(env, tmp_path, stderr=subprocess.PIPE):
    """A run that has handed a worker one batch, and now waits on standard input."""
    big = write_lines(tmp_path / "big", topic(2, padding=" " * 10_000))
    command = [COMMAND, "run", big, "-", "--data", tmp_path / "data", "--workers", "1"]
    env = {**env, "CUDA_TRIAGE_BATCH_BYTES": "10000"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
    with subprocess.Popen(command, env=env, text=True, start_new_session=True, **pipes) as process:
        try:
            eventually(lambda: list(tmp_path.glob("data/.scratch/*/work/index/field_counts/*")))
            children = psutil.Process(process.pid).children(recursive=True)
            yield process, children
            eventually(lambda: not any(map(is_alive, children)))
        finally:
            process.kill()


def test_a_run_prints_its_summary_and_shows_in_prefect(cli_here, prefect_api, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    solved = topic(1, [post(1, 1, OOM), post(1, 2)], accepted_answer={"post_number": 2})
    write_lines(tmp_path / "dump/topics.jsonl", solved, topic(2, [post(2, 1, OOM)]), topic(3, id="x"))
    (tmp_path / "dump/\x1b[2Jnotes.csv").write_text("a,b\n1,2\n")
    result = cli_here("run", "dump")
    assert result.returncode == 0, result.stderr
    assert "Records: 2 loaded, 0 skipped, 1 quarantined." in result.stdout
    assert "out_of_memory 2 1 50%" in " ".join(result.stdout.split())
    assert "CSV file" in result.stdout
    assert "data/warehouse.duckdb" in result.stdout
    assert "\x1b" not in result.stdout + result.stderr

    [(run_id,)] = query(tmp_path / "data", "select run_id from runs")
    eventually(lambda: task_runs(prefect_api, run_id).keys() == STAGES)
    tasks = task_runs(prefect_api, run_id)
    names = {task["id"]: name for name, task in tasks.items()}
    upstream = {
        name: {names[edge["id"]] for edges in task["task_inputs"].values() for edge in edges}
        for name, task in tasks.items()
    }
    assert [name for name in STAGES if not upstream[name]] == ["verify-archive"]
    assert (upstream["label"], upstream["publish"]) == ({"flatten"}, {"load", "check", "report"})
    wanted = {"logs": {"flow_run_id": {"any_": [tasks["load"]["flow_run_id"]]}}}
    logs = {
        (names.get(log["task_run_id"]), log["message"])
        for log in httpx.post(f"{prefect_api}/logs/filter", json=wanted).json()
    }
    assert {("flatten", "Topics flattened: 2."), ("load", "Loading DuckDB")} <= logs
    artifacts = {found["key"]: found["data"] for found in prefect_records(prefect_api, "artifacts", run_id)}
    assert "out_of_memory" in artifacts["cuda-triage-summary"]
    assert "Passed" in artifacts["cuda-triage-quality"]

    again = cli_here("run", "dump", "--json")
    assert json.loads(again.stdout)["status"] == "unchanged"


def test_a_blocked_run_exits_1_fails_in_prefect_and_can_be_forgotten(cli, cli_here, prefect_api, tmp_path):
    lines = write_lines(tmp_path / "bad", topic(1), *[topic(2, id="x")] * 21).read_text()
    env = {"CUDA_TRIAGE_DATA": str(tmp_path / "data")}
    result = cli("run", "-", "--json", input=lines, env=env)
    summary = json.loads(result.stdout)
    assert (result.returncode, summary["status"]) == (1, "blocked")
    assert "Traceback" not in result.stderr
    assert result.stderr.splitlines()[-1].startswith("Error: Blocked.")
    assert prefect_records(prefect_api, "flow_runs", summary["run_id"])[0]["state_type"] == "FAILED"
    assert not (tmp_path / "data/warehouse.duckdb").exists()

    assert cli_here("forget", summary["run_id"], env=env).returncode == 0
    assert query(tmp_path / "data", "select status, is_forgotten from runs order by started_at") == [
        ("blocked", True), ("published", False),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run"], "Give a SOURCE"),
        (["run", "nowhere"], "No such file or folder: nowhere"),
        (["run", "discuss.example.org"], "https://discuss.example.org"),
        (["run", "s3://bucket"], "Cannot read s3://"),
        (["run", ".", "--captured-at", "01/02/2024"], "is not a date"),
        (["run", ".", "--captured-at", "2199-01-01"], "in the future"),
        (["run", ".", "--max-topics", "5"], "narrow a crawl"),
        (["run", ".", "--rules", "nowhere"], "no .toml rule files"),
        (["rebuild"], "No store at"),
        (["status"], "No store at"),
        (["sql", "select 1"], "No warehouse at"),
    ],
)
def test_a_mistake_gets_one_line(cli_here, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = cli_here(*arguments)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_nothing_readable_exits_2(cli_here, tmp_path):
    result = cli_here("run", "-", "--data", tmp_path / "data", input="<html>")
    assert result.returncode == 2
    assert "standard input: an HTML page" in result.stderr.splitlines()[-1]
    assert [run["status"] for run in runs(cli_here, tmp_path / "data")] == ["failed"]


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_a_second_run_is_refused_and_the_first_stops_cleanly(
    cli, cli_here, cli_env, prefect_api, tmp_path, interruption
):
    with stalled_run(cli_env, tmp_path) as (process, _):
        [running] = runs(cli_here, tmp_path / "data")
        second = cli("rebuild", "--data", tmp_path / "data")
        assert (running["status"], second.returncode) == ("running", 1)
        assert f"Run {running['run_id']} (process {process.pid})" in second.stderr
        os.killpg(process.pid, interruption)
        assert process.wait(60) == 130
        assert "Traceback" not in process.stderr.read()
    assert runs(cli_here, tmp_path / "data")[0]["status"] == "interrupted"
    assert prefect_records(prefect_api, "flow_runs", running["run_id"])[0]["state_type"] == "CRASHED"


def test_a_dead_worker_fails_the_run_clearly(cli_env, tmp_path):
    load(tmp_path / "data", write_lines(tmp_path / "a", topic(1)))
    with stalled_run(cli_env, tmp_path) as (process, children):
        for child in children:
            if "spawn_main" in " ".join(child.cmdline()):
                child.kill()
        _, errors = process.communicate(json.dumps(topic(3)), timeout=60)
    assert process.returncode == 1
    assert errors.splitlines()[-1].startswith("Error: A worker process died")
    assert "Traceback" not in errors
    assert query(tmp_path / "data", "select topic_id from topics") == [(1,)]


def test_a_run_shows_a_bar_on_a_terminal_and_if_killed_leaves_no_process(cli_env, tmp_path):
    screen, terminal = pty.openpty()
    with stalled_run(cli_env | {"TERM": "xterm"}, tmp_path, stderr=terminal) as (process, children):
        eventually(lambda: select([screen], [], [], 0)[0] and "━".encode() in os.read(screen, 1 << 16))
        assert children
        process.kill()
    os.close(screen), os.close(terminal)
    load(tmp_path / "data", tmp_path / "big")
    statuses = query(tmp_path / "data", "select status from runs order by started_at")
    assert statuses == [("interrupted",), ("published",)]
