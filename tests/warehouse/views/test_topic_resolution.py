from datetime import timedelta

from tests.support.tables import ASKED, FORUM

DURATIONS = "select hours_to_first_reply, hours_to_solution, hours_observed, is_timed from topic_resolution"


def test_a_topic_has_one_row_under_its_main_error(tables, values):
    topic = tables.topic(1, family="device_side_assert", cause="bad_label", solved_after=2.5)
    topic.error(1, "math_library").error(2, "nccl")
    tables.topic(2, outcome="answered").post().error(2, "nccl")

    assert values(
        "select topic_id, family, cause, outcome, is_solved, solution_url from topic_resolution order by 1"
    ) == [
        (1, "device_side_assert", "bad_label", "accepted", True, f"{FORUM}/t/topic/1/2"),
        (2, None, None, "answered", False, None),
    ]


def test_the_first_reply_is_another_persons_regular_post(tables, values):
    topic = tables.topic(1, outcome="answered").post(hours=1, by_asker=True).post(hours=2, post_type=3)
    topic.post(hours=3, is_reply=False, is_hidden=True).post(hours=4.5).post(hours=6)

    assert values(DURATIONS) == [(4.5, None, 2400, True)]


def test_durations_start_at_post_one_and_not_at_the_topic(tables, values):
    tables.topic(1, solved_after=2, created_at=ASKED - timedelta(hours=10))

    assert values(DURATIONS) == [(2, 2, 2400, True)]


def test_a_reply_that_predates_the_question_takes_no_time(tables, values):
    tables.topic(1, solved_after=-5)

    assert values(DURATIONS) == [(0, 0, 2400, True)]


def test_the_solution_post_is_timed_and_else_the_report_of_success(tables, values):
    tables.topic(1, outcome="confirmed", solved_after=2).post(hours=9, by_asker=True).outcome(success_post_number=3)
    tables.topic(2, outcome="self_solved").post(hours=7, by_asker=True).outcome(success_post_number=2)

    assert values(DURATIONS + " order by topic_id") == [(2, 2, 2400, True), (None, 7, 2400, True)]


def test_an_accepted_post_that_is_not_stored_has_no_time(tables, values):
    topic = tables.topic(1, outcome="accepted", accepted_post_number=25, is_complete=False).post(hours=3)
    topic.outcome(solution_post_number=25, success_post_number=2)

    assert values(DURATIONS) == [(3, None, 2400, False)]


def test_a_topic_is_observed_for_at_least_as_long_as_its_posts_show(tables, values):
    tables.topic(1, solved_after=30, observed_hours=20)
    tables.topic(2, observed_hours=-6)

    assert values(DURATIONS + " order by topic_id") == [(30, 30, 30, True), (None, None, 0, True)]


def test_without_a_time_of_observation_none_is_guessed(tables, values):
    tables.topic(1, solved_after=3, observed_hours=None)

    assert values(DURATIONS) == [(3, 3, None, False)]


def test_without_post_one_there_are_no_durations(tables, values):
    tables.topic(1, solved_after=3, is_complete=False)
    del tables.rows["posts"][0]

    assert values(DURATIONS) == [(None, None, None, False)]


def test_a_gap_hides_the_first_reply_only_where_posts_are_missing(tables, values):
    tables.topic(1, outcome="unknown").post(hours=50, post_number=21)
    tables.topic(2, outcome="answered").post(hours=50, post_number=21)

    assert values("select hours_to_first_reply from topic_resolution order by topic_id") == [(None,), (50,)]


def test_a_store_with_no_forum_has_no_links(tables, values):
    tables.topic(1, solved_after=1, url=None)

    assert values("select url, solution_url from topic_resolution") == [(None, None)]


def test_topic_errors_holds_the_main_error_of_gpu_error_topics_only(tables, values):
    tables.topic(1, family="nccl", gone_at=ASKED).error(1, "cudnn").outcome(me_too_count=2)
    tables.topic(2)

    assert values("select topic_id, family, evidence, me_too_count, is_gone from topic_errors") == [
        (1, "nccl", "Evidence of nccl error.", 2, True)
    ]
