"""Tells by its keys which kind of Discourse reply a JSON value is."""

import re
from enum import StrEnum
from typing import Any

_ONLY_IN_TOPICS = ("chunk_size", "current_post_number", "details", "timeline_lookup", "word_count")
_ONLY_IN_LISTINGS = ("bumped", "bumped_at", "posters", "last_poster_username", "has_accepted_answer")
_IN_ANY_TOPIC = ("posts_count", "highest_post_number", "fancy_title", "archetype", "category_id")
_IN_CATEGORIES = ("topic_count", "subcategory_ids", "parent_category_id", "text_color", "read_restricted")

FORUM_KEYS = re.compile(
    rb'"(?:post_stream|post_number|cooked|topic_list|category_list|posts_count|result_count)"\s*:'
)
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
    if not isinstance(value, dict) or is_in_columns(value):
        return None
    if value.get("post_stream") is not None:
        is_topic = _has_any(value, ("title", "created_at", *_IN_ANY_TOPIC))
        return Shape.TOPIC if is_topic else Shape.POST_PAGE
    if isinstance(value.get("topic_list"), dict):
        return Shape.LISTING
    if isinstance(value.get("category_list"), dict):
        return Shape.CATEGORY_LIST
    # A search result has a post's number but only a blurb of its text.
    is_post = isinstance(value.get("raw"), str) or ("topic_slug" in value and "blurb" not in value)
    if "cooked" in value or ("post_number" in value and is_post):
        return Shape.POST
    if "post_stream" in value or ("title" in value and _has_any(value, _IN_ANY_TOPIC + _ONLY_IN_LISTINGS)):
        is_row = _has_any(value, _ONLY_IN_LISTINGS) and not _has_any(value, _ONLY_IN_TOPICS)
        return Shape.LISTING_ROW if is_row else Shape.TOPIC
    if "name" in value and "slug" in value and _has_any(value, _IN_CATEGORIES):
        return Shape.CATEGORY
    return None


def is_in_columns(value: object) -> bool:
    """Whether it is a table as pandas saves one by default: each field holds the values of all records."""
    return isinstance(value, dict) and type(value.get("id")) is type(value.get("created_at")) in (dict, list)


def describe_other(value: object) -> str:
    """What a value of no known shape is, for the user."""
    if is_in_columns(value):
        return 'a table saved by columns: save it with pandas\' to_json(orient="records")'
    if isinstance(value, dict) and "columns" in value and ("rows" in value or "data" in value):
        return (
            "a query's result without posts, or whose columns do not match its rows: use the query in docs/input.md"
        )
    if isinstance(value, dict) and ("error_type" in value or isinstance(value.get("errors"), list)):
        return "a saved error reply"
    return "JSON that is not forum data"


def posts_in(value: dict[str, Any]) -> list[dict[str, Any]]:
    """The post objects of a topic or a page that has not been validated yet."""
    stream = value.get("post_stream")
    return objects_in(stream.get("posts")) if isinstance(stream, dict) else []


def objects_in(items: object) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _has_any(value: dict[str, Any], keys: tuple[str, ...]) -> bool:
    return any(value.get(key) is not None for key in keys)
