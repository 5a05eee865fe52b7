"""Keeps private messages and whispers out of the archive."""

import re
from typing import Any

from cuda_triage.schemas.discourse import PRIVATE_MESSAGE, WHISPER
from cuda_triage.schemas.known_fields import known_fields
from cuda_triage.warehouse.validate.shapes import posts_in

_KNOWN_FIELDS = frozenset(name for _, name in known_fields())
_WHISPER_SPELLINGS = (WHISPER, str(WHISPER), f"{WHISPER}.0", "whisper")
# A type that is a name in a list, or holds a collection, heads a column in which whispers may lie.
_PRIVATE_MARKS = re.compile(
    rb"""(?<!_)private_message\b|post_type[\\"'\s]*+(?:[,\]]|:[\\"'\s]*+(?:4\b|whisper|[{\[]))"""
)


def looks_private(data: bytes) -> bool:
    """For a record that does not load, whose layout may be anything. In doubt it says yes."""
    return _PRIVATE_MARKS.search(data) is not None


def is_private(item: object) -> bool:
    return isinstance(item, dict) and (
        item.get("post_type") in _WHISPER_SPELLINGS
        or item.get("archetype") == PRIVATE_MESSAGE
        or item.get("topic_archetype") == PRIVATE_MESSAGE
    )


def public_part(value: dict[str, Any], data: bytes) -> dict[str, Any] | None:
    """The record without what is private: the same object if nothing is, None if all is."""
    if is_private(value) or is_private(value.get("topic")):
        return None
    posts = posts_in(value)
    if _is_plainly_public(value, posts, data):
        return value
    try:
        public: dict[str, Any] = _scrubbed(value)
    except RecursionError:
        return None
    if posts and not posts_in(public):
        return None
    whispers = [post.get("id") for post in posts if is_private(post)]
    if whispers and isinstance(stream := public["post_stream"].get("stream"), list):
        public["post_stream"]["stream"] = [id_ for id_ in stream if id_ not in whispers]
    return value if public == value else public


def _is_plainly_public(value: dict[str, Any], posts: list[dict[str, Any]], data: bytes) -> bool:
    """Spares nearly every record a walk through all its fields. Of the known ones, few hold posts or topics."""
    is_usual = posts and value["post_stream"].keys() <= {"posts", "stream"}
    if is_usual and all(map(_KNOWN_FIELDS.issuperset, (value, *posts))):
        details = value.get("details")
        suggested = details.get("suggested_topics") if isinstance(details, dict) else None
        lists = (posts, suggested, value.get("suggested_topics"), value.get("related_topics"))
        return not any(any(map(is_private, items)) for items in lists if isinstance(items, list))
    public_types = sum("post_type" in post and not is_private(post) for post in posts)
    return b"private_message" not in data and data.count(b"post_type") == public_types


def _scrubbed(value: Any) -> Any:
    if isinstance(value, list):
        return [_scrubbed(item) for item in value if not is_private(item)]
    if isinstance(value, dict):
        return {key: _scrubbed(item) for key, item in value.items() if not is_private(item)}
    return value
