import json
import logging

import pytest

from cuda_triage.flows.runtime.notify import WEBHOOK_VARIABLE, notify_failure
from tests.support.loopback import LoopbackServer, Response, redirect


@pytest.fixture
def webhook(monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    with LoopbackServer() as server:
        monkeypatch.setenv(WEBHOOK_VARIABLE, f"{server.origin}/hooks/made-up-secret")
        yield server
    assert not any("made-up-secret" in record.getMessage() for record in caplog.get_records("call"))


def test_the_notice_names_the_run_and_cannot_ping_a_channel(webhook, tmp_path):
    notify_failure("Blocked by <!channel> @here", run_id="run-1", data=tmp_path)
    [request] = webhook.requests
    notice = json.loads(request.body)
    assert (request.method, request.path) == ("POST", "/hooks/made-up-secret")
    assert (notice["message"], notice["run_id"]) == ("Blocked by <!channel> @here", "run-1")
    assert notice["data"] == str(tmp_path)
    assert "Blocked by &lt;!channel&gt;" in notice["text"]
    assert "@here" not in notice["text"]


def test_nothing_is_sent_unless_asked_for(webhook, monkeypatch, tmp_path):
    monkeypatch.setenv(WEBHOOK_VARIABLE, "")
    notify_failure("Failed", run_id=None, data=tmp_path)
    assert webhook.requests == []


@pytest.mark.parametrize("reply", [Response(500), redirect("/elsewhere", 302)])
def test_a_webhook_that_refuses_is_a_warning(webhook, caplog, tmp_path, reply):
    webhook.answer = lambda request: reply
    notify_failure("Failed", run_id=None, data=tmp_path)
    assert f"HTTP {reply.status}" in caplog.text
    assert len(webhook.requests) == 1


@pytest.mark.parametrize("url", ["made-up-secret", "{origin}:made-up-secret", "{origin}/made-up-secret\tand a tab"])
def test_a_malformed_address_is_a_warning(webhook, monkeypatch, caplog, tmp_path, url):
    monkeypatch.setenv(WEBHOOK_VARIABLE, url.format(origin=webhook.origin))
    notify_failure("Failed", run_id=None, data=tmp_path)
    assert WEBHOOK_VARIABLE in caplog.text
