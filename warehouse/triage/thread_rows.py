"""Reads threads from flattened rows."""

from collections.abc import Collection, Iterator
from typing import Any

import msgspec
from pyarrow.types import is_timestamp

from cuda_triage.warehouse.flatten.cooked import Body
from cuda_triage.warehouse.flatten.parts import Part
from cuda_triage.warehouse.triage.thread import Thread, ThreadPost

_BODY = msgspec.msgpack.Decoder(Body)
_TOPIC_COLUMNS = "topic_id title is_complete accepted_post_number"
_POST_COLUMNS = (
    "topic_id post_id post_number user_id username created_at reply_to_post_number "
    "like_count is_staff is_by_asker is_reply is_hidden is_withdrawn text"
)


def read_threads(part: Part, topic_ids: Collection[int]) -> list[Thread]:
    def rows(table: str, columns: str) -> Iterator[Any]:
        read = part.read(table, topic_ids, columns.split()).columns
        # Arrow is far slower than NumPy at making datetimes.
        return zip(*(c.to_numpy().tolist() if is_timestamp(c.type) else c.to_pylist() for c in read), strict=True)

    threads = {
        id_: Thread(
            topic_id=id_, title=title or "", is_complete=is_complete, accepted_post_number=accepted, posts=[]
        )
        for id_, title, is_complete, accepted in rows("merged_topics", _TOPIC_COLUMNS)
    }
    bodies = {post_id: rest for _, post_id, *rest in rows("bodies", "topic_id post_id prose markup")}
    for row in rows("posts", _POST_COLUMNS):
        topic_id, post_id, number, user_id, username, created_at, reply_to, likes = row[:8]
        is_staff, is_by_asker, is_reply, is_hidden, is_withdrawn, text = row[8:]
        post = ThreadPost(
            number=number,
            user_id=user_id,
            username=username,
            created_at=created_at,
            reply_to=reply_to,
            like_count=likes or 0,
            is_staff=bool(is_staff),
            is_by_asker=is_by_asker,
            is_reply=is_reply,
            body=Body() if is_hidden or is_withdrawn else _body(text, *bodies[post_id]),
        )
        threads[topic_id].posts.append(post)
    return list(threads.values())


def _body(text: str, prose: str | None, markup: bytes) -> Body:
    body = _BODY.decode(markup)
    body.text, body.prose = text, text if prose is None else prose
    return body
