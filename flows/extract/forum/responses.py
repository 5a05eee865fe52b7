"""Reads what steers the crawl out of the forum's replies.

Whether a record is valid is for the pipeline to judge. Here a field of the wrong type is just unknown.
"""

import json
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any, TypeVar

from cuda_triage.warehouse.raw.erasure import ERASED
from cuda_triage.warehouse.validate.shapes import objects_in
from cuda_triage.warehouse.validate.times import parse_time

Json = dict[str, Any]
T = TypeVar("T")

_LARGEST_ID = 2**63 - 1


@dataclass(frozen=True, slots=True)
class TopicState:
    """What both a listing and a topic say, and so can be compared."""

    posts_count: int | None
    highest_post_number: int | None
    last_posted_at: datetime | None
    is_solved: bool | None
    like_count: int | None
    title: str | None
    category_id: int | None
    is_closed: bool | None
    tags: frozenset[str] | None

    def contradicts(self, other: "TopicState") -> bool:
        # Since June 2026 a listing's number leaves out notices, such as that of closing; the topic's own does not.
        if (self.highest_post_number or 0) > (other.highest_post_number or 0):
            return True
        stated = ((getattr(self, name), getattr(other, name)) for name in _MUST_AGREE)
        return any(listed is not None and stored not in (listed, ERASED) for listed, stored in stated)


_MUST_AGREE = [field.name for field in fields(TopicState) if field.name != "highest_post_number"]


@dataclass(frozen=True, slots=True)
class ListedTopic:
    topic_id: int
    state: TopicState
    created_at: datetime | None
    bumped_at: datetime | None
    is_pinned: bool
    listed_at: datetime

    def is_active_since(self, since: datetime) -> bool:
        times = [time for time in (self.bumped_at, self.state.last_posted_at, self.created_at) if time]
        return not times or max(times) >= since


@dataclass(frozen=True)
class ListingPage:
    rows: list[ListedTopic]
    more_url: str | None
    """Says that the page was full. It is never requested: the crawl makes its own addresses."""


def read_object(data: bytes) -> Json | None:
    try:
        return typed(json.loads(data), dict)
    except (ValueError, RecursionError):
        return None


def typed(value: object, kind: type[T]) -> T | None:
    return value if type(value) is kind else None


def as_id(value: object) -> int | None:
    return value if type(value) is int and 0 < value <= _LARGEST_ID else None


def in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def read_listing(reply: Json, listed_at: datetime) -> ListingPage | None:
    listing = typed(reply.get("topic_list"), dict)
    if listing is None or not isinstance(listing.get("topics"), list):
        return None
    rows = [
        ListedTopic(
            topic_id=row["id"],
            state=_state(row, typed(row.get("has_accepted_answer"), bool)),
            created_at=parse_time(row.get("created_at")),
            bumped_at=parse_time(row.get("bumped_at")),
            is_pinned=row.get("pinned") is True or row.get("pinned_globally") is True,
            listed_at=listed_at,
        )
        for row in objects_in(listing["topics"])
        if as_id(row.get("id"))
    ]
    return ListingPage(rows, typed(listing.get("more_topics_url"), str) or None)


def is_topic(reply: Json) -> bool:
    return as_id(reply.get("id")) is not None and "title" in reply and "post_stream" in reply


def state_of_topic(topic: Json) -> TopicState:
    is_solved = bool(topic.get("accepted_answer") or topic.get("accepted_answers")) or any(
        post.get("accepted_answer") is True for post in posts_in(topic)
    )
    return _state({**topic, "tags": topic.get("tags") or []}, is_solved)


def posts_in(reply: Json) -> list[Json]:
    return [post for post in objects_in(_post_stream(reply).get("posts")) if as_id(post.get("id"))]


def stream_of(topic: Json) -> list[int] | None:
    """The ids of all its posts. Topics of 10,000 posts and more do not say."""
    stream = typed(_post_stream(topic).get("stream"), list)
    return None if stream is None else list(dict.fromkeys(filter(as_id, stream)))


def _post_stream(reply: Json) -> Json:
    return typed(reply.get("post_stream"), dict) or {}


def _state(row: Json, is_solved: bool | None) -> TopicState:
    tags = typed(row.get("tags"), list)
    names = (tag.get("name") if isinstance(tag, dict) else tag for tag in tags or ())
    return TopicState(
        posts_count=typed(row.get("posts_count"), int),
        highest_post_number=typed(row.get("highest_post_number"), int),
        last_posted_at=parse_time(row.get("last_posted_at")),
        is_solved=is_solved,
        like_count=typed(row.get("like_count"), int),
        title=typed(row.get("title"), str),
        category_id=typed(row.get("category_id"), int),
        is_closed=typed(row.get("closed"), bool),
        tags=None if tags is None else frozenset(name for name in names if isinstance(name, str)),
    )
