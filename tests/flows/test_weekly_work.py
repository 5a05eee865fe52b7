"""Rules and corrections that last, the user's own SQL and checks, and what each run changed."""

import json
import shutil
from pathlib import Path

import great_expectations as gx
import great_expectations.expectations as gxe
import pytest

from cuda_triage.flows.cli import correct as command
from cuda_triage.flows.cli.evaluate import evaluate
from cuda_triage.flows.runtime.notify import DIGEST_VARIABLE, WEBHOOK_VARIABLE
from cuda_triage.flows.runtime.run import BlockedError
from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse import lookup
from cuda_triage.warehouse.answers.status import read_status
from cuda_triage.warehouse.store import Store
from tests.support import stores
from tests.support.forum import HOST, post, topic, write_lines
from tests.support.loopback import LoopbackServer
from tests.support.stores import all_rows, forget, load, query, rebuild
from tests.warehouse.load.test_generations import RULE

OOM = "<pre><code>RuntimeError: CUDA out of memory.</code></pre>"
JAMMED = "<pre><code>Error: widget is jammed</code></pre>"
FAMILIES = "select topic_id, family from error_mentions where is_main order by 1"
CHANGES = "select topic_id, change from topic_changes where run_id = '{}' order by all"


def asked(topic_id, question, *replies, **fields):
    posts = [
        post(topic_id, number, text, user=1 + (number + 1) % 2)
        for number, text in enumerate([question, *replies], 1)
    ]
    return topic(topic_id, posts, **fields)


def folder_with(path, files):
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text)
    return path


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    records = (
        asked(1, OOM, "<p>Try a smaller batch.</p>"),
        asked(2, JAMMED),
        asked(3, OOM, "<p>Reboot.</p>", accepted_answer={"post_number": 2}),
    )
    load(folder / "data", write_lines(folder / "dump", *records), views=True)
    return folder / "data"


@pytest.fixture
def data(first, tmp_path):
    return shutil.copytree(first, tmp_path / "data", symlinks=True)


@pytest.fixture
def correct(data, monkeypatch):
    """The command, with its flow run in this process."""

    def run_flow(*_, corrections, undo, workers):
        return stores.correct(data, *corrections, undo=undo, views=True)

    monkeypatch.setattr(command, "run_flow", run_flow)
    return lambda *arguments, **options: command.correct(*arguments, data=data, **options)


def test_rules_stay_until_they_are_dropped_and_come_back_with_raw(data, tmp_path):
    rules = folder_with(
        tmp_path / "rules", {"ours.toml": RULE, "notes.txt": "", ".git/HEAD": "", "handbook/nccl.md": "Ours."}
    )
    [warning] = load(data, rules=rules).warnings
    assert "notes.txt is not read" in warning
    shutil.rmtree(rules)

    later = load(data, write_lines(tmp_path / "more", asked(4, JAMMED)))
    assert {(2, "driver"), (4, "driver")} <= set(query(data, FAMILIES))
    forget(data, later.run_id, views=True)
    assert lookup("Error: widget is jammed", data=data).errors[0].topics == 1
    assert read_status(Store(data), None, None).rule_files == ["handbook/nccl.md", "ours.toml"]
    assert (Store(data).published_rules / "handbook" / "nccl.md").read_text() == "Ours."

    shutil.copytree(data / "raw", tmp_path / "restored" / "raw")
    rebuild(tmp_path / "restored")
    assert all_rows(tmp_path / "restored") == all_rows(data)
    assert query(tmp_path / "restored", "from topic_changes order by all") == query(
        data, "from topic_changes order by all"
    )

    load(data, no_rules=True)
    assert [topic_id for topic_id, _ in query(data, FAMILIES)] == [1, 3]


def test_corrections_add_up_last_and_can_be_undone(data, correct, capsys):
    version = query(data, "select rules_version from snapshot")
    summary = correct(f"https://{HOST}/t/topic-1/1/2", family="driver", why="It was the driver.")
    assert (summary.counts.topics_derived, summary.topics_flattened) == (1, 0)
    assert query(data, CHANGES.format(summary.run_id)) == [(1, "relabelled")]
    correct("1", outcome="confirmed", excerpt="out of  memory", why="Told by mail.")
    correct("1", fix=["restart"], why="Told by mail.")
    rebuild(data)

    assert query(data, "select solution_excerpt from topic_outcomes where topic_id = 1") == [("out of memory",)]
    assert query(data, FAMILIES)[0] == (1, "driver")
    assert query(data, "select outcome, solution_post_number from topic_outcomes where topic_id = 1") == [
        ("confirmed", 2)
    ]
    assert query(data, "select fix from fix_mentions where topic_id = 1 and status = 'worked'") == [("restart",)]
    assert query(data, "select rules_version from snapshot") == version
    correct(is_listing=True)
    assert "family driver; outcome confirmed; solution post 2; fix restart" in capsys.readouterr().out

    correct("1", undo=True)
    assert query(data, FAMILIES)[0] == (1, "out_of_memory")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('{"topic_id": 1, "family": "none"}\n{"topic_id": 2, "family": "nccl", "why": "Déjà vu"}', "utf-16"),
        ("Topic ID;family;why\r\n1;none;\r\n2;nccl;Déjà vu\r\n", "utf-8-sig"),
    ],
)
def test_many_corrections_come_from_a_file(data, correct, tmp_path, text, encoding):
    (tmp_path / "many").write_text(text, encoding, newline="")
    correct(file=tmp_path / "many", why="Reviewed.")
    assert query(data, "select topic_id, evidence from error_mentions where topic_id < 3") == [(2, "Déjà vu")]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("1,nccl,\n1,driver,", "line 3: an earlier line gives topic 1 another family"),
        ("1,nccl,https://elsewhere.example/t/x/1", "line 2: .* is on another forum"),
    ],
)
def test_a_file_that_cannot_stand_is_refused(correct, tmp_path, lines, cause):
    (tmp_path / "many").write_text(f"topic_id,family,url\n{lines}")
    with pytest.raises(UsageError, match=cause):
        correct(file=tmp_path / "many", why="Reviewed.")


@pytest.mark.parametrize(
    ("topic_id", "options", "cause"),
    [
        ("9", {"family": "driver"}, "not in the warehouse"),
        ("1", {}, "say what to correct"),
        ("1", {"family": "driver", "why": " "}, "say why"),
        ("1", {"family": "oom"}, "oom is not a known family"),
        ("1", {"outcome": "accepted"}, "not a known outcome"),
        ("1", {"solution_post": 7}, "Its posts are 1, 2"),
        ("1", {"outcome": "answered", "solution_post": 2}, "cannot go with"),
        ("1", {"fix": ["restart"]}, "unsolved topic"),
        ("1", {"outcome": "confirmed", "excerpt": "Nobody said this."}, "in none of its posts"),
        ("1", {"excerpt": "CUDA out of memory"}, "unsolved topic has no excerpt"),
        ("3", {"outcome": "answered"}, "has an accepted answer"),
        ("1", {"undo": True}, "no correction to undo"),
    ],
)
def test_a_correction_that_cannot_stand_is_refused_and_nothing_is_kept(data, correct, topic_id, options, cause):
    journal = Store(data).journal.read_bytes()
    with pytest.raises(UsageError, match=cause):
        correct(topic_id, **{"why": "Checked."} | options)
    assert Store(data).journal.read_bytes() == journal


def test_the_digest_says_what_changed_in_the_summary_the_report_and_the_webhook(data, tmp_path, monkeypatch):
    (tmp_path / "labels").write_text('{"topic_id": 1, "families": ["out_of_memory"]}')
    evaluate(tmp_path / "labels", data)
    solved = asked(1, OOM, "<p>Try a smaller batch.</p>", "<p>That fixed it, thanks!</p>", age_days=40)
    more = write_lines(
        tmp_path / "more", solved, asked(4, "<pre>CUDA error: misaligned address</pre>"), asked(5, OOM)
    )
    with LoopbackServer() as webhook:
        monkeypatch.setenv(WEBHOOK_VARIABLE, webhook.origin)
        monkeypatch.setenv(DIGEST_VARIABLE, "1")
        summary = load(data, more, checked=True)

    assert query(data, CHANGES.format(summary.run_id)) == [(1, "replied"), (1, "solved"), (4, "new"), (5, "new")]
    digest, report = summary.digest, (data / "reports" / "resolution.html").read_text()
    assert (digest.new_gpu_error_topics, digest.solved_gpu_error_topics) == (2, 1)
    assert digest.new_signatures == ["CUDA error: misaligned address"]
    for text in (summary.markdown(), report, json.loads(webhook.requests[0].body)["text"]):
        assert "Newly solved GPU-error topics: 1" in text
    assert "Against your own labels for 1 topic" in report
    assert query(data, CHANGES.format(forget(data, summary.run_id).run_id)) == [
        (1, "relabelled"),
        (4, "gone"),
        (5, "gone"),
    ]


def suite(*expectations):
    return json.dumps(gx.ExpectationSuite("ours", list(expectations)).to_json_dict())


def test_own_views_and_suites_are_published_with_their_severities(data, tmp_path):
    files = {
        "views/a_busy.sql": "-- It uses the next.\nselect * from ours where topics > 1;",
        "views/b.sql": "create or replace view ours as select family, topics from resolution_by_family",
        "expectations/ours.json": suite(
            gxe.ExpectColumnValuesToBeBetween(column="topics", max_value=1, severity="warning")
        ),
        "expectations/topics.json": suite(gxe.ExpectTableRowCountToBeBetween(max_value=3)),
    }
    summary = load(data, rules=folder_with(tmp_path / "rules", files), checked=["runs"])
    assert query(data, "from a_busy") == [("out_of_memory", 2)]
    assert any("ours.json" in warning for warning in summary.warnings)

    with pytest.raises(BlockedError, match=r"topics\.json in the rules folder"):
        load(data, write_lines(tmp_path / "more", topic(4)), checked=["runs"])
    assert query(data, "select count(*) from topics") == [(3,)]


def test_an_endless_view_ends_at_the_time_limit(data, tmp_path, monkeypatch):
    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) from n"
    monkeypatch.setenv("CUDA_TRIAGE_VIEW_SECONDS", "1")
    with pytest.raises(UsageError, match="takes over 1 seconds"):
        load(data, rules=folder_with(tmp_path / "rules", {"views/v.sql": endless}))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("views/v.sql", "selct 1", "syntax error"),
        ("views/v.sql", "select nothing from topics", "nothing"),
        ("views/v.sql", "select title::int from topics", "Could not convert"),
        ("views/v.sql", "delete from topics", "it may hold only"),
        ("views/v.sql", "create or replace view open_threads as select 1", "open_threads is built in"),
        ("views/v.sql", "create macro Year(d) as 2000", "Year is built in"),
        ("views/v.sql", 'create or replace macro warehouse . "rate"(a, b) as 1', "is built in"),
        ("views/v.sql", "create view duckdb_tables as select 1", "duckdb_tables is built in"),
        ("expectations/topics.json", "{", "Expecting property name"),
        ("expectations/topics.json", '{"expectations": [{"type": "expect_magic", "kwargs": {}}]}', "expect_magic"),
        (
            "expectations/topics.json",
            suite(gxe.ExpectColumnValuesToBeUnique(column="id")),
            "topics has no column id",
        ),
        (
            "expectations/topic.json",
            suite(gxe.ExpectColumnValuesToBeUnique(column="url")),
            "no table or view topic",
        ),
    ],
)
def test_a_broken_file_is_named_and_neither_published_nor_kept(data, tmp_path, name, text, cause):
    published = Path(data, "current").resolve()
    with pytest.raises(UsageError, match=f"{name} in the rules folder is broken: .*{cause}"):
        load(data, rules=folder_with(tmp_path / "rules", {name: text}), views=True)
    assert Path(data, "current").resolve() == published
    assert read_status(Store(data), None, None).rules is None
