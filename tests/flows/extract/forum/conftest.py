import pytest

from cuda_triage.flows.extract.forum.credentials import HOST_VARIABLE, KEY_VARIABLE, USERNAME_VARIABLE
from tests.support.crawling import Crawler
from tests.support.fake_forum import FakeForum
from tests.support.loopback import LoopbackServer


@pytest.fixture(autouse=True)
def _no_key(monkeypatch):
    for name in (KEY_VARIABLE, USERNAME_VARIABLE, HOST_VARIABLE):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def _no_certificates(monkeypatch, tmp_path):
    """Loading them would take longer than most crawls here, none of which uses https."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))


@pytest.fixture
def forum():
    with FakeForum() as server:
        yield server


@pytest.fixture
def elsewhere():
    """Another server, which no crawl may reach."""
    with LoopbackServer() as server:
        yield server
    assert server.requests == []


@pytest.fixture
def crawl(forum):
    return Crawler(forum)
