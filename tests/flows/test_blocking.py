"""A run that rejects too much is blocked and its input left out, and no input blocks a store for good."""

import json

import pytest

from cuda_triage.flows.runtime.run import BlockedError
from cuda_triage.schemas.faults import UsageError
from tests.support.forum import topic, write_lines
from tests.support.stores import forget, load, query, rebuild

TOPIC_IDS = "select list(topic_id order by topic_id) from topics"


@pytest.fixture
def blocked(tmp_path):
    data = tmp_path / "data"
    load(data, write_lines(tmp_path / "good", topic(1)))
    source = write_lines(tmp_path / "bad", topic(2), *(topic(id_, created_at="soon") for id_ in range(100, 121)))
    with pytest.raises(BlockedError, match="left out") as error:
        load(data, source, checked=True)
    return data, source, error.value.summary.run_id


def test_a_blocked_run_changes_nothing_but_the_quality_report(blocked):
    data, _, _ = blocked
    assert query(data, TOPIC_IDS) == [([1],)]
    assert json.loads((data / "reports/quality.json").read_text())["verdict"] == "blocked"


def test_blocked_input_stays_out_until_it_is_accepted(blocked, tmp_path):
    data, source, run_id = blocked
    with pytest.raises(BlockedError, match=run_id):
        load(data, source)
    later = load(data, source, write_lines(tmp_path / "later", topic(3)), checked=True)
    assert any(run_id in warning for warning in later.warnings)
    rebuild(data)
    assert query(data, TOPIC_IDS) == [([1, 3],)]
    assert load(data, source, accept=True, checked=True).counts.records_quarantined == 21
    assert query(data, TOPIC_IDS) == [([1, 2, 3],)]
    assert rebuild(data, checked=True).status == "published"


def test_accept_with_no_source_admits_all_that_is_blocked(blocked):
    data, source, _ = blocked
    source.unlink()
    load(data, accept=True)
    assert query(data, TOPIC_IDS) == [([1, 2],)]


def test_forget_withdraws_blocked_input(blocked):
    data, _, run_id = blocked
    summary = forget(data, run_id)
    assert summary.warnings == []
    assert load(data, accept=True).status == "unchanged"
    with pytest.raises(UsageError, match="brought no input"):
        forget(data, summary.run_id)
    with pytest.raises(UsageError, match="no run yesterday"):
        forget(data, "yesterday")
