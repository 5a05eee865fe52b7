"""A run that rejects too much is blocked and its input left out, and no input blocks a store for good."""

import json
import shutil
from unittest import mock

import pytest

from cuda_triage.flows import tasks
from cuda_triage.flows.runtime.run import BlockedError
from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.raw.history import read_history
from cuda_triage.warehouse.store import Store
from tests.support.forum import HOST, topic, write_lines
from tests.support.stores import forget, load, query, rebuild

FORUM = f"https://{HOST}"
TOPIC_IDS = "select list(topic_id order by topic_id) from topics"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("first")
    data = tmp_path / "data"
    load(data, write_lines(tmp_path / "good", topic(1)))
    source = write_lines(tmp_path / "bad", topic(2), *(topic(id_, created_at="soon") for id_ in range(100, 121)))
    with pytest.raises(BlockedError, match="left out") as error:
        load(data, source, checked=["runs"])
    return data, source.rename(tmp_path / "moved"), error.value.summary.run_id


@pytest.fixture
def blocked(first, tmp_path):
    data, source, run_id = first
    return shutil.copytree(data, tmp_path / "data", symlinks=True), shutil.copy(source, tmp_path / "bad"), run_id


def test_a_blocked_run_changes_nothing_but_the_quality_report(blocked):
    data, _, _ = blocked
    assert query(data, TOPIC_IDS) == [([1],)]
    assert json.loads((data / "reports/quality.json").read_text())["verdict"] == "blocked"


def test_blocked_input_stays_out_until_it_is_accepted(blocked, tmp_path):
    data, source, run_id = blocked
    with pytest.raises(BlockedError, match=run_id):
        load(data, source)
    later = load(data, source, write_lines(tmp_path / "later", topic(3)), checked=["runs"])
    assert any(run_id in warning for warning in later.warnings)
    rebuild(data)
    assert query(data, TOPIC_IDS) == [([1, 3],)]
    assert load(data, source, accept=True, checked=["runs"]).counts.records_quarantined == 21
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


def cut_short(data, source):
    """Returns the id of a run that was interrupted once its input was archived."""
    with mock.patch.object(tasks, "plan_build", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        load(data, source, forum=FORUM)
    return list(read_history(Store(data)).runs)[-1]


def mostly_invalid(path):
    return write_lines(path, topic(2), *(topic(id_, created_at="soon") for id_ in range(100, 121)))


@pytest.mark.parametrize("then", [rebuild, lambda data: load(data, write_lines(data.parent / "c", topic(1, 3)))])
def test_an_interrupted_run_that_rejected_too_much_is_blocked_on_its_own(tmp_path, then):
    data = tmp_path / "data"
    cut_short(data, write_lines(tmp_path / "good", topic(1)))
    run_id = cut_short(data, mostly_invalid(tmp_path / "bad"))
    summary = then(data)
    assert (summary.status, query(data, TOPIC_IDS)) == ("published", [([1],)])
    assert [f"forget {run_id}" in warning for warning in summary.warnings] == [True]
    load(data, accept=True)
    assert query(data, TOPIC_IDS) == [([1, 2],)]


def test_an_interrupted_runs_sound_input_neither_hides_a_bad_one_nor_is_blocked_with_it(tmp_path):
    data = tmp_path / "data"
    sound_run = cut_short(data, write_lines(tmp_path / "good", *(topic(id_, 1) for id_ in range(1000, 1500))))
    with pytest.raises(BlockedError, match="21 of 22") as error:
        load(data, mostly_invalid(tmp_path / "bad"), checked=["runs"])
    assert sound_run not in str(error.value)
    assert rebuild(data).counts.topics == 500


def test_invalid_topics_block_a_run_even_if_each_is_a_file_that_is_not_archived(tmp_path):
    for id_ in range(1, 23):
        write_lines(tmp_path / "dump" / str(id_), topic(id_) if id_ == 1 else topic(id_, created_at="soon"))
    with pytest.raises(BlockedError, match="rejected 21 of 22"):
        load(tmp_path / "data", tmp_path / "dump", checked=["runs"])
