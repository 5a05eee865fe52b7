"""Commands whose Prefect server is missing, closed, too old or behind a proxy."""

import json
import os
import signal
import subprocess
import time

import psutil
import pytest

from cuda_triage.flows.runtime.notify import WEBHOOK_VARIABLE
from cuda_triage.flows.runtime.server import API_VARIABLE
from cuda_triage.warehouse.raw.format import ensure_store
from cuda_triage.warehouse.store import Store
from tests.conftest import COMMAND
from tests.support.forum import topic, write_lines
from tests.support.loopback import LoopbackServer, json_response

# Takes the place of `prefect server start`, which costs ten seconds.
QUICK_SERVER = """
import http.server, sys
http.server.HTTPServer(("127.0.0.1", int(sys.argv[-1])), http.server.SimpleHTTPRequestHandler).serve_forever()
"""


class WithPassword(LoopbackServer):
    def answer(self, request):
        if request.path == "/api/health":
            return json_response(True)
        return json_response({"exception_message": "Unauthorized"}, 401)


class Prefect2(LoopbackServer):
    def answer(self, request):
        replies = {"/api/health": True, "/api/admin/version": "2.20.16", "/api/flows/filter": []}
        return json_response(replies.get(request.path), 200 if request.path in replies else 404)


def refused(tmp_path, server, *arguments):
    """The one line that the command prints, which it must also post, past a proxy."""
    source = write_lines(tmp_path / "topics", topic(1))
    with LoopbackServer() as webhook, LoopbackServer() as proxy:
        env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")} | {
            API_VARIABLE: f"{server.origin}/api",
            WEBHOOK_VARIABLE: webhook.origin,
            "HTTP_PROXY": proxy.origin,
            "PREFECT_HOME": str(tmp_path / "prefect"),
        }
        done = subprocess.run([COMMAND, *arguments, source], env=env, cwd=tmp_path, capture_output=True, text=True)
    [line], [notice] = done.stderr.splitlines(), webhook.requests
    assert (done.returncode, proxy.requests) == (1, [])
    assert line == f"Error: {json.loads(notice.body)['message']}"
    return line


@pytest.mark.parametrize(("kind", "cause"), [(WithPassword, "PREFECT_API_AUTH_STRING"), (Prefect2, "2.20.16")])
def test_a_server_that_cannot_be_used_gets_one_line(tmp_path, kind, cause):
    with kind() as server:
        assert cause in refused(tmp_path, server, "serve", "--interval", "60")


def test_a_dead_server_leaves_a_failed_run(tmp_path):
    with LoopbackServer() as stopped:
        pass
    assert "must be running" in refused(tmp_path, stopped, "run")
    status = subprocess.run([COMMAND, "status", "--json"], cwd=tmp_path, capture_output=True)
    assert [run["status"] for run in json.loads(status.stdout)["runs"]] == ["failed"]


@pytest.fixture
def quick_server(tmp_path):
    ensure_store(Store(tmp_path / "data"))
    (tmp_path / "prefect.py").write_text(QUICK_SERVER)
    (tmp_path / "api/health").mkdir(parents=True)


def test_ctrl_c_ends_the_ui_with_its_server(quick_server, tmp_path):
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    with subprocess.Popen([COMMAND, "ui"], env=env, cwd=tmp_path, text=True, stdout=subprocess.PIPE) as ui:
        assert "UI is at" in ui.stdout.readline()
        [server] = psutil.Process(ui.pid).children()
        time.sleep(0.2)  # It prints just before it starts to wait.
        ui.send_signal(signal.SIGINT)
    assert (ui.returncode, server.is_running()) == (0, False)


def test_a_command_ends_and_says_so_when_its_private_server_dies(quick_server, tmp_path):
    with LoopbackServer() as webhook:
        env = os.environ | {"PYTHONPATH": str(tmp_path), WEBHOOK_VARIABLE: webhook.origin}
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen([COMMAND, "ui"], env=env, cwd=tmp_path, text=True, **pipes) as command:
            try:
                assert "UI is at" in command.stdout.readline()
                [server] = psutil.Process(command.pid).children()
                server.kill()
                _, errors = command.communicate(timeout=120)
            finally:
                command.kill()
    [notice] = webhook.requests
    assert command.returncode == 1
    assert errors.splitlines()[-1] == f"Error: {json.loads(notice.body)['message']}"
    assert "has died" in errors
