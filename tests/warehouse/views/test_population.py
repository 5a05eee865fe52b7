"""The views that say what the store holds, and how it divides by time and set-up."""

from datetime import date, datetime

import pytest

from tests.support.tables import ASKED, FORUM


def test_missing_topics_are_those_named_and_not_stored(tables, values):
    linker = tables.topic(1).link("/t/x/8", target_topic_id=8, title="Linked").link("/t/x/8/2", target_topic_id=8)
    linker.link("/t/x/2", target_topic_id=2).link("https://example.org")
    tables.topic(2)
    tables.add("listed_topics", topic_id=1)
    tables.add("listed_topics", topic_id=7, title="Renamed", created_at=ASKED)
    for topic_id in (1, 2):
        tables.add("suggested_topics", topic_id=topic_id, suggested_topic_id=7, title="An old title")
    tables.add("quarantine", topic_id=7)
    tables.add("quarantine", topic_id=None)

    assert values("select * exclude (category_id) from missing_topics") == [
        (7, "Renamed", f"{FORUM}/t/7", ASKED, True, 0, 2, True),
        (8, "Linked", f"{FORUM}/t/8", None, False, 1, 0, False),
    ]


def test_the_funnel(tables, values):
    tables.topic(1, family="nccl", solved_after=1)
    tables.topic(2, family="nccl", outcome="unknown")
    tables.topic(3, solved_after=1)
    tables.topic(4)
    tables.add("listed_topics", topic_id=9)
    tables.add("suggested_topics", topic_id=1, suggested_topic_id=9)

    assert values("select stage, topics, out_of, share from corpus_funnel") == [
        ("known", 5, None, None),
        ("held", 4, "known", 0.8),
        ("complete", 3, "held", 0.75),
        ("gpu_error", 2, "held", 0.5),
        ("solved", 1, "gpu_error", 0.5),
    ]


def test_trends_are_shares_of_all_topics_with_zeros_and_coverage(tables, values):
    tables.topic(1, family="nccl", asked_at=datetime(2023, 3, 31, 23), observed_hours=1)
    tables.topic(2, asked_at=datetime(2023, 1, 1), observed_hours=1)
    tables.topic(3, asked_at=datetime(2023, 4, 1), observed_hours=1)
    tables.topic(4, family="nccl", asked_at=datetime(2024, 2, 1), observed_hours=1)
    tables.add("listed_topics", topic_id=9, created_at=datetime(2023, 5, 5))

    assert values(
        "select quarter, family, topics, all_topics, share, share_year_before, is_rising, coverage, is_partial"
        " from error_trends"
    ) == [
        (date(2023, 1, 1), "nccl", 1, 2, 0.5, None, None, 1, False),
        (date(2023, 4, 1), "nccl", 0, 1, 0, None, None, 0.5, False),
        (date(2024, 1, 1), "nccl", 1, 1, 1, 0.5, False, 1, True),
    ]


def test_a_family_is_rising_when_the_intervals_part(tables, values):
    for topic_id in range(1, 11):
        tables.topic(topic_id, asked_at=datetime(2023, 1, 1))
        tables.topic(topic_id + 10, family="nccl", asked_at=datetime(2024, 1, 1))
    tables.topic(21, family="nccl", asked_at=datetime(2026, 1, 1))

    assert values(
        "select year(quarter), round(share_low, 4), round(share_high, 4), is_rising from error_trends"
    ) == [
        (2023, 0, 0.2775, None),
        (2024, 0.7225, 1, True),
        (2026, 0.2065, 1, None),
    ]


def test_environments_are_the_askers_and_the_unstated_is_left_out(tables, values):
    tables.topic(1, family="nccl").environment(torch_version="2.1.0+cu118", driver_version="535.54.03")
    tables.topic(2, family="cudnn").environment(torch_version="2.1.2")
    tables.topic(3, family="cudnn").environment(torch_version="1.13")
    tables.topic(4, family="cudnn", gone_at=ASKED).environment(torch_version="1.13.1")
    tables.topic(5, family="nccl").post().environment(post_number=2, is_asker=False, torch_version="2.1.0")
    tables.topic(6).environment(torch_version="2.1.0")

    assert values(
        "select component, value, family, topics, topics_with_value, share, baseline_share, lift, example_url"
        " from errors_by_environment"
    ) == [
        ("driver", "535", "nccl", 1, 1, 1, 1, 1, f"{FORUM}/t/topic/1/1"),
        ("torch", "1.13", "cudnn", 2, 2, 1, 0.75, pytest.approx(4 / 3), f"{FORUM}/t/topic/3/1"),
        ("torch", "2.1", "cudnn", 1, 2, 0.5, 0.75, pytest.approx(2 / 3), f"{FORUM}/t/topic/2/1"),
        ("torch", "2.1", "nccl", 1, 2, 0.5, 0.25, 2, f"{FORUM}/t/topic/1/1"),
    ]


def test_each_component_reads_its_own_column(tables, values):
    tables.topic(1, family="nccl").environment(
        cuda_version="11.8.0", cudnn_version="8902", python_version="3.10.4", gpu_model="A100", os="Linux"
    )

    assert dict(values("select component, value from errors_by_environment")) == {
        "cuda": "11.8", "cudnn": "8902", "python": "3.10", "gpu": "A100", "os": "Linux",
    }  # fmt: skip
