"""Imported by the process from which doomed runs are forked, so that none of them has to do this again."""

import pandas  # noqa: F401

from cuda_triage.warehouse.triage.rulebook import load_rulebook
from cuda_triage.warehouse.versions import WAREHOUSE, logic_version
from tests.support import doomed_run  # noqa: F401

logic_version(WAREHOUSE / "validate", WAREHOUSE / "flatten", WAREHOUSE / "triage")
assert load_rulebook().outcomes.reader
