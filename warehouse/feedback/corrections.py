"""Turns what a user says of a topic into a correction that its thread can bear."""

import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec

from cuda_triage.schemas.faults import UsageError, require_known
from cuda_triage.schemas.tables.errors import FAMILIES
from cuda_triage.schemas.tables.outcomes import CORRECTABLE_OUTCOMES, FIXES, MAX_EXCERPT, SOLVED_OUTCOMES
from cuda_triage.warehouse.database import Connection, statement
from cuda_triage.warehouse.feedback import sheets
from cuda_triage.warehouse.feedback.sheets import TOPIC_NAMES
from cuda_triage.warehouse.feedback.topic_address import topic_id_of, why_absent
from cuda_triage.warehouse.published import Record, records, snapshot
from cuda_triage.warehouse.raw.journal import Correction
from cuda_triage.warehouse.triage.readings.checks import quoted_from

_OTHER_NAMES = {"solution_post_number": "solution_post", "fixes": "fix"}
_LABELS: dict[str, Callable[[Any], Any]] = {
    "family": sheets.term,
    "outcome": sheets.term,
    "solution_post": sheets.whole_number,
    "fix": sheets.terms,
    "excerpt": str,
}
_FIELDS = (*TOPIC_NAMES, *_LABELS, "why")
_LONGEST_WHY = 100_000


class Proposal(msgspec.Struct, kw_only=True):
    topic: str
    why: str | None = None
    family: str | None = None
    outcome: str | None = None
    solution_post: int | None = None
    fix: list[str] | None = None
    excerpt: str | None = None


def read_requests(path: Path, why: str | None) -> tuple[list[tuple[str, Proposal]], list[str]]:
    """The lines that correct something, and warnings. `why` serves the lines that give none."""
    requests, unread, blank = [], set[str](), 0
    for where, written in sheets.read_lines(path, (*_FIELDS, *_OTHER_NAMES)):
        # Programs number a heading that repeats: fix2, fix.1.
        names = [re.sub(r"[._]*\d+$", "", name) for name in written]
        pairs = [(_OTHER_NAMES.get(name, name), value) for name, value in zip(names, written.values(), strict=True)]
        line = sheets.one_value_each(where, (pair for pair in pairs if pair[0] in _FIELDS))
        for name in dict(pairs).keys() - line.keys():
            if (meant := get_close_matches(name, _LABELS, 1, cutoff=0.8)) and meant[0] not in line:
                raise UsageError(f"{where}: {name} is not a field. If you mean {meant[0]}, call it that.")
            unread.add(name)
        labels = {name: read(line[name]) for name, read in _LABELS.items() if name in line}
        if labels or "why" in line:
            stated = labels | {"topic": _topic(where, line), "why": line.get("why", why)}
            requests.append((where, sheets.converted(where, stated, Proposal)))
        else:
            blank += 1
    warnings = [f"These fields are not read: {', '.join(sorted(unread))}."] * bool(unread)
    if not requests:
        fields = f"Give each line a topic_id, and any of: {', '.join(_LABELS)}."
        raise UsageError(" ".join([f"{path} holds no corrections.", fields, *warnings]))
    return requests, warnings + [f"Lines with nothing to correct: {blank:,}."] * bool(blank)


def _topic(where: str, line: sheets.Line) -> str:
    """Its address, if the line has one, since that also says which forum it is on."""
    given = [str(sheets.whole_number(line[name])) for name in TOPIC_NAMES if name in line]
    if len(ids := {_topic_id(where, topic, None) for topic in given}) != 1:
        cause = f"it names two topics, {min(ids)} and {max(ids)}" if ids else "it has no topic_id"
        raise UsageError(f"{where}: {cause}.")
    return max(given, key=len)


def _topic_id(where: str, topic: str, forum_url: str | None) -> int:
    try:
        return topic_id_of(topic, forum_url)
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from None


def corrections_for(
    connection: Connection, requests: list[tuple[str, Proposal]], earlier: Mapping[int, Correction]
) -> list[Correction]:
    """Each keeps what an earlier correction of its topic said, and it does not."""
    forum_url, made = snapshot(connection)["forum_url"], dict[int, Correction]()
    ids = [_topic_id(where, request.topic, forum_url) for where, request in requests]
    said = dict[tuple[int, str], object]()
    connection.execute(f"set variable corrected = {ids}::bigint[]")
    threads = {row["topic_id"]: row for row in records(connection, statement(__file__, "corrected_topics"))}
    for topic_id, (where, request) in zip(ids, requests, strict=True):
        if topic_id not in threads:
            raise UsageError(f"{where}: that topic is not in the warehouse. {why_absent(connection, topic_id)}")
        for name in _LABELS:
            if (value := getattr(request, name)) is not None and said.setdefault((topic_id, name), value) != value:
                raise UsageError(f"{where}: an earlier line gives topic {topic_id} another {name}.")
        before = made.get(topic_id) or earlier.get(topic_id) or Correction(topic_id=topic_id, why="")
        made[topic_id] = _correction(where, request, before, threads[topic_id])
    return list(made.values())


def _correction(where: str, request: Proposal, before: Correction, thread: Record) -> Correction:
    def refuse(cause: str) -> UsageError:
        return UsageError(f"{where}: {cause}.")

    outcome, solution, why = request.outcome, request.solution_post, (request.why or "").strip()
    if not (request.family or outcome or solution is not None or request.fix is not None or request.excerpt):
        raise refuse("say what to correct: its family, outcome, solution post, fix or excerpt")
    if not why:
        raise refuse("say why, with --why. It becomes the label's evidence")
    if len(why) > _LONGEST_WHY:
        raise refuse(f"its why has over {_LONGEST_WHY:,} characters")
    require_known(where, "family", filter(None, [request.family]), (*FAMILIES, "none"))
    require_known(where, "outcome", filter(None, [outcome]), CORRECTABLE_OUTCOMES)
    require_known(where, "fix", request.fix or (), (*FIXES, "none"))
    if request.family not in (None, "none") and not thread["askers_posts"]:
        raise refuse("post 1 is not stored, so the topic has no asker whose error it could be")
    if outcome or solution is not None:
        if thread["outcome"] == "accepted":
            raise refuse(
                "it has an accepted answer, which only the forum can change. Its other labels can be corrected"
            )
        outcome, solution = _ending(where, outcome, solution, thread)
    else:
        outcome, solution = before.outcome, before.solution_post_number
    is_solved = (outcome or thread["outcome"]) in SOLVED_OUTCOMES
    fixes = [fix for fix in request.fix if fix != "none"] if request.fix is not None else None
    if fixes and not is_solved:
        raise refuse("no fix can have worked in an unsolved topic. Give a solved --outcome too")
    if fixes is None and is_solved:
        fixes = before.fixes
    excerpt = _excerpt(where, request.excerpt, thread) if request.excerpt else before.excerpt if is_solved else None
    if excerpt and not is_solved:
        raise refuse("an unsolved topic has no excerpt. Give a solved --outcome too")
    keeps_some = (before.family and not request.family) or (
        before.outcome and outcome == before.outcome != request.outcome
    )
    return Correction(
        topic_id=before.topic_id,
        why=f"{before.why} {why}" if keeps_some and why not in before.why else why,
        family=request.family or before.family,
        outcome=outcome,
        solution_post_number=solution,
        fixes=fixes,
        excerpt=excerpt,
    )


def _excerpt(where: str, words: str, thread: Record) -> str:
    if sheets.term(words) == "none":
        return ""
    found = next(filter(None, (quoted_from(text, words) for text in thread["texts"] or ())), None)
    if found is None:
        raise UsageError(f"{where}: the excerpt is in none of its posts. Copy whole words, all from one post.")
    if len(found) > MAX_EXCERPT:
        raise UsageError(f"{where}: the excerpt has {len(found):,} characters, and may have {MAX_EXCERPT}.")
    return found


def _ending(where: str, outcome: str | None, solution: int | None, thread: Record) -> tuple[str, int | None]:
    """Either implies the other, as far as the thread allows."""
    askers, others = thread["askers_posts"] or [], thread["others_posts"] or []
    if outcome and outcome not in SOLVED_OUTCOMES:
        if solution is not None:
            raise UsageError(f"{where}: a solution post cannot go with the outcome {outcome}.")
        return outcome, None
    if solution is None:
        among = askers if outcome == "self_solved" else others
        guesses = thread["solution_post_number"], thread["best_post_number"], *askers[1:][-1:], 1
        solution = next((number for number in guesses if number in among), None)
    if solution is None or solution not in askers + others:
        raise UsageError(
            f"{where}: name the solution post. Its posts are {', '.join(map(str, sorted(askers + others)))}."
        )
    by_another = "community_confirmed" if thread["outcome"] == "community_confirmed" else "confirmed"
    return outcome or ("self_solved" if solution in askers else by_another), solution
