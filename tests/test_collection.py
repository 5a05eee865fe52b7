"""No test file can lie in the repository without being run."""

import ast

import pytest

from tests.test_layers import LAYERS, ROOT


def defines_tests(path):
    return any(getattr(node, "name", "").lower().startswith("test") for node in ast.parse(path.read_bytes()).body)


def test_every_file_that_defines_a_test_is_collected(request):
    config = request.config
    if config.args_source == config.ArgsSource.ARGS or config.option.keyword or config.getoption("lf", False):
        pytest.skip("only some tests were asked for")
    folders = ("tests", "benchmarks", "training", *LAYERS)
    files = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    assert {path for path in files if defines_tests(path)} - {item.path for item in request.session.items} == set()
