import gc
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from cuda_triage.flows.runtime.server import API_VARIABLE, prefect_server
from cuda_triage.warehouse.store import Store

SHARED = Path(__file__).resolve().parents[2] / "shared"
COMMAND = str(Path(sys.executable).with_name("cuda-triage"))

gc.set_threshold(100_000)  # As the command does.

# The tests must not reach the developer's own server, data or webhook.
for name in [name for name in os.environ if name.startswith(("PREFECT_API_", "CUDA_TRIAGE_"))]:
    del os.environ[name]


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
