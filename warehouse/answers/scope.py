"""A period, a category or a tag, to which a report or a handbook is narrowed."""

import hashlib
import re
from dataclasses import dataclass, replace
from datetime import date, timedelta

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.answers.pages import day
from cuda_triage.warehouse.database import Connection, sql_text

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Scope:
    since: date | None = None
    until: date | None = None
    """Included."""
    category: str | None = None
    tag: str | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.until < self.since:
            raise UsageError(f"--until {self.until} is before --since {self.since}.")

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __str__(self) -> str:
        parts = {"from": self.since and day(self.since), "until": self.until and day(self.until)}
        parts |= {"in the category": self.category, "with the tag": self.tag}
        return " ".join(f"{label} {value}" for label, value in parts.items() if value)

    def file_name(self, stem: str, suffix: str) -> str:
        """A name of its own, so that a part never passes for the whole. A hash stands for what it drops."""
        stated = " ".join([stem, *(f"{name} {value}" for name, value in vars(self).items() if value)])
        name = "-".join(re.findall(r"\w+", stated)).encode()[:200].decode(errors="ignore")
        if name != stated.replace(" ", "-"):
            name += "-" + hashlib.sha256(repr(self).encode()).hexdigest()[:6]
        return name + suffix

    @property
    def topics(self) -> str:
        """As a relation in SQL."""
        arguments = (sql_text(value) if value else "null" for value in vars(self).values())
        return f"topics_in_scope({', '.join(arguments)})"

    def period_before(self, last_day: date) -> "Scope | None":
        """As many whole months, or else as many days. `last_day` ends a period that has no end."""
        if self.since is None or (end := (self.until or last_day) + _DAY) <= self.since:
            return None
        length = min(end - self.since, self.since - date.min)
        start = self.since - length
        if self.since.day == end.day == 1 and length == end - self.since:
            month = 2 * (self.since.year * 12 + self.since.month) - (end.year * 12 + end.month) - 1
            start = date(max(month // 12, 1), month % 12 + 1, 1)
        return replace(self, since=start, until=max(self.since - _DAY, start)) if length else None


def stated_scope(since: str | None, until: str | None, category: str | None, tag: str | None) -> Scope:
    return Scope(_day("--since", since), _day("--until", until), category, tag)


def narrow(connection: Connection, scope: Scope) -> None:
    """Every view builds on `topics`, so a temporary table of that name narrows them all, for this connection."""
    connection.execute("drop table if exists temp.topics")
    for option, value, part, known in (
        ("--category", scope.category, Scope(category=scope.category), _CATEGORIES),
        ("--tag", scope.tag, Scope(tag=scope.tag), "select distinct tag from topic_tags order by tag"),
    ):
        if value and not connection.execute(f"from {part.topics} limit 1").fetchall():
            names = [str(name) for (name,) in connection.execute(known).fetchall()]
            there = f"There are: {', '.join(names[:40])}{', …' * (len(names) > 40)}." if names else "None has any."
            raise UsageError(f"{option} {value}: no stored topic has it. {there}")
    if scope:
        connection.execute(f"create temporary table topics as from {scope.topics}")


_CATEGORIES = """
    select distinct coalesce(name || ' (' || category_id || ')', category_id::text) as label
    from topics left join categories using (category_id) where category_id is not null order by label
"""


def _day(option: str, text: str | None) -> date | None:
    try:
        found = None if text is None else date.fromisoformat(text.strip())
    except ValueError:
        raise UsageError(f"{option} {text} is not a day. Write it as 2025-10-25.") from None
    return found and min(found, date.max - _DAY)
