"""The sample's threads as the JSON that a Discourse server sends."""

import re
import zlib
from datetime import datetime, timedelta
from typing import Any

from cuda_triage.flows.sample.cooking import cook
from cuda_triage.flows.sample.source import HOST, SamplePost, SampleTopic
from cuda_triage.schemas.discourse import LIKE_ACTION, REGULAR_POST

Json = dict[str, Any]

CAPTURED_AT = datetime(2025, 10, 25, 12)
_NOTICE = "Made-up sample data from cuda-triage. No real person wrote it."
_CATEGORIES = ("general", "vision", "nlp", "autograd", "data", "distributed", "setup", "extensions")
_STAFF = frozenset(["owl", "system"])
_SMALL_ACTION = 3
_SUGGESTIONS = 3
_LINK = re.compile(r'<a href="(https://[^"]+)"')


def category_records() -> list[Json]:
    return [
        {"id": _category_id(name), "name": name, "slug": name, "description_text": _NOTICE, "subcategory_ids": []}
        for name in _CATEGORIES
    ]


def listing_row(topic: SampleTopic) -> Json:
    is_solved = any(post.accepted for post in topic.posts)
    return _summary(topic) | {"bumped_at": _stamp(_post_times(topic)[-1]), "has_accepted_answer": is_solved}


def topic_record(topic: SampleTopic, forum: list[SampleTopic]) -> Json:
    """The reply to /t/{id}.json. `forum` holds every topic, for suggestions and inbound links."""
    times = _post_times(topic)
    posts = [_post_record(topic, number, forum) for number in range(1, len(topic.posts) + 1)]
    others = [other for other in forum if other.category == topic.category and other is not topic]
    record = {
        "post_stream": {"posts": posts, "stream": [_post_id(topic, n) for n in range(1, len(times) + 1)]},
        "timeline_lookup": _timeline(times),
        "suggested_topics": [listing_row(other) for other in others[-_SUGGESTIONS:]],
        **_summary(topic),
        "user_id": posts[0]["user_id"],
        "reply_count": sum(post.to is not None for post in topic.posts),
        "participant_count": len({post.by for post in topic.posts}),
        "word_count": sum(len(post.text.split()) for post in topic.posts),
        "chunk_size": 20,
    }
    for post in posts:
        if post["accepted_answer"]:
            record["accepted_answer"] = {"post_number": post["post_number"], "username": post["username"]}
    return record


def _summary(topic: SampleTopic) -> Json:
    times = _post_times(topic)
    actions = {post.action for post in topic.posts}
    return {
        "id": topic.id,
        "title": topic.title,
        "slug": _slug(topic),
        "category_id": _category_id(topic.category),
        "created_at": _stamp(topic.asked),
        "last_posted_at": _stamp(times[-1]),
        "posts_count": len(times),
        "highest_post_number": len(times),
        "views": topic.views,
        "like_count": sum(post.likes for post in topic.posts),
        "tags": topic.tags,
        "archetype": "regular",
        "visible": True,
        "closed": bool(actions & {"closed.enabled", "autoclosed.enabled"}),
        "archived": False,
        "pinned": "pinned.enabled" in actions,
    }


def _post_record(topic: SampleTopic, number: int, forum: list[SampleTopic]) -> Json:
    post = topic.posts[number - 1]
    cooked = cook(post, topic)
    written = _stamp(topic.asked + timedelta(hours=post.hours))
    record = {
        "id": _post_id(topic, number),
        "name": f"Made-up {post.by}",
        "username": post.username,
        "avatar_template": f"/user_avatar/{HOST}/{post.username}/{{size}}/1_2.png",
        "created_at": written,
        "cooked": cooked,
        "post_number": number,
        "post_type": _SMALL_ACTION if post.action else REGULAR_POST,
        "updated_at": written,
        "reply_count": sum(other.to == number for other in topic.posts),
        "reply_to_post_number": post.to,
        "quote_count": int(post.quote is not None),
        "reads": topic.views // 40 + 1,
        "topic_id": topic.id,
        "topic_slug": _slug(topic),
        "version": 1,
        "actions_summary": [{"id": LIKE_ACTION, "count": post.likes}] if post.likes else [],
        "staff": post.by in _STAFF,
        "user_id": _user_id(post),
        "hidden": False,
        "trust_level": 4 if post.by in _STAFF else 1,
        "deleted_at": None,
        "user_deleted": False,
        "wiki": False,
        "accepted_answer": post.accepted,
    }
    if post.action:
        record["action_code"] = post.action
    if links := _outbound_links(cooked, topic) + _inbound_links(topic, number, forum):
        record["link_counts"] = links
    return record


def _outbound_links(cooked: str, topic: SampleTopic) -> list[Json]:
    return [
        {"url": url, "internal": HOST in url, "reflection": False, "clicks": topic.views // 25}
        for url in _LINK.findall(cooked)
    ]


def _inbound_links(topic: SampleTopic, number: int, forum: list[SampleTopic]) -> list[Json]:
    address = f"{_url(topic)}/{number})"
    return [
        {"url": _url(other), "internal": True, "reflection": True, "title": other.title, "clicks": 0}
        for other in forum
        if any(address in post.text for post in other.posts)
    ]


def _post_times(topic: SampleTopic) -> list[datetime]:
    """Of the whole stream. Unsent posts follow a day apart."""
    times = [topic.asked + timedelta(hours=post.hours) for post in topic.posts]
    return times + [times[-1] + timedelta(days=day + 1) for day in range(topic.unsent_posts)]


def _timeline(times: list[datetime]) -> list[tuple[int, int]]:
    """The first place in the stream for each age in days."""
    places: dict[int, int] = {}
    for place, time in enumerate(times, 1):
        places.setdefault((CAPTURED_AT - time).days, place)
    return [(place, age) for age, place in places.items()]


def _user_id(post: SamplePost) -> int:
    return -1 if post.by == "system" else zlib.crc32(post.by.encode()) % 1_000_000 + 1


def _post_id(topic: SampleTopic, number: int) -> int:
    return topic.id * 100 + number


def _category_id(name: str) -> int:
    return _CATEGORIES.index(name) + 1


def _slug(topic: SampleTopic) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", topic.title.lower()))


def _url(topic: SampleTopic) -> str:
    return f"https://{HOST}/t/{_slug(topic)}/{topic.id}"


def _stamp(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds") + "Z"
