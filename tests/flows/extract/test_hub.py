import os
import sys
import time

import pytest

from cuda_triage.flows.extract.files.walk import files_of
from cuda_triage.flows.extract.hub import download_dataset, parse_dataset_url
from cuda_triage.flows.extract.sources import Sources, sort_sources
from cuda_triage.schemas.faults import TriageError, UsageError
from tests.support.fake_hub import FakeHub
from tests.support.loopback import Response

DATA = {"raw/topics_batch_1.json": b"[1]" * 500, "raw/more topics.jsonl.gz": b"2", "categories.json": b"[3]"}
DATA["data/train-00000-of-00001.parquet"] = b"PAR1"
OTHER = {
    "README.md": b"#",
    "forum_data.csv": b"a,b",
    "model.pkl": b"x",
    ".meta/a.json": b"1",
    "dataset_infos.json": b"1",
}


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with FakeHub() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.origin)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf-home"))
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        server.push(OTHER | DATA)
        yield server


def contents(folder):
    """What a run would read, which leaves out the library's hidden folder."""
    return {str(file.path.relative_to(folder)): file.path.read_bytes() for file in files_of(str(folder))}


def test_only_data_files_are_downloaded(hub, tmp_path):
    assert contents(download_dataset(hub.url, tmp_path)) == DATA
    assert hub.downloaded() == sorted(DATA)


def test_nothing_but_the_dataset_is_asked_for_and_nothing_told_of_the_machine(hub, tmp_path):
    download_dataset(hub.url, tmp_path)
    assert all("/datasets/made-up/forum-dump/" in request.path for request in hub.requests)
    parts = {part.split("/")[0] for request in hub.requests for part in request.headers["user-agent"].split("; ")}
    assert parts <= {"cuda-triage", "hf_hub", "python", "unknown"}


def test_a_new_revision_costs_only_its_changes(hub, tmp_path):
    download_dataset(hub.url, tmp_path)
    revised = {
        "raw/topics_batch_1.json": DATA["raw/topics_batch_1.json"],
        "categories.json": b"[4]",
        "new.JSON": b"5",
    }
    hub.push(revised)
    hub.requests.clear()
    assert contents(download_dataset(hub.url, tmp_path)) == revised
    assert hub.downloaded() == ["categories.json", "new.JSON"]


def test_a_local_copy_that_was_altered_is_replaced(hub, tmp_path):
    folder = download_dataset(hub.url, tmp_path)
    (folder / "raw/topics_batch_1.json").write_bytes(b"[9]" * 500)
    os.utime(folder / "raw/topics_batch_1.json", (time.time() + 5,) * 2)
    assert contents(download_dataset(hub.url, tmp_path)) == DATA


@pytest.mark.parametrize("revision", ["v1", "refs/pr/1", "refs%2Fpr%2F1", None])
def test_a_revision_is_a_tag_a_ref_or_a_commit(hub, tmp_path, revision):
    commit = hub.push({"old.json": b"0"}, "v1")
    hub.refs["refs/pr/1"] = commit
    download_dataset(hub.url, tmp_path)
    assert contents(download_dataset(f"{hub.url}@{revision or commit}", tmp_path)) == {"old.json": b"0"}


def test_a_path_cannot_leave_the_folder(hub, tmp_path):
    hub.push({"../../escaped.json": b"1", f"{tmp_path}/absolute.json": b"1", "kept.json": b"2"})
    download_dataset(hub.url, tmp_path / "downloads")
    assert contents(tmp_path) == {"downloads/made-up/forum-dump/kept.json": b"2"}


def test_a_damaged_download_is_refused_and_the_next_run_goes_on(hub, tmp_path):
    hub.tampered["categories.json"] = Response(200, b"[0]")
    with pytest.raises(TriageError, match=r"categories\.json.*checksum") as raised:
        download_dataset(hub.url, tmp_path)
    assert not isinstance(raised.value, UsageError)
    hub.tampered.clear()
    hub.requests.clear()
    assert contents(download_dataset(hub.url, tmp_path)) == DATA
    assert hub.downloaded() == ["categories.json"]


def test_a_hub_that_is_down_is_a_failure_not_a_stale_copy(hub, tmp_path):
    download_dataset(hub.url, tmp_path)
    hub.answer = lambda request: Response(500)
    with pytest.raises(TriageError, match=r"Cannot download .*500") as raised:
        download_dataset(hub.url, tmp_path)
    assert raised.value.exit_status == 1


def test_a_changed_file_that_the_hub_fails_to_send_is_not_read_stale(hub, tmp_path):
    download_dataset(hub.url, tmp_path)
    hub.push(DATA | {"categories.json": b"[4]"})
    answer = hub.answer
    hub.answer = lambda request: Response(500) if "/resolve/" in request.path else answer(request)
    with pytest.raises(TriageError, match=r"categories\.json") as raised:
        download_dataset(hub.url, tmp_path)
    assert not isinstance(raised.value, UsageError)


@pytest.mark.parametrize("status", [401, 403])
@pytest.mark.parametrize("route", ["/revision/", "/tree/", "/resolve/"])
def test_a_refusal_names_the_token_and_is_not_worth_a_retry(hub, tmp_path, status, route):
    answer = hub.answer
    refusal = Response(status, headers={"X-Error-Message": "Invalid credentials in Authorization header"})
    hub.answer = lambda request: refusal if route in request.path else answer(request)
    with pytest.raises(UsageError, match="HF_TOKEN"):
        download_dataset(hub.url, tmp_path)


def test_wrong_requests_name_their_cause(hub, tmp_path):
    with pytest.raises(UsageError, match="no dataset"):
        download_dataset("hf://datasets/made-up/other", tmp_path)
    with pytest.raises(UsageError, match="no such revision"):
        download_dataset(f"{hub.url}@v9", tmp_path)
    hub.is_gated = True
    with pytest.raises(UsageError, match="gated"):
        download_dataset(hub.url, tmp_path)
    hub.push(OTHER)
    with pytest.raises(UsageError, match="no JSON files"):
        download_dataset(hub.url, tmp_path)


def test_the_missing_extra_is_named(hub, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(UsageError, match=r"needs the hub extra"):
        download_dataset(hub.url, tmp_path)


@pytest.mark.parametrize(
    "url", ["hf://a/b", "hf://datasets/a", "hf://datasets/../b", "hf://datasets/a/b/c", "hf://datasets/a/b@"]
)
def test_malformed_urls(url):
    with pytest.raises(UsageError, match="OWNER/NAME"):
        parse_dataset_url(url)


@pytest.mark.parametrize(
    ("page", "revision"),
    [("", ""), ("/", ""), ("?row=3", ""), ("/viewer/default/train", ""), ("/tree/v1", "@v1")],
)
def test_the_address_of_a_datasets_page_is_not_crawled(page, revision):
    found = sort_sources([f"https://huggingface.co/datasets/made-up/dump{page}"])
    assert found == Sources([], [], [f"hf://datasets/made-up/dump{revision}"])
