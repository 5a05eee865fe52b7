"""The wheel, used outside the checkout."""

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import httpx
import psutil
import pytest

from tests.conftest import COMMAND
from tests.flows.cli.test_run import STAGES, eventually, is_alive, task_runs
from tests.support.stores import query
from tests.test_layers import LAYERS, ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, folder / "source" / layer, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder / "source")
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=folder / "source", check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder


def test_the_wheel_holds_every_file(installed):
    def files(root):
        return {path.relative_to(root) for layer in LAYERS for path in (root / layer).rglob("*") if path.is_file()}

    assert files(installed / "site/cuda_triage") == files(installed / "source")


def test_every_package_is_marked_as_typed(installed):
    assert all((installed / "site/cuda_triage" / layer / "py.typed").is_file() for layer in LAYERS)


def test_every_imported_library_is_declared():
    def names(requirements):
        return {re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-") for requirement in requirements}

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = names(project["dependencies"]).union(*map(names, project["optional-dependencies"].values()))
    imported = set()
    for path in (path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    libraries, providers = imported - sys.stdlib_module_names - {"cuda_triage"}, packages_distributions()

    assert "duckdb" in libraries
    assert {library for library in libraries if not names(providers.get(library, [library])) & declared} == set()


def test_the_demo_runs_from_the_wheel_and_its_private_server_keeps_the_tasks(installed, tmp_path):
    # -S leaves out the editable install, so only the wheel can provide the package.
    env = {**os.environ, "PYTHONPATH": f"{installed / 'site'}:{sysconfig.get_path('purelib')}"}
    (tmp_path / "schemas.py").write_text("raise SystemExit('a stray module was imported')")
    command = [sys.executable, "-S", "-c", "from cuda_triage.flows.cli.main import main; main()", "demo"]
    result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "made up" in result.stdout
    assert "out_of_memory" in result.stdout
    assert (tmp_path / "demo-data/reports/resolution.html").exists()

    [(run_id,)] = query(tmp_path / "demo-data", "select run_id from runs")
    with subprocess.Popen(
        [COMMAND, "ui", "--data", tmp_path / "demo-data"], stdout=subprocess.PIPE, text=True
    ) as ui:
        try:
            address = ui.stdout.readline().split()[4]
            assert "<html" in httpx.get(address, follow_redirects=True).text
            tasks = task_runs(f"{address}/api", run_id)
            assert {name: task["state_type"] for name, task in tasks.items()} == dict.fromkeys(STAGES, "COMPLETED")
            [server] = psutil.Process(ui.pid).children()
            assert "server_process" in " ".join(server.cmdline())
        finally:
            ui.kill()
    eventually(lambda: not is_alive(server))
