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
    "topic_id post_id text is_hidden is_withdrawn "
    "post_number user_id username created_at reply_to_post_number like_count is_staff is_by_asker is_reply"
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
    bodies = {row[1]: row for row in rows("bodies", "topic_id post_id prose markup")}
    for row in rows("posts", _POST_COLUMNS):
        topic_id, post_id, text, is_hidden, is_withdrawn = row[:5]
        number, user_id, username, created_at, reply_to, likes, is_staff, is_by_asker, is_reply = row[5:]
        body = Body()
        if not (is_hidden or is_withdrawn):
            _, _, prose, markup = bodies[post_id]
            body = _BODY.decode(markup)
            body.text, body.prose = text, text if prose is None else prose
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
            body=body,
        )
        threads[topic_id].posts.append(post)
    return list(threads.values())
