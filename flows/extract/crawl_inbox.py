"""Archives a crawl's batches as they come, so that a crawl that is stopped loses at most one."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from cuda_triage.flows.runtime.run import Run
from cuda_triage.warehouse.raw import archive, journal
from cuda_triage.warehouse.raw.history import Standing
from cuda_triage.warehouse.raw.record import RawRecord
from cuda_triage.warehouse.validate.arrivals import Piece, archive_batch


class CrawlInbox:
    """What a crawl needs from the run that it is part of."""

    def __init__(self, run: Run, forum: str, naming: Sequence[journal.Entry]) -> None:
        self._run = run
        self._forum = forum
        # Recorded with the first batch, so that a mistyped address does not claim the folder.
        self._naming = naming
        self.counts = journal.Counts()
        self._erased = run.history.access().erased

    @property
    def warehouse(self) -> Path:
        """It does not exist before the first publication."""
        return self._run.store.warehouse

    @property
    def erased_topics(self) -> set[int]:
        """They would be dropped on arrival, so they are not asked for."""
        return self._erased.topic_ids if self._erased else set()

    def unpublished_records(self) -> Iterator[RawRecord]:
        """Those that interrupted crawls archived, and that the warehouse does not show yet."""
        history = self._run.history
        pending = history.with_standing(Standing.PENDING)
        crawled = {id_: archived for id_, archived in pending.items() if archived.input.crawled_from}
        for selection in archive.select(self._run.store, history, crawled):
            yield from (stored.raw for stored in selection.records())

    def archive(self, source: str, records: Sequence[RawRecord]) -> None:
        """One batch of replies, as received. It is on disk when this returns."""
        digest = hashlib.sha256()
        for record in records:
            digest.update(f"{record.fetched_at}".encode() + record.data)
        input_ = journal.Input(input_id=digest.hexdigest(), source=source, crawled_from=self._forum)
        piece = Piece(input_, list(records))
        arrival = archive_batch(self._run.work, self._run.id, [piece], erased=self._erased, keep_ledger=False)
        segments = [arrival.segment] if arrival.segment else []
        archive.move_in(self._run.store, self._run.work, segments)
        self._run.record(*self._naming, journal.Archived(self._run.id, [arrival.tallies[0].input], segments))
        self._naming = ()
        self.counts.files_read += 1

    def mark_gone(self, topic_ids: Sequence[int], at: datetime) -> None:
        """A later snapshot or listing of a topic undoes that."""
        self._run.record(journal.Gone(self._run.id, list(topic_ids), at))

    def count_requests(self, sent: int, throttled: int) -> None:
        self.counts.requests += sent
        self.counts.requests_throttled += throttled

    def show_progress(self, stage: str, done: int, total: int | None) -> None:
        self._run.workers.show(stage, done, total)
