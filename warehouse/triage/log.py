"""Reads one pasted log exactly as the pipeline reads a question."""

from dataclasses import dataclass
from pathlib import Path

from cuda_triage.schemas.tables.errors import EnvironmentRow, ErrorCauseRow, ErrorFamilyRow, ErrorMentionRow
from cuda_triage.warehouse.triage.environments import environment_row, find_statements, load_environment_rules
from cuda_triage.warehouse.triage.errors.mending import plain_log
from cuda_triage.warehouse.triage.errors.mentions import mention_rows, question_findings
from cuda_triage.warehouse.triage.errors.rules import load_error_rules
from cuda_triage.warehouse.triage.rule_files import RuleFiles

NO_TOPIC = 0


@dataclass(frozen=True)
class LogReading:
    errors: list[ErrorMentionRow]
    """The root cause first."""
    environment: EnvironmentRow | None
    families: dict[str, ErrorFamilyRow]
    causes: dict[str, ErrorCauseRow]


def read_log(text: str, user_folder: Path | None = None) -> LogReading:
    files = RuleFiles(user_folder)
    error_rules, environment_rules = load_error_rules(files), load_environment_rules(files)
    if user_folder:
        error_rules.check_patterns()
        environment_rules.check_patterns()
    text = plain_log(text)
    errors = mention_rows(question_findings("", text, text, error_rules), NO_TOPIC, 1, is_by_asker=True)
    if errors:
        errors[0].is_main = True
    statements = find_statements(text, 1, environment_rules)
    return LogReading(
        errors=errors,
        environment=environment_row(statements, NO_TOPIC, None, is_asker=True) if statements else None,
        families={row.family: row for row in error_rules.family_rows()},
        causes={row.cause: row for row in error_rules.cause_rows()},
    )
