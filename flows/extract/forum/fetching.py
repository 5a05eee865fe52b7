"""Works through a plan, and tells a topic that fails from a forum that is down."""

import logging
from collections import Counter
from dataclasses import dataclass, field

from cuda_triage.flows.extract.forum.client import DisallowedError, ForumClient, RequestError
from cuda_triage.flows.extract.forum.discovery import Discovery
from cuda_triage.flows.extract.forum.handover import Batcher
from cuda_triage.flows.extract.forum.options import CrawlOptions
from cuda_triage.flows.extract.forum.plan import Plan, Reason
from cuda_triage.flows.extract.forum.stored import Stored
from cuda_triage.flows.extract.forum.topics import NoSuchTopicError, fetch_snapshot, fetch_topic
from cuda_triage.schemas.faults import TriageError
from cuda_triage.warehouse.workers import ShowProgress

_FAILURES_BEFORE_CONTROL = 5
_CONTROLS = 3
_EXPECTED_TO_VANISH = (Reason.UNLISTED, Reason.NEW)

logger = logging.getLogger(__name__)


@dataclass
class Harvest:
    fetched: dict[int, Reason] = field(default_factory=dict)
    failed: dict[int, str] = field(default_factory=dict)
    vanished: list[int] = field(default_factory=list)
    """Stored, in no listing, and denied by the forum."""
    disallowed: int = 0
    left_for_later: int = 0

    def fetched_by_reason(self) -> dict[str, int]:
        counts = Counter(self.fetched.values())
        return {reason.value: counts[reason] for reason in Reason if counts[reason]}


@dataclass
class Fetcher:
    client: ForumClient
    batcher: Batcher
    found: Discovery
    stored: Stored
    plan: Plan
    harvest: Harvest = field(default_factory=Harvest)
    _last_served: list[int] = field(default_factory=list)

    def fetch_planned(self, options: CrawlOptions, show_progress: ShowProgress) -> Harvest:
        harvest, planned = self.harvest, len(self.plan.reasons)
        failures_in_a_row = 0
        for done, (topic_id, reason) in enumerate(self.plan.reasons.items()):
            places_left = planned if options.max_topics is None else options.max_topics - len(harvest.fetched)
            if not places_left:
                harvest.left_for_later = planned - done
                break
            show_progress("Fetching topics", done, min(planned, done + places_left))
            is_mass_loss = len(harvest.vanished) > self.plan.plausible_losses and not options.accept_deletions
            if is_mass_loss and topic_id in self.plan.absent:
                continue
            self._fetch(topic_id, reason)
            if topic_id in harvest.fetched:
                failures_in_a_row = 0
            elif topic_id in harvest.failed:
                failures_in_a_row += 1
            if failures_in_a_row == _FAILURES_BEFORE_CONTROL:
                self._require_service()
                failures_in_a_row = 0
        done = planned - harvest.left_for_later
        show_progress("Fetching topics", done, done)
        if harvest.vanished or (harvest.failed and not harvest.fetched):
            self._require_service()
        if harvest.disallowed > 0 and harvest.disallowed >= len(self.found.topic_ids):
            raise TriageError(f"The robots.txt of {self.client.forum} disallows its topics.")
        return harvest

    def _fetch(self, topic_id: int, reason: Reason) -> None:
        try:
            topic = fetch_topic(self.client, topic_id)
        except DisallowedError:
            self.harvest.disallowed += 1
        except NoSuchTopicError as error:
            if topic_id in self.found.listed or not (error.is_from_discourse or reason in _EXPECTED_TO_VANISH):
                self._fail(topic_id, str(error))
            elif topic_id in self.plan.absent:
                self.harvest.vanished.append(topic_id)
            # Otherwise only the cached sitemap still names it.
        except RequestError as error:
            self._fail(topic_id, str(error))
        else:
            self._last_served = [topic_id]
            earlier = self.stored.topics.get(topic_id)
            # Beside older copies of its later posts, a part would pass for the whole and not be tried again.
            if not (topic.is_cut_off and earlier and earlier.is_complete):
                self.batcher.add(topic.replies)
            if topic.shortfall:
                self._fail(topic_id, topic.shortfall)
            else:
                self.harvest.fetched[topic_id] = reason

    def _fail(self, topic_id: int, cause: str) -> None:
        logger.warning("Topic %d: %s.", topic_id, cause)
        self.harvest.failed[topic_id] = cause

    def _require_service(self) -> None:
        """Stop the crawl unless the forum still serves a topic that ought to be there."""
        controls = self._controls()
        if not controls and not self.harvest.failed:
            return
        cause = next(reversed(self.harvest.failed.values()), "")
        for topic_id in controls:
            try:
                fetch_snapshot(self.client, topic_id)
            except RequestError as error:
                cause = str(error)
            else:
                return
        raise TriageError(
            f"{self.client.forum} is not serving its topics ({cause}). Nothing is marked as gone. "
            "What was fetched is kept, and the next run goes on from there."
        )

    def _controls(self) -> list[int]:
        """Topics likely to answer: the last one fetched, then listed ones from the far end of the plan."""
        others = sorted(
            self.found.listed.keys() - self.harvest.failed.keys(),
            key=lambda topic_id: (topic_id in self.plan.reasons, topic_id),
        )
        return list(dict.fromkeys([*self._last_served, *others]))[:_CONTROLS]
