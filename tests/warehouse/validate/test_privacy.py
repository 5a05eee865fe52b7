import json

import pytest

from cuda_triage.warehouse.raw.segments import read_segment
from tests.support.forum import listing_row, post, topic, write_lines
from tests.support.stores import load, query

SECRET = "for-your-eyes-only"
MESSAGE = topic(7, [post(7, 1, SECRET)], archetype="private_message", title=SECRET)
WHISPER = post(1, 2, SECRET, post_type=4)


@pytest.mark.parametrize(
    "line",
    [
        json.dumps(MESSAGE),
        json.dumps({"url": "/t/7.json", "data": MESSAGE}),
        json.dumps({"body": json.dumps(MESSAGE)}),
        json.dumps({**MESSAGE, "id": "not valid"}),
        json.dumps(MESSAGE)[:-5],
        json.dumps(WHISPER),
        json.dumps({**WHISPER, "post_type": "4"}),
        json.dumps({"post_stream": {"posts": [WHISPER]}, "id": 1}),
        json.dumps({"latest_posts": [WHISPER, post(1, 1)]}),
        json.dumps(topic(1, [post(1, 1), WHISPER]))[:-5],
        json.dumps({"topic_list": {"topics": [listing_row(MESSAGE, archetype="private_message")]}}),
        json.dumps(topic(1, suggested_topics=[listing_row(MESSAGE, archetype="private_message")])),
        json.dumps({"comments": [{"post_type": 4, "words": SECRET}]}),
    ],
)
def test_private_text_is_never_stored(tmp_path, line):
    source = write_lines(tmp_path / "topics.jsonl", topic(2))
    source.write_text(source.read_text() + line + "\n")
    load(tmp_path / "data", source)
    archived = [r.raw.data for path in (tmp_path / "data/raw/segments").iterdir() for r in read_segment(path)]
    assert archived
    assert not any(SECRET.encode() in data for data in archived)
    assert SECRET not in (tmp_path / "data/raw/journal.jsonl").read_text()


def test_a_topic_without_its_whispers_is_complete_and_the_rest_is_counted(tmp_path):
    source = write_lines(tmp_path / "topics.jsonl", topic(1, [post(1, 1), WHISPER, post(1, 3)]), MESSAGE)
    counts = load(tmp_path / "data", source).counts
    assert (counts.records_read, counts.records_loaded, counts.records_private) == (2, 1, 1)
    assert query(tmp_path / "data", "select posts_held, is_complete from topics") == [(2, True)]
