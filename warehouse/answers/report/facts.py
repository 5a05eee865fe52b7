"""Everything that the report shows, read from the views."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from urllib.parse import urlsplit

from cuda_triage.warehouse.answers.digest import Digest, read_digest
from cuda_triage.warehouse.answers.scope import Scope, narrow
from cuda_triage.warehouse.database import Connection, statement
from cuda_triage.warehouse.forums import forums_of
from cuda_triage.warehouse.published import Record, records, snapshot
from cuda_triage.warehouse.shares import Share

ENOUGH = 10
"""With fewer topics behind it, a bar, a step of a curve, a ratio or a typical time would show chance."""

FACTORS = {
    "has_gpu_error": "with a GPU error",
    "has_code_block": "with code",
    "has_error_trace": "with a traceback or error message",
    "states_versions": "with stated versions",
    "is_long": "of 2,000 characters or more",
    "has_screenshot_only_error": "with the error only in a screenshot",
    "is_askers_first": "from a first-time asker",
    "is_weekend": "asked on a weekend",
}


@dataclass(frozen=True)
class Group:
    """The topics of one family, or of all of them, in one period."""

    row: Record
    """As in resolution_summary; empty if there are no such topics."""
    stored: int
    """All topics of the period, GPU-related or not."""

    @property
    def volume(self) -> Share:
        return Share(self.row.get("topics", 0), self.stored)

    @property
    def solved(self) -> Share:
        return self._share("solved", "topics")

    @property
    def solved_of_replied(self) -> Share:
        return self._share("solved_of_replied", "replied")

    @property
    def typical_hours(self) -> float | None:
        return self.row["median_hours_among_solved"] if self.solved.hits >= ENOUGH else None

    def within(self, days: int) -> Share:
        return self._share(f"solved_{days}d", f"observed_{days}d")

    def _share(self, hits: str, trials: str) -> Share:
        return Share(self.row.get(hits, 0), self.row.get(trials, 0))


@dataclass(frozen=True)
class Family:
    id: str
    title: str
    explanation: str
    now: Group
    before: Group
    """In the period before the scope's, if there is one."""
    unanswered: Share
    last_year: Share
    year_before: Share
    curve: list[Record]
    trend: list[Record]
    fixes: list[Record]
    """Those that worked, the most often first."""

    @property
    def movement(self) -> int:
        """1 if its share of all topics is clearly above that of the year before, -1 if clearly below."""
        return (self.last_year.lead_over(self.year_before) > 0) - (self.year_before.lead_over(self.last_year) > 0)


@dataclass(frozen=True)
class Facts:
    scope: Scope
    period_before: Scope | None
    digest: Digest | None
    snapshot: Record
    coverage: Record
    funnel: list[Record]
    now: Group
    before: Group
    outcomes: Counter[str]
    all_families: list[Family]
    """The commonest first, then those that only the period before has."""
    fix_counts: dict[str, Share]
    """By title, the topics where it worked, of those that say how it went."""
    messages: list[Record]
    open_threads: list[Record]
    top_helper: Record | None
    gpu_curves: list[Record]
    factors: list[Record]
    """Those rows of resolution_factors that rest on enough topics."""

    @property
    def forum(self) -> str | None:
        url: str | None = self.snapshot["forum_url"]
        return url and urlsplit(url).hostname

    @property
    def families(self) -> list[Family]:
        return [family for family in self.all_families if family.now.row]

    @property
    def trending(self) -> list[Family]:
        """Those that moved, then the commonest."""
        shown = [family for family in self.families if family.movement or family.now.volume.hits >= ENOUGH]
        return sorted(shown, key=lambda family: not family.movement)[:5]

    def family(self, family_id: str) -> Family:
        return next(family for family in self.families if family.id == family_id)


def saved(connection: Connection, name: str) -> list[Record]:
    return records(connection, statement(__file__, name))


def read_facts(connection: Connection, scope: Scope) -> Facts:
    """Leaves the connection narrowed to the scope."""
    built = snapshot(connection)
    if scope:  # A similar thread may lie outside the scope.
        _compute_once(connection, "open_threads", f"topic_id in (select topic_id from {scope.topics})")
    digest = None if scope or len(forums_of(connection)) > 1 else read_digest(connection)
    [(newest,)] = connection.execute("select max(created_at) from topics").fetchall()
    last_seen = built["as_of"] or newest
    period_before = scope.period_before(last_seen.date()) if last_seen else None
    before = _groups(connection, period_before) if period_before else defaultdict(lambda: Group({}, 0))
    now = _groups(connection, scope)
    _compute_once(connection, "topic_resolution")

    described = {row["family"]: row for row in records(connection, "from error_families")}
    outcomes, two_years = saved(connection, "outcomes"), saved(connection, "two_years")
    curves = _by_family(records(connection, f"from resolution_curve where at_risk >= {ENOUGH} order by hours"))
    fixes = records(connection, "from fixes_by_family order by fix = 'other_code_fix', worked desc, rank")
    trends = _by_family(saved(connection, "trends"))

    def share_of_year(name: str, year: str) -> Share:
        return Share(sum(row[year] for row in two_years if row["family"] == name), sum(r[year] for r in two_years))

    def family(name: str) -> Family:
        about = described.get(name, {})
        unanswered = sum(
            row["topics"] for row in outcomes if (row["family"], row["outcome"]) == (name, "unanswered")
        )
        return Family(
            id=name,
            title=about.get("title") or name,
            explanation=about.get("explanation", ""),
            now=now[name],
            before=before[name],
            unanswered=Share(unanswered, now[name].volume.hits),
            last_year=share_of_year(name, "recent"),
            year_before=share_of_year(name, "earlier"),
            curve=curves[name],
            trend=trends[name],
            fixes=[row for row in fixes if row["family"] == name and row["worked"]],
        )

    return Facts(
        scope=scope,
        period_before=period_before,
        digest=digest,
        snapshot=built,
        coverage=saved(connection, "coverage")[0],
        funnel=[] if scope else records(connection, "from corpus_funnel order by step"),
        now=now[None],
        before=before[None],
        outcomes=sum((Counter({row["outcome"]: row["topics"]}) for row in outcomes), Counter()),
        all_families=[family(name) for name in [*(now | before)] if name],
        fix_counts=_fix_counts(fixes),
        messages=saved(connection, "messages"),
        open_threads=saved(connection, "open_threads"),
        top_helper=next(iter(records(connection, "from helpers where solutions > 0 order by rank limit 1")), None),
        gpu_curves=records(connection, f"from cuda_vs_other_curve where at_risk >= {ENOUGH}"),
        factors=records(
            connection,
            f"from resolution_factors where rate_ratio > 0 and least(solved_with, solved_without) >= {ENOUGH}",
        ),
    )


def _compute_once(connection: Connection, view: str, condition: str = "true") -> None:
    """Its rows are computed once, and other views then find them under its name."""
    connection.execute(f"create temporary table rows_of_{view} as from {view} where {condition}")
    connection.execute(f"create or replace temporary view {view} as from rows_of_{view}")


def _groups(connection: Connection, scope: Scope) -> defaultdict[str | None, Group]:
    """By family, the commonest first, with all of them together under None."""
    narrow(connection, scope)
    [(stored,)] = connection.execute("select count(*) from topics").fetchall()
    rows = records(connection, "from resolution_summary where level in ('all', 'family') order by -topics, family")
    return defaultdict(lambda: Group({}, stored), {row["family"]: Group(row, stored) for row in rows})


def _fix_counts(fixes: list[Record]) -> dict[str, Share]:
    worked: Counter[str] = Counter()
    tried: Counter[str] = Counter()
    for row in fixes:
        if row["fix"] != "other_code_fix":
            worked[row["fix_title"]] += row["worked"]
            tried[row["fix_title"]] += row["worked"] + row["failed"]
    return {title: Share(count, tried[title]) for title, count in worked.most_common() if count}


def _by_family(rows: list[Record]) -> defaultdict[str, list[Record]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["family"]].append(row)
    return groups
