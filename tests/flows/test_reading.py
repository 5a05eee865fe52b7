"""`read`, against a stand-in server and through batch files."""

import json
import shutil
import time

import httpx
import pytest

from cuda_triage.flows.cli import read as command
from cuda_triage.flows.cli.evaluate import evaluate
from cuda_triage.flows.extract.model_options import KEY_VARIABLE
from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.warehouse import lookup
from cuda_triage.warehouse.answers.handbook import write_handbook
from cuda_triage.warehouse.answers.scope import Scope
from tests.flows.test_weekly_work import OOM, asked
from tests.support.fake_model import ADVICE, ANSWER, ATTEMPT, FakeModel, completion, refusal, topic_of
from tests.support.forum import write_lines
from tests.support.loopback import Response, json_response
from tests.support.stores import all_rows, load, query, read, rebuild

GPU_TOPICS = list(range(1, 15))
REPLIES = (ADVICE, "Mm, blue skies.")


def read_by_model(data):
    return [id_ for (id_,) in query(data, "select topic_id from topic_outcomes where read_by = 'big' order by 1")]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """Topics from 5 on have an accepted answer, and 20 is not about GPUs."""
    folder = tmp_path_factory.mktemp("first")
    topics = [asked(id_, OOM, *REPLIES) for id_ in GPU_TOPICS[:4]]
    topics += [
        asked(id_, OOM, ADVICE, "That fixed it!", accepted_answer={"post_number": 2}) for id_ in GPU_TOPICS[4:]
    ]
    load(folder / "data", write_lines(folder / "dump", *topics, asked(20, "How do I plot?", *REPLIES)), views=True)
    return folder / "data"


@pytest.fixture
def data(first, tmp_path):
    return shutil.copytree(first, tmp_path / "data", symlinks=True)


@pytest.fixture
def server():
    with FakeModel() as server:
        yield server


@pytest.fixture
def ask(data, server):
    return lambda **options: read(data, model="big", endpoint=server.endpoint, **options)


def test_the_command_reads_publishes_and_keeps_the_key_to_itself(cli_here, data, server, prefect_api, prefect_home):
    key = "sk-made-up-key"
    server.respond = lambda id_, _: refusal(400, f"Bad {key}") if id_ == 4 else json_response(completion())
    done = cli_here(
        "read", "--model", "big", "--endpoint", server.endpoint, "--data", data, env={KEY_VARIABLE: key}
    )
    assert "13 threads read, 1 failed. Tokens: 19,500 in, 1,300 out." in done.stdout, done.stderr
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {key}"}
    assert json.loads(server.requests[0].body)["response_format"]["type"] == "json_schema"
    files = [path for root in (data, prefect_home.prefect_home) for path in root.rglob("*") if path.is_file()]
    assert not [path for path in files if key.encode() in path.read_bytes()]
    assert key not in done.stdout + done.stderr + httpx.post(f"{prefect_api}/flow_runs/filter").text
    explained = cli_here("explain", "1", "--data", data).stdout
    assert "the language model big" in explained
    assert ANSWER["summary"] in " ".join(explained.split())


def test_nothing_is_paid_for_twice_and_rebuild_gives_the_same_rows(data, server, ask):
    before = all_rows(data)
    assert ask(limit=3).reading.threads_read == 3
    assert ask().counts.topics_derived == 11
    assert ask().status == "unchanged"
    assert server.topics_asked() == read_by_model(data) == GPU_TOPICS
    rows = all_rows(data)
    rebuild(data)
    assert all_rows(data) == rows != before

    with pytest.raises(UsageError, match=r"no readings by small\. Its models: big"):
        read(data, drop="small")
    read(data, drop="big")
    assert all_rows(data) == before
    ask(every_topic=True)
    assert read_by_model(data) == [*GPU_TOPICS, 20]


def test_a_command_that_no_rule_knows_is_shown_in_lookup_and_the_handbook(data, server, ask, tmp_path):
    attempts = [ATTEMPT | {"command": "run it again"}]
    server.respond = lambda *_: json_response(completion(ANSWER | {"attempts": attempts}))
    ask(views=True)
    [action] = lookup("RuntimeError: CUDA out of memory.", data).errors[0].actions
    assert (action.posted, action.kind_title) == ("run it again", "Code or command")
    write_handbook(data / "warehouse.duckdb", tmp_path / "faq", "html", Scope(), 3)
    assert "Code or command" in (tmp_path / "faq/out_of_memory.html").read_text()


def test_a_changed_thread_falls_back_until_a_run_reads_it_again(data, server, ask, tmp_path):
    ask()
    newer = asked(1, OOM, *REPLIES, "More.", age_days=40), asked(2, OOM, *REPLIES, age_days=40, views=99)
    load(data, write_lines(tmp_path / "newer", *newer))
    assert read_by_model(data) == GPU_TOPICS[1:]
    server.requests.clear()
    load(data, write_lines(tmp_path / "new", asked(15, OOM, *REPLIES)), model="big", endpoint=server.endpoint)
    assert (server.topics_asked(), read_by_model(data)) == ([1, 15], [*GPU_TOPICS, 15])


def test_a_server_that_is_down_costs_a_run_a_warning(data, server, tmp_path):
    server.respond = lambda *_: refusal(503, "Loading.")
    summary = load(data, write_lines(tmp_path / "new", asked(15, OOM)), model="big", endpoint=server.endpoint)
    assert (summary.status, summary.counts.topics) == ("published", 16)
    assert "The reading stopped. Threads that failed in a row: 10." in summary.warnings[0]


def test_a_bad_answer_costs_its_thread_only(data, server, ask):
    answers = {
        1: json_response(completion('{"outcome": "conf', "length")),
        2: json_response(completion(None, refusal="I cannot.")),
        3: json_response(completion("Solved, I think.")),
        4: json_response(completion(ANSWER | {"solution_post": 9})),
        5: refusal(400, "The request exceeds the context size."),
        6: Response(body=b"<html>"),
        7: json_response(completion(f"<think>{{?}}</think>```json\n{json.dumps(ANSWER)}\n```")),
    }
    server.respond = lambda id_, _: answers.get(id_) or json_response(completion())
    warnings = " ".join(ask().warnings)
    assert read_by_model(data) == GPU_TOPICS[6:]
    for cause in ("cut off", "refusal", "not the JSON", "post that the thread lacks", "context size", "completion"):
        assert cause in warnings
    answers.clear()
    assert ask().reading.threads_read == 6


@pytest.mark.parametrize(("status", "advice"), [(401, KEY_VARIABLE), (404, "--model"), (500, "in a row: 10")])
def test_a_fault_that_will_not_pass_stops_it_and_what_was_read_is_kept(data, server, ask, status, advice):
    server.respond = lambda id_, _: json_response(completion()) if id_ < 3 else refusal(status, "Not you.")
    with pytest.raises(TriageError, match=f"(?=.*Not you)(?=.*{advice}).*kept for the next run: 2"):
        ask(concurrency=1)
    rebuild(data)
    assert read_by_model(data) == [1, 2]


def test_it_waits_as_long_as_it_is_told_and_does_without_a_schema(server, ask):
    times = []

    def respond(_, body):
        times.append(time.monotonic())
        if len(times) == 1:
            return json_response({}, 429, **{"Retry-After": 1})
        return refusal(400, "No response_format.") if "response_format" in body else json_response(completion())

    server.respond = respond
    assert ask(limit=3, concurrency=1).reading.threads_read == 3
    assert times[1] - times[0] >= 1
    assert len(times) == 5


def test_results_come_in_any_order_in_parts_or_twice(data, tmp_path, capsys):
    command.read(model="big", requests=tmp_path / "requests", data=data)
    assert "14 threads to read: about" in capsys.readouterr().out
    requests = [json.loads(line) for line in (tmp_path / "requests").read_text().splitlines()]
    assert all(each["custom_id"].startswith(f"{topic_of(each['body'])}-") for each in requests)
    results = [{"custom_id": each["custom_id"], "response": {"body": completion()}} for each in requests]
    failed = {"custom_id": requests[0]["custom_id"], "response": None, "error": {"message": "Expired."}}

    summary = read(data, results=[str(write_lines(tmp_path / "one", *results[:5:-1], failed, '{"custom_id": "1-'))])
    assert (summary.reading.threads_read, summary.reading.threads_failed) == (8, 1)
    assert "line 10" in summary.warnings[0]
    assert read(data, results=[str(write_lines(tmp_path / "two", *results, *results))]).reading.threads_read == 6
    assert read_by_model(data) == GPU_TOPICS
    with pytest.raises(UsageError, match="neither a response nor an error"):
        read(data, results=[str(tmp_path / "requests")])


def test_both_readers_stand_side_by_side_and_the_worse_is_named(data, server, ask, tmp_path, capsys):
    compared = query(data, "from cuda_vs_other order by all")
    wrong = {id_: {"outcome": "answered", "best_post": 3, "attempts": []} for id_ in GPU_TOPICS[4:]}
    server.respond = lambda id_, _: json_response(completion(wrong.get(id_, ANSWER)))
    warnings = " ".join(ask(views=True).warnings)
    assert "big does worse than the built-in reader at finding the accepted answer: 0% against 100%" in warnings
    checks = "select reader, topics, words_solved from label_check where scope = 'read by big' order by 1"
    assert query(data, checks) == [("big", 10, 0), ("built-in", 10, 10)]
    assert query(data, "from cuda_vs_other order by all") == compared

    evaluate(write_lines(tmp_path / "labels", {"topic_id": 1, "outcome": "confirmed"}), data, as_json=True)
    [both] = json.loads(capsys.readouterr().out)["readers"]
    recall = [
        [each["value"] for each in both[side] if each["name"] == "solved recall"]
        for side in ("measures", "built_in")
    ]
    assert recall == [[1], [0]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "big"}, "Give one of"),
        ({"endpoint": "http://localhost/v1"}, "Name the model"),
        ({"model": "big", "endpoint": "localhost:8000"}, "not an address"),
        ({"model": "big", "endpoint": "http://me:secret@localhost/v1"}, "no password"),
    ],
)
def test_wrong_usage_is_named(first, options, cause):
    with pytest.raises(UsageError, match=cause):
        command.read(data=first, **options)
