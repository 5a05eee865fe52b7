"""What triage reads: one topic, merged, with its posts' HTML already parsed."""

from datetime import datetime

import msgspec

from cuda_triage.warehouse.flatten.cooked import Body


class ThreadPost(msgspec.Struct, kw_only=True, gc=False):
    number: int
    user_id: int | None
    username: str | None
    created_at: datetime
    reply_to: int | None
    like_count: int
    is_staff: bool
    is_by_asker: bool | None
    is_reply: bool
    """A regular post after the first, by a person, neither hidden nor withdrawn."""
    body: Body
    """Empty for a hidden or withdrawn post, whose text is a placeholder."""


class Thread(msgspec.Struct, kw_only=True, gc=False):
    topic_id: int
    title: str
    is_complete: bool
    accepted_post_number: int | None
    posts: list[ThreadPost]
    """In order of post number. Post 1 may be missing."""
