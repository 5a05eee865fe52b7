"""`cuda-triage explain`, on a store built by the real pipeline."""

import json

import pytest

from cuda_triage.flows.cli.explain import explain
from cuda_triage.schemas.faults import UsageError
from tests.support.forum import listing_row, post, topic, write_lines
from tests.support.stores import load

QUESTION = "<p>I use PyTorch 2.1.0.</p><pre>RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB</pre>"
HOSTILE = "<pre>\x1b[2J[bold]x[/bold]\r  outcome     accepted\n" + "line\n" * 30 + "the last line</pre>"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explain")
    solved = [
        post(1, 1, QUESTION),
        post(1, 2, "<p>Check nvidia-smi. Then try a smaller batch.</p>"),
        post(1, 3, "<p>That worked!</p>", user=1, reply_to_post_number=2),
        post(1, 4, "<p>Flagged.</p>", hidden=True),
    ]
    records = [
        topic(1, solved),
        topic(2, [post(2, 1, HOSTILE)], title="Two\nlines \x1b[31m"),
        topic(3, [post(3, 2)], stream=[3001, 3002]),
        {"topic_list": {"topics": [listing_row(topic(4))]}},
    ]
    load(folder / "data", write_lines(folder / "topics.jsonl", *records))
    return folder / "data"


@pytest.fixture
def shown(data, capsys):
    def show(topic_id, **options):
        explain(str(topic_id), data, **options)
        return capsys.readouterr().out

    return show


def test_each_label_comes_with_its_rule_and_evidence(shown):
    text = " ".join(shown(1).split())
    for expected in (
        "outcome confirmed (the asker says that another's answer worked) rule reader evidence That worked!",
        "solved with a probability of 0.9",
        "solution post 2 excerpt Check nvidia-smi. Then try a smaller batch.",
        "error out_of_memory",
        "set-up torch 2.1.0",
        "Post 2 by user2, 2024-03-01 13:00 [solution] [best]",
        "fix reduce_memory_use, worked rule reader evidence Then try a smaller batch.",
        "diagnostic check_nvidia_smi, suggested rule look_at_nvidia_smi evidence Check nvidia-smi.",
        "Post 3 by user1 (asker), 2024-03-01 14:00, in reply to post 2 [reports success]",
        "hidden, so not read",
    ):
        assert expected in text


def test_json_holds_the_same_labels(shown):
    found = json.loads(shown(1, as_json=True))
    assert found["outcome"]["outcome"] == "confirmed"
    assert [[fix["status"] for fix in stored["fixes"]] for stored in found["posts"]] == [[], ["worked"], [], []]


def test_a_post_can_neither_steer_the_terminal_nor_pass_for_a_label(shown):
    text = shown(2)
    assert "\x1b" not in text
    assert "[bold]x[/bold]" in text
    assert "\n  |   outcome     accepted" in text
    assert text.count("\n  outcome ") == 1


def test_long_posts_are_cut_unless_asked_for_whole(shown):
    assert "the last line" not in shown(2)
    assert "21 more lines; --full shows all" in shown(2)
    assert "the last line" in shown(2, is_full=True)


def test_missing_posts_are_pointed_out(shown):
    text = shown(3)
    assert "Incomplete: 1 of 2 posts are stored." in text
    assert "Post 1 is not stored, so the asker is unknown." in text


@pytest.mark.parametrize(("topic_id", "reason"), [(4, "A listing names it"), (99, "number in a topic's address")])
def test_an_absent_topic_is_a_usage_error_that_says_why(data, topic_id, reason):
    with pytest.raises(UsageError, match=f"Topic {topic_id} is not in the warehouse.*{reason}"):
        explain(str(topic_id), data)


def test_no_warehouse_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match="No warehouse"):
        explain("1", tmp_path)
