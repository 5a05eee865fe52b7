import gc
import io
import logging
import os
import signal
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from cuda_triage.flows.cli.main import main
from cuda_triage.flows.runtime.processes import WORKER_SETTINGS
from cuda_triage.flows.runtime.server import API_VARIABLE, prefect_server
from cuda_triage.warehouse.store import Store

SHARED = Path(__file__).resolve().parents[2] / "shared"
COMMAND = str(Path(sys.executable).with_name("cuda-triage"))

# As the command does, for itself and for its workers.
gc.set_threshold(100_000)
os.environ.update(WORKER_SETTINGS | os.environ)

# The tests must not reach the developer's own server, data or webhook.
for name in [name for name in os.environ if name.startswith(("PREFECT_API_", "CUDA_TRIAGE_"))]:
    del os.environ[name]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a worker. So do all that need the Prefect server; they are slow, and go first."""
    items.sort(key=lambda item: "prefect_api" not in item.fixturenames)
    for item in items:
        item.add_marker(
            pytest.mark.xdist_group("prefect" if "prefect_api" in item.fixturenames else item.path.stem)
        )
    gc.freeze()  # The imports are done, and need never be searched for garbage.


@pytest.fixture(scope="session")
def shared():
    """Real forum data, the scorer and the baselines, which are not part of the repository."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real forum data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def prefect_home(tmp_path_factory):
    return Store(tmp_path_factory.mktemp("prefect"))


@pytest.fixture(scope="session")
def prefect_api(prefect_home):
    """The address of one real Prefect server. Only processes that are given it use it."""
    server = prefect_server(prefect_home)
    with mock.patch.dict(os.environ):
        url = server.__enter__()
    yield url
    with mock.patch.dict(os.environ, {API_VARIABLE: url}):
        server.__exit__(None, None, None)


@pytest.fixture(scope="session")
def cli_env(prefect_api, prefect_home):
    return {**os.environ, API_VARIABLE: prefect_api, "PREFECT_HOME": str(prefect_home.prefect_home)}


@pytest.fixture(scope="session")
def cli(cli_env):
    """Runs the installed command, reporting to the session's server."""

    def run(*arguments, env=None, **options):
        options = {"capture_output": True, "text": True, "timeout": 300, **options}
        return subprocess.run([COMMAND, *map(str, arguments)], env={**cli_env, **(env or {})}, **options)

    return run


@pytest.fixture
def command_here(monkeypatch, capsys):
    """Runs a command in this process, which has done the slow imports already."""

    def run(*arguments, env=None, input=""):
        monkeypatch.setattr(sys, "argv", ["cuda-triage", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(input.encode())))
        with (
            mock.patch.dict(os.environ, env or {}),
            mock.patch.multiple(logging.getLogger("cuda_triage"), handlers=[], propagate=True),
            mock.patch.object(signal, "signal"),
            pytest.raises(SystemExit) as ended,
        ):
            main()
        return subprocess.CompletedProcess(arguments, ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def cli_here(command_here, cli_env):
    """Like `cli`, but in this process. The flow's workers are threads."""
    from prefect.settings import PREFECT_API_URL, temporary_settings

    from tests.support.stores import on_threads

    def run(*arguments, env=None, **options):
        with temporary_settings({PREFECT_API_URL: cli_env[API_VARIABLE]}), on_threads():
            return command_here(*arguments, env=cli_env | (env or {}), **options)

    return run
