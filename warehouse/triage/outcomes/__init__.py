"""How a thread ended, which post solved it, and which fixes were tried."""

from cuda_triage.warehouse.triage.outcomes.rules import OutcomeRules, load_outcome_rules
from cuda_triage.warehouse.triage.outcomes.topic import read_outcomes

__all__ = ["OutcomeRules", "load_outcome_rules", "read_outcomes"]
