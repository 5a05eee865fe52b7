"""Reads the made-up threads in threads/*.toml."""

from datetime import datetime
from pathlib import Path

import msgspec

HOST = "sample.cuda-triage.invalid"


class SamplePost(msgspec.Struct, forbid_unknown_fields=True):
    by: str
    text: str
    """Markdown."""
    hours: float = 0
    """Since post 1."""
    to: int | None = None
    """The number of the post that it answers."""
    likes: int = 0
    accepted: bool = False
    quote: tuple[int, str] | None = None
    """A post's number, and the words quoted from it."""
    preview: tuple[str, str] | None = None
    """The address and title of a link preview."""
    picture: bool = False
    action: str | None = None
    """Makes it a small action."""

    @property
    def username(self) -> str:
        return self.by if self.by == "system" else f"sample_{self.by}"


class SampleTopic(msgspec.Struct, forbid_unknown_fields=True):
    id: int
    title: str
    category: str
    asked: datetime
    views: int
    posts: list[SamplePost]
    tags: list[str] = []
    unsent_posts: int = 0
    """Posts that the stream lists and the record does not hold."""
    only_listed: bool = False
    """The listing shows it, but the dump lacks it."""


class _File(msgspec.Struct, forbid_unknown_fields=True):
    topic: list[SampleTopic]


def read_topics() -> list[SampleTopic]:
    """Oldest first."""
    paths = (Path(__file__).parent / "threads").glob("*.toml")
    topics = [topic for path in paths for topic in msgspec.toml.decode(path.read_bytes(), type=_File).topic]
    return sorted(topics, key=lambda topic: topic.asked)
