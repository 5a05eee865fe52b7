"""Everything that the report shows, read from the views."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from cuda_triage.warehouse.answers.reading import Record, records, snapshot
from cuda_triage.warehouse.database import Connection

_QUERIES = Path(__file__).parent / "queries"


@dataclass(frozen=True)
class Family:
    id: str
    title: str
    explanation: str
    first_steps: list[str]
    resolution: Record
    priority: Record
    curve: list[Record]
    trend: list[Record]
    fixes: list[Record]
    signatures: list[Record]
    open_threads: list[Record]

    @property
    def most_worked(self) -> list[Record]:
        return sorted((row for row in self.fixes if row["worked"]), key=lambda row: -row["worked"])[:3]

    @property
    def rise(self) -> Record | None:
        """The latest finished quarter, if its share is clearly above that of a year before."""
        finished = [row for row in self.trend if row["is_partial"] is False]
        return next((row for row in finished[-1:] if row["is_rising"] and not row["is_small_sample"]), None)


@dataclass(frozen=True)
class Facts:
    snapshot: Record
    coverage: Record
    funnel: list[Record]
    overall: Record | None
    """All GPU-error topics together; None if there are none."""
    outcomes: dict[str, int]
    families: list[Family]
    """The commonest first."""
    open_threads: list[Record]
    top_helper: Record | None
    label_check: Record | None

    @property
    def forum(self) -> str | None:
        url: str | None = self.snapshot["forum_url"]
        return url and urlsplit(url).hostname

    @property
    def by_priority(self) -> list[Family]:
        return sorted(self.families, key=lambda family: family.priority["rank"])

    def title_of(self, family_id: str) -> str:
        return next(family.title for family in self.families if family.id == family_id)


def read_facts(connection: Connection) -> Facts:
    def saved(name: str) -> list[Record]:
        return records(connection, (_QUERIES / f"{name}.sql").read_text(encoding="utf-8"))

    def first(query: str) -> Record | None:
        return next(iter(records(connection, query)), None)

    # Most views build on this one. A temporary table of its name stands in for it, so it is computed once.
    connection.execute("create temporary table topic_resolution as from topic_resolution")
    open_threads = saved("open_threads")
    described = {row["family"]: row for row in records(connection, "from error_families")}
    priorities = _by_family(records(connection, "from error_priorities"))
    curves = _by_family(records(connection, "from resolution_curve order by family, hours"))
    fixes = _by_family(records(connection, "from fixes_by_family order by family, rank"))
    trends, signatures, waiting = (
        _by_family(saved("trends")),
        _by_family(saved("signatures")),
        _by_family(open_threads),
    )

    def family(resolution: Record) -> Family:
        name = resolution["family"]
        about = described.get(name, {})
        return Family(
            id=name,
            title=about.get("title") or name,
            explanation=about.get("explanation", ""),
            first_steps=about.get("first_steps", "").splitlines(),
            resolution=resolution,
            priority=priorities[name][0],
            curve=curves[name],
            trend=trends[name],
            fixes=fixes[name],
            signatures=signatures[name],
            open_threads=waiting[name],
        )

    return Facts(
        snapshot=snapshot(connection),
        coverage=saved("coverage")[0],
        funnel=records(connection, "from corpus_funnel order by step"),
        overall=first("from resolution_summary where level = 'all'"),
        outcomes={row["outcome"]: row["topics"] for row in saved("outcomes")},
        families=[
            family(row) for row in records(connection, "from resolution_by_family order by topics desc, family")
        ],
        open_threads=open_threads,
        top_helper=first("from helpers where solutions > 0 order by rank limit 1"),
        label_check=first("from label_check where scope = 'all'"),
    )


def _by_family(rows: list[Record]) -> defaultdict[str, list[Record]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["family"]].append(row)
    return groups
