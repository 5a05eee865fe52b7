"""All rules, compiled once per process."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from cuda_triage.schemas.faults import UsageError
from cuda_triage.schemas.table import Row
from cuda_triage.warehouse.triage.environments import EnvironmentRules, load_environment_rules
from cuda_triage.warehouse.triage.errors import ErrorRules, load_error_rules
from cuda_triage.warehouse.triage.examples import Fires, environment_examples, error_examples, failed_examples
from cuda_triage.warehouse.triage.outcomes import OutcomeRules, load_outcome_rules
from cuda_triage.warehouse.triage.rule_files import Rule, RuleFiles


@dataclass(frozen=True)
class Rulebook:
    version: str
    """Changes whenever a rule does, the reader's weights, or the code that applies them."""
    errors: ErrorRules
    environments: EnvironmentRules
    outcomes: OutcomeRules

    def reference_rows(self) -> dict[str, list[Row]]:
        """Rows of the tables that explain the labels."""
        return {
            "error_families": [*self.errors.family_rows()],
            "error_causes": [*self.errors.cause_rows()],
            "remedies": [*self.outcomes.remedy_rows()],
        }

    def examples(self) -> Iterator[tuple[Rule, Fires]]:
        """Each rule, with a test of whether it takes effect on a text."""
        yield from error_examples(self.errors)
        yield from environment_examples(self.environments)
        yield from self.outcomes.examples()


def load_rulebook(user_folder: Path | None = None) -> Rulebook:
    """The built-in rules and the user's. A rule of theirs that fails its own examples is refused."""
    rulebook = cached_rulebook(user_folder, rules_version(RuleFiles(user_folder)))
    if user_folder:
        rulebook.errors.check_patterns()
        rulebook.environments.check_patterns()
        built_in = {rule for rule, _ in load_rulebook().examples()}
        for rule, fires in rulebook.examples():
            if rule not in built_in and (failures := failed_examples(rule, fires)):
                raise UsageError(f"--rules {user_folder}: rule {rule.id} {failures[0]}")
    return rulebook


@lru_cache(maxsize=2)
def cached_rulebook(user_folder: Path | None, version: str) -> Rulebook:
    """`version` keeps a process that outlives a run, such as a Dask worker, from using outdated rules."""
    files = RuleFiles(user_folder)
    return Rulebook(
        version=rules_version(files),
        errors=load_error_rules(files),
        environments=load_environment_rules(files),
        outcomes=load_outcome_rules(files),
    )


def rules_version(files: RuleFiles) -> str:
    digest = hashlib.sha256(files.digest.encode())
    for source in sorted(path for kind in ("*.py", "*.npz") for path in Path(__file__).parent.rglob(kind)):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]
