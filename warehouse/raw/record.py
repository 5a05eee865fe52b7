"""A record as it arrived, before anything has read it."""

from datetime import datetime

import msgspec


class RawRecord(msgspec.Struct, gc=False):
    data: bytes
    position: int
    """Its place among the records of its source, from 1."""
    byte_offset: int = 0
    fetched_at: datetime | None = None
    """Known only for what we fetch ourselves. In UTC, with its zone set."""
    damage: str | None = None
    """Why the splitter could not read it as JSON."""
    member: str = ""
    """Its file within a zip or tar archive."""
