"""What the store has already: the published warehouse, and what interrupted crawls left in the archive."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cuda_triage.flows.extract.crawl_inbox import CrawlInbox
from cuda_triage.flows.extract.forum.listing_pages import PageQuery, query_behind
from cuda_triage.flows.extract.forum.responses import (
    Json,
    ListingPage,
    TopicState,
    in_utc,
    is_topic,
    posts_in,
    read_listing,
    read_object,
    state_of_topic,
    stream_of,
)
from cuda_triage.warehouse.database import connect_read_only, statement

# An older page would hide too many of the accepted answers and likes since.
_RESUMABLE_PAGE_AGE = timedelta(hours=6)


@dataclass(frozen=True, slots=True)
class StoredTopic:
    state: TopicState
    fetched_at: datetime | None
    is_complete: bool
    gone_at: datetime | None = None
    is_unlisted: bool = False
    """Staff took it out of the listings."""
    was_listed: bool = False


@dataclass
class Stored:
    topics: dict[int, StoredTopic] = field(default_factory=dict)
    rejected_at: dict[int, datetime] = field(default_factory=dict)
    """When each topic whose newest reply is in quarantine was last tried."""
    listing_pages: dict[PageQuery, ListingPage] = field(default_factory=dict)
    resumed_topics: set[int] = field(default_factory=set)
    replies_resumed: int = 0
    erased_topics: set[int] = field(default_factory=set)

    def is_unknown(self, topic_id: int) -> bool:
        return not any(topic_id in known for known in (self.topics, self.rejected_at, self.erased_topics))


def read_stored(inbox: CrawlInbox, forum: str) -> Stored:
    stored = _published(inbox.warehouse, forum) if inbox.warehouse.exists() else Stored()
    stored.erased_topics = inbox.erased_topics
    _add_unpublished(stored, inbox)
    return stored


def _published(warehouse: Path, forum: str) -> Stored:
    with connect_read_only(warehouse) as connection:
        topics = connection.execute(statement(__file__, "stored_topics")).fetchall()
        rejected = connection.execute(statement(__file__, "rejected_topics"), {"forum": forum}).fetchall()
    stored = Stored(rejected_at={topic_id: in_utc(time) for topic_id, time in rejected})
    for topic_id, state, facts in topics:
        state["tags"] = frozenset(state["tags"])
        stored.topics[topic_id] = StoredTopic(TopicState(**_zoned(state)), **_zoned(facts))
    return stored


def _add_unpublished(stored: Stored, inbox: CrawlInbox) -> None:
    awaited: dict[int, set[int]] = {}
    arrived: set[int] = set()
    oldest_resumable = datetime.now(UTC) - _RESUMABLE_PAGE_AGE
    for record in inbox.unpublished_records():
        reply = read_object(record.data)
        if reply is None or record.fetched_at is None:
            continue
        stored.replies_resumed += 1
        fetched_at = in_utc(record.fetched_at)
        if page := read_listing(reply, fetched_at):
            if fetched_at > oldest_resumable and (query := query_behind(page)):
                stored.listing_pages.setdefault(query, page)
            continue
        arrived.update(post["id"] for post in posts_in(reply))
        if not is_topic(reply):
            continue
        earlier = stored.topics.get(reply["id"])
        if earlier and earlier.fetched_at and earlier.fetched_at > fetched_at:
            continue
        awaited[reply["id"]] = set(stream_of(reply) or ())
        stored.rejected_at.pop(reply["id"], None)
        stored.topics[reply["id"]] = StoredTopic(
            state_of_topic(reply), fetched_at, is_complete=True, is_unlisted=reply.get("visible") is False
        )
    stored.resumed_topics = set(awaited)
    for topic_id, post_ids in awaited.items():
        if not post_ids <= arrived:
            stored.topics[topic_id] = replace(stored.topics[topic_id], is_complete=False)


def _zoned(row: Json) -> Json:
    return {name: in_utc(value) if isinstance(value, datetime) else value for name, value in row.items()}
