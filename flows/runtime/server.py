"""The Prefect server that flows report to: the user's, or a private one for the length of a command.

Prefect's ephemeral server will not do: it loses task runs, never fires a schedule, and hangs on Ctrl-C.
"""

import fcntl
import logging
import os
import re
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.warehouse.store import Store

API_VARIABLE = "PREFECT_API_URL"

_LOOPBACK = "127.0.0.1"
_ON_LOOPBACK = re.compile(r"(?i)https?://(?:[^/]*@)?\[?(localhost|127(?:\.\d+){3}|::1)(?:[]:/]|$)")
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
        if on_loopback := _ON_LOOPBACK.match(api_url):
            _bypass_proxies(on_loopback[1])
        yield api_url
        return
    with listen(port) as probe:
        port = int(probe.getsockname()[1])
    api_url = f"http://{_LOOPBACK}:{port}/api"
    home = store.prefect_home.absolute()
    home.mkdir(parents=True, exist_ok=True)
    os.environ.update({API_VARIABLE: api_url, "PREFECT_HOME": str(home)})
    _bypass_proxies(_LOOPBACK)
    log.info("Starting a private Prefect server (set %s to use your own)", API_VARIABLE)
    in_use = os.open(home, os.O_RDONLY)
    fcntl.flock(in_use, fcntl.LOCK_SH)  # `erase` deletes the folder, unless a server has it.
    server, is_over = _start(home, port, ui), threading.Event()
    try:
        meanwhile()
        _wait_until_ready(server, api_url, home)
        threading.Thread(target=_exit_if_lost, args=(server, is_over, store), daemon=True).start()
        yield api_url
    finally:
        is_over.set()
        del os.environ[API_VARIABLE]
        _stop(server)
        os.close(in_use)


def require_server() -> None:
    """Asks for more than its health, which a server of any version reports to anyone."""
    from httpx import HTTPStatusError
    from prefect.client.orchestration import get_client

    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)
            client.raise_for_api_version_mismatch()
    except Exception as error:
        status = error.response.status_code if isinstance(error, HTTPStatusError) else None
        cause = f"HTTP {status}" if status else str(error).partition("\n")[0] or type(error).__name__
        remedy = "It must be running Prefect 3, at an address that ends in /api"
        if status in (401, 403):
            remedy = "Set PREFECT_API_AUTH_STRING to its USER:PASSWORD, or PREFECT_API_KEY for Prefect Cloud"
        raise TriageError(
            f"Cannot use the Prefect server in {API_VARIABLE} ({cause}). {remedy}. "
            f"Without {API_VARIABLE}, a private one is started."
        ) from None


def _exit_if_lost(server: subprocess.Popen[bytes], is_over: threading.Event, store: Store) -> None:
    """Unwinding would take minutes of Prefect's retries. The store and our children are safe from a kill."""
    server.wait()
    if not is_over.is_set():
        from cuda_triage.flows.runtime.notify import notify_failure  # Too slow an import for --help.

        message = f"The private Prefect server has died: see {store.prefect_home / 'server.log'}. Start again."
        try:
            notify_failure(message, run_id=None, data=store.root)
            log.error("Error: %s", message)
        finally:
            os._exit(1)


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
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), urllib.request.urlopen(f"{api_url}/health", timeout=5):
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


def listen(port: int | None) -> socket.socket:
    """On loopback, at any free port unless one is given."""
    try:
        return socket.create_server((_LOOPBACK, port or 0))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UsageError(f"Cannot listen on port {port}: {cause}. Choose another --port.") from None


def _bypass_proxies(host: str) -> None:
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if exempt != "*":
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{exempt},{host}" if exempt else host
