"""Brings a store up to date with a forum: discover, plan, fetch, then judge what has vanished."""

import logging
from contextlib import closing
from datetime import UTC, datetime

from cuda_triage.flows.extract.crawl_inbox import CrawlInbox
from cuda_triage.flows.extract.forum.address import forum_base_url
from cuda_triage.flows.extract.forum.client import ForumClient, RequestError
from cuda_triage.flows.extract.forum.credentials import find_credentials
from cuda_triage.flows.extract.forum.deletions import doubt_about
from cuda_triage.flows.extract.forum.discovery import discover
from cuda_triage.flows.extract.forum.fetching import Fetcher, Harvest
from cuda_triage.flows.extract.forum.handover import Batcher
from cuda_triage.flows.extract.forum.options import CrawlOptions
from cuda_triage.flows.extract.forum.pacing import Limits
from cuda_triage.flows.extract.forum.plan import make_plan
from cuda_triage.flows.extract.forum.stored import read_stored
from cuda_triage.flows.extract.forum.summary import CrawlSummary
from cuda_triage.schemas.faults import TriageError

_FAILURES_NAMED = 5
_RATE = 2.0
# All of a forum's API keys share 60 requests a minute.
_RATE_WITH_KEY = 0.5

logger = logging.getLogger(__name__)


def crawl_forum(url: str, options: CrawlOptions, inbox: CrawlInbox, limits: Limits | None = None) -> CrawlSummary:
    forum = forum_base_url(url)
    limits = limits or Limits()
    credentials = find_credentials(forum, options.api_key_block)
    if credentials and forum.startswith("http:"):
        logger.warning("The API key travels unencrypted, since %s is not https.", forum)
    # httpx logs a line for every request, which would bury the rest.
    logging.getLogger("httpx").setLevel(logging.WARNING)

    stored = read_stored(inbox, forum)
    batcher = Batcher(forum, inbox, limits.clock)
    rate = options.rate or (_RATE_WITH_KEY if credentials else _RATE)
    with closing(ForumClient(forum, rate, credentials, limits, inbox.count_requests)) as client:
        _read_robots(client)
        try:
            found = discover(client, batcher, options, stored, inbox.show_progress)
            batcher.flush()
            plan = make_plan(found, stored, options.refresh_share, datetime.now(UTC))
            logger.info("Found %d topics, of which %d are due.", len(found.topic_ids), len(plan.reasons))
            fetcher = Fetcher(client, batcher, found, stored, plan)
            harvest = fetcher.fetch_planned(options, inbox.show_progress)
        finally:
            batcher.flush()

    doubt = None if options.accept_deletions else doubt_about(harvest, plan, found)
    gone = [] if doubt else harvest.vanished
    if gone:
        inbox.mark_gone(gone, datetime.now(UTC))
    return CrawlSummary(
        forum=forum,
        topics_found=len(found.topic_ids),
        topics_in_sitemap_only=len(found.sitemap.keys() - found.definition_topics),
        topics_reported=found.topics_reported,
        is_listing_whole=found.is_whole,
        fetched=harvest.fetched_by_reason(),
        failed={str(topic_id): cause for topic_id, cause in harvest.failed.items()},
        gone=len(gone),
        left_for_later=harvest.left_for_later,
        replies_resumed=stored.replies_resumed,
        requests=client.sent,
        requests_throttled=client.throttled,
        warnings=[*found.warnings, *_harvest_warnings(harvest), *filter(None, [doubt])],
    )


def _read_robots(client: ForumClient) -> None:
    try:
        client.read_robots()
    except RequestError as error:
        raise TriageError(
            f"Cannot crawl {client.forum}, since its robots.txt cannot be read: {error}. "
            "Check the URL; if the forum has moved, give its new one."
        ) from None


def _harvest_warnings(harvest: Harvest) -> list[str]:
    warnings = []
    if harvest.failed:
        named = "; ".join(f"{key} ({cause})" for key, cause in list(harvest.failed.items())[:_FAILURES_NAMED])
        more = "; and more" if len(harvest.failed) > _FAILURES_NAMED else ""
        warnings.append(f"Topics that failed, to be tried again next time: {len(harvest.failed):,}. {named}{more}.")
    if harvest.disallowed:
        warnings.append(f"Topics left out because robots.txt disallows them: {harvest.disallowed:,}.")
    return warnings
