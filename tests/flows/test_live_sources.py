"""A forum and a dataset as sources of a whole run."""

import subprocess
import sys
from pathlib import Path

import httpx
import zstandard

from cuda_triage.flows.extract.forum.handover import BATCH_REPLIES
from tests.support.fake_forum import FakeForum
from tests.support.fake_forum_content import Content
from tests.support.fake_hub import FakeHub
from tests.support.loopback import Response
from tests.support.stores import load, query

KEY = "made-up-key-0123456789"


def save_secret(api, name, value):
    block_type = api.get("/block_types/slug/secret").json()["id"]
    [schema, *_] = api.post(
        "/block_schemas/filter", json={"block_schemas": {"block_type_id": {"any_": [block_type]}}}
    ).json()
    document = {
        "name": name,
        "data": {"value": value},
        "block_type_id": block_type,
        "block_schema_id": schema["id"],
    }
    api.post("/block_documents/", json=document).raise_for_status()


def test_a_killed_crawl_resumes_and_its_key_is_written_nowhere(
    cli_here, cli_env, prefect_api, prefect_home, tmp_path
):
    with httpx.Client(base_url=prefect_api, trust_env=False, timeout=60) as api:
        save_secret(api, "forum-key", KEY)
    with FakeForum() as forum:
        forum.api_key, forum.is_login_required = KEY, True
        forum.add_topics(80)[0].extra = {"echo": KEY}
        arguments = ["run", forum.url, "--rate", "500", "--api-key-block", "forum-key", "--data", tmp_path]
        forum.inject("/t/", lambda request: first.kill(), skip=60)
        first = subprocess.Popen([Path(sys.executable).with_name("cuda-triage"), *arguments], env=cli_env)
        assert first.wait(300) < 0
        second = cli_here(*arguments)

    assert second.returncode == 0, second.stderr
    assert "Resumed an interrupted crawl" in second.stdout
    assert 80 < len(forum.topics_requested()) <= 80 + BATCH_REPLIES
    assert query(tmp_path, "select count(*) from topics where is_complete") == [(80,)]

    assert KEY not in second.stdout + second.stderr
    files = [path for root in (tmp_path, prefect_home.root) for path in root.rglob("*") if path.is_file()]
    assert any(path.name == "prefect.db" for path in files)
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []
    segments = b"".join(zstandard.open(path).read() for path in (tmp_path / "raw/segments").iterdir())
    assert b"[redacted]" in segments
    assert KEY.encode() not in segments


def test_a_busy_hub_is_asked_again_and_a_refusal_is_final(cli_here, tmp_path):
    with FakeHub() as hub:
        hub.answer = lambda request: Response(429 if len(hub.requests) == 1 else 401)
        env = {"HF_ENDPOINT": hub.origin, "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
        result = cli_here("run", hub.url, "--data", tmp_path, env=env)
    assert (result.returncode, len(hub.requests)) == (2, 2)
    assert "HF_TOKEN" in result.stderr.splitlines()[-1]


def test_a_dataset_loads_and_a_new_revision_adds_only_its_changes(tmp_path, monkeypatch):
    content = Content()
    content.add_topics(3)
    first = {
        "raw/topics_batch_1.json": content.write_dump(tmp_path / "dump").read_bytes(),
        "forum_data.csv": b"a,b",
    }
    content.topics.clear()
    content.add_topics(2)
    second = {"raw/topics_batch_2.json": content.write_dump(tmp_path / "dump").read_bytes()}
    with FakeHub() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.origin)
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        hub.push(first, "v1")
        hub.push(first | second)
        assert load(tmp_path / "data", f"{hub.url}@v1", forum="https://forum.example").counts.topics == 3
        summary = load(tmp_path / "data", hub.url, forum="https://forum.example")
    assert (summary.counts.topics, summary.files_already_loaded) == (5, 1)
    assert hub.downloaded() == ["raw/topics_batch_1.json", "raw/topics_batch_2.json"]
