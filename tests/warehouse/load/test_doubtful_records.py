"""Times that cannot be true, times that are only estimated, and posts that two topics claim."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.forum import OPENED, listing_row, post, stamp, topic, write_lines
from tests.support.stores import all_rows, load, query, rebuild

FUTURE = stamp(datetime.now(UTC) + timedelta(days=13_000))
TRUE_TIME = datetime(2024, 6, 1)


def test_an_impossible_time_never_wins_a_merge_or_dates_the_store(tmp_path):
    wrong = [
        topic(1, fetched_at=FUTURE),
        {"scraped_at": FUTURE, "reply": topic(2)},
        topic(3, age_days=20_000),
        topic(4, [post(4, 1, updated_at=FUTURE)]),
        topic(5, [post(5, 1), post(5, 2, created_at=FUTURE)]),
        topic(6, created_at=FUTURE),
    ]
    true = [topic(id_, title="True", fetched_at=str(TRUE_TIME)) for id_ in range(1, 7)]
    data = tmp_path / "data"
    load(data, write_lines(tmp_path / "wrong", *wrong, listing_row(true[0], fetched_at=FUTURE)))
    assert query(data, "select as_of from snapshot") == [(datetime(2024, 3, 31, 12),)]
    load(data, write_lines(tmp_path / "true", *true))
    assert query(data, "select distinct title, observed_at from topics") == [("True", TRUE_TIME)]
    rows = all_rows(data)
    rebuild(data)
    assert all_rows(data) == rows


def test_a_local_time_ahead_of_utc_does_not_beat_what_is_fetched_after_its_loading(tmp_path):
    now = datetime.now(UTC)
    load(tmp_path / "data", write_lines(tmp_path / "a", topic(1, fetched_at=stamp(now + timedelta(hours=9)))))
    load(tmp_path / "data", write_lines(tmp_path / "b", topic(1, 3, fetched_at=stamp(now + timedelta(hours=1)))))
    assert query(tmp_path / "data", "select posts_held from topics") == [(3,)]


def test_an_estimated_time_beats_a_measured_one_only_beyond_its_margin(tmp_path):
    estimate = OPENED + timedelta(days=30)
    dump = [topic(id_, title="Dump") for id_ in (1, 2)]
    crawl = [
        topic(id_, title="Crawl", fetched_at=stamp(estimate - timedelta(hours=hours)))
        for id_, hours in ((1, 11), (2, 13))
    ]
    load(tmp_path / "data", write_lines(tmp_path / "a", *dump, *crawl))
    assert query(tmp_path / "data", "select title from topics order by topic_id") == [("Crawl",), ("Dump",)]


@pytest.mark.parametrize(("number", "age_days"), [(1, 40), (2, 30)], ids=["a first post", "seen at one time"])
def test_posts_that_two_topics_claim_are_not_lost_in_silence(tmp_path, number, age_days):
    rival = topic(2, [post(2, 1), post(2, 2, id=1000 + number)], age_days=age_days)
    summary = load(tmp_path / "data", write_lines(tmp_path / "a", topic(1), rival))
    assert summary.warnings[0].startswith("Topics 1 and 2 claim the same post ids")
    assert query(tmp_path / "data", "select posts_held, is_complete from topics order by topic_id") == [
        (1, False),
        (2, True),
    ]
