"""The Prefect server that flows report to: the user's, or a private one for the length of a command.

Prefect's ephemeral server will not do: it loses task runs, never fires a schedule, and hangs on Ctrl-C.
"""

import logging
import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.warehouse.store import Store

API_VARIABLE = "PREFECT_API_URL"

_LOOPBACK = "127.0.0.1"
_START_SECONDS = 300
_STOP_SECONDS = 10
# The commands print a failure as one line; the traceback is in Prefect's UI.
_QUIET_CONSOLE = {
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_INTERNAL_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
}

log = logging.getLogger(__name__)


@contextmanager
def prefect_server(
    store: Store, *, ui: bool = False, port: int | None = None, meanwhile: Callable[[], object] = lambda: None
) -> Iterator[str]:
    """Yields the API's address. Enter it before importing Prefect, or import it in `meanwhile`."""
    for name, value in _QUIET_CONSOLE.items():
        os.environ.setdefault(name, value)
    if api_url := os.environ.get(API_VARIABLE):
        yield api_url
        return
    port = _free_port(port)
    api_url = f"http://{_LOOPBACK}:{port}/api"
    home = store.prefect_home.absolute()
    home.mkdir(parents=True, exist_ok=True)
    os.environ.update({API_VARIABLE: api_url, "PREFECT_HOME": str(home), **_bypassing_proxies()})
    log.info("Starting a private Prefect server (set %s to use your own)", API_VARIABLE)
    server = _start(home, port, ui)
    try:
        meanwhile()
        _wait_until_ready(server, api_url, home)
        yield api_url
    finally:
        del os.environ[API_VARIABLE]
        _stop(server)


def require_server() -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise TriageError(
                f"Cannot reach the Prefect server in {API_VARIABLE} ({error}). "
                "Start it, or unset the variable to use a private one."
            )


def _start(home: Path, port: int, ui: bool) -> subprocess.Popen[bytes]:
    settings = {
        "PREFECT_SERVER_UI_ENABLED": str(ui),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        # Any page in the user's browser could otherwise drive a server that has no password.
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": f"http://{_LOOPBACK}:{port},http://localhost:{port}",
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
    }
    command = [sys.executable, "-P", "-m", "cuda_triage.flows.runtime.server_process", _LOOPBACK, str(port)]
    with (home / "server.log").open("wb") as output:
        # A session of its own keeps Ctrl-C from it, so that the flow can still report how it ended.
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env={**os.environ, **settings},
            start_new_session=True,
        )


def _wait_until_ready(server: subprocess.Popen[bytes], api_url: str, home: Path) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), direct.open(f"{api_url}/health", timeout=5):
            return
        time.sleep(0.1)
    raise TriageError(
        f"The private Prefect server did not start: see {home / 'server.log'}. "
        f"If its database is damaged, delete {home}; it holds none of the forum's data."
    )


def _stop(server: subprocess.Popen[bytes]) -> None:
    try:
        server.communicate(timeout=_STOP_SECONDS)  # Closes its input, which tells it to stop.
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()


def _free_port(wanted: int | None) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((_LOOPBACK, wanted or 0))
        except OSError as error:
            raise UsageError(f"Cannot listen on port {wanted}: {error.strerror}. Choose another --port.") from None
        return int(probe.getsockname()[1])


def _bypassing_proxies() -> dict[str, str]:
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    return dict.fromkeys(("no_proxy", "NO_PROXY"), f"{exempt},{_LOOPBACK}" if exempt else _LOOPBACK)
