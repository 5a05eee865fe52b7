"""All people here are made up."""

import re

import duckdb
import pytest

from cuda_triage.schemas.tables import TABLES
from cuda_triage.warehouse.answers.export.people import ORDINARY_FROM_TOPICS, People
from cuda_triage.warehouse.answers.export.scrub import scrub
from cuda_triage.warehouse.answers.export.write import export_tables
from tests.support.tables import Tables

ASKER, HELPER = 770001, 770002
PLANTED = [
    "zorbina", "quillfeather", "vex_malto", "malto", "ignatius", "thrumble", "lurkwyn", "quotarch", "gonewell",
    "oldvex", "hjarnvik", "mailbox77", "corp.example", "opsperson", str(ASKER), str(HELPER),
]  # fmt: skip
LEAKY_TEXT = (
    "Thanks @vex_malto and @lurkwyn. Ask Ignatius Thrumble or mailbox77@corp.example, "
    r"see /home/hjarnvik/train.py, C:\Users\hjarnvik\a.py and https://forum.example/u/zorbina"
)
LEAKY_HTML = (
    '<aside class="quote no-group" data-username="Quotarch" data-post="1"><div class="title">'
    '<img alt="" src="/user_avatar/forum.example/quotarch/40/1_2.png" class="avatar"> Quotarch:</div></aside>'
    '<p>Hi Ignatius, <a class="mention" href="/u/oldvex">@oldvex</a> and gonewell said so. '
    '<a href="mailto:mailbox77@corp.example">Write</a> – Zorbina Quillfeather</p>'
)
RULE_TABLES = ("error_families", "error_causes", "remedies", "snapshot")
LABELS = (
    "family", "cause", "rule_id", "fix", "diagnostic", "status", "outcome", "run_id", "input_id", "command",
    "reason_code", "change", "expected_type", "found_type", "username", "display_name", "kind", "vendor",
)  # fmt: skip


def forum():
    tables = Tables()
    topic = tables.topic(1, family="out_of_memory", asker_id=ASKER)
    topic.posts[0].update(username="zorbina", display_name="Zorbina Quillfeather")
    topic.post(user_id=HELPER, username="oldvex", hours=1)
    topic.post(user_id=HELPER, username="vex_malto", display_name="Ignatius Thrumble", hours=2)
    topic.post(user_id=None, username="gonewell", hours=3)
    topic.post(user_id=-1, username="system", hours=4)
    topic.environment()
    return tables


@pytest.fixture(scope="module")
def leaky_warehouse(tmp_path_factory):
    """Names in every text column that the forum or the operator can fill, including columns added later."""
    tables = forum()
    tables.add("users", user_id=HELPER, username="vex_malto", display_name="Ignatius Thrumble")
    tables.add("users", user_id=ASKER, username="zorbina", display_name="Zorbina Quillfeather")
    for name, table in TABLES.items():
        if name in RULE_TABLES:
            continue
        for row in tables.rows[name] or [tables.add(name)]:
            row.update({c.name: LEAKY_TEXT for c in table.columns if c.python_type is str and c.name not in LABELS})
            row.update({key: "/data/opsperson/dump.json" for key in ("source", "sources", "message") if key in row})
    tables.rows["posts"][0]["cooked"] = LEAKY_HTML
    tables.rows["topics"][0]["url"] = "https://forum.example/t/ask-vex-malto/1"
    return tables.write(tmp_path_factory.mktemp("leaky") / "warehouse.duckdb")


def everything_in(folder):
    manifest = (folder / "manifest.json").read_text()
    text = re.sub(r'"sha256": "\w{64}"', "", manifest)
    for path in folder.glob("*.parquet"):
        text += repr(duckdb.read_parquet(str(path)).fetchall())
    return text.lower()


def test_no_planted_name_is_left_anywhere_in_the_export(leaky_warehouse, tmp_path):
    export_tables(leaky_warehouse, tmp_path / "named")
    export_tables(leaky_warehouse, tmp_path / "anonymous", anonymize=True)

    named, anonymous = everything_in(tmp_path / "named"), everything_in(tmp_path / "anonymous")
    assert [name for name in PLANTED if name not in named] == []
    assert [name for name in PLANTED if name in anonymous] == []


def test_a_person_has_one_id_and_one_pseudonym_in_all_tables(leaky_warehouse, tmp_path):
    export_tables(leaky_warehouse, tmp_path, anonymize=True, file_format="duckdb")

    with duckdb.connect(str(tmp_path / "warehouse.duckdb"), read_only=True) as shared:
        asker, renamed, helper, deleted, system = shared.sql(
            "select user_id, username, display_name, text from posts order by post_number"
        ).fetchall()
        assert renamed[:3] == helper[:3] == (helper[0], f"person{helper[0]:05}", None)
        assert asker[3].startswith(f"Thanks @{helper[1]} and")
        assert asker[3].endswith(f"/u/{asker[1]}")
        assert deleted[0] is None
        assert len({asker[1], helper[1], deleted[1]}) == 3
        assert system[:2] == (-1, "system")
        assert shared.sql("select asker_id, user_id from topics, environments").fetchall() == [(asker[0], asker[0])]
        assert set(shared.sql("select user_id, username from users").fetchall()) == {asker[:2], helper[:2]}
        assert shared.sql("select family, topics from resolution_by_family").fetchall() == [("out_of_memory", 1)]


@pytest.fixture(scope="module")
def people():
    tables = forum()
    tables.topic(2).post(user_id=5, username="cuda").post(user_id=6, username="span", display_name="Seán O'Dorrit")
    tables.topic(3).post(user_id=7, username="gradient", display_name="Will Varnish")
    for topic_id in range(10, 10 + ORDINARY_FROM_TOPICS):
        tables.topic(topic_id, text="The gradient will vanish, as Zorbina says at git.example/zorbina.")
    return People(tables.connect())


@pytest.mark.parametrize(
    ("text", "topic_id", "expected"),
    [
        ("ZORBINA wrote it", 99, "P wrote it"),
        ("github.com/vex-malto/x", 99, "github.com/P/x"),
        ("@stranger, look", 99, "@P, look"),
        ("ask @cuda.", 99, "ask @P."),
        ("by Seán O&#39;Dorrit", 99, "by P"),
        ("as Quillfeather said", 1, "as P said"),
        ("Thanks Will, that will do", 3, "Thanks P, that will do"),
        ("/t/a/1?u=someone", 99, "/t/a/1?u=P"),
        ('[quote="someone, post:2"]', 99, '[quote="P, post:2"]'),
        ("a.b+c@mail.example.org.", 99, "email@example.invalid."),
        ("me [at] mail [dot] org", 99, "email@example.invalid"),
        ("(base) kip@rig-7:~/x$ ls", 99, "(base) user@host:~/x$ ls"),
        ("[kip@node01 src]$ ls", 99, "[user@host src]$ ls"),
        ('File "/home/kip/a.py"', 99, 'File "/home/user/a.py"'),
        ("/scratch/users/kip/a", 99, "/scratch/users/user/a"),
        ("in /home/kip and /tmp", 99, "in /home/user and /tmp"),
        ("/Users/kip/a and /mnt/c/Users/Kip Tull/b", 99, "/Users/user/a and /mnt/c/Users/user/b"),
        (r"c:\users\Kip van Tull\a", 99, r"c:\users\user\a"),
        (r"C:\\Users\\kip\\a", 99, r"C:\\Users\\user\\a"),
        ("file=%2Fhome%2Fkip%2Fa", 99, "file=%2Fhome%2Fuser%2Fa"),
    ],
)
def test_what_names_a_person_is_replaced(people, text, topic_id, expected):
    assert re.sub(r"person\d{5}", "P", scrub(text, people, topic_id)) == expected


@pytest.mark.parametrize(
    ("text", "topic_id"),
    [
        ("CUDA error: out of memory on cuda:0", 2),
        ('<span class="x">a</span>', 2),
        ("The gradient will vanish", 3),
        ("Varnish is a cache", 99),
        ("@torch.no_grad()\n@staticmethod\n@cached\ndef f(): return x@self.weight + a @ b", 1),
        ("mAP @0.5", 1),
    ],
)
def test_code_and_ordinary_words_stay(people, text, topic_id):
    assert scrub(text, people, topic_id) == text
