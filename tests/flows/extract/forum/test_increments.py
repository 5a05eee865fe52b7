"""Crawls into a real store, through the real pipeline."""

import shutil
from datetime import UTC, datetime
from functools import partial

import pytest

from cuda_triage.flows.extract.forum import crawl as crawl_module
from cuda_triage.schemas.faults import TriageError
from tests.support import fake_forum_faults as faults
from tests.support import stores
from tests.support.crawling import Crawler, FakeTime, observed_rows


class LiveStore:
    def __init__(self, forum, folder):
        self.forum = forum
        self.folder = folder
        self.data = folder / "data"

    def crawl(self, **options):
        self.forum.requests.clear()
        return stores.load(self.data, self.forum.url, **{"refresh_share": 0} | options)

    def rehearse(self, **options):
        """Crawl against the published warehouse but into memory, which saves building another."""
        crawler = Crawler(self.forum)
        crawler.inbox.warehouse = self.data / "warehouse.duckdb"
        return crawler(**{"refresh_share": 0} | options)

    def load_dump(self, data=None, **cut):
        dump = self.forum.write_dump(self.folder / "dump.json", **cut)
        stores.load(data or self.data, dump, forum=self.forum.url, captured_at=datetime.now(UTC).isoformat())

    def assert_equals_a_fresh_dump(self):
        self.load_dump(self.folder / "expected")
        assert observed_rows(self.data) == observed_rows(self.folder / "expected")
        shutil.rmtree(self.folder / "expected")

    def column(self, sql):
        return [value for (value,) in stores.query(self.data, sql)]

    def gone(self):
        return self.column("select topic_id from topics where gone_at is not null order by topic_id")


@pytest.fixture
def store(forum, tmp_path, monkeypatch):
    without_waiting = partial(crawl_module.crawl_forum, limits=FakeTime().limits())
    monkeypatch.setattr(crawl_module, "crawl_forum", without_waiting)
    return LiveStore(forum, tmp_path)


def test_a_crawl_with_faults_on_gives_the_rows_of_the_files(forum, store):
    forum.ignored, forum.page_size, forum.last_page, forum.mega_topic_posts = {"per_page"}, 5, 1, 60
    forum.has_lazy_categories, forum.original_cookie = True, "automatically_translate=false"
    quiet = forum.add_category("quiet", is_muted=True)
    for n in range(6):
        forum.add_category(f"empty-{n}", parent_id=quiet.id)
    topics = forum.add_topics(24) + forum.add_topics(
        3, category_id=forum.add_category("sub", parent_id=quiet.id).id
    )
    topics[0].is_pinned = topics[1].has_muted_tag = True
    topics[2].posts[0].user_id = None
    topics[3].posts[1].extra = {"primary_group_id": 41, "reviewable_id": 0, "trust_level": "two"}
    answered_last = forum.add_topic(posts=21, accepted=21, category_id=quiet.id)
    forum.add_topic(posts=70)
    forum.inject("latest", faults.nginx_throttle(), skip=1)
    forum.inject("/t/11", faults.plain_throttle(9), times=2)
    forum.inject("posts.json", faults.api_throttle(39))
    forum.inject("/t/105", faults.overloaded(), times=2)
    forum.inject("/t/106", faults.cut_off())

    summary = store.crawl()

    store.assert_equals_a_fresh_dump()
    assert store.column("select count(*) from topics where is_complete") == [29]
    assert store.column("select topic_id from topic_outcomes where outcome = 'accepted'") == [answered_last.id]
    slugs = [category.slug for category in forum.categories.values()]
    assert store.column("select slug from categories order by category_id") == slugs
    assert (summary.counts.requests, summary.counts.requests_throttled) == (len(forum.requests), 4)
    assert summary.counts.records_quarantined == 0


@pytest.mark.parametrize("counts_small_actions", [True, False])
def test_with_nothing_changed_a_crawl_costs_the_listings_and_the_refresh_share(forum, store, counts_small_actions):
    forum.counts_small_actions = counts_small_actions
    for topic in forum.add_topics(16):
        forum.close(topic)
    forum.add_topic(posts=45, accepted=30)
    forum.add_topic(has_muted_tag=True)
    forum.categories[1].definition_topic_id = forum.add_topic().id
    forum.add_topic(tags=(), is_closed=True).posts[1].likes = 3
    store.crawl()

    store.rehearse()
    assert not any("/t/" in request.path for request in forum.requests)

    store.crawl(refresh_share=0.5)
    refreshed = set(forum.topics_requested())
    assert len(refreshed) == 10
    assert store.column("select count(*) from topics where observed_at > fetched_at") == [10]
    store.rehearse(refresh_share=0.5)
    assert refreshed | set(forum.topics_requested()) >= set(forum.topics) - {101}


def test_a_higher_post_number_alone_shows_a_change(forum, store):
    topic = forum.add_topic(posts=3)
    store.crawl()
    topic.posts[-1].number += 1
    forum.add_topic()
    forum.inject(f"/t/{topic.id}", faults.html_page(500), times=None)
    assert "101 (HTTP 500" in store.crawl().warnings[0]
    assert store.column("select count(*) from topics where observed_at > fetched_at") == [0]


def test_every_kind_of_change_arrives_and_nothing_else_is_fetched(forum, store):
    solved, unaccepted, replied, source, destination, trimmed, liked, retitled, retagged, moved, closed = (
        changed := forum.add_topics(11, posts=23)
    )
    unaccepted.accepted = 22
    edited_and_bumped, *_, fetched_first = forum.add_topics(5)
    store.crawl()

    solved.accepted, unaccepted.accepted = 22, None
    forum.reply(replied)
    forum.move_post(source.posts[21], source, destination)
    del trimmed.posts[5]
    liked.posts[22].likes = 1
    retitled.title, retagged.tags, closed.is_closed = "Made-up new title", ("nccl",), True
    moved.category_id = forum.add_category("vision").id
    for topic in (edited_and_bumped, fetched_first):
        forum.edit(topic.posts[-1], "<p>Edited.</p>")
    edited_and_bumped.bumped_at = datetime.now(UTC)
    changed += [edited_and_bumped, fetched_first, forum.add_topic()]
    forum.has_new_shapes = True
    store.crawl(refresh_share=0.01)

    assert sorted(forum.topics_requested()) == [topic.id for topic in changed]
    store.assert_equals_a_fresh_dump()
    assert store.column("select topic_id from topics where accepted_post_number = 22") == [solved.id]


def test_a_store_seeded_from_a_dump_fetches_only_what_the_dump_lacks(forum, store):
    _, solved, deleted, *_ = forum.add_topics(6)
    cut_short = forum.add_topic(posts=30, accepted=25)
    store.load_dump(posts_a_topic=20)
    solved.accepted = 2
    forum.delete(deleted)
    new = forum.add_topic()
    store.crawl()
    assert set(forum.topics_requested()) == {solved.id, deleted.id, cut_short.id, new.id}
    assert store.column("select count(*) from topics where is_complete") == [8]
    assert store.gone() == [deleted.id]


def test_a_deleted_topic_keeps_its_rows_until_it_comes_back(forum, store):
    topics = forum.add_topics(12, posts=1)
    deleted, made_private, unlisted = topics[1], topics[4], topics[7]
    forum.cache_sitemap()
    store.crawl(views=True)
    waiting = store.column("select topic_id from open_threads")
    assert deleted.id in waiting

    forum.has_detailed_404, unlisted.is_visible = True, False
    forum.delete(deleted, made_private)
    forum.inject(f"/t/{made_private.id}", faults.discourse_error(403, "invalid_access"))
    store.crawl(views=True)
    assert store.gone() == [deleted.id, made_private.id]
    assert store.column("select count(*) from posts") == [12]
    assert set(store.column("select topic_id from open_threads")) == set(waiting) - set(store.gone())

    forum.topics[deleted.id] = deleted
    store.crawl()
    assert forum.topics_requested() == [deleted.id]
    assert store.gone() == [made_private.id]


def test_an_outage_or_a_block_never_reads_as_mass_deletion(forum, store):
    topics = forum.add_topics(40, posts=1)
    store.crawl()
    forum.delete(topics[0])
    for fault in (faults.html_page(404), faults.discourse_error(404, "not_found"), faults.crawler_blocked()):
        forum.inject("/t/", fault, times=None)
        with pytest.raises(TriageError, match="not serving"):
            store.rehearse()
        forum.heal()
    assert store.rehearse().gone == 1

    forum.delete(*topics[1:25])
    summary = store.rehearse()
    assert (summary.gone, len(forum.topics_requested())) == (0, 12)
    assert "About 25 of 40 stored topics have vanished" in summary.warnings[0]
    assert store.rehearse(accept_deletions=True).gone == 25

    forum.delete(*topics[25:])
    assert store.rehearse().gone == 0


def test_a_topic_that_was_not_looked_for_is_not_taken_for_gone(forum, store):
    outside = forum.add_topics(3)
    never_listed = forum.add_topic(has_muted_tag=True)
    vision = forum.add_category("vision")
    deleted, moved_out, *kept = forum.add_topics(5, category_id=vision.id)
    store.crawl()

    forum.inject(f"/t/{never_listed.id}", faults.html_page(404))
    summary = store.rehearse(refresh_share=1)
    assert (summary.gone, summary.failed) == (0, {str(never_listed.id): "HTTP 404"})

    forum.delete(deleted, outside[0])
    moved_out.category_id = 1
    assert store.rehearse(since=kept[-1].created_at, refresh_share=1).gone == 0
    assert forum.topics_requested() == [kept[-1].id]
    assert store.rehearse(categories=("vision",)).gone == 1
    assert set(forum.topics_requested()) == {deleted.id, moved_out.id}


def test_topics_that_are_always_due_do_not_starve_the_rest(forum, store):
    solved, disagreeing, invalid = forum.add_topics(3)
    disagreeing.extra, invalid.extra = {"like_count": 9}, {"created_at": "never"}
    store.crawl()
    assert store.column("select topic_id from quarantine") == [invalid.id]

    solved.accepted = 2
    store.crawl(max_topics=1)
    assert forum.topics_requested() == [disagreeing.id]
    store.rehearse(max_topics=1)
    assert forum.topics_requested() == [solved.id]
    store.rehearse()
    assert forum.topics_requested() == [solved.id, disagreeing.id, invalid.id]


def test_a_change_whose_fetch_failed_is_tried_next_time(forum, store):
    short, long, _ = forum.add_topic(), forum.add_topic(posts=25), forum.add_topic()
    store.crawl()
    short.accepted, long.posts[24].likes = 2, 1
    forum.inject(r"/t/101|posts\.json", faults.overloaded(), times=None)
    assert "to be tried again next time: 2" in store.crawl().warnings[0]
    forum.heal()
    assert store.rehearse().fetched == {"changed": 2}
