"""What the warehouse knows about the errors of a log."""

import re
from collections.abc import Hashable, Sequence
from typing import Literal

import msgspec

from cuda_triage.schemas.tables.errors import ErrorMentionRow
from cuda_triage.warehouse.answers.lookup.fit import fits, set_up_of
from cuda_triage.warehouse.answers.quoting import kind_title
from cuda_triage.warehouse.database import Connection, sql_text, statement
from cuda_triage.warehouse.forums import forums_of, locate
from cuda_triage.warehouse.published import Record, records
from cuda_triage.warehouse.triage.log import LogReading
from cuda_triage.warehouse.triage.remedies.hazards import Hazards

Level = Literal["signature", "family"]
Closeness = Literal["cause", "signature", "family"]

_LITTLE_SOLVED = 3
# A log that does not say is far more likely from this one, and the other's fixes would mislead.
_USUAL_VENDOR = "nvidia"


class InTopic(msgspec.Struct, kw_only=True):
    topic_id: int
    forum: str | None = None
    forum_topic_id: int | None = None
    """It differs from `topic_id` where several forums are read as one."""


class Example(InTopic):
    url: str | None
    excerpt: str
    code: str | None = None
    """Of an action: the command or the line of code in the excerpt."""
    hazard: str | None = None
    """What a command in the excerpt does, if that can do harm."""


class Fix(msgspec.Struct):
    fix: str
    title: str
    match: Level
    """Whose topics the counts are of."""
    worked: int
    failed: int
    suggested: int
    worked_rate_low: float
    worked_rate_high: float
    is_small_sample: bool
    examples: list[Example]
    worked_in_readings: int
    """In topics that a language model read. The other counts include the built-in reader's."""
    failed_in_readings: int


class QuotedThread(InTopic, kw_only=True):
    title: str | None
    url: str | None
    outcome: str
    excerpt: str | None
    """The words that state the fix."""
    excerpt_code: str | None
    summary: str | None
    """A sentence by the language model `read_by`."""
    read_by: str | None
    hazard: str | None = None


class SolvedThread(QuotedThread, kw_only=True):
    year: int | None
    match: Level
    same_cause: bool
    same_environment: list[str]
    other_vendor: str | None
    """The maker of its GPU, if that seems not to be the log's."""
    solution_post_number: int | None
    solution_url: str | None
    excerpt_url: str | None


class Action(msgspec.Struct):
    action: str
    """The one spelling under which it is counted."""
    posted: str
    """As its first example has it. A stranger's text: show it with that example, and never run it."""
    kind: str
    kind_title: str
    match: Closeness
    worked: int
    failed: int
    suggested: int
    examples: list[Example]


class Suggestion(InTopic):
    title: str | None
    url: str | None
    post_number: int
    match: Closeness
    excerpt: str
    is_confirmed: bool = False


class RelatedThread(QuotedThread, kw_only=True):
    family: str | None
    words_matched: int


class Evidence(msgspec.Struct):
    match: Level | Literal["none"] = "none"
    topics: int = 0
    """Topics at that level of match."""
    solved: int = 0
    actions: list[Action] = []
    dead_ends: list[Action] = []
    suggestions: list[Suggestion] = []
    fixes: list[Fix] = []
    threads: list[SolvedThread] = []


def find_evidence(
    connection: Connection, errors: Sequence[ErrorMentionRow], log: LogReading, hazards: Hazards, thread_limit: int
) -> list[Evidence]:
    """One for each error, in their order."""
    # Variables, as DuckDB's client imports pandas to bind a parameter, and that takes longer than the lookup.
    for name, value in (("errors", _asked(errors)), ("environment", log.environment)):
        connection.execute(f"set variable {name} = {sql_text(msgspec.json.encode(value).decode())}")
    connection.execute(f"set variable thread_limit = {thread_limit:d}")
    connection.execute(statement(__file__, "matches"))

    found = [Evidence() for _ in errors]
    for row in records(connection, statement(__file__, "counts")):
        level: Level = "signature" if row["signature_topics"] else "family"
        found[row["place"]] = Evidence(level, row[f"{level}_topics"], row[f"{level}_solved"])
    for row in records(connection, statement(__file__, "fixes")):
        examples = [_marked(example, hazards) for example in row["examples"]]
        found[row["place"]].fixes.append(msgspec.convert(row | {"examples": examples}, Fix))
    for row in records(connection, statement(__file__, "threads")):
        found[row["place"]].threads.append(msgspec.convert(_marked(row, hazards), SolvedThread))
    for row in records(connection, statement(__file__, "actions")):
        evidence = found[row["place"]]
        listed = evidence.dead_ends if row["is_dead_end"] else evidence.actions
        if len(listed) < thread_limit and fits(row["action"], log) and (action := _action(row, hazards)):
            listed += [action] * all(action.posted != other.posted for other in listed)
    for evidence, row in _suggestions(connection, found):
        if fits(row["excerpt"], log) and not hazards.of(row["excerpt"]):
            evidence.suggestions.append(msgspec.convert(row, Suggestion))
    shown: list[InTopic] = []
    for evidence in found:
        tried: list[Action | Fix] = [*evidence.actions, *evidence.dead_ends, *evidence.fixes]
        shown += [*evidence.threads, *evidence.suggestions, *(each for one in tried for each in one.examples)]
    _name_forums(connection, shown)
    return found


def likeness(errors: Sequence[ErrorMentionRow], log: LogReading) -> Hashable:
    """Logs that are equal in this have the same evidence."""
    return (repr(_asked(errors)), set_up_of(log)) if errors else None


def _asked(errors: Sequence[ErrorMentionRow]) -> list[Record]:
    return [
        # An error told in words has its family's signature, which says nothing more than the family does.
        {
            "place": place,
            "family": e.family,
            "signature": None if e.is_paraphrase else e.signature,
            "cause": e.cause,
            "vendor": e.vendor or _USUAL_VENDOR,
            "rule_id": e.rule_id,
            "words": sorted(set(re.findall("[a-z]+", e.evidence.lower()))) or [""],
        }
        for place, e in enumerate(errors)
    ]


def _name_forums(connection: Connection, shown: Sequence[InTopic]) -> None:
    forums = forums_of(connection)
    for each in shown:
        forum, each.forum_topic_id = locate(forums, each.topic_id)
        each.forum = forum.name


def _marked(quote: Record, hazards: Hazards) -> Record:
    return quote | {"hazard": hazards.of(quote["excerpt"], quote.get("code"), quote.get("summary"))}


def _action(row: Record, hazards: Hazards) -> Action | None:
    """Hazards are judged again, since an earlier release's warehouse marks none."""
    examples = [_marked(example, hazards) for example in row["examples"]]
    if not (examples := [example for example in examples if row["is_dead_end"] or not example["hazard"]]):
        return None
    first = examples[0]
    shown = {"posted": first["code"] or first["excerpt"], "kind_title": kind_title(row["kind"], first["rule_id"])}
    return msgspec.convert(row | shown | {"examples": examples}, Action)


def _suggestions(connection: Connection, found: Sequence[Evidence]) -> list[tuple[Evidence, Record]]:
    def is_little_solved(evidence: Evidence) -> bool:
        return (evidence.solved if evidence.match == "signature" else 0) < _LITTLE_SOLVED

    rows = records(connection, statement(__file__, "suggestions")) if any(map(is_little_solved, found)) else []
    return [(found[row["place"]], row) for row in rows if is_little_solved(found[row["place"]])]


def related_threads(connection: Connection, question: str, hazards: Hazards, limit: int) -> list[RelatedThread]:
    connection.execute(f"set variable question = {sql_text(question)}; set variable thread_limit = {limit:d}")
    found = [
        msgspec.convert(_marked(row, hazards), RelatedThread)
        for row in records(connection, statement(__file__, "related"))
    ]
    _name_forums(connection, found)
    return found
