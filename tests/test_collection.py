"""No test file can lie in the repository without being run."""

import ast
import subprocess
import sys

from tests.test_layers import LAYERS, ROOT


def defines_tests(path):
    return any(getattr(node, "name", "").lower().startswith("test") for node in ast.parse(path.read_bytes()).body)


def test_every_file_that_defines_a_test_is_collected():
    files = [path for folder in ("tests", "benchmarks", *LAYERS) for path in (ROOT / folder).rglob("*.py")]
    command = [sys.executable, "-m", "pytest", "--collect-only", "-qq"]
    listing = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    collected = {ROOT / line.partition(": ")[0] for line in listing.splitlines()}
    assert {path for path in files if defines_tests(path)} - collected == set()
