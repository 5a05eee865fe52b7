"""The views that say where to spend effort: priorities, open threads, citations and helpers."""

from datetime import datetime, timedelta

import pytest

from tests.support.tables import ASKED, FORUM, HELPER

DOCS = "https://pytorch.org/docs/stable/cuda.html"


def test_priorities_show_each_component(tables, query):
    tables.topic(1, family="nccl", signature="a", views=10, asker_id=5).outcome(me_too_count=2)
    tables.topic(2, family="nccl", signature="b", views=20, asker_id=5, outcome="answered").post()
    tables.topic(3, family="nccl", signature="b", views=40, gone_at=ASKED)
    tables.topic(4, family="nccl", signature="a", views=80, outcome="unknown")
    tables.topic(5, family="nccl", signature="a", views=160, solved_after=1).link(DOCS).link(DOCS + "?x=1")

    assert query("from error_priorities") == [
        pytest.approx(
            {
                "rank": 1,
                "family": "nccl",
                "topics": 5,
                "unresolved": 3,
                "unresolved_rate": 0.6,
                "unresolved_rate_low": 0.2307,
                "unresolved_rate_high": 0.8824,
                "unresolved_low": 1.1536,
                "unanswered": 2,
                "unknown": 1,
                "affected_users": 4,
                "me_too_count": 2,
                "views": 310,
                "unresolved_views": 70,
                "solved_citing_docs": 1,
                "is_small_sample": True,
                "top_signature": "b",
                "example_url": f"{FORUM}/t/topic/2",
            },
            abs=1e-4,
        )
    ]


def test_priorities_rank_by_the_lower_bound_of_unresolved_topics(tables, values):
    for topic_id in range(1, 7):
        tables.topic(topic_id, family="nccl")
    for topic_id in range(10, 50):
        tables.topic(topic_id, family="cudnn", solved_after=None if topic_id < 17 else 1)
    tables.topic(60, family="build")

    assert values("select family, unresolved, round(unresolved_low, 2) from error_priorities") == [
        ("nccl", 6, 3.66),
        ("cudnn", 7, 3.5),
        ("build", 1, 0.21),
    ]


def test_only_unsolved_gpu_errors_that_can_be_answered_are_open(tables, values):
    tables.topic(1, family="nccl", observed_hours=48)
    tables.topic(2, family="nccl", solved_after=1, observed_hours=72)
    for topic_id, reason in enumerate([{"is_closed": True}, {"is_archived": True}, {"gone_at": ASKED}], 3):
        tables.topic(topic_id, family="nccl", observed_hours=1, **reason)
    tables.topic(6, family="nccl", outcome="unknown", observed_hours=1)
    tables.topic(7, observed_hours=1)

    assert values("select topic_id, age_days from open_threads") == [(1, 3)]


def test_open_threads_that_wait_on_a_helper_come_first(tables, values):
    tables.topic(1, family="nccl")
    tables.topic(2, family="nccl", outcome="answered").post(hours=9).post(hours=10, post_type=3, by_asker=True)
    tables.topic(3, family="nccl", outcome="answered").post(hours=1).post(hours=2, by_asker=True)
    tables.topic(4, family="nccl", outcome="answered").post(hours=3).outcome(me_too_count=1)

    assert values("select rank, topic_id, waiting_on, last_activity_at - asked_at from open_threads") == [
        (1, 4, "helper", timedelta(hours=3)),
        (2, 3, "helper", timedelta(hours=2)),
        (3, 1, "helper", timedelta(0)),
        (4, 2, "asker", timedelta(hours=9)),
    ]


def test_the_similar_thread_is_the_closest_solved_topic_that_is_still_there(tables, values):
    def add(topic_id, signature, cause, **columns):
        tables.topic(topic_id, family="nccl", signature=signature, cause=cause, **columns)

    add(11, "a", "x", solved_after=1, outcome="confirmed")
    add(12, "a", None, solved_after=1, asked_at=datetime(2020, 1, 1))
    add(13, "b", "y", solved_after=1)
    add(14, "a", "x", solved_after=1, gone_at=ASKED)
    for topic_id, error in enumerate([("a", "x"), ("a", "y"), ("a", "z"), ("a", None), ("c", None)], 1):
        add(topic_id, *error)
    tables.topic(6, family="cudnn")

    assert values("select twin_topic_id, twin_match, twin_url from open_threads order by topic_id") == [
        (11, "signature_and_cause", f"{FORUM}/t/topic/11/2"),
        (13, "cause", f"{FORUM}/t/topic/13/2"),
        (12, "signature", f"{FORUM}/t/topic/12/2"),
        (12, "signature", f"{FORUM}/t/topic/12/2"),
        (13, "family", f"{FORUM}/t/topic/13/2"),
        (None, None, None),
    ]


def test_only_outbound_web_links_of_a_solution_are_citations(tables, values):
    topic = tables.topic(1, family="nccl", solved_after=1).link(DOCS)
    topic.link(f"{FORUM}/t/other/7", is_inbound=True, target_topic_id=7).link("/t/topic/1/1", target_topic_id=1)
    topic.link("ftp://example.org/file").link("/uploads/a.zip").link("https://example.org/shot.PNG?w=1")
    topic.post().link("https://example.org/later")
    tables.topic(2, solved_after=1).link("https://example.org/no-gpu-error")
    tables.topic(3, family="nccl").link("https://example.org/question")

    assert values("select topic_id, cited_url from solution_citations") == [(1, DOCS)]


def test_forms_of_one_address_are_one_page_and_count_once_a_topic(tables, values):
    twice = tables.topic(1, family="nccl", solved_after=1)
    twice.link(DOCS + "#torch.cuda.init", clicks=1).link("http://www.pytorch.org/docs/1.4.0/cuda.html", clicks=2)
    newer = "https://docs.pytorch.org/docs/main/cuda.html?highlight=init&utm_source=x"
    tables.topic(2, family="nccl", solved_after=1, gone_at=ASKED).link(newer, clicks=4, title="torch.cuda")

    assert values("from solution_links") == [
        ("nccl", "pytorch.org/docs/stable/cuda.html", "docs", newer, "torch.cuda", 2, 7, f"{FORUM}/t/topic/1/2")
    ]


def test_a_page_has_a_kind(tables, values):
    pages = {
        "https://github.com/a/b/issues/12#issuecomment-3": ("github.com/a/b/issues/12", "issue"),
        "https://github.com/a/b/pull/13/files": ("github.com/a/b/pull/13", "pull_request"),
        "https://github.com/a/b/blob/main/docs/x.py": ("github.com/a/b/blob/main/docs/x.py", "code"),
        "https://docs.nvidia.com/cuda/": ("docs.nvidia.com/cuda", "docs"),
        "https://pytorch.org/vision/0.8/ops.html": ("pytorch.org/vision/stable/ops.html", "docs"),
        "https://example.org/watch?utm_a=1&v=Ab": ("example.org/watch?v=Ab", "other"),
    }
    topic = tables.topic(1, family="nccl", solved_after=1).link("/t/slug/7/3", target_topic_id=7)
    for url in pages:
        topic.link(url)

    assert set(values("select page, kind from solution_links")) == {*pages.values(), ("/t/7", "forum")}
    assert values("select url from solution_links where kind = 'forum'") == [(f"{FORUM}/t/7",)]


def test_helpers_share_the_solutions_that_askers_did_not_write(tables, values):
    tables.topic(1, family="nccl", solved_after=1).post().post(user_id=7)
    tables.topic(2, family="nccl", solved_after=1, outcome="confirmed", gone_at=ASKED)
    tables.topic(3, family="nccl", outcome="confirmed").post(user_id=7).outcome(solution_post_number=2)
    tables.topic(4, family="nccl", outcome="confirmed").post(user_id=None).outcome(solution_post_number=2)
    tables.topic(5, family="nccl", outcome="self_solved").post(by_asker=True).outcome(solution_post_number=2)
    tables.topic(6, family="nccl", outcome="answered").post(user_id=8).post(user_id=9, post_type=3)
    tables.topic(7, solved_after=1)

    assert values(
        "select rank, user_id, username, topics, solutions, accepted, all_solutions, share, cumulative_share,"
        " example_url from helpers"
    ) == [
        (1, HELPER, "user900", 2, 2, 1, 4, 0.5, 0.5, f"{FORUM}/t/topic/1/2"),
        (2, 7, "user7", 2, 1, 0, 4, 0.25, 0.75, f"{FORUM}/t/topic/3/2"),
        (3, 8, "user8", 1, 0, 0, 4, 0, 0.75, None),
    ]
