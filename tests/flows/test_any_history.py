"""The store's central claim: however it came to hold its input, its rows are those of a `rebuild`."""

import random

import pytest

from cuda_triage.warehouse.raw.journal import Correction
from tests.flows.test_weekly_work import OOM
from tests.support.forum import post, topic, write_lines
from tests.support.stores import all_rows, correct, forget, load, rebuild

TEXTS = (OOM, "<p>Try a smaller batch.</p>", "<p>That fixed it!</p>", "<p>Still broken.</p>")


def any_record(draw):
    """One of few topics, seen at any time, with posts edited, missing or moved in from the next topic."""
    id_, count = draw.randint(1, 4), draw.randint(1, 4)
    posts = [post(id_, number, draw.choice(TEXTS), user=1 + (number + 1) % 2) for number in range(1, count + 1)]
    if draw.random() < 0.3:
        posts.append(post(id_, count + 1, id=(id_ + 1) * 1000 + 2))
    accepted = {"post_number": 2} if count > 1 and draw.random() < 0.3 else None
    held, stream = posts[: draw.randint(1, len(posts))], [each["id"] for each in posts]
    return topic(id_, held, stream=stream, age_days=draw.randint(5, 400), accepted_answer=accepted)


@pytest.mark.parametrize("seed", range(3))
def test_any_order_and_split_of_loads_corrections_and_forget_gives_the_rows_of_rebuild(tmp_path, seed):
    draw, data = random.Random(seed), tmp_path / "data"
    runs, corrections = {}, []
    for step, kind in enumerate(["load", "load", *draw.sample(["load", "load", "correct", "forget"], 4)]):
        if kind == "load":
            records = [any_record(draw) for _ in range(draw.randint(1, 4))]
            runs[load(data, write_lines(tmp_path / f"part{step}", *records)).run_id] = records
        elif kind == "correct":
            corrections.append(Correction(topic_id=draw.randint(1, 4), family="driver", why="Reviewed."))
            correct(data, corrections[-1])
        else:
            forget(data, run_id := draw.choice(list(runs)))
            del runs[run_id]
    rows = all_rows(data)
    assert rows["posts"]
    rebuild(data)
    assert all_rows(data) == rows

    left = [record for records in runs.values() for record in records]
    load(tmp_path / "at once", write_lines(tmp_path / "all", *draw.sample(left, len(left))))
    correct(tmp_path / "at once", *corrections)
    assert all_rows(tmp_path / "at once") == rows
