"""Reads a log with the pipeline's own rules, and puts the warehouse's evidence beside each error."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.schemas.tables.errors import ErrorMentionRow
from cuda_triage.warehouse.answers.lookup.diagnoses import Diagnosis, diagnose, table_notes
from cuda_triage.warehouse.answers.lookup.evidence import (
    Evidence,
    RelatedThread,
    find_evidence,
    likeness,
    related_threads,
)
from cuda_triage.warehouse.answers.lookup.hosts import hosts_of
from cuda_triage.warehouse.answers.lookup.long_log import abridged
from cuda_triage.warehouse.answers.lookup.machine import read_machine
from cuda_triage.warehouse.answers.lookup.ranks import rank_of
from cuda_triage.warehouse.database import all_statements
from cuda_triage.warehouse.published import SAMPLE_NOTICE, Databases, listed, open_warehouse, snapshot
from cuda_triage.warehouse.triage.known_fixes import Advice, load_known_fixes
from cuda_triage.warehouse.triage.log import LogReading, read_log
from cuda_triage.warehouse.triage.patterns.rule_files import RuleFiles, kept_until_edited
from cuda_triage.warehouse.triage.remedies.hazards import Hazards
from cuda_triage.warehouse.triage.stacks import fitted_steps

MAX_ERRORS = 20

_LONGEST_QUESTION = 300
_LOG_LINE = re.compile(r"\d:\d\d:\d\d|^\s*(?:\[|File \"|[\w.]+: \w+: )|\b(?:INFO|WARNING|DEBUG)\b", re.MULTILINE)
_load_hazards = kept_until_edited(lambda user_rules: Hazards(RuleFiles(user_rules)))

Findings = dict[Hashable, tuple[list[Evidence], list[RelatedThread], bool]]


class ExplainedError(Evidence, kw_only=True):
    family: str
    title: str
    signature: str
    cause: str | None
    message: str
    """The error as it stands in the log."""
    occurrences: int
    rule_id: str
    explanation: str
    cause_explanation: str | None
    first_steps: list[str]
    known_fix: str | None = None
    """The id of the known fix that gave `cause_explanation` and `first_steps`."""
    sources: list[str] = []
    rank: int | None
    """The first rank that reports it."""


class Answer(msgspec.Struct):
    errors: list[ExplainedError]
    """The likeliest root cause first."""
    environment: dict[str, str]
    diagnoses: list[Diagnosis]
    first_failed_rank: int | None = None
    related_threads: list[RelatedThread] = []
    notes: list[str] = []
    has_warehouse: bool = False
    is_sample: bool = False
    warehouse_fault: str | None = None
    """Why a warehouse that exists could not be read."""
    hosts: list[str] = []

    def _repr_html_(self) -> str:
        from cuda_triage.warehouse.answers.lookup.screen import recorded

        return recorded(self).export_html(inline_styles=True, code_format="<pre>{code}</pre>")

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        from cuda_triage.warehouse.answers.lookup.screen import recorded

        printer.text(recorded(self).export_text())


def look_up(
    log: str | Iterator[str],
    database: Databases | None,
    *,
    user_rules: Path | None = None,
    thread_limit: int = 5,
    found_before: Findings | None = None,
) -> Answer:
    """A log is one text, or its pieces. With no database, the answer is from the rules alone.

    Calls that differ only in their log may share `found_before`, so that like errors are searched for once.
    """
    text, left_out = (log, Counter[str]()) if isinstance(log, str) else abridged(log, user_rules)
    reading = read_log(text, user_rules)
    errors = reading.errors[:MAX_ERRORS] if database else reading.errors
    machine = read_machine(reading.text, reading)
    answer = Answer([], reading.environment, diagnose(machine), notes=table_notes(machine))
    advice = Advice(load_known_fixes(user_rules), reading)
    answer.diagnoses += [
        Diagnosis(fix.id, fix.why, advice.steps(fix), list(fix.sources))
        for fix in advice.around_the_gpu(is_explained=bool(answer.diagnoses))
    ]
    evidence = [Evidence() for _ in errors]
    if len(reading.errors) > len(errors):
        answer.notes.append(
            f"The log has {len(reading.errors)} different errors. These are the first {MAX_ERRORS}."
        )
    databases = listed(database or ())
    if len(databases) == 1 and not databases[0].exists():
        answer.notes.append(
            f"No warehouse at {databases[0]}, so there are no fixes or threads to show. "
            "Load a forum with `cuda-triage run`, or check --data."
        )
    elif databases:
        question = text if _is_question(text, errors) and not answer.diagnoses else None
        found_before, key = {} if found_before is None else found_before, (likeness(errors, reading), question)
        try:
            if key not in found_before:
                with open_warehouse(databases, all_statements(__file__)) as connection:
                    built, hazards = snapshot(connection), _load_hazards(user_rules)
                    found_before[key] = (
                        find_evidence(connection, errors, reading, hazards, thread_limit) if errors else [],
                        related_threads(connection, question, hazards, thread_limit) if question else [],
                        bool(built["is_sample"]),
                    )
            evidence, answer.related_threads, answer.is_sample = found_before[key]
            answer.has_warehouse = True
        except TriageError as fault:
            if isinstance(fault, UsageError) and len(databases) > 1:
                raise
            answer.warehouse_fault = str(fault)
    if answer.is_sample:
        answer.notes.append(SAMPLE_NOTICE)
    for error, found, fix in zip(errors, evidence, advice.for_errors, strict=False):
        error.occurrences += left_out[error.signature]
        explained = _explained(error, found, reading)
        if fix:
            explained.known_fix, explained.sources = fix.id, list(fix.sources)
            explained.cause_explanation, explained.first_steps = fix.why, advice.steps(fix)
        answer.errors.append(explained)
    answer.first_failed_rank = answer.errors[0].rank if errors else None
    answer.hosts = hosts_of(errors[0].evidence if errors else None, reading.text)
    return answer


def _is_question(text: str, errors: list[ErrorMentionRow]) -> bool:
    is_brief = len(text) <= _LONGEST_QUESTION and text.strip().count("\n") < 3
    return is_brief and not _LOG_LINE.search(text) and all(error.is_paraphrase for error in errors)


def _explained(error: ErrorMentionRow, evidence: Evidence, reading: LogReading) -> ExplainedError:
    family, cause = reading.families[error.family], reading.causes.get(error.cause or "")
    # The family's steps serve to find the cause, so a known cause replaces them.
    of_cause = fitted_steps(cause.cause, cause.first_steps.splitlines(), reading.stacks) if cause else []
    return ExplainedError(
        **msgspec.structs.asdict(evidence),
        family=error.family,
        title=family.title,
        signature=error.signature,
        cause=error.cause,
        message=error.evidence,
        occurrences=error.occurrences,
        rule_id=error.rule_id,
        explanation=family.explanation,
        cause_explanation=cause.explanation if cause else None,
        first_steps=of_cause or fitted_steps(error.family, family.first_steps.splitlines(), reading.stacks),
        sources=list(reading.sources.get(cause.cause if cause and of_cause else error.family, ())),
        rank=rank_of(error.evidence, reading.text),
    )
