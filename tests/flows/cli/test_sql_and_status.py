import csv
import io
import json
import os
import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from cuda_triage.warehouse.answers.status import read_status
from cuda_triage.warehouse.store import Store
from tests.conftest import COMMAND
from tests.support.forum import topic, write_lines
from tests.support.stores import load, rebuild

TITLE = "=cmd() \x1b]0;owned\x07 [bold red]é"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sql")
    load(folder / "data", write_lines(folder / "a", topic(1, title=TITLE)))
    return folder / "data"


def command(data, *arguments, **env):
    return subprocess.run(
        [COMMAND, *arguments],
        env={**os.environ, "CUDA_TRIAGE_DATA": str(data), **env},
        capture_output=True,
        text=True,
    )


def test_a_table_shows_forum_text_as_text(data):
    shown = command(data, "sql", "select topic_id, title, gone_at from topics").stdout
    assert shown.splitlines()[2] == "1         =cmd() \ufffd]0;owned\ufffd [bold red]é  NULL"


@pytest.mark.parametrize(("rows", "more"), [(250, "50"), (10**15, "at least 10,000")])
def test_a_long_table_says_that_it_is_cut(data, rows, more):
    assert f"and {more} more rows" in command(data, "sql", f"from range({rows})").stdout


def test_csv_cells_are_harmless_unless_asked(data):
    def cells(*flags):
        result = command(data, "sql", "select title, -1, null from topics", "--format", "csv", *flags)
        return list(csv.reader(io.StringIO(result.stdout)))[1]

    assert cells() == ["'" + TITLE, "-1", ""]
    assert cells("--raw-cells")[0] == TITLE


def test_json_is_valid_for_any_type_and_in_utc(data):
    query = "select title, created_at, 'nan'::double a, 1.5 a, [{b: 1}] c, created_at::timestamptz z from topics"
    assert json.loads(command(data, "sql", query, "--format", "json", TZ="Asia/Tokyo").stdout) == [
        {
            "title": TITLE,
            "created_at": "2024-03-01T12:00:00",
            "a": None,
            "a_1": 1.5,
            "c": [{"b": 1}],
            "z": "2024-03-01T12:00:00+00:00",
        }
    ]


@pytest.mark.parametrize(
    "query",
    [
        "delete from topics",
        "copy topics to '{}/out.csv'",
        "from no_such_table",
        "selec",
        " ",
        "select interval 100000000 years",
        "select 'caf\udce9'",
    ],
)
def test_a_bad_or_writing_query_gets_one_line(command_here, data, tmp_path, query):
    result = command_here("sql", query.format(tmp_path), "--data", data)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["sql", "from topics"], ["status"]])
def test_light_commands_import_neither_prefect_nor_great_expectations(data, arguments):
    result = command(data, *arguments, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0
    assert "typer" in imported
    assert not imported & {"prefect", "great_expectations", "pandas"}


def test_status_exits_1_when_stale(data):
    assert command(data, "status", "--max-age", "2d").returncode == 0
    stale = command(data, "status", "--max-age", "0s", "--json")
    assert (stale.returncode, json.loads(stale.stdout)["is_stale"]) == (1, True)
    assert command(data, "status", "--max-age", "soon").returncode == 2


def test_a_rebuild_makes_nothing_fresher_and_a_stray_log_is_flagged(data, tmp_path):
    store = Store(shutil.copytree(data, tmp_path / "data", symlinks=True))
    loaded_at = read_status(store, datetime.now(UTC), None).last_success_at
    rebuild(store.root)
    store.stray_wal.touch()
    status = read_status(store, loaded_at + timedelta(hours=1, microseconds=1), timedelta(hours=1))
    assert status.is_stale
    assert "stray write-ahead log" in status.warnings[0]


def test_text_that_the_locale_cannot_show_is_escaped(data):
    result = command(data, "sql", "select title from topics", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert "[bold red]\\xe9" in result.stdout
