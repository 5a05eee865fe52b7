"""Made-up topics in Discourse's JSON shape."""

import json
from datetime import UTC, datetime, timedelta

HOST = "forum.example.org"
OPENED = datetime(2024, 3, 1, 12, tzinfo=UTC)


def stamp(moment):
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def post(topic_id, number, cooked=None, *, user=None, host=HOST, **fields):
    """Post N is written N - 1 hours after the first, by user N unless `user` says otherwise."""
    user = user or number
    written = stamp(OPENED + timedelta(hours=number - 1))
    return {
        "id": topic_id * 1000 + number,
        "username": f"user{user}",
        "avatar_template": f"/user_avatar/{host}/user{user}/{{size}}/1.png" if host else "/letter/u/{size}.png",
        "created_at": written,
        "updated_at": written,
        "cooked": cooked or f"<p>Post {number} of topic {topic_id}.</p>",
        "post_number": number,
        "post_type": 1,
        "topic_id": topic_id,
        "topic_slug": f"topic-{topic_id}",
        "user_id": user,
        "reply_to_post_number": None,
        "actions_summary": [],
        "accepted_answer": False,
        "reads": 3,
        **fields,
    }


def topic(topic_id, posts=2, *, stream=None, age_days=30, host=HOST, **fields):
    """`posts` is a count or the posts themselves. It was captured `age_days` after it was opened."""
    if isinstance(posts, int):
        posts = [post(topic_id, number, host=host) for number in range(1, posts + 1)]
    stream = stream or [stored["id"] for stored in posts]
    return {
        "post_stream": {"posts": posts, "stream": stream},
        **({"timeline_lookup": [[1, age_days]]} if age_days is not None else {}),
        "id": topic_id,
        "title": f"Made-up topic {topic_id}",
        "slug": f"topic-{topic_id}",
        "created_at": stamp(OPENED),
        "last_posted_at": posts[-1]["created_at"],
        "posts_count": len(stream),
        "highest_post_number": max(len(stream), posts[-1]["post_number"]),
        "views": 10,
        "like_count": 0,
        "category_id": 1,
        "archetype": "regular",
        "user_id": posts[0]["user_id"],
        "chunk_size": 20,
        **fields,
    }


def listing_row(listed, **fields):
    shared = ("id", "title", "slug", "created_at", "last_posted_at", "posts_count", "highest_post_number")
    return {**{key: listed[key] for key in shared}, "bumped_at": listed["last_posted_at"], **fields}


def write_lines(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
