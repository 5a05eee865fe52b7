"""A store that an earlier release wrote must open, whole. Never write the fixture again: add one for each format.

Its topics are made up. Its history has every kind of journal entry: a dump that was dated afterwards, a crawl that
found topic 103 gone, a forgotten run (7001), a blocked run that was accepted (8000) and one that was not (9000).
"""

import json
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import pytest

from cuda_triage.warehouse.raw.journal import Journal
from tests.conftest import COMMAND
from tests.support.forum import post, topic, write_lines
from tests.support.screening import archived
from tests.support.stores import load, query, rebuild

FIXTURE = Path(__file__).with_name("fixtures") / "store-format-1.tar.xz"
TOPICS = "select topic_id, posts_held, accepted_post_number, gone_at is not null from topics order by topic_id"
STORED = [
    (101, 2, 2, False),
    (102, 3, None, False),
    (103, 2, None, True),
    (104, 25, None, False),
    (8000, 2, None, False),
]
CONTENT = """
    select topic_id, title, url, observed_at, post_id, post_number, username, posts.created_at, cooked
    from topics join posts using (topic_id) order by post_id
"""


@pytest.fixture
def data(tmp_path):
    shutil.unpack_archive(FIXTURE, tmp_path, filter="data")
    return tmp_path


def test_the_commands_read_it_as_it_is(data):
    def answer(*arguments):
        return json.loads(
            subprocess.run([COMMAND, *arguments, "--data", data], capture_output=True, check=True).stdout
        )

    assert answer("sql", "select count(*) as n from posts", "--format", "json") == [{"n": 34}]
    status = answer("status", "--json")
    assert (status["topics"], len(status["runs"])) == (5, 8)
    assert "is blocked" in status["warnings"][0]


@pytest.mark.parametrize(
    "arguments",
    [
        ["lookup"],
        ["explain", "101"],
        ["report", "--since", "2020-01-01"],
        ["handbook", "faq"],
        ["export", "out"],
        ["check"],
    ],
)
def test_its_warehouse_answers_before_any_new_run(command_here, data, arguments, monkeypatch):
    monkeypatch.chdir(data)
    done = command_here(*arguments, "--data", data, input="RuntimeError: CUDA out of memory.")
    assert done.returncode == 0, done.stderr + done.stdout
    if arguments == ["check"]:
        assert "topics" in {
            each["id"].partition(".")[0]
            for each in json.loads((data / "reports/quality.json").read_bytes())["checks"]
        }


def test_its_archive_rebuilds_to_the_same_content(data):
    before = query(data, CONTENT)
    rebuild(data)
    assert query(data, TOPICS) == STORED
    assert query(data, CONTENT) == before
    assert query(data, "select count(*) from quarantine") == [(21,)]


def test_a_run_goes_on_from_it(data):
    assert load(data, accept=True, checked=True).status == "published"
    assert query(data, TOPICS) == [*STORED, (9000, 2, None, False)]


def test_format_2_rebuilds_to_the_same_content_and_labels(tmp_path):
    """It holds a grown file whose first run was forgotten, a rules folder, corrections (one undone) and labels."""
    shutil.unpack_archive(FIXTURE.with_name("store-format-2.tar.xz"), tmp_path, filter="data")
    before = query(tmp_path, CONTENT)
    changes = query(tmp_path, "from topic_changes order by all")
    rebuild(tmp_path, checked=True)
    assert query(tmp_path, CONTENT) == before
    assert query(tmp_path, "from topic_changes order by all") == changes
    assert [row[0] for row in query(tmp_path, TOPICS)] == [1, 3, 4, 5]
    assert query(tmp_path, "from our_families") == [(3, "driver")]
    assert "our-labels.jsonl" in (tmp_path / "reports" / "resolution.html").read_text()


def test_format_3_keeps_its_readings_and_what_it_must_keep_out(tmp_path):
    """Model big read topics 1 and 2; small's readings were dropped. Topic 5, user 9 and category 6 are kept out."""
    shutil.unpack_archive(FIXTURE.with_name("store-format-3.tar.xz"), data := tmp_path / "data", filter="data")
    read = "select topic_id, read_by, solution_excerpt from topic_outcomes where is_solved order by 1"
    before = query(data, CONTENT), query(data, read)
    load(data, write_lines(tmp_path / "again", topic(5), topic(7, category_id=6), post(4, 2, user=9)))
    assert (query(data, CONTENT), query(data, read)) == before
    assert [row[:2] for row in before[1]] == [(1, "big"), (2, "big")]


def test_what_format_1_should_not_have_kept_is_taken_out(tmp_path, monkeypatch):
    """Two runs archived a private message saved by columns, other data, and a growing file whole each time.

    They quarantined topic 9 for being Markdown, topic 2 twice, and the half-written topics 3 and 4.
    """
    monkeypatch.chdir(tmp_path)
    shutil.unpack_archive(FIXTURE.with_name("unscreened-format-1.tar.xz"), "data", filter="data")
    before = archived("data")
    unwanted = {record for record in before if b"for-your-eyes-only" in record or b'"loss"' in record}
    for step in ((Journal, "rewrite"), (Path, "unlink")):
        with mock.patch.object(*step, side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
            rebuild("data")
        assert not unwanted.isdisjoint(archived("data"))
    rebuild("data")
    kept = [record for record in before if record not in unwanted]
    assert (len(unwanted), sorted(archived("data"))) == (3, sorted(kept))
    assert query("data", "select topic_id from quarantine order by 1") == [(2,), (4,)]

    grown = write_lines(Path("src/topics.jsonl"), topic(1), topic(2, created_at="soon"), *map(topic, (3, 4, 5)))
    summary = load("data", grown)
    assert (summary.counts.records_read, summary.warnings) == (2, [])
    assert [row[0] for row in query("data", TOPICS)] == [1, 3, 4, 5, 8, 9]
    assert query("data", "select topic_id from quarantine") == [(2,)]
