from datetime import UTC, datetime, timedelta

import pytest

from cuda_triage.schemas.faults import TriageError, UsageError
from tests.support import fake_forum_faults as faults
from tests.support.crawling import Crawler
from tests.support.fake_forum import FakeForum
from tests.support.fake_forum_content import EPOCH
from tests.support.loopback import Response

NO_CATEGORIES = {"/categories.json", "/site.json"}


@pytest.fixture
def old_forum(forum):
    """Pages of five whatever is asked, and no sitemap to fall back on."""
    forum.ignored, forum.page_size, forum.has_sitemap = {"per_page"}, 5, False
    return forum


def test_a_new_server_is_listed_a_hundred_at_a_time(forum, crawl):
    forum.add_topics(130)
    summary = crawl()
    assert len(forum.listings_requested()) == 2
    assert crawl.has_every_topic()
    assert (summary.topics_found, summary.topics_reported, summary.warnings) == (130, 130, [])
    assert ("Listing topics", 100, 130) in crawl.inbox.progress
    assert crawl.inbox.progress[-1] == ("Fetching topics", 130, 130)


@pytest.mark.parametrize("topics", [0, 4, 5, 10, 12])
def test_a_server_that_ignores_per_page(old_forum, crawl, topics):
    old_forum.add_topics(topics)
    assert crawl().warnings == []
    assert crawl.has_every_topic()


@pytest.mark.parametrize(
    ("topics", "ignored"),
    [(18, {"before"}), (47, set()), (47, {"ascending"})],
    ids=["both ends", "windows", "one way"],
)
def test_topics_beyond_the_page_cap_are_found(old_forum, crawl, topics, ignored):
    old_forum.last_page, old_forum.closed_routes = 1, NO_CATEGORIES
    old_forum.ignored |= ignored
    old_forum.add_topics(topics)
    summary = crawl()
    assert crawl.has_every_topic()
    assert summary.is_listing_whole
    assert summary.warnings == []


def test_categories_reach_what_latest_cannot(old_forum, crawl):
    old_forum.last_page = 1
    old_forum.ignored |= {"before"}
    for slug in ("vision", "audio", "text"):
        old_forum.add_topics(16, category_id=old_forum.add_category(slug).id)[8].is_pinned = True
    assert crawl().warnings == []
    assert crawl.has_every_topic()


@pytest.mark.parametrize(
    ("closed", "warning"),
    [(set(), "Coverage is short: found 20 of the 30 topics"), (NO_CATEGORIES, "Coverage may be short")],
)
def test_short_coverage_is_reported(old_forum, crawl, closed, warning):
    old_forum.last_page, old_forum.closed_routes = 1, closed
    old_forum.ignored |= {"before"}
    old_forum.add_topics(30)
    summary = crawl()
    assert summary.warnings[0].startswith(warning)
    assert "only 2 pages" in summary.warnings[0]
    assert not summary.is_listing_whole


def test_the_sitemap_fills_in_what_listings_cannot_reach(old_forum, crawl):
    old_forum.last_page, old_forum.has_sitemap, old_forum.sitemap_page_size = 0, True, 7
    old_forum.ignored |= {"before"}
    old_forum.add_topics(30)
    assert "20 topics are known from the sitemap alone" in crawl().warnings[0]
    assert crawl.has_every_topic()


def test_a_server_that_ignores_paging_is_not_read_for_ever(old_forum, crawl):
    old_forum.ignored |= {"page", "before"}
    old_forum.add_topics(30)
    assert "repeats the same page" in crawl().warnings[0]


def test_a_page_that_keeps_failing_is_reached_from_the_other_end(old_forum, crawl):
    old_forum.add_topics(23)
    old_forum.inject("ascending=false.*&page=2", faults.html_page(500), times=None)
    assert crawl().warnings == []
    assert crawl.has_every_topic()


def test_an_outage_during_the_listing_fails_the_crawl(old_forum, crawl):
    for slug in ("vision", "audio", "text"):
        old_forum.add_topics(8, category_id=old_forum.add_category(slug).id)
    old_forum.inject("latest|/c/", faults.overloaded(), skip=1, times=None)
    with pytest.raises(TriageError, match=r"Cannot list .* HTTP 503"):
        crawl()


@pytest.mark.parametrize("change", ["bump", "delete", "create"])
def test_pages_that_shift_during_the_listing_lose_nothing(old_forum, crawl, change):
    old_forum.closed_routes = NO_CATEGORIES
    topics = old_forum.add_topics(17)

    def shift(request):
        if change == "bump":
            old_forum.reply(topics[0])
        elif change == "delete":
            old_forum.delete(*topics[-2:])
        else:
            old_forum.add_topic()

    old_forum.inject("page=1(?!0)", shift)
    crawl()
    assert crawl.inbox.topic_ids() == [topic.id for topic in topics if topic.id in old_forum.topics]


def test_muted_categories_and_definition_topics_are_found_without_a_sitemap(old_forum, crawl):
    old_forum.add_topics(3)
    muted = old_forum.add_category("quiet", is_muted=True)
    muted.definition_topic_id = old_forum.add_topics(7, category_id=muted.id)[0].id
    assert crawl().warnings == []
    assert crawl.has_every_topic()


def test_topics_with_muted_tags_come_from_the_sitemap(forum, crawl):
    forum.add_topics(2)
    forum.add_topic(has_muted_tag=True)
    forum.cache_sitemap()
    forum.delete(forum.topics[101])
    forum.reply(forum.add_topic(has_muted_tag=True))
    assert crawl().warnings == []
    assert crawl.has_every_topic()


@pytest.mark.parametrize(
    "reply",
    [
        faults.html_page(500),
        Response(200, b"<urlset><url>"),
        Response(200, b'<!DOCTYPE a [<!ENTITY b "c">]><urlset>&b;</urlset>'),
    ],
)
def test_a_broken_sitemap_is_a_warning(forum, crawl, reply):
    forum.add_topics(2)
    forum.inject("sitemap_1", reply, times=None)
    assert "sitemap could not be read" in crawl().warnings[0]
    assert crawl.has_every_topic()


def test_a_forum_in_a_subfolder():
    with FakeForum("/talk") as forum:
        forum.ignored, forum.page_size = {"per_page"}, 5
        forum.add_topics(7)
        forum.add_topic(posts=25, category_id=forum.add_category("quiet", is_muted=True).id)
        forum.add_topic(has_muted_tag=True)
        crawl = Crawler(forum)
        assert crawl().warnings == []
    assert crawl.has_every_topic()
    assert [r.path for r in forum.requests if not r.path.startswith("/talk/")] == ["/robots.txt"]


@pytest.mark.parametrize("name", ["vision", "Vision", "2"])
def test_a_category_brings_its_subcategories(forum, crawl, name):
    forum.closed_routes = {"/site.json"}
    parent = forum.add_category("vision")
    child = forum.add_category("detection", parent_id=parent.id)
    muted_child = forum.add_category("quiet", parent_id=parent.id, is_muted=True)
    forum.add_topics(2)
    wanted = [forum.add_topic(category_id=category.id).id for category in (parent, child, muted_child)]
    assert crawl(categories=(name,)).warnings == []
    assert crawl.inbox.topic_ids() == wanted


@pytest.mark.parametrize("name", ["parent-22", "general/child-5", "general/child-21/grandchild"])
def test_categories_that_load_lazily(forum, crawl, name):
    forum.has_lazy_categories = True
    made = [forum.add_category(f"parent-{n}") for n in range(23)]
    made += [forum.add_category(f"child-{n}", parent_id=1) for n in range(22)]
    made.append(forum.add_category("grandchild", parent_id=made[-1].id))
    topics = {category.slug: forum.add_topic(category_id=category.id) for category in made}
    crawl(categories=(name,))
    assert crawl.inbox.topic_ids() == [topics[name.split("/")[-1]].id]


def test_categories_that_all_come_at_once_are_not_asked_for_again(forum, crawl):
    for n in range(22):
        forum.add_category(f"child-{n}", parent_id=1)
    crawl()
    assert [request.path for request in forum.requests].count("/categories.json") == 1


def test_a_category_that_opens_on_its_top_topics_is_listed_in_full(forum, crawl):
    forum.add_topics(12, category_id=forum.add_category("vision", default_view="top").id)
    assert crawl(categories=("vision",)).warnings == []
    assert crawl.has_every_topic()


def test_an_unknown_category_lists_the_known_ones(forum, crawl):
    forum.add_category("detection", parent_id=1)
    with pytest.raises(UsageError, match=r"no category visoin\. It has: general, general/detection\."):
        crawl(categories=("visoin",))


def test_a_category_that_redirects_to_a_page_without_json(old_forum, crawl):
    old_forum.add_topics(12)
    old_forum.categories[1].default_view = "hot"
    old_forum.inject("latest|/c/", lambda request: setattr(old_forum.categories[1], "slug", "renamed"))
    assert crawl(categories=("general",)).warnings == []
    assert crawl.has_every_topic()


def test_since_goes_by_bumps_and_reads_past_pinned_topics(old_forum, crawl):
    topics = old_forum.add_topics(40)
    for topic in topics[:6]:
        topic.is_pinned = True
    for topic in topics[10:16]:
        topic.bumped_at = datetime.now(UTC)
    summary = crawl(since=topics[-3].created_at.replace(tzinfo=None))
    assert crawl.inbox.topic_ids() == [topic.id for topic in topics[10:16] + topics[-3:]]
    assert len(old_forum.listings_requested()) == 5
    assert summary.warnings == []


def test_since_sees_a_topic_that_is_bumped_during_the_listing(old_forum, crawl):
    topics = old_forum.add_topics(12)
    old_forum.inject("page=1(?!0)", lambda request: old_forum.reply(topics[0]) and None)
    crawl(since=EPOCH - timedelta(days=1))
    assert crawl.has_every_topic()


def test_max_topics_takes_the_newest_and_lists_no_more_than_it_needs(old_forum, crawl):
    topics = old_forum.add_topics(200)
    summary = crawl(max_topics=4)
    assert crawl.inbox.topic_ids() == [topic.id for topic in topics[-4:]]
    assert len(old_forum.listings_requested()) == 5
    assert summary.warnings == []
    assert "Run again for more" in summary.lines()[-1]


def test_topics_that_fail_do_not_use_up_max_topics(forum, crawl):
    forum.add_topics(12)
    forum.inject(r"/t/1(0[6-9]|1\d)", faults.html_page(500), times=None)
    assert len(crawl(max_topics=2).failed) == 7
    assert crawl.inbox.topic_ids() == [104, 105]
