"""Hands replies to the archive in batches, which bound what a killed crawl loses."""

from collections.abc import Callable, Sequence

from cuda_triage.flows.extract.crawl_inbox import CrawlInbox
from cuda_triage.flows.extract.forum.client import Reply
from cuda_triage.warehouse.raw.record import RawRecord

BATCH_REPLIES = 25
_BATCH_BYTES = 16 * 2**20
_BATCH_SECONDS = 60


class Batcher:
    def __init__(self, source: str, inbox: CrawlInbox, clock: Callable[[], float]) -> None:
        self._source = source
        self._inbox = inbox
        self._clock = clock
        self._records: list[RawRecord] = []
        self._flushed_at = clock()

    def add(self, replies: Sequence[Reply]) -> None:
        """The replies of one call stay in one batch."""
        self._records += [
            RawRecord(reply.body, position, fetched_at=reply.fetched_at)
            for position, reply in enumerate(replies, len(self._records) + 1)
        ]
        if (
            len(self._records) >= BATCH_REPLIES
            or sum(len(record.data) for record in self._records) >= _BATCH_BYTES
            or self._clock() - self._flushed_at >= _BATCH_SECONDS
        ):
            self.flush()

    def flush(self) -> None:
        records, self._records = self._records, []
        if records:
            self._inbox.archive(self._source, records)
        self._flushed_at = self._clock()
