"""Keeps private messages and whispers out of the archive."""

import re
from typing import Any

from cuda_triage.schemas.discourse import WHISPER
from cuda_triage.warehouse.validate.shapes import posts_in

_PRIVATE_MESSAGE = "private_message"
_WHISPER_SPELLINGS = (WHISPER, str(WHISPER), f"{WHISPER}.0")
_PRIVATE_MARKS = re.compile(rb"""archetype\\?["']\s*:\s*\\?["']private_message|post_type\\?["']\s*:\s*["\\]*4\b""")


def looks_private(data: bytes) -> bool:
    """For bytes that cannot be taken apart: damaged JSON, or JSON of an unknown shape."""
    return _PRIVATE_MARKS.search(data) is not None


def public_part(value: dict[str, Any]) -> dict[str, Any] | None:
    """The record without what is private: the same object if nothing is, None if all is."""
    if _is_private(value):
        return None
    posts = posts_in(value)
    if whispers := [post.get("id") for post in posts if _is_private(post)]:
        if len(whispers) == len(posts):
            return None
        stream = _without_private_items(value["post_stream"])
        if isinstance(stream.get("stream"), list):
            stream["stream"] = [id_ for id_ in stream["stream"] if id_ not in whispers]
        value = {**value, "post_stream": stream}
    listing = value.get("topic_list")
    if isinstance(listing, dict) and (public := _without_private_items(listing)) is not listing:
        value = {**value, "topic_list": public}
    return _without_private_items(value)


def _without_private_items(holder: dict[str, Any]) -> dict[str, Any]:
    for key in ("posts", "topics", "suggested_topics", "related_topics", "related_messages"):
        items = holder.get(key)
        if isinstance(items, list) and any(map(_is_private, items)):
            holder = {**holder, key: [item for item in items if not _is_private(item)]}
    return holder


def _is_private(item: object) -> bool:
    return isinstance(item, dict) and (
        item.get("post_type") in _WHISPER_SPELLINGS
        or item.get("archetype") == _PRIVATE_MESSAGE
        or item.get("topic_archetype") == _PRIVATE_MESSAGE
    )
