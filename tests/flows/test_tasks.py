"""Tasks keep no state, and a run's end is whole."""

import json
from unittest import mock

import pytest

from cuda_triage.flows.runtime.run import BlockedError
from cuda_triage.warehouse.answers import report
from cuda_triage.warehouse.answers.status import read_status
from cuda_triage.warehouse.load import publish
from cuda_triage.warehouse.store import Store
from tests.support.forum import topic, write_lines
from tests.support.stores import PlainCall, all_rows, correct, forget, load, query


class Twice(PlainCall):
    def __call__(self, *args, wait_for=()):
        self.function(*args)
        return self.function(*args)


def test_a_task_that_runs_twice_gives_the_same_result(tmp_path):
    for name in ("first", "second"):
        source = write_lines(tmp_path / name, topic(1, len(name)), topic(len(name)), topic(9, created_at="soon"))
        once, twice = load(tmp_path / "once", source), load(tmp_path / "twice", source, call=Twice)
        assert (twice.counts, twice.warnings) == (once.counts, once.warnings)
        for table in ("inputs", "quarantine", "runs", "topic_changes"):
            counted = f"select count(*) from {table}"
            assert query(tmp_path / "twice", counted) == query(tmp_path / "once", counted)
        assert all_rows(tmp_path / "twice") == all_rows(tmp_path / "once")


def test_a_blocked_forget_changes_nothing(tmp_path):
    data, suite = tmp_path / "data", tmp_path / "rules/expectations/topics.json"
    suite.parent.mkdir(parents=True)
    at_least_two = {"type": "expect_table_row_count_to_be_between", "kwargs": {"min_value": 2}}
    suite.write_text(json.dumps({"expectations": [at_least_two]}))
    load(data, write_lines(tmp_path / "first", topic(1)))
    run_id = load(data, write_lines(tmp_path / "second", topic(2)), rules=str(tmp_path / "rules")).run_id
    with pytest.raises(BlockedError):
        forget(data, run_id, checked=["runs"])
    assert not any(run.is_forgotten for run in read_status(Store(data), None, None).runs)
    assert correct(data, {"topic_id": 2, "why": "Read it.", "family": "nccl"}).counts.topics == 2


def test_the_gates_verdict_stands_when_the_report_crashes(tmp_path):
    data = tmp_path / "data"
    bad = write_lines(tmp_path / "bad", topic(2), *(topic(id_, created_at="soon") for id_ in range(100, 121)))
    with mock.patch.object(report, "write_resolution_report", side_effect=KeyError), pytest.raises(BlockedError):
        load(data, bad, checked=True)
    assert load(data, write_lines(tmp_path / "good", topic(1))).counts.topics == 1


@pytest.mark.parametrize("step", ["switch", "prune"])
def test_what_was_published_is_in_the_journal_wherever_the_run_stops(tmp_path, step):
    data, source = tmp_path / "data", write_lines(tmp_path / "first", topic(1))
    load(data, source)
    with mock.patch.object(publish, step, side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        correct(data, {"topic_id": 1, "why": "Read it.", "family": "nccl"})
    assert load(data, source).status == "unchanged"
    load(data, write_lines(tmp_path / "second", topic(2)))
    assert query(data, "select family from error_mentions where topic_id = 1 and is_main") == [("nccl",)]
    assert query(data, "select count(distinct run_id) from topic_changes where topic_id = 1") == [(2,)]
