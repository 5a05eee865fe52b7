import random
from datetime import datetime

import pytest
from scipy import stats

from tests.support.tables import ASKED, FORUM


def test_wilson_agrees_with_scipy(values):
    cases = [(0, 1), (1, 1), (0, 40), (40, 40), (3, 10), (29, 30), (13454, 60030), (3_000_000_000, 7_000_000_000)]
    found = values(
        "select wilson_low(k, n), wilson_high(k, n) from (select unnest(?) as k, unnest(?) as n)",
        *map(list, zip(*cases, strict=True)),
    )

    expected = [tuple(stats.binomtest(k, n).proportion_ci(method="wilson")) for k, n in cases]
    assert found == [pytest.approx(interval, abs=1e-12) for interval in expected]
    assert (found[2][0], found[3][1]) == (0, 1)


def test_no_trials_give_no_rate_and_no_interval(values):
    assert values("select rate(0, 0), wilson_low(0, 0), wilson_high(0, 0), wilson_low(0, null)") == [(None,) * 4]


def test_a_sample_is_small_below_thirty(values):
    assert values("select is_small(29), is_small(30)") == [(True, False)]


def test_accepted_inferred_and_unknown_are_counted_apart(tables, query):
    tables.topic(1, family="nccl", solved_after=1, gone_at=ASKED).error(1, "cudnn")
    tables.topic(2, family="nccl", solved_after=1, outcome="confirmed")
    tables.topic(3, family="nccl", solved_after=1, outcome="self_solved")
    tables.topic(4, family="nccl", outcome="unknown")
    tables.topic(5, family="nccl")
    tables.topic(6, solved_after=1)

    [row] = query("from resolution_by_family")

    expected = {
        "family": "nccl", "topics": 5, "accepted": 1, "inferred": 2, "solved": 3, "unknown": 1,
        "solved_rate": 0.6, "solved_rate_low": 0.2307, "solved_rate_high": 0.8824,
        "accepted_rate": 0.2, "accepted_rate_low": 0.0362, "accepted_rate_high": 0.6245, "is_small_sample": True,
    }  # fmt: skip
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_a_window_counts_only_complete_topics_observed_for_that_long(tables, query):
    tables.topic(1, family="nccl", solved_after=24, observed_hours=720)
    tables.topic(2, family="nccl", solved_after=25, observed_hours=720)
    tables.topic(3, family="nccl", solved_after=721)
    tables.topic(4, family="nccl", observed_hours=168)
    tables.topic(5, family="nccl", solved_after=1, observed_hours=23)
    tables.topic(6, family="nccl", solved_after=1, observed_hours=None)
    tables.topic(7, family="nccl", solved_after=1, is_complete=False)

    [row] = query("from resolution_by_family")

    windows = [[row[f"observed_{n}d"], row[f"solved_{n}d"], row[f"solved_{n}d_rate"]] for n in (1, 7, 30)]
    assert windows == [[4, 1, 1 / 4], [4, 2, 2 / 4], [3, 2, 2 / 3]]
    intervals = [(row[f"solved_{n}d_low"], row[f"solved_{n}d_high"]) for n in (1, 7, 30)]
    assert intervals == [
        pytest.approx(pair, abs=1e-4) for pair in [(0.0456, 0.6994), (0.15, 0.85), (0.2077, 0.9385)]
    ]


def test_the_summary_has_every_level(tables, values):
    tables.topic(1, family="nccl", signature="a", solved_after=1, asked_at=datetime(2020, 5, 1))
    tables.topic(2, family="nccl", signature="b")
    tables.topic(3, family="cudnn", signature="c")

    assert values("select level, family, signature, year, topics, solved from resolution_summary") == [
        ("all", None, None, None, 3, 1),
        ("family", "cudnn", None, None, 1, 0),
        ("family", "nccl", None, None, 2, 1),
        ("family_year", "cudnn", None, 2024, 1, 0),
        ("family_year", "nccl", None, 2020, 1, 1),
        ("family_year", "nccl", None, 2024, 1, 0),
        ("signature", "cudnn", "c", None, 1, 0),
        ("signature", "nccl", "a", None, 1, 1),
        ("signature", "nccl", "b", None, 1, 0),
    ]


def test_a_signature_has_its_dates_and_an_example_that_is_still_there(tables, values):
    years = [datetime(year, 1, 1) for year in (2019, 2020, 2021)]
    tables.topic(1, family="nccl", signature="a", asked_at=years[0], solved_after=1)
    tables.topic(2, family="nccl", signature="a", asked_at=years[1])
    tables.topic(3, family="nccl", signature="a", asked_at=years[2], solved_after=1, gone_at=ASKED)
    tables.topic(4, family="nccl", signature="b", gone_at=ASKED).error(1, "nccl", signature="a")

    assert values(
        "select signature, topics, solved, first_seen, last_seen, example_url from resolution_by_signature"
    ) == [
        ("a", 3, 2, years[0], years[2], f"{FORUM}/t/topic/1/1"),
        ("b", 1, 0, ASKED, ASKED, None),
    ]


def test_the_curve_on_five_topics(tables, values):
    tables.topic(1, family="nccl", solved_after=1)
    tables.topic(2, family="nccl", observed_hours=2)
    tables.topic(3, family="nccl", solved_after=3)
    tables.topic(4, family="nccl", observed_hours=3)
    tables.topic(5, family="nccl", observed_hours=9)
    tables.topic(6, family="nccl", solved_after=1, observed_hours=None)
    tables.topic(7, family="nccl", outcome="unknown")
    tables.topic(8, solved_after=1)

    # Topic 4, censored at hour 3, is still at risk then: 1 - 4/5 * 2/3 = 7/15.
    assert values("select family, hours, at_risk, solved, solved_share from resolution_curve") == [
        ("nccl", 1, 5, 1, pytest.approx(1 / 5)),
        ("nccl", 3, 3, 1, pytest.approx(7 / 15)),
        ("nccl", 9, 1, 0, pytest.approx(7 / 15)),
    ]


def test_the_median_is_where_the_curve_reaches_one_half(tables, values):
    for hours in range(1, 25):
        tables.topic(hours, family="nccl", solved_after=hours)
    tables.topic(30, family="cudnn", solved_after=1)
    tables.topic(31, family="cudnn")
    tables.topic(32, family="cudnn")

    assert values("select family, median_hours_to_solution from resolution_by_family") == [
        ("nccl", 12),
        ("cudnn", None),
    ]


def test_a_curve_at_zero_or_one_has_no_interval(tables, values):
    tables.topic(1, family="cudnn", observed_hours=5)
    tables.topic(2, family="nccl", solved_after=2)

    assert values("select hours, solved_share, solved_share_low, solved_share_high from resolution_curve") == [
        (5, 0, None, None),
        (2, 1, None, None),
    ]


@pytest.mark.parametrize("seed", [1, 2])
def test_the_curve_and_its_interval_agree_with_scipy(tables, query, seed):
    chance = random.Random(seed)
    solved = [chance.randint(0, 40) for _ in range(120)]
    censored = [chance.randint(0, 60) for _ in range(180)]
    for topic_id, hours in enumerate(solved, 1):
        tables.topic(topic_id, family="nccl", solved_after=hours)
    for topic_id, hours in enumerate(censored, 200):
        tables.topic(topic_id, family="nccl", observed_hours=hours)
    tables.topic(999, family="cudnn", solved_after=7)

    curve = query("from resolution_curve where family = 'nccl'")

    hours = [row["hours"] for row in curve]
    assert hours == sorted({*solved, max(censored)})
    expected = stats.ecdf(stats.CensoredData(uncensored=solved, right=censored)).cdf
    interval = expected.confidence_interval(method="log-log")
    assert [row["solved_share"] for row in curve] == pytest.approx(expected.evaluate(hours))
    assert [row["solved_share_low"] for row in curve] == pytest.approx(interval.low.evaluate(hours))
    assert [row["solved_share_high"] for row in curve] == pytest.approx(interval.high.evaluate(hours))
