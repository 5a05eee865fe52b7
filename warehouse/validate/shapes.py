"""Tells by its keys which kind of Discourse reply a JSON value is, and finds those wrapped in others."""

import re
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import Any

from cuda_triage.warehouse.validate.json_text import NotJsonError, load_json
from cuda_triage.warehouse.validate.times import stated_fetch_time

_MAX_ENVELOPE_DEPTH = 4
_ONLY_IN_TOPICS = ("chunk_size", "current_post_number", "details", "timeline_lookup", "word_count")
_ONLY_IN_LISTINGS = ("bumped", "bumped_at", "posters", "last_poster_username", "has_accepted_answer")
_IN_ANY_TOPIC = ("posts_count", "highest_post_number", "fancy_title", "archetype", "category_id")
_IN_CATEGORIES = ("topic_count", "subcategory_ids", "parent_category_id", "text_color", "read_restricted")

FORUM_KEYS = re.compile(rb'"(?:post_stream|post_number|cooked|topic_list|category_list|posts_count)"\s*:')
"""Finds forum data in bytes that are not valid JSON."""


class Shape(StrEnum):
    TOPIC = "topic"
    POST_PAGE = "post_page"
    POST = "post"
    LISTING = "listing"
    LISTING_ROW = "listing_row"
    CATEGORY_LIST = "category_list"
    CATEGORY = "category"


def shape_of(value: object) -> Shape | None:
    if not isinstance(value, dict):
        return None
    if value.get("post_stream") is not None:
        is_topic = _has_any(value, ("title", "created_at", *_IN_ANY_TOPIC))
        return Shape.TOPIC if is_topic else Shape.POST_PAGE
    if isinstance(value.get("topic_list"), dict):
        return Shape.LISTING
    if isinstance(value.get("category_list"), dict):
        return Shape.CATEGORY_LIST
    # A search result has a post's number but only a blurb of its text.
    if "cooked" in value or ("post_number" in value and "topic_slug" in value and "blurb" not in value):
        return Shape.POST
    if "post_stream" in value or ("title" in value and _has_any(value, _IN_ANY_TOPIC + _ONLY_IN_LISTINGS)):
        is_row = _has_any(value, _ONLY_IN_LISTINGS) and not _has_any(value, _ONLY_IN_TOPICS)
        return Shape.LISTING_ROW if is_row else Shape.TOPIC
    if "name" in value and "slug" in value and _has_any(value, _IN_CATEGORIES):
        return Shape.CATEGORY
    return None


def describe_other(value: object) -> str:
    """What a value of no known shape is, for the user."""
    if isinstance(value, dict) and ("error_type" in value or isinstance(value.get("errors"), list)):
        return "a saved error reply"
    return "JSON that is not forum data"


def contents_of(
    value: object, fetched_at: datetime | None, depth: int = 0
) -> Iterator[tuple[dict[str, Any], datetime | None]]:
    """The forum records inside an envelope or a collection, each with the nearest stated fetch time."""
    if depth > _MAX_ENVELOPE_DEPTH:
        return
    if isinstance(value, dict):
        if shape_of(value):
            yield value, fetched_at
            return
        fetched_at = stated_fetch_time(value) or fetched_at
        value = list(value.values())
    elif isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            value = [load_json(value.encode())[0]]
        except NotJsonError:
            return
    if isinstance(value, list):
        for item in value:
            yield from contents_of(item, fetched_at, depth + 1)


def posts_in(value: dict[str, Any]) -> list[dict[str, Any]]:
    """The post objects of a topic or a page that has not been validated yet."""
    stream = value.get("post_stream")
    posts = stream.get("posts") if isinstance(stream, dict) else None
    return [post for post in posts if isinstance(post, dict)] if isinstance(posts, list) else []


def _has_any(value: dict[str, Any], keys: tuple[str, ...]) -> bool:
    return any(value.get(key) is not None for key in keys)
