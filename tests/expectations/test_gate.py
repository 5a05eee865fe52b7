import pickle
import shutil
import subprocess
import sys
from datetime import UTC, timedelta, timezone

import great_expectations as gx
import great_expectations.expectations as gxe
import pyarrow.parquet as pq
import pytest

from cuda_triage.expectations.gate import check_warehouse
from cuda_triage.schemas.tables import TABLES
from tests.support.sound_build import NOW
from tests.support.tables import FORUM


def failed(result):
    return [check.id for check in result.checks if not check.passed]


REJECTION_CHECKS = ("runs.rejection_rate", "runs.admitted_rejection_rate", "runs.nothing_is_rejected")


@pytest.mark.parametrize(
    ("run", "accept", "expected"),
    [
        ("records_read = 20, records_quarantined = 20", False, "nothing_is_rejected"),
        ("records_read = 420, records_quarantined = 21", False, "nothing_is_rejected"),
        ("records_read = 419, records_quarantined = 21", False, "rejection_rate"),
        ("records_quarantined = 21, records_skipped = 300, records_private = 300", False, "rejection_rate"),
        ("records_quarantined = 1000", True, "admitted_rejection_rate"),
        ("records_quarantined = 1000, command = 'forget'", False, "admitted_rejection_rate"),
    ],
)
def test_a_run_is_blocked_above_5_percent_and_20_records(build, run, accept, expected):
    build.change(f"update runs set {run} where run_id = 'second'")

    result = build.judged(*REJECTION_CHECKS, accept_rejections=accept)

    assert failed(result) == [f"runs.{expected}"]
    assert result.is_blocked == result.is_waivable == (expected == "rejection_rate")


def test_accepting_rejections_waives_nothing_else(build):
    build.change("update runs set records_quarantined = 500; delete from topic_outcomes where topic_id = 2")

    assert not build.judged(*REJECTION_CHECKS, "topics.has_outcome").is_waivable
    result = build.judged(*REJECTION_CHECKS, "topics.has_outcome", accept_rejections=True)
    assert result.headline() == "Blocked. Topics without a row in topic_outcomes: 1 of 3."
    assert result.warnings() == ["Admitted with 500 of 1,000 records rejected (50.0%)"]


def test_drift_is_measured_from_the_last_run_that_published(build):
    build.change("""
        insert into runs
        select * replace ('refused' as run_id, 'blocked' as status, started_at + interval 1 hour as started_at,
                          3000 as topics, 900 as records_quarantined)
        from runs where run_id = 'first';
        update runs set topics = 3000, gpu_error_topics = 600 where run_id = 'second'
    """)

    result = build.judged("runs")

    assert result.warnings() == ["Topics went from 1,000 to 3,000 (+200%) since the last published run"]
    assert result.verdict == "passed_with_warnings"


def test_a_first_run_has_no_drift(build):
    assert failed(build.change("delete from runs where run_id = 'first'").judged("runs")) == []


def test_oddities_of_real_forums_never_block(build):
    build.change("""
        update posts set created_at = '0001-01-01', updated_at = '9999-12-31', like_count = -1, post_type = 7,
            reply_to_post_number = 99, is_accepted = true where post_number > 1;
        update topics set accepted_post_number = 50, views = -9223372036854775808, category_id = 404,
            created_at = '9999-12-31', observed_at = '9999-12-31' where topic_id = 1;
        update topic_outcomes set solution_post_number = 50, best_post_number = 50 where topic_id = 1;
        update posts set post_number = 4 where post_id = 1001;
        update code_blocks set post_number = 4;
        update topics set is_complete = false, posts_expected = null, observed_at = null, fetched_at = null
            where topic_id = 2;
        update snapshot set as_of = '0001-01-01', forum_url = null
    """).write_parquet()

    result = check_warehouse(build.database, build.parquet, now=NOW)

    assert result.failures() == []
    assert [check.id for check in result.checks if check.error] == []
    assert "Topics whose accepted answer is not stored: 1 of 1" in result.warnings()


def test_an_empty_warehouse_only_warns(build):
    emptied = [name for name in TABLES if name != "snapshot"]
    build.change(";".join(f"delete from {name}" for name in emptied))
    build.change("update snapshot set topics_archived = 0, posts_merged = 0, as_of = null").write_parquet()

    result = check_warehouse(build.database, build.parquet, now=NOW)

    assert failed(result) == ["warehouse.has_topics"]
    assert result.warnings() == ["The warehouse holds no topics"]


@pytest.mark.parametrize(("incomplete", "passes"), [(30, True), (31, False)])
def test_a_few_odd_rows_are_tolerated_but_still_named(build, incomplete, passes):
    build.change(f"""
        insert into topics select topics.* replace (id as topic_id) from topics, range(300, 3, -1) as ids(id)
        where topic_id = 3;
        update topics set is_complete = topic_id > {incomplete}
    """)

    [check] = build.judged("topics.is_complete").checks

    assert (check.passed, check.finding) == (passes, f"Topics with posts missing: {incomplete} of 300")
    assert len(check.examples) == 20
    assert all(example.values["topic_id"] <= incomplete for example in check.examples)


def test_a_failing_post_is_named_and_linked(build):
    build.change("update posts set reply_to_post_number = 8 where post_id = 1003")

    [check] = build.judged("posts.reply_target_is_held").checks

    [example] = check.examples
    assert example.values == {
        "post_id": 1003,
        "topic_id": 1,
        "post_number": 3,
        "reply_to_post_number": 8,
        "stored_post_number": None,
    }
    assert example.url == f"{FORUM}/t/topic/1/3"


def spoil_the_pages(file):
    """The footer stays whole."""
    content = file.read_bytes()
    file.write_bytes(content[:4] + b"\xff" * 400 + content[404:])


def drop_a_column(file):
    pq.write_table(pq.read_table(file).drop_columns("clicks"), file)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file.unlink(), "parquet/links/ holds no Parquet file"),
        (lambda file: shutil.rmtree(file.parent), "parquet/links/ holds no Parquet file"),
        (lambda file: file.write_bytes(file.read_bytes()[:-30]), "parquet/links/part.parquet cannot be read"),
        (spoil_the_pages, "parquet/links/part.parquet cannot be read"),
        (drop_a_column, "parquet/links/part.parquet does not have the table's columns and types"),
        (lambda file: shutil.copy(file, file.with_stem("copy")), "parquet/links/ has 2 rows but DuckDB has 1"),
    ],
)
def test_a_bad_parquet_file_is_named(build, spoil, message):
    spoil(build.parquet / "links" / "part.parquet")

    [failure] = build.judged("parquet").failures()

    assert failure.startswith(message)


def test_a_published_warehouse_is_compared_value_by_value(build):
    build.change("update posts set text = 'Altered.' where post_id = 1001")

    result = build.judged("parquet", is_published=True)

    assert result.headline() == "Failed. parquet/posts/ holds other values than DuckDB."


def test_the_folder_may_have_any_name(sound, tmp_path):
    assert failed(sound.copy_to(tmp_path / "it's [a]*?{b}" / "topic_id=5").judged("parquet")) == []


def test_a_missing_table_fails_its_checks_and_is_told_once(build):
    result = build.change("drop table topic_tags").judged("topic_tags", "links")

    assert failed(result) == [check.id for check in result.checks if check.id.startswith("topic_tags.")]
    [failure] = result.failures()
    assert failure.startswith("Could not check topic_tags: Catalog Error")


def checked_for(build, *expectations):
    suites = [gx.ExpectationSuite("topics", expectations)]
    return check_warehouse(build.database, build.parquet, now=NOW, suites=suites)


@pytest.mark.parametrize("column", ["title", "no_such_column"])
def test_an_expectation_that_raises_counts_as_failed(sound, column):
    result = checked_for(sound, gxe.ExpectColumnValuesToBeBetween(column=column, min_value=1))

    assert result.is_blocked
    assert result.checks[0].error


def test_an_expectation_needs_none_of_our_metadata(sound):
    result = checked_for(
        sound,
        gxe.ExpectColumnValuesToBeBetween(column="posts_held", max_value=2, severity="info"),
        gxe.ExpectColumnMaxToBeBetween(column="topic_id", max_value=2),
    )

    by_row, whole = result.checks
    assert result.warnings() == ["Failed topics.expect_column_values_to_be_between_posts_held: 1 of 3"]
    assert [example.values for example in by_row.examples] == [{"topic_id": 1, "posts_held": 3}]
    assert (whole.expectation_type, whole.severity) == ("expect_column_max_to_be_between", "block")
    assert (whole.passed, whole.examples[0].values) == (False, {"observed_value": 3})


def test_a_doubled_row_is_not_blamed_on_the_tables_that_refer_to_it(build):
    build.change("insert into topics from topics; insert into users from users")

    assert failed(build.judged("posts", "topic_outcomes", "fix_mentions", "topic_tags")) == []


def test_the_time_of_checking_may_carry_any_zone(sound):
    elsewhere = NOW.replace(tzinfo=UTC).astimezone(timezone(timedelta(hours=9)))
    assert sound.judged("snapshot.is_fresh", now=elsewhere).checked_at == NOW


def test_a_result_can_be_read_without_great_expectations(build):
    result = build.change("update snapshot set as_of = as_of - interval 30 day").judged("snapshot")
    program = """if True:
        import pickle, sys
        import cuda_triage.expectations.report
        print(pickle.load(sys.stdin.buffer).warnings(), "great_expectations" in sys.modules)
    """

    read = subprocess.run([sys.executable, "-c", program], input=pickle.dumps(result), capture_output=True)

    assert read.stdout.decode().strip() == "['The newest data is 31 days old'] False", read.stderr


def test_forum_text_stays_text_in_markdown(build):
    field = "post.<img src=x>|[a](http://a.example)\n# `b` www.a.example"
    build.change(f"update schema_drift set run_id = 'second', json_path = '{field}'")

    markdown = build.judged("schema_drift").markdown()

    [row] = [line for line in markdown.splitlines() if "img" in line]
    assert row.count("|") == 5
    assert row.count("`") == 2
    assert not any(syntax in row for syntax in ("<", "[", "://", "www."))
