"""All rules, compiled once per process."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cuda_triage.schemas.faults import UsageError
from cuda_triage.schemas.table import Row
from cuda_triage.warehouse.triage.environments import EnvironmentRules, load_environment_rules
from cuda_triage.warehouse.triage.errors.rules import ErrorRules, load_error_rules
from cuda_triage.warehouse.triage.examples import (
    Fires,
    action_examples,
    environment_examples,
    error_examples,
    failed_examples,
    line_examples,
)
from cuda_triage.warehouse.triage.known_fixes import KnownFixes
from cuda_triage.warehouse.triage.outcomes.rules import OutcomeRules
from cuda_triage.warehouse.triage.patterns.rule_files import Rule, RuleFiles, kept_until_edited
from cuda_triage.warehouse.triage.stacks import Stacks
from cuda_triage.warehouse.versions import digest, logic_version


@dataclass(frozen=True)
class Rulebook:
    files: RuleFiles
    errors: ErrorRules
    environments: EnvironmentRules
    outcomes: OutcomeRules
    stacks: Stacks

    @property
    def version(self) -> str:
        return rules_version(self.files)

    def reference_rows(self) -> dict[str, list[Row]]:
        """Rows of the tables that explain the labels."""
        return {
            "error_families": [*self.errors.family_rows()],
            "error_causes": [*self.errors.cause_rows()],
            "remedies": [*self.outcomes.remedies.rows()],
        }

    def examples(self) -> Iterator[tuple[Rule, Fires]]:
        """Each rule, with a test of whether it takes effect on a text."""
        yield from error_examples(self.errors)
        yield from environment_examples(self.environments)
        yield from self.outcomes.examples()
        yield from action_examples(self.outcomes.actions)
        yield from line_examples(self.stacks.rules)


def load_rulebook(user_folder: Path | None = None) -> Rulebook:
    """The built-in rules and the user's. A rule of theirs that fails its own examples is refused."""
    rulebook = cached_rulebook(user_folder)
    if user_folder:
        rulebook.errors.check_patterns()
        rulebook.environments.check_patterns()
        rulebook.outcomes.actions.check_patterns()
        built_in = {rule for rule, _ in load_rulebook().examples()}
        known = KnownFixes(user_folder)
        own_fixes = [(fix, fires) for fix, fires in known.examples() if fix.id in known.own_ids]
        for rule, fires in [*rulebook.examples(), *own_fixes]:
            if rule not in built_in and (failures := failed_examples(rule, fires)):
                raise UsageError(f"--rules {user_folder}: rule {rule.id} {failures[0]}")
    return rulebook


@kept_until_edited
def cached_rulebook(user_folder: Path | None) -> Rulebook:
    files = RuleFiles(user_folder)
    return Rulebook(
        files=files,
        errors=load_error_rules(files),
        environments=load_environment_rules(files),
        outcomes=OutcomeRules(files),
        stacks=Stacks(files),
    )


def rules_version(files: RuleFiles) -> str:
    """Changes with a rule, the reader's weights or the code that applies them; not with a correction or comment."""
    code = logic_version(Path(__file__).with_name("labels.py"), *Path(__file__).parent.rglob("*.npz"))
    return digest([code.encode(), files.digest_without_corrections().encode()])
