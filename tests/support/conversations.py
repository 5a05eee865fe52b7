"""Made-up conversations, read by the real rules."""

from datetime import datetime
from functools import cache

from cuda_triage.warehouse.flatten.cooked import read_cooked
from cuda_triage.warehouse.triage.rulebook import load_rulebook
from cuda_triage.warehouse.triage.thread import Thread, ThreadPost
from tests.support.error_threads import label_thread

ASKER = "asha"
OUT_OF_MEMORY = "<pre>RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB</pre>"
ASSERT = "<pre>RuntimeError: CUDA error: device-side assert triggered</pre>"

built_in_rules = cache(load_rulebook)


def say(username, html, **fields):
    return username, html, fields


def asker(html, **fields):
    return say(ASKER, html, **fields)


def thread(*replies, question="How do I do this?", title="A question", accepted=None, is_complete=True):
    """Topic 7. `question=None` leaves post 1 out."""
    posts = [
        ThreadPost(
            **{
                "number": number,
                "user_id": int.from_bytes(username.encode()),
                "username": username,
                "created_at": datetime(2024, 1, 1),
                "reply_to": None,
                "like_count": 0,
                "is_staff": False,
                "is_by_asker": None if question is None else username == ASKER,
                "is_reply": number > 1,
                "body": read_cooked(html),
            }
            | fields
        )
        for number, (username, html, fields) in enumerate([asker(question), *replies], 1)
        if html is not None
    ]
    return Thread(topic_id=7, title=title, is_complete=is_complete, accepted_post_number=accepted, posts=posts)


def labels(*replies, rules=None, **about):
    return label_thread(thread(*replies, **about), rules or built_in_rules())


def outcome(*replies, **about):
    return labels(*replies, **about).outcome


def fixes(*replies, question=OUT_OF_MEMORY, **about):
    return {(row.post_number, row.fix, row.status) for row in labels(*replies, question=question, **about).fixes}
