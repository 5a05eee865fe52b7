from tests.support.forum import post, topic, write_lines
from tests.support.stores import load, query, rebuild

DRIFT = """
    select json_path, change, expected_type, found_type, occurrences, example_topic_id, example
    from schema_drift where run_id = '{}' order by json_path
"""


def test_fields_that_appear_vanish_or_change_type_are_reported_once(tmp_path):
    data = tmp_path / "data"
    first = load(data, write_lines(tmp_path / "a", topic(1, tags=["x"], accepted_answer={"post_number": 2})))
    assert query(data, DRIFT.format(first.run_id)) == []

    changed = [topic(id_, [post(id_, 1, reads="lots")], tags=[{"name": "x"}], mood="calm") for id_ in (2, 3)]
    del changed[1]["views"]
    second = load(data, write_lines(tmp_path / "b", *changed))
    expected = [
        ("post.reads", "changed_type", "number", "string", 2, 2, '"lots"'),
        ("topic.mood", "appeared", None, "string", 2, 2, '"calm"'),
        ("topic.tags[]", "changed_type", "string", "object", 2, 2, '{"name":"x"}'),
        ("topic.views", "vanished", "number", None, 1, 3, None),
    ]
    assert query(data, DRIFT.format(second.run_id)) == expected

    third = load(data, write_lines(tmp_path / "c", {**changed[1], "title": "Again"}))
    assert query(data, DRIFT.format(third.run_id)) == []
    rebuild(data)
    assert query(data, DRIFT.format(second.run_id)) == expected


def test_an_unknown_field_is_reported_by_a_first_run(tmp_path):
    run = load(tmp_path / "data", write_lines(tmp_path / "a", topic(1), topic(2, mood=None)))
    assert query(tmp_path / "data", DRIFT.format(run.run_id)) == [
        ("topic.mood", "appeared", None, "null", 1, 2, "null")
    ]
