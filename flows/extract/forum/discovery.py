"""Finds out which topics the forum has."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from cuda_triage.flows.extract.forum.categories import Categories, choose_categories, fetch_categories, slug_path
from cuda_triage.flows.extract.forum.client import ForumClient
from cuda_triage.flows.extract.forum.handover import Batcher
from cuda_triage.flows.extract.forum.listing_pages import PageQuery
from cuda_triage.flows.extract.forum.listings import EnoughListed, Lister
from cuda_triage.flows.extract.forum.options import CrawlOptions
from cuda_triage.flows.extract.forum.responses import ListedTopic, ListingPage, in_utc
from cuda_triage.flows.extract.forum.sitemap import read_sitemap
from cuda_triage.flows.extract.forum.stored import Stored
from cuda_triage.warehouse.workers import ShowProgress

# Categories recount their topics only now and then.
_COUNT_TOLERANCE = 0.02
# Listed beyond --max-topics, so that topics that fail cannot use up its places.
_SPARE_TOPICS = 20
_CLOCK_SLACK = timedelta(minutes=10)


@dataclass
class Discovery:
    listed: dict[int, ListedTopic] = field(default_factory=dict)
    sitemap: dict[int, datetime | None] = field(default_factory=dict)
    """When each topic was last bumped, by id."""
    definition_topics: frozenset[int] = frozenset()
    category_ids: Collection[int] | None = None
    """Those that the crawl is limited to."""
    is_partial: bool = False
    """--since or --max-topics cut the listing short, so a topic's absence from it means nothing."""
    is_whole: bool = False
    topics_reported: int | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def topic_ids(self) -> set[int]:
        return self.listed.keys() | self.sitemap.keys()


def discover(
    client: ForumClient, batcher: Batcher, options: CrawlOptions, stored: Stored, show_progress: ShowProgress
) -> Discovery:
    every_category = fetch_categories(client, batcher)
    restricted = {key for key, each in every_category.items() if each.is_restricted}
    categories = {key: each for key, each in every_category.items() if key not in restricted}
    scope = choose_categories(categories, options.categories) if options.categories else categories
    since = in_utc(options.since) if options.since else None
    counts = [each.topic_count for each in scope.values() if each.topic_count is not None]
    found = Discovery(
        definition_topics=frozenset(filter(None, (each.definition_topic_id for each in categories.values()))),
        category_ids=scope.keys() if options.categories else None,
        is_partial=since is not None,
        topics_reported=sum(counts) if counts and since is None else None,
    )

    new: set[int] = set()

    def is_wanted(row: ListedTopic) -> bool:
        return row.state.category_id not in restricted and (since is None or row.is_active_since(since))

    def on_page(page: ListingPage, listed: int) -> None:
        total = found.topics_reported
        show_progress("Listing topics", listed, total and max(total, listed))
        new.update(row.topic_id for row in page.rows if stored.is_unknown(row.topic_id) and is_wanted(row))
        if options.max_topics is not None and len(new) >= options.max_topics + _SPARE_TOPICS:
            raise EnoughListed

    lister = Lister(client, batcher, stored.listing_pages, on_page)
    try:
        found.is_whole = _read_listings(lister, categories, scope, since, is_scoped=bool(options.categories))
    except EnoughListed:
        found.is_partial = True
    else:
        # The sitemap does not say which category a topic is in.
        if not options.categories:
            _add_sitemap(found, client, since, show_progress)
            found.sitemap = {key: time for key, time in found.sitemap.items() if key not in lister.rows}
    found.listed = {key: row for key, row in lister.rows.items() if is_wanted(row)}
    if not found.is_partial or (since and not found.is_whole and options.max_topics is None):
        found.warnings += _coverage_warnings(found, lister.obstacle)
    return found


def _read_listings(
    lister: Lister, categories: Categories, scope: Categories, since: datetime | None, *, is_scoped: bool
) -> bool:
    def read(route: PageQuery) -> bool:
        return lister.read_recent(route, since) if since else lister.read_all(route)

    routes = {key: PageQuery(key, slug_path(each, categories)) for key, each in scope.items()}
    # A category's listing takes in its subcategories.
    roots = [routes[key] for key, each in scope.items() if each.parent_id not in scope]
    tops = roots if is_scoped else [PageQuery()]
    cut_short = [route for route in tops if not read(route)]
    are_tops_whole = not cut_short

    # /latest leaves out muted categories, and may have ended at the page cap.
    are_categories_whole = True
    for key, category in scope.items():
        if routes[key] in tops:
            continue
        listed = Counter(row.state.category_id for row in lister.rows.values())[key]
        if category.topic_count is None or since:
            is_short = not are_tops_whole or (listed == 0 and category.topic_count != 0)
        else:
            is_short = listed < category.topic_count * (1 - _COUNT_TOLERANCE if are_tops_whole else 1)
        if is_short:
            are_categories_whole &= read(routes[key])

    if lister.oldest_resumed:
        for route in tops:
            lister.read_recent(route, lister.oldest_resumed - _CLOCK_SLACK)
    return are_categories_whole and (are_tops_whole or (bool(scope) and not is_scoped))


def _add_sitemap(
    found: Discovery, client: ForumClient, since: datetime | None, show_progress: ShowProgress
) -> None:
    sitemap = read_sitemap(client, lambda done, total: show_progress("Reading the sitemap", done, total))
    found.sitemap = {key: time for key, time in sitemap.bumped_at.items() if not since or (time and time >= since)}
    if sitemap.problems:
        found.warnings.append(
            f"Part of the sitemap could not be read ({sitemap.problems[0]}), so topics that no listing shows "
            "may be missing."
        )


def _coverage_warnings(found: Discovery, obstacle: str | None) -> list[str]:
    known, reported = len(found.topic_ids - found.definition_topics), found.topics_reported
    cause = f" ({obstacle})" if obstacle else ""
    if reported is not None and known < reported * (1 - _COUNT_TOLERANCE if found.is_whole else 1):
        return [f"Coverage is short: found {known:,} of the {reported:,} topics that the categories count{cause}."]
    if found.is_whole:
        return []
    if found.sitemap:
        return [
            f"The listings could not be read to their end{cause}. {len(found.sitemap):,} topics are known from the "
            "sitemap alone, and an answer accepted on one of those arrives only with the refresh share."
        ]
    return [f"Coverage may be short: the listings could not be read to their end{cause}."]
