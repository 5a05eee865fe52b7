"""What the user asks of a crawl."""

import math
from dataclasses import dataclass
from datetime import datetime

from cuda_triage.schemas.faults import UsageError


@dataclass(frozen=True)
class CrawlOptions:
    rate: float | None = None
    """Requests a second. The default depends on whether there is an API key."""
    categories: tuple[str, ...] = ()
    """Slugs, names or ids. Each brings its subcategories."""
    since: datetime | None = None
    """Only topics with activity from this time on. Without a zone, it is UTC."""
    max_topics: int | None = None
    refresh_share: float = 0.02
    """The share of stored topics that is fetched again although nothing shows a change."""
    api_key_block: str | None = None
    """The name of a Prefect Secret block. Never the key itself, since Prefect records parameters."""
    accept_deletions: bool = False
    """Mark topics as gone even when so many have vanished that a block is the likelier cause."""

    def __post_init__(self) -> None:
        if self.rate is not None and not 0 < self.rate < math.inf:
            raise UsageError(f"--rate must be a number above 0, not {self.rate}.")
        if self.max_topics is not None and self.max_topics < 1:
            raise UsageError(f"--max-topics must be 1 or more, not {self.max_topics}.")
        if not 0 <= self.refresh_share <= 1:
            raise UsageError(f"--refresh-share must be from 0 to 1, not {self.refresh_share}.")
