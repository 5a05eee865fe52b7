import gzip
import logging
from itertools import count

import pytest

from cuda_triage.flows.extract.forum.credentials import HOST_VARIABLE, KEY_VARIABLE, USERNAME_VARIABLE
from cuda_triage.schemas.faults import TriageError, UsageError
from tests.support import fake_forum_faults as faults
from tests.support.crawling import Crawler
from tests.support.fake_forum import FakeForum, sitemap
from tests.support.loopback import Response, json_response, redirect

KEY = "made-up-key-0123456789"
TOPIC = r"/t/102\.json"
HTTP_DATES = {"Date": "Mon, 02 Jan 2023 09:00:00 GMT", "Retry-After": "Mon, 02 Jan 2023 09:02:00 GMT"}


@pytest.fixture(autouse=True)
def _topics(forum):
    forum.add_topics(3)


@pytest.fixture
def with_key(forum, monkeypatch):
    forum.api_key = KEY
    monkeypatch.setenv(KEY_VARIABLE, KEY)


@pytest.mark.parametrize(("options", "gap"), [({}, 0.5), ({"rate": 0.25}, 4)])
def test_requests_are_spaced_and_name_the_tool(forum, crawl, options, gap):
    summary = crawl(**options)
    assert crawl.time.sleeps == [gap] * (len(forum.requests) - 1)
    assert all(request.headers["user-agent"].startswith("cuda-triage/") for request in forum.requests)
    assert summary.requests == crawl.inbox.sent == len(forum.requests)


@pytest.mark.parametrize(("options", "gap"), [({}, 2), ({"rate": 2}, 0.5)])
def test_a_key_leaves_half_of_the_forums_allowance_unless_told_otherwise(crawl, with_key, options, gap):
    crawl(**options)
    assert set(crawl.time.sleeps) == {gap}


def test_an_operator_can_slow_the_crawler_down(forum, crawl):
    forum.slowed_crawler = "cuda-triage"
    crawl()
    assert set(crawl.time.pauses()) == {60}
    assert crawl.has_every_topic()


@pytest.mark.parametrize("cookie", ["content-localization-show-original=true", "automatically_translate=false"])
def test_posts_come_in_their_authors_words(forum, crawl, cookie):
    forum.original_cookie = cookie
    forum.add_topic(posts=25)
    assert crawl().warnings == []
    assert crawl.has_every_topic()
    assert "Traduction" not in repr(crawl.inbox.replies())


@pytest.mark.parametrize("translated_post", [0, 24])
def test_a_translation_that_comes_all_the_same_is_not_stored(forum, crawl, translated_post):
    topic = forum.add_topic(posts=25)
    topic.posts[translated_post].extra = {"cooked": "<p>Traduction inventée.</p>", "is_localized": True}
    assert "translation" in crawl().failed[str(topic.id)]
    assert "Traduction" not in repr(crawl.inbox.replies())


@pytest.mark.parametrize(
    ("throttle", "wait"),
    [
        (faults.nginx_throttle(), 10),
        (faults.plain_throttle(7), 7),
        (faults.plain_throttle(5400), 5400),
        (faults.plain_throttle("soon"), 10),
        (faults.plain_throttle("nan"), 10),
        (faults.api_throttle(39), 39),
        (json_response({"extras": {"wait_seconds": 39}}, 429, **{"Retry-After": 2}), 39),
        (Response(429, headers=HTTP_DATES), 120),
    ],
)
def test_every_form_of_429_is_waited_out_in_full(forum, crawl, throttle, wait):
    forum.inject(TOPIC, throttle)
    summary = crawl()
    assert crawl.time.pauses() == [wait]
    assert crawl.has_every_topic()
    assert summary.requests_throttled == crawl.inbox.throttled == 1


def test_a_throttled_read_of_later_posts_goes_on(forum, crawl):
    topic = forum.add_topic(posts=65)
    forum.inject("posts.json", faults.api_throttle(39), skip=1)
    crawl()
    assert crawl.time.pauses() == [39]
    assert crawl.inbox.post_numbers(topic.id) == list(range(1, 66))


@pytest.mark.parametrize(
    ("throttle", "cause"), [(faults.nginx_throttle(), "lower --rate"), (faults.plain_throttle(10**6), "278 hours")]
)
def test_throttling_without_end_stops_the_crawl_and_keeps_its_work(forum, crawl, throttle, cause):
    forum.inject(TOPIC, throttle, times=None)
    with pytest.raises(TriageError, match=cause):
        crawl()
    assert crawl.inbox.topic_ids() == [103]


@pytest.mark.parametrize("fault", [faults.overloaded(), faults.html_page(502), faults.cut_off()])
def test_passing_faults_are_retried_with_backoff(forum, crawl, fault):
    forum.inject(TOPIC, fault, times=3)
    assert crawl().warnings == []
    assert crawl.time.pauses() == [1, 4, 16]
    assert crawl.has_every_topic()


def test_a_timeout_is_retried(forum, crawl):
    crawl.limits = {"silence_seconds": 0.3}
    forum.inject(TOPIC, Response(delay=5))
    crawl()
    assert forum.topics_requested().count(102) >= 2
    assert crawl.has_every_topic()


def test_a_reply_that_takes_too_long_in_all_is_given_up(crawl):
    crawl.limits = {"clock": count(step=1000).__next__}
    with pytest.raises(TriageError, match="timed out"):
        crawl()


def test_a_503_may_name_its_wait(forum, crawl):
    forum.inject(TOPIC, Response(503, headers={"Retry-After": 90}))
    crawl()
    assert crawl.time.pauses() == [90]


@pytest.mark.parametrize(
    ("reply", "requests", "cause"),
    [
        (faults.overloaded(), 4, "HTTP 503, 4 times"),
        (faults.html_page(200), 1, "not a topic"),
        (Response(200, b"[" * 9000), 1, "not a topic"),
        (Response(200, b" " * 20_000), 1, "larger than"),
        (Response(200, gzip.compress(b" " * 10**6), {"Content-Encoding": "gzip"}), 1, "larger than"),
        (Response(200, b"", {"Content-Encoding": "gzip, gzip"}), 1, "packed"),
        (redirect("/t/102.json"), 6, "too many redirects"),
        (redirect("http://[broken"), 1, "malformed"),
    ],
)
def test_one_failing_topic_is_reported_and_the_rest_arrive(forum, crawl, reply, requests, cause):
    crawl.limits = {"reply_bytes": 10_000}
    forum.inject(TOPIC, reply, times=None)
    summary = crawl()
    assert forum.topics_requested().count(102) == requests
    assert crawl.inbox.topic_ids() == [101, 103]
    assert cause in summary.failed["102"]
    assert "102 (" in summary.warnings[0]


def test_robots_rules_are_obeyed_with_their_wildcards(forum, crawl):
    forum.robots = "User-agent: *\nDisallow: /t/*2.json$\nDisallow: /sitemap\n"
    summary = crawl()
    assert forum.topics_requested() == [103, 101]
    assert not any("sitemap" in request.path for request in forum.requests)
    assert summary.warnings == ["Topics left out because robots.txt disallows them: 1."]


def test_robots_rules_apply_after_a_redirect(forum, crawl):
    forum.inject(TOPIC, redirect("/admin/page"))
    crawl()
    assert not any("admin" in request.path for request in forum.requests)


def test_a_robots_file_that_bans_the_tool_ends_the_crawl(forum, crawl):
    forum.robots = "User-agent: *\nAllow: /\n\nUser-agent: cuda-triage\nDisallow: /\n"
    with pytest.raises(TriageError, match=r"robots\.txt disallows"):
        crawl()
    assert [request.path for request in forum.requests] == ["/robots.txt"]


def test_a_robots_file_that_bans_all_topics_is_a_failure(forum, crawl):
    forum.robots = "User-agent: *\nDisallow: /t/\n"
    with pytest.raises(TriageError, match="disallows its topics"):
        crawl()


def test_crawl_delay_overrides_a_faster_rate(forum, crawl):
    forum.robots = "User-agent: *\nCrawl-delay: 3\n"
    crawl(rate=100)
    assert set(crawl.time.sleeps) == {3}


def test_a_missing_robots_file_allows_all_and_an_unreachable_one_nothing(forum, crawl):
    forum.robots = None
    crawl()
    assert crawl.has_every_topic()
    forum.inject("robots", faults.overloaded(), times=None)
    with pytest.raises(TriageError, match=r"robots\.txt cannot be read: HTTP 503"):
        crawl()
    assert {request.path for request in forum.requests} == {"/robots.txt"}


def test_a_forum_that_is_not_running():
    with FakeForum() as stopped:
        pass
    with pytest.raises(TriageError, match="no connection"):
        Crawler(stopped)()


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (faults.crawler_blocked(), "refuses this client"),
        (faults.discourse_error(403, "not_logged_in"), KEY_VARIABLE),
        (faults.html_page(200), "root of a Discourse forum"),
        (faults.html_page(404), "subfolder"),
    ],
)
def test_a_forum_that_cannot_be_listed_says_why(forum, crawl, reply, advice):
    forum.inject("json", reply, times=None)
    with pytest.raises(TriageError, match=advice):
        crawl()
    assert crawl.inbox.batches == []


def test_empty_credentials_are_not_sent(forum, crawl, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, " ")
    monkeypatch.setenv(USERNAME_VARIABLE, "")
    crawl()
    assert crawl.has_every_topic()
    assert not any(name.startswith("api-") for request in forum.requests for name in request.headers)


def test_the_key_opens_a_closed_forum_and_is_kept_nowhere(forum, crawl, with_key, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv(USERNAME_VARIABLE, "reader")
    forum.is_login_required = True
    forum.topics[101].extra = {"echo": KEY}
    forum.inject(TOPIC, faults.discourse_error(400, f"bad key {KEY}"))
    summary = crawl()
    assert crawl.inbox.topic_ids() == [101, 103]
    assert "api-key" not in forum.requests[0].headers
    assert {(r.headers["api-key"], r.headers["api-username"]) for r in forum.requests[1:]} == {(KEY, "reader")}
    assert KEY not in caplog.text + repr(summary) + repr(crawl.inbox.replies()) + repr(
        [r.target for r in forum.requests]
    )


def test_nothing_that_the_server_says_leads_to_another_host(forum, crawl, with_key, elsewhere):
    rows = [forum.row_json(topic) for topic in forum.topics.values()]
    more = f"{elsewhere.origin}/latest?page=1"
    forum.inject("latest", json_response({"topic_list": {"topics": rows, "more_topics_url": more}}))
    forum.inject(TOPIC, redirect(f"{elsewhere.origin}/t/102.json?key={KEY}", 302))
    entries = [
        f"<sitemap><loc>{elsewhere.origin}/sitemap_1.xml</loc></sitemap>",
        f"<url><loc>{elsewhere.origin}/t/made-up/999</loc></url>",
    ]
    forum.inject("sitemap", sitemap("sitemapindex", entries))
    summary = crawl()
    assert "leads away from the forum" in summary.failed["102"]
    assert forum.topics_requested() == [103, 102, 101]
    assert KEY not in repr(summary)


def test_a_forum_that_has_moved_is_not_followed(forum, crawl, elsewhere):
    forum.inject("", redirect(f"{elsewhere.origin}/robots.txt"), times=None)
    with pytest.raises(TriageError, match=f"{elsewhere.origin}.*give its new one"):
        crawl()


def test_a_key_tied_to_a_host_goes_to_no_other(forum, crawl, with_key, monkeypatch):
    monkeypatch.setenv(HOST_VARIABLE, "forum.example")
    with pytest.raises(UsageError, match=r"is for forum\.example"):
        crawl()
    assert forum.requests == []


def test_a_malformed_key_is_refused_without_showing_it(crawl, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, f"{KEY}\nsecond line")
    with pytest.raises(UsageError, match="malformed") as raised:
        crawl()
    assert KEY not in str(raised.value)
