"""All labels of one thread."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

import msgspec

from cuda_triage.schemas.readings import ModelAnswer, Reading
from cuda_triage.schemas.tables.errors import EnvironmentRow, ErrorMentionRow
from cuda_triage.schemas.tables.outcomes import (
    SOLVED_OUTCOMES,
    DiagnosticMentionRow,
    FixActionRow,
    FixMentionRow,
    ReadingRow,
    TopicOutcomeRow,
)
from cuda_triage.warehouse.triage.environments import read_environments
from cuda_triage.warehouse.triage.errors.later_problems import mark_later_problems
from cuda_triage.warehouse.triage.errors.mentions import read_errors
from cuda_triage.warehouse.triage.outcomes.topic import read_outcomes
from cuda_triage.warehouse.triage.readings.checks import current_reading
from cuda_triage.warehouse.triage.rulebook import Rulebook
from cuda_triage.warehouse.triage.stacks import mark_vendor
from cuda_triage.warehouse.triage.thread import Thread


class Labels(msgspec.Struct, gc=False):
    errors: list[ErrorMentionRow]
    environments: list[EnvironmentRow]
    outcome: TopicOutcomeRow
    fixes: list[FixMentionRow]
    diagnostics: list[DiagnosticMentionRow]
    actions: list[FixActionRow]
    readings: list[ReadingRow] = []


def label_threads(
    threads: Sequence[Thread], rules: Rulebook, readings: Mapping[int, Sequence[Reading]] = {}
) -> list[Labels]:
    current = {t.topic_id: found for t in threads if (found := current_reading(t, readings.get(t.topic_id, ())))}
    answers = {topic_id: answer for topic_id, (_, answer) in current.items()}
    labelled = dict(zip([t.topic_id for t in threads], _labels(threads, rules, answers), strict=True))
    if read := [thread for thread in threads if thread.topic_id in current]:
        uncorrected = copy(rules.outcomes)
        uncorrected.corrections = {}
        for built_in in _labels(read, replace(rules, outcomes=uncorrected), {}):
            reading, answer = current[topic_id := built_in.outcome.topic_id]
            labelled[topic_id].outcome.read_by = reading.model
            labelled[topic_id].readings = [_reading_row(reading, answer, built_in)]
    return list(labelled.values())


def _labels(threads: Sequence[Thread], rules: Rulebook, answers: Mapping[int, ModelAnswer]) -> list[Labels]:
    """One reader at a time, so that its automata stay in the processor's cache."""
    errors = [read_errors(thread, rules.errors, answers.get(thread.topic_id)) for thread in threads]
    for thread, found in zip(threads, errors, strict=True):
        mark_vendor(thread, found, rules.stacks)
    setups = [read_environments(*pair, rules.environments) for pair in zip(threads, errors, strict=True)]
    outcomes = read_outcomes(threads, errors, rules.outcomes, answers)
    for found, outcome in zip(errors, outcomes, strict=True):
        mark_later_problems(found, outcome.row, rules.errors)
    return [Labels(found, setup, *outcome) for found, setup, outcome in zip(errors, setups, outcomes, strict=True)]


def _reading_row(reading: Reading, answer: ModelAnswer, built_in: Labels) -> ReadingRow:
    outcome, fixes = built_in.outcome, built_in.fixes
    return ReadingRow(
        topic_id=reading.topic_id,
        model=reading.model,
        prompt_version=reading.prompt_version,
        run_id=reading.run_id,
        says_solved=answer.outcome in SOLVED_OUTCOMES,
        best_post_number=answer.best_post or answer.solution_post,
        attempts_dropped=len(reading.answer.attempts if reading.answer else ()) - len(answer.attempts),
        built_in_outcome=outcome.outcome,
        built_in_is_solved=outcome.is_solved,
        built_in_solved_probability=outcome.solved_probability,
        built_in_solution_post_number=outcome.solution_post_number,
        built_in_success_post_number=outcome.success_post_number,
        built_in_excerpt=outcome.solution_excerpt,
        built_in_families=" ".join(error.family for error in built_in.errors if error.post_number == 1),
        built_in_fixes=" ".join(fix.fix for fix in fixes if fix.status == "worked"),
        built_in_failed_fixes=" ".join(fix.fix for fix in fixes if fix.status == "failed"),
    )
