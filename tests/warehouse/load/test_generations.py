"""Builds over several runs: what is derived again, and that the rows never depend on the path taken."""

import random
import shutil
from datetime import datetime
from pathlib import Path

import duckdb
import pytest

from cuda_triage.flows import tasks
from cuda_triage.schemas.faults import TriageError
from cuda_triage.schemas.tables import TABLES
from cuda_triage.warehouse.flatten import parts, topics
from cuda_triage.warehouse.flatten.cooked import read_cooked
from cuda_triage.warehouse.load import generation
from cuda_triage.warehouse.load.tables import load_tables
from cuda_triage.warehouse.triage import batches, labels
from cuda_triage.warehouse.validate import contents
from tests.support.forum import HOST, listing_row, post, topic, write_lines
from tests.support.stores import all_rows, forget, load, query, rebuild

FORUM = f"https://{HOST}"
OOM = "<pre><code>RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB</code></pre>"


def parquet_rows(data, table):
    return duckdb.execute("from read_parquet(?) order by all", [f"{data}/parquet/{table}/*.parquet"]).fetchall()


def test_a_file_is_recognised_by_its_content(tmp_path):
    first = write_lines(tmp_path / "a", topic(1))
    load(tmp_path / "data", first)
    published = (tmp_path / "data/current").readlink()
    again = load(tmp_path / "data", first.rename(tmp_path / "b"))
    assert (again.status, again.files_already_loaded) == ("unchanged", 1)
    assert (tmp_path / "data/current").readlink() == published


def test_only_new_and_changed_topics_are_derived_again(tmp_path):
    data = tmp_path / "data"
    load(data, write_lines(tmp_path / "a", *map(topic, range(1, 11))))
    counts = load(data, write_lines(tmp_path / "b", topic(3, 4, age_days=40), topic(11))).counts
    assert (counts.topics_derived, counts.topics, counts.posts) == (2, 11, 24)
    assert query(data, "select records_loaded, records_superseded from inputs order by source") == [(9, 1), (2, 0)]
    for table in TABLES:
        assert parquet_rows(data, table) == query(data, f"from {table} order by all")
    assert len(list((data / "generations").iterdir())) == 1


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_moved_post_belongs_to_its_newest_topic(tmp_path, order):
    records = (topic(1, 3), topic(2, [post(2, 1), post(2, 2, id=1003)], age_days=40))
    for index in order:
        load(tmp_path / "data", write_lines(tmp_path / str(index), records[index]))
    assert query(tmp_path / "data", "select topic_id, post_number from posts where post_id = 1003") == [(2, 2)]
    assert query(tmp_path / "data", "select posts_held, is_complete from topics") == [(2, True), (2, True)]


def test_a_listing_that_shows_a_topic_unchanged_extends_its_observation(tmp_path):
    topics = [topic(1), topic(2), topic(3), topic(4, age_days=None)]
    rows = [
        listing_row(topics[0], has_accepted_answer=False),
        listing_row(topics[1], has_accepted_answer=True),
        listing_row(topic(3, 3)),
    ]
    listing = {"topic_list": {"topics": rows}, "fetched_at": "2025-01-01T00:00:00Z"}
    load(tmp_path / "data", write_lines(tmp_path / "a", *topics, listing))
    captured = datetime(2024, 3, 31, 12)
    assert query(tmp_path / "data", "select observed_at from topics order by topic_id") == [
        (datetime(2025, 1, 1),), (captured,), (captured,), (None,),
    ]  # fmt: skip


def test_captured_at_corrects_a_file_that_is_already_loaded(tmp_path):
    source = write_lines(tmp_path / "a", topic(1))
    for day in ("2025-05-05", "2024-12-01"):
        load(tmp_path / "data", source, captured_at=day)
        assert query(tmp_path / "data", "select observed_at from topics") == [(datetime.fromisoformat(day),)]
    assert load(tmp_path / "data", source).status == "unchanged"


MAIN_FAMILIES = """
    select family from topics left join (from error_mentions where is_main) using (topic_id) order by topic_id
"""
CORRECTION = '[[error_correction]]\ntopic_id = 1\nfamily = "hardware"\nwhy = "The card was failing."\n'
RULE = """[[error]]
id = "ours"
why = "Our launcher's wording."
family = "driver"
signature = "The widget is jammed"
pattern = "widget is jammed"
matches = ["Error: widget is jammed"]
rejects = ["The widget works."]
"""


def test_rules_label_again_from_the_rows_and_a_correction_only_its_own_topic(tmp_path, monkeypatch):
    data, rules = tmp_path / "data", tmp_path / "rules"
    jammed = topic(2, [post(2, 1, "<pre><code>Error: widget is jammed</code></pre>")])
    source = write_lines(tmp_path / "a", topic(1, [post(1, 1, OOM)]), jammed, topic(3))
    load(data, source)
    rules.mkdir()

    def labelled_with(text):
        (rules / "ours.toml").write_text(text)
        summary = load(data, source, rules=rules)
        families = [family for (family,) in query(data, MAIN_FAMILIES)]
        return summary.counts.topics_derived, families

    with monkeypatch.context() as patch:
        for name in ("raw.segments.zstandard", "validate.contents.load_json", "flatten.topics.read_cooked"):
            patch.delattr(f"cuda_triage.warehouse.{name}")
        assert labelled_with(CORRECTION) == (1, ["hardware", None, None])
        assert labelled_with(CORRECTION + RULE) == (3, ["hardware", "driver", None])
        assert labelled_with(RULE) == (1, ["out_of_memory", "driver", None])
        assert labelled_with(f"# A comment.\n{RULE}") == (0, ["out_of_memory", "driver", None])
    rows = all_rows(data)
    rebuild(data, rules=rules)
    assert all_rows(data) == rows


def test_a_correction_of_a_topic_that_is_not_stored_is_named(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "ours.toml").write_text(CORRECTION)
    summary = load(tmp_path / "data", write_lines(tmp_path / "a", topic(2)), rules=tmp_path / "rules")
    assert summary.warnings == ["The correction of topic 1 was not applied: that topic is not stored."]


@pytest.fixture(scope="module")
def two_topics(tmp_path_factory):
    """A source, and the store that holds it."""
    folder = tmp_path_factory.mktemp("two")
    load(folder / "data", write_lines(folder / "a", topic(1), topic(2)))
    return folder / "a", folder / "data"


@pytest.mark.parametrize(
    ("file", "addition", "flattened_and_labelled"),
    [
        ("warehouse/answers/report/charts.py", "WIDTH = 1", (0, 0)),
        ("warehouse/views/helpers.sql", "limit 1", (0, 0)),
        ("schemas/tables/forum.py", "# A comment.", (0, 0)),
        ("warehouse/flatten/rows.py", '# A comment.\n"""And a docstring."""', (0, 0)),
        ("warehouse/triage/labels.py", "LIMIT = 1", (0, 2)),
        ("schemas/tables/outcomes.py", "MAX_EXCERPT = 5", (2, 2)),
        ("warehouse/flatten/rows.py", "LIMIT = 1", (2, 2)),
    ],
)
def test_an_edit_of_the_code_derives_only_what_it_can_change(
    two_topics, tmp_path, monkeypatch, file, addition, flattened_and_labelled
):
    source, data = two_topics
    shutil.copytree(data, tmp_path / "data", symlinks=True)
    read = Path.read_bytes
    edited = lambda path: read(path) + (f"\n{addition}\n".encode() if path.match(file) else b"")  # noqa: E731
    monkeypatch.setattr(Path, "read_bytes", edited)
    for name in ("code_version", "logic_version"):  # A new process would start without their caches.
        monkeypatch.setattr(generation, name, getattr(generation, name).__wrapped__)
    monkeypatch.setattr(batches, "code_version", generation.code_version)
    summary = load(tmp_path / "data", source)
    assert summary.status == "published"
    assert (summary.topics_flattened, summary.counts.topics_derived) == flattened_and_labelled


def test_forget_restores_the_rows_from_before_and_the_file_stays_out_until_it_is_accepted(tmp_path):
    data = tmp_path / "data"
    load(data, write_lines(tmp_path / "a", topic(1, 3)))
    before = all_rows(data)
    mistake = write_lines(tmp_path / "b", topic(1, 1, age_days=40), topic(2))
    run_id = load(data, mistake).run_id
    after = all_rows(data)
    forget(data, run_id)
    assert all_rows(data) == before != after
    again = load(data, mistake)
    assert (again.status, all_rows(data)) == ("unchanged", before)
    assert run_id in again.skipped_files[0].reason
    load(data, mistake, accept=True)
    assert all_rows(data) == after


def test_rebuild_admits_what_a_newer_release_can_read(tmp_path, monkeypatch):
    validate = contents.validate
    with monkeypatch.context() as patch:  # The older release takes every record for a topic.
        patch.setattr(contents, "validate", lambda value, _: validate(value, contents.Topic))
        source = write_lines(tmp_path / "a", topic(1), post(2, 1))
        assert load(tmp_path / "data", source).counts.records_quarantined == 1
    source.unlink()
    counts = rebuild(tmp_path / "data").counts
    assert (counts.records_quarantined, counts.topics) == (0, 2)


def test_small_parts_are_joined(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_MOST_SMALL_PARTS", 2)
    for id_ in range(1, 4):
        load(tmp_path / "data", write_lines(tmp_path / str(id_), topic(id_)))
    assert len(list((tmp_path / "data/parquet/posts").iterdir())) == 1
    assert len(parquet_rows(tmp_path / "data", "posts")) == 6


@pytest.mark.parametrize(("symlinks", "checked"), [(True, True), (False, ["parquet"])])
def test_a_store_survives_being_moved_or_copied(tmp_path, symlinks, checked):
    load(tmp_path / "data", write_lines(tmp_path / "a", topic(1)), views=True)
    moved = shutil.copytree(tmp_path / "data", tmp_path / "it's [new] k=v", symlinks=symlinks)
    shutil.rmtree(tmp_path / "data")
    assert query(moved, "select count(*) from topic_resolution") == [(1,)]
    assert load(moved, write_lines(tmp_path / "b", topic(2)), checked=checked).counts.topics_derived == 1
    assert query(moved, "select count(*) from topic_resolution") == [(2,)]


def tangled_records(rng):
    """Snapshots, pages, loose posts and listings of a few topics, with deletions, moves and ties."""
    records = []
    for _ in range(16):
        id_ = rng.randint(1, 5)
        numbers = sorted({1, *rng.sample(range(2, 7), rng.randint(0, 4))})
        posts = [
            post(id_, n, rng.choice([OOM, "<p>Thanks, that worked!</p>", None]), user=n % 3 + 1) for n in numbers
        ]
        if rng.random() < 0.3:
            posts.append(post(id_, 7, id=rng.choice([901, 902])))
        whole = topic(
            id_, posts[: rng.randint(1, 6)], stream=[p["id"] for p in posts], age_days=rng.choice([None, 5, 9])
        )
        whole["accepted_answer"] = rng.choice([None, {"post_number": numbers[-1]}])
        row = listing_row(whole, views=rng.randint(1, 2), fetched_at=rng.choice([None, "2025-01-01"]))
        category = {"id": 1, "name": rng.choice("AB"), "slug": "a", "topic_count": 1}
        page = {"post_stream": {"posts": posts}, "id": id_}
        records.append(rng.choice([whole, whole, whole, page, posts[-1], row, category]))
    return records


@pytest.mark.parametrize("seed", range(2))
def test_any_order_and_repetition_step_by_step_equals_one_load_and_a_rebuild(tmp_path, seed):
    rng = random.Random(seed)
    records = tangled_records(rng)
    load(tmp_path / "at-once", write_lines(tmp_path / "all", *records), forum=FORUM, checked=True)
    again = records + rng.choices(records, k=5)
    rng.shuffle(again)
    for step in range(4):
        load(tmp_path / "stepwise", write_lines(tmp_path / str(step), *again[step::4]), forum=FORUM)
    expected = all_rows(tmp_path / "at-once")
    assert all_rows(tmp_path / "stepwise") == expected
    rebuild(tmp_path / "stepwise")
    assert all_rows(tmp_path / "stepwise") == expected


def test_a_bug_in_a_reader_names_the_topic_that_met_it(tmp_path, monkeypatch):
    def read_errors(thread, *_):
        return [] if thread.topic_id != 2 else 1 / 0

    monkeypatch.setattr(labels, "read_errors", read_errors)
    with pytest.raises(TriageError, match=r"at topic 2 \(ZeroDivisionError"):
        load(tmp_path / "data", write_lines(tmp_path / "topics", topic(1), topic(2), topic(3)))


def test_a_bug_in_flattening_names_the_topic_that_met_it(tmp_path, monkeypatch):
    monkeypatch.setattr(topics, "read_cooked", lambda cooked: 1 / 0 if cooked == OOM else read_cooked(cooked))
    with pytest.raises(TriageError, match=r"at topic 2 \(ZeroDivisionError"):
        load(tmp_path / "data", write_lines(tmp_path / "topics", topic(1), topic(2, [post(2, 1, OOM)]), topic(3)))


def test_a_table_without_files_is_not_published_as_empty(tmp_path, monkeypatch):
    def losing_links(build, *arguments):
        shutil.rmtree(build.folder / "parquet" / "links")
        return load_tables(build, *arguments)

    monkeypatch.setattr(tasks, "load_tables", losing_links)
    with pytest.raises(TriageError, match="read_parquet"):
        load(tmp_path / "data", write_lines(tmp_path / "topics", topic(1)))
    assert not (tmp_path / "data" / "warehouse.duckdb").exists()
