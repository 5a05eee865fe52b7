"""Made-up threads for the error and environment readers."""

from datetime import datetime
from functools import cache
from html import escape

from cuda_triage.warehouse.flatten.cooked import read_cooked
from cuda_triage.warehouse.triage.errors.mentions import read_errors
from cuda_triage.warehouse.triage.labels import label_threads
from cuda_triage.warehouse.triage.rulebook import load_rulebook
from cuda_triage.warehouse.triage.thread import Thread, ThreadPost

ASKER = 1

built_in_rules = cache(load_rulebook)


def code(text):
    return f"<pre><code>{escape(text)}</code></pre>"


def thread(*posts, title="A question", first_number=1):
    """Each post is its HTML, or a pair of a user's id and HTML. Without an id, post N is by user N."""
    made = []
    for number, post in enumerate(posts, first_number):
        user, cooked = post if isinstance(post, tuple) else (number, post)
        made.append(
            ThreadPost(
                number=number,
                user_id=user,
                username=f"user{user}",
                created_at=datetime(2024, 3, 1),
                reply_to=None,
                like_count=0,
                is_staff=False,
                is_by_asker=user == ASKER,
                is_reply=number > 1,
                body=read_cooked(cooked),
            )
        )
    return Thread(topic_id=7, title=title, is_complete=True, accepted_post_number=None, posts=made)


def errors(*posts, **details):
    return read_errors(thread(*posts, **details), built_in_rules().errors)


def label_thread(thread, rules):
    return label_threads([thread], rules)[0]
