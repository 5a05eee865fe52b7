"""Real forums, read by the pipeline and by the standard library."""

import gzip
import json
from datetime import datetime, timedelta

import duckdb
import pytest

from cuda_triage.schemas.faults import UsageError
from cuda_triage.schemas.tables import TABLES
from tests.support.stores import all_rows, load, query, rebuild


def counts(data, *tables):
    return [query(data, f"select count(*) from {table}")[0][0] for table in tables]


def gates_warnings(data):
    """Real data must never be blocked, nor meet a wall of routine warnings."""
    report = json.loads((data / "reports" / "quality.json").read_text())
    assert report["verdict"] == "passed_with_warnings"
    return {check["id"] for check in report["warnings"]}


def test_the_users_dump(shared, tmp_path):
    load(tmp_path, shared / "data/pytorch-dump", checked=True)
    tables = ("topics", "posts", "links", "suggested_topics", "quarantine", "categories", "listed_topics")
    assert counts(tmp_path, *tables) == [4, 9, 5, 20, 1, 3, 20]
    [(observed_at,)] = query(tmp_path, "select observed_at from topics where topic_id = 44554")
    assert abs(observed_at - datetime(2025, 10, 25)) < timedelta(days=1)
    assert gates_warnings(tmp_path) == {"runs.nothing_is_rejected", "snapshot.is_fresh"}


@pytest.mark.parametrize("forum", ["urho3d", "foundationdb"])
def test_a_real_forum_agrees_with_a_plain_reading(shared, tmp_path, forum):
    data, source = tmp_path / "data", tmp_path / "every-fourth"
    with gzip.open(shared / "data" / forum / "topics.jsonl.gz") as file:
        lines = list(file)[::4]
    source.write_bytes(b"".join(lines))
    topics = list(map(json.loads, lines))
    posts = [post for topic in topics for post in topic["post_stream"]["posts"]]
    load(data, source, checked=True)

    links = sum(len(post.get("link_counts", ())) for post in posts)
    suggestions = sum(len(topic.get("suggested_topics", ())) for topic in topics)
    users = len({post["user_id"] for post in posts})
    tables = ("topics", "posts", "links", "suggested_topics", "users", "quarantine", "schema_drift")
    assert counts(data, *tables) == [len(topics), len(posts), links, suggestions, users, 0, 0]
    assert query(data, "select post_id, cooked, is_accepted from posts order by 1") == sorted(
        (post["id"], post["cooked"], post["accepted_answer"]) for post in posts
    )
    for table in TABLES:
        parquet = duckdb.execute("from read_parquet(?) order by all", [f"{data}/parquet/{table}/*.parquet"])
        assert parquet.fetchall() == query(data, f"from {table} order by all")

    assert load(data, source).status == "unchanged"
    rows = all_rows(data)
    source.unlink()
    rebuild(data)
    assert all_rows(data) == rows


@pytest.mark.parametrize(
    ("layout", "topics", "posts"),
    [("bare-posts", 4, 14), ("forum-dl", 4, 10), ("no-extension", 3, 25), ("old-api", 5, 9), ("post-pages", 1, 29)],
)
def test_layouts_load(shared, tmp_path, layout, topics, posts):
    load(tmp_path, shared / "data/layouts" / layout, checked=layout in ("bare-posts", "forum-dl", "old-api"))
    assert counts(tmp_path, "topics", "posts", "quarantine") == [topics, posts, 0]
    if layout == "forum-dl":
        assert gates_warnings(tmp_path) == {"topics.is_complete", "snapshot.is_fresh"}


def test_a_reshaped_dump_is_refused_by_name(shared, tmp_path):
    with pytest.raises(UsageError, match=r"required field is missing at \$\.post_stream"):
        load(tmp_path, shared / "data/layouts/reshaped")
