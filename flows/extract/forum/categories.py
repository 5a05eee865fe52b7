"""The forum's categories, and which of them the user asked for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cuda_triage.flows.extract.forum.client import ForumClient, RequestError, shown
from cuda_triage.flows.extract.forum.handover import Batcher
from cuda_triage.flows.extract.forum.responses import Json, as_id, typed
from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.validate.shapes import objects_in

# Sites that load categories lazily send this many a page.
_LAZY_PAGE = 20
_MOST_PAGES = 500
_MOST_NAMES_SHOWN = 40
_PLAIN_SLUG = re.compile(r"(?:[\w-]|%[0-9A-Fa-f]{2}(?<!%2[EeFf]))+", re.ASCII)
_TRAILING_ID = re.compile(r"/(\d{1,18})$", re.ASCII)


@dataclass(frozen=True)
class Category:
    category_id: int
    name: str
    slug: str
    parent_id: int | None
    child_ids: frozenset[int]
    topic_count: int | None
    """Without its subcategories' topics."""
    definition_topic_id: int | None
    """Its "About" topic, which /latest leaves out."""
    is_restricted: bool


Categories = dict[int, Category]


def fetch_categories(client: ForumClient, batcher: Batcher) -> Categories:
    """Either route can be partial or closed, so both are read. A crawl can do without them."""
    found: Categories = {}

    def read(path: str) -> set[int | None]:
        try:
            reply = client.get_json(path)
        except RequestError:
            return set()
        entries = objects_in((typed(reply.json.get("category_list"), dict) or reply.json).get("categories"))
        new = {each.category_id: each for each in _flattened(entries, None) if each.category_id not in found}
        if reply.status == 200 and new:
            found.update(new)
            batcher.add([reply])
        return {as_id(entry.get("id")) for entry in entries}

    def read_pages(query: str) -> None:
        previous = None
        for page in range(1, _MOST_PAGES):
            ids = read(f"/categories.json?{query}" + (f"&page={page}" if page > 1 else ""))
            if len(ids) < _LAZY_PAGE or ids == previous:
                return
            previous = ids

    read_pages("include_subcategories=true")
    read("/site.json")
    # A lazy site has sent five children a parent, and no grandchildren. Categories nest no deeper.
    for _ in range(2):
        for parent in [each for each in found.values() if not each.child_ids <= found.keys()]:
            read_pages(f"parent_category_id={parent.category_id}")
    return found


def choose_categories(categories: Categories, wanted: Sequence[str]) -> Categories:
    """Those that `wanted` names by slug, parent/slug, name or id, with everything below them."""
    roots: set[int] = set()
    for name in wanted:
        matches = {each.category_id for each in categories.values() if name.casefold() in _names(each, categories)}
        if not matches:
            slugs = sorted(slug_path(each, categories) for each in categories.values())
            known = ", ".join(map(shown, slugs[:_MOST_NAMES_SHOWN])) or "none that can be read"
            raise UsageError(f"The forum has no category {name}. It has: {known}.")
        roots |= matches
    return {
        each.category_id: each
        for each in categories.values()
        if any(step.category_id in roots for step in _lineage(each, categories))
    }


def slug_path(category: Category, categories: Categories) -> str:
    return "/".join(step.slug for step in reversed(_lineage(category, categories)))


def _lineage(category: Category, categories: Categories) -> list[Category]:
    line = [category]
    while (parent := categories.get(line[-1].parent_id or 0)) and parent not in line:
        line.append(parent)
    return line


def _names(category: Category, categories: Categories) -> set[str]:
    names = (str(category.category_id), category.slug, category.name, slug_path(category, categories))
    return {name.casefold() for name in names}


def _flattened(entries: list[Json], parent_id: int | None) -> Iterator[Category]:
    for entry in entries:
        if not (category_id := as_id(entry.get("id"))):
            continue
        slug = typed(entry.get("slug"), str) or ""
        definition = _TRAILING_ID.search(typed(entry.get("topic_url"), str) or "")
        yield Category(
            category_id=category_id,
            name=typed(entry.get("name"), str) or "",
            # The slug goes into an address. The forum answers a wrong one with a redirect to the right one.
            slug=slug if _PLAIN_SLUG.fullmatch(slug) else f"{category_id}-category",
            parent_id=as_id(entry.get("parent_category_id")) or parent_id,
            child_ids=frozenset(filter(as_id, typed(entry.get("subcategory_ids"), list) or ())),
            topic_count=typed(entry.get("topic_count"), int),
            definition_topic_id=int(definition[1]) if definition else None,
            is_restricted=entry.get("read_restricted") is True,
        )
        yield from _flattened(objects_in(entry.get("subcategory_list")), category_id)
