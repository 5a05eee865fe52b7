"""Reads one pasted log exactly as the pipeline reads a question."""

from dataclasses import dataclass
from pathlib import Path

from cuda_triage.schemas.tables.errors import ErrorCauseRow, ErrorFamilyRow, ErrorMentionRow
from cuda_triage.warehouse.triage.environments import (
    FIELDS,
    EnvironmentRules,
    Statement,
    find_statements,
    load_environment_rules,
)
from cuda_triage.warehouse.triage.errors.mending import plain_log
from cuda_triage.warehouse.triage.errors.mentions import mention_rows, question_findings
from cuda_triage.warehouse.triage.errors.rules import ErrorRules, load_error_rules
from cuda_triage.warehouse.triage.errors.sections import Cause, Family
from cuda_triage.warehouse.triage.patterns.rule_files import RuleFiles, kept_until_edited
from cuda_triage.warehouse.triage.stacks import Stack, Stacks, vendor_of

NO_TOPIC = 0


@dataclass(frozen=True)
class LogReading:
    text: str
    """Out of any JSON that held it."""
    errors: list[ErrorMentionRow]
    """The root cause first."""
    statements: list[Statement]
    stacks: list[Stack]
    families: dict[str, ErrorFamilyRow]
    causes: dict[str, ErrorCauseRow]
    sources: dict[str, tuple[str, ...]]
    """Of the first steps of a family or a cause, unless a stack has its own."""

    @property
    def environment(self) -> dict[str, str]:
        values = {statement.rule.field: statement.value for statement in self.statements}
        return {field: values[field] for field in FIELDS if field in values}


@kept_until_edited
def load_log_rules(user_folder: Path | None) -> tuple[ErrorRules, EnvironmentRules, Stacks]:
    files = RuleFiles(user_folder)
    error_rules, environment_rules = load_error_rules(files), load_environment_rules(files)
    if user_folder:
        error_rules.check_patterns()
        environment_rules.check_patterns()
    return error_rules, environment_rules, Stacks(files)


def read_log(text: str, user_folder: Path | None = None) -> LogReading:
    error_rules, environment_rules, known_stacks = load_log_rules(user_folder)
    text = plain_log(text)
    errors = mention_rows(question_findings("", text, text, error_rules), NO_TOPIC, 1, is_by_asker=True)
    stacks = known_stacks.of(text)
    for error in errors:
        error.is_main, error.vendor = error is errors[0], vendor_of(stacks)
    advised: list[Family | Cause] = [*error_rules.families.values(), *error_rules.causes.values()]
    return LogReading(
        text=text,
        errors=errors,
        statements=find_statements(text, 1, environment_rules),
        stacks=stacks,
        families={row.family: row for row in error_rules.family_rows()},
        causes={row.cause: row for row in error_rules.cause_rows()},
        sources={each.id: each.sources for each in advised if not any(each.id in stack.steps for stack in stacks)},
    )
