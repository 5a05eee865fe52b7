"""A worker reads a plain file by itself, some time after the run has taken its hash."""

import json
import os
from unittest import mock

import pytest

from cuda_triage.flows.extract.files import intake
from cuda_triage.schemas.faults import TriageError
from tests.support.forum import topic, write_lines
from tests.support.stores import load, query


def meanwhile(change):
    """Makes the change after the hash is taken, and before the worker reads."""
    archive = intake.archive_batch

    def changing(*arguments, **options):
        change()
        return archive(*arguments, **options)

    return mock.patch.object(intake, "archive_batch", changing)


@pytest.fixture
def source(tmp_path):
    path = write_lines(tmp_path / "topics.jsonl", topic(1))
    os.utime(path, (0, 0))
    return path


def test_lines_that_are_appended_meanwhile_wait_for_the_next_run(source, tmp_path):
    with meanwhile(lambda: source.write_text(f"{source.read_text()}{json.dumps(topic(2))}\n")):
        assert load(tmp_path / "data", source).counts.topics == 1
    assert load(tmp_path / "data", source).counts.records_read == 1
    assert query(tmp_path / "data", "select topic_id from topics order by 1") == [(1,), (2,)]


def test_a_file_that_is_rewritten_meanwhile_is_not_archived_under_the_old_hash(source, tmp_path):
    with meanwhile(lambda: write_lines(source, topic(2))), pytest.raises(TriageError, match="changed while"):
        load(tmp_path / "data", source)
    load(tmp_path / "data", source)
    assert query(tmp_path / "data", "select topic_id from topics") == [(2,)]


def test_a_file_that_only_this_process_can_open_loads(source, tmp_path):
    with source.open() as file:
        source.unlink()  # As a shell does with a here-document.
        assert load(tmp_path / "data", f"/dev/fd/{file.fileno()}").counts.topics == 1
