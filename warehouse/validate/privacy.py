"""Keeps private messages and whispers out of the archive."""

import re
from typing import Any

from cuda_triage.schemas.discourse import PRIVATE_MESSAGE, WHISPER
from cuda_triage.warehouse.validate.shapes import posts_in

_WHISPER_SPELLINGS = (WHISPER, str(WHISPER), f"{WHISPER}.0", "whisper")
# A type that is not plainly public may head a column that holds a whisper.
_PRIVATE_MARKS = re.compile(rb"""(?<!_)private_message\b|post_type(?![\\"'\s]*:[\\"'\s]*[123]\b)""")


def looks_private(data: bytes) -> bool:
    """For a record that does not load, whose layout may be anything. In doubt it says yes."""
    return _PRIVATE_MARKS.search(data) is not None


def is_private(item: object) -> bool:
    return isinstance(item, dict) and (
        item.get("post_type") in _WHISPER_SPELLINGS
        or PRIVATE_MESSAGE in (item.get("archetype"), item.get("topic_archetype"))
    )


def public_part(value: dict[str, Any], data: bytes) -> dict[str, Any] | None:
    """The record without what is private: the same object if nothing is, None if all is."""
    if is_private(value) or is_private(value.get("topic")):
        return None
    posts = posts_in(value)
    whispers = [post.get("id") for post in posts if post.get("post_type") in _WHISPER_SPELLINGS]
    # Two scans of the bytes spare nearly every topic a walk through all its fields.
    if not whispers and data.count(b"post_typ") == len(posts) and b"private_messag" not in data:
        return value
    try:
        public: dict[str, Any] = _scrubbed(value)
    except RecursionError:
        return None
    if posts and not posts_in(public):
        return None
    if whispers and isinstance(stream := public["post_stream"].get("stream"), list):
        public["post_stream"]["stream"] = [id_ for id_ in stream if id_ not in whispers]
    return value if public == value else public


def _scrubbed(value: Any) -> Any:
    if isinstance(value, list):
        return [_scrubbed(item) for item in value if not is_private(item)]
    if isinstance(value, dict):
        return {key: _scrubbed(item) for key, item in value.items() if not is_private(item)}
    return value
