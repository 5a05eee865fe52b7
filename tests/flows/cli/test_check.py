import json
from datetime import UTC, datetime

import pytest

from cuda_triage.warehouse.raw.journal import Counts, Finished, Journal, Started
from cuda_triage.warehouse.store import Store
from tests.support.sound_build import sound_build


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return sound_build(tmp_path_factory.mktemp("sound"))


def test_warnings_and_a_later_blocked_run_are_told_without_failing(command_here, sound, tmp_path):
    sound.copy_to(tmp_path).change(
        "update runs set records_quarantined = 500 where run_id = 'second'; delete from topic_tags"
    ).write_parquet()
    store, now = Store(tmp_path), datetime.now(UTC)
    store.raw.mkdir()
    Journal(store).append(
        Started("third", now, "run", []), Finished("third", now, "blocked", "Blocked. Too many.", Counts())
    )

    done = command_here("check", "--data", tmp_path, "--data-docs")

    assert done.returncode == 0
    assert done.stdout.startswith("Passed")
    assert "warning: Admitted with 500 of 1,000 records rejected" in done.stdout
    setback = "The latest run, third, was blocked; these tables are from before it. Too many."
    assert setback in done.stdout
    assert setback in (store.reports / "quality.html").read_text()
    assert "topic_tags" in (store.reports / "data_docs" / "index.html").read_text()
    assert sorted(path.name for path in store.reports.iterdir()) == ["data_docs", "quality.html", "quality.json"]


def test_a_damaged_file_is_named_and_fails_the_check(command_here, sound, tmp_path):
    (sound.copy_to(tmp_path).parquet / "posts" / "part.parquet").write_bytes(b"")

    done = command_here("check", "--data", tmp_path, "--json")

    assert done.returncode == 1
    assert json.loads(done.stdout)["verdict"] == "failed"
    assert "parquet/posts/part.parquet cannot be read" in done.stderr
    assert "cuda-triage rebuild" in done.stderr


def test_a_folder_without_a_warehouse_is_left_alone(command_here, tmp_path):
    done = command_here("check", "--data", tmp_path)
    assert done.returncode == 2
    assert "No warehouse at" in done.stderr
    assert list(tmp_path.iterdir()) == []
