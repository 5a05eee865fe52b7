"""topic_features and cuda_vs_other."""

from datetime import datetime

import pytest

from tests.support.tables import ASKED


def add_group(tables, topics, solved, **columns):
    for number in range(topics):
        tables.topic(len(tables.rows["topics"]) + 1, solved_after=1 if number < solved else None, **columns)


def comparison(query, measure="solved"):
    return query("from cuda_vs_other where measure = ?", measure)


def test_features_have_the_studys_columns_in_its_order(tables, query):
    asked = datetime(2024, 3, 9, 23, 30)
    topic = tables.topic(1, family="nccl", outcome="accepted", accepted_post_number=4, asked_at=asked, text="héllo")
    topic.post(hours=1, by_asker=True).post(hours=2).post(hours=5).outcome(solution_post_number=4)
    topic.outcome(has_error_trace=True).posts[0]["has_code"] = True
    for post_number, position in [(1, 1), (1, 2), (3, 1)]:
        tables.add(
            "code_blocks", topic_id=1, post_id=1000 + post_number, post_number=post_number, position=position
        )

    [row] = query("from topic_features")

    assert list(row.items())[:18] == list(
        {
            "topic_id": 1, "title": "Topic 1", "category_id": 1, "created_at": asked, "views": 100,
            "reply_count": 3, "like_count": 0, "is_cuda_related": True, "has_code_block": True,
            "code_block_count": 2, "question_length": 5, "has_error_trace": True, "has_accepted_answer": True,
            "is_resolved": True, "hour_of_day": 23, "day_of_week": "Saturday", "time_to_resolution_hours": 5,
            "time_to_first_response_hours": 2,
        }.items()
    )  # fmt: skip


def test_the_studys_resolution_stays_accepted_answers_only_beside_ours(tables, values):
    tables.topic(1, outcome="confirmed", solved_after=3).outcome(is_gpu_related=True)
    tables.topic(2, outcome="accepted", accepted_post_number=25, is_complete=False, posts_count=29)

    assert values(
        "select is_resolved, time_to_resolution_hours, is_solved, hours_to_solution, is_cuda_related, is_gpu_error,"
        " code_block_count, reply_count from topic_features"
    ) == [(False, None, True, 3, True, False, 0, 1), (True, None, True, None, False, False, 0, 29)]


def test_a_question_that_is_not_stored_has_no_features_and_is_not_compared(tables, values):
    tables.topic(1, outcome="unknown").post()
    del tables.rows["posts"][0]

    assert values(
        "select is_cuda_related, has_code_block, code_block_count, question_length, has_error_trace"
        " from topic_features"
    ) == [(None,) * 5]
    assert values("from cuda_vs_other") == []


def test_the_crude_interval_is_newcombes(tables, query):
    # Newcombe (1998), Statistics in Medicine 17, table II, method 10.
    add_group(tables, 70, 56, family="nccl")
    add_group(tables, 80, 48)

    crude, standardised = comparison(query)

    expected = pytest.approx([0.2, 0.0524, 0.3339], abs=1e-4)
    for row in (crude, standardised):
        assert [row["difference"], row["difference_low"], row["difference_high"]] == expected
    assert (crude["gpu_topics"], crude["other_topics"], crude["is_small_sample"]) == (70, 80, False)
    assert "not cause" in crude["caveat"]


def test_standardising_removes_a_difference_that_is_only_the_mix(tables, query):
    add_group(tables, 8, 6, family="nccl", category_id=1)
    add_group(tables, 4, 3, category_id=1)
    add_group(tables, 4, 1, family="nccl", category_id=None)
    add_group(tables, 16, 4, category_id=None)

    crude, standardised = comparison(query)

    assert (crude["gpu_rate"], crude["other_rate"]) == pytest.approx((7 / 12, 7 / 20))
    assert (standardised["other_rate"], standardised["difference"]) == pytest.approx((7 / 12, 0), abs=1e-9)
    # 12² / (8² / 4 + 4² / 16)
    assert standardised["other_effective_topics"] == pytest.approx(144 / 17)
    assert (standardised["other_rate_low"], standardised["other_rate_high"]) == pytest.approx(
        (0.2813, 0.8335), abs=1e-3
    )


def test_a_topic_is_compared_only_with_those_alike_in_every_feature(tables, query):
    tables.topic(1, solved_after=1)
    tables.topic(2, family="nccl")
    tables.topic(3, family="nccl", category_id=2)
    tables.topic(4, family="nccl", asked_at=ASKED.replace(year=2020))
    tables.topic(5, family="nccl", text="x" * 500)
    tables.topic(6, family="nccl").outcome(has_error_trace=True)
    tables.topic(7, family="nccl").posts[0]["has_code"] = True
    tables.topic(8, text="x" * 2000)

    counts = [
        (r["gpu_topics"], r["gpu_topics_unmatched"], r["other_topics"], r["difference"]) for r in comparison(query)
    ]

    assert counts == [(6, 0, 2, -0.5), (1, 5, 1, -1)]


def test_each_measure_has_its_own_denominator(tables, values):
    tables.topic(1, family="nccl", solved_after=30, observed_hours=200)
    tables.topic(2, family="nccl", solved_after=200, outcome="confirmed")
    tables.topic(3, family="nccl", outcome="answered").post(hours=2)
    tables.topic(4, family="nccl", outcome="unknown")

    assert values(
        "select measure, gpu_topics, gpu_rate, difference from cuda_vs_other where adjustment = 'crude'"
    ) == [
        ("solved", 4, 2 / 4, None),
        ("accepted", 4, 1 / 4, None),
        ("solved_1d", 3, 0, None),
        ("solved_7d", 3, 1 / 3, None),
        ("solved_30d", 2, 1 / 2, None),
        ("replied_1d", 3, 1 / 3, None),
        ("expected_solved", 4, 2 / 4, None),
    ]


def test_the_expected_share_counts_doubtful_threads_in_part(tables, query, values):
    tables.topic(1, family="nccl", solved_after=1, outcome="confirmed").outcome(solved_probability=0.7)
    tables.topic(2, family="nccl", outcome="answered").outcome(solved_probability=0.4)
    tables.topic(3, family="nccl", solved_after=1)
    tables.topic(4, family="nccl", outcome="unknown")
    tables.topic(5, outcome="answered").outcome(solved_probability=0.125)

    for row in comparison(query, "expected_solved"):
        assert (row["gpu_rate"], row["other_rate"], row["difference"]) == pytest.approx((0.525, 0.125, 0.4))
    for view in ("resolution_by_family", "resolution_by_signature"):
        assert values(f"select solved_rate, expected_solved_rate from {view}") == [(0.5, 0.525)]


def test_the_label_check_counts_only_accepted_replies_of_whole_topics(tables, values):
    tables.topic(1, family="nccl", solved_after=1).post().outcome(words_say_solved=True, words_best_post_number=2)
    tables.topic(2, solved_after=1).post().outcome(words_best_post_number=3)
    tables.topic(3, solved_after=1).outcome(words_best_post_number=2)
    tables.topic(4, solved_after=1, is_complete=False).post().outcome(words_best_post_number=2)
    tables.topic(5, solved_after=1, accepted_post_number=1).post().outcome(words_say_solved=True)
    tables.topic(6, solved_after=1, outcome="confirmed").post().outcome(words_say_solved=True)

    assert values("select scope, topics, words_solved_rate, choices, best_is_accepted_rate from label_check") == [
        ("all", 3, 1 / 3, 2, 1 / 2),
        ("gpu_error", 1, 1, 1, 1),
    ]
