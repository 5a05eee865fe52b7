"""Each section of a rule file in the released format takes effect, and wins over the reader."""

from pathlib import Path

import pytest

from cuda_triage.warehouse.triage.patterns.rule_files import RuleFiles
from cuda_triage.warehouse.triage.rulebook import load_rulebook
from tests.support.conversations import OUT_OF_MEMORY, asker, built_in_rules, say, thread
from tests.support.error_threads import label_thread

FOLDER = Path(__file__).parents[2] / "fixtures" / "rules-format-1"
SMALLER = say("ben", "Try a smaller batch.")


def corrected():
    made = thread(SMALLER, question=OUT_OF_MEMORY)
    made.topic_id = 8
    return made


def fixes(labels):
    return [(row.fix, row.rule_id) for row in labels.fixes]


CASES = {
    "error": (
        thread(question="acme-rt pool is exhausted"),
        lambda found: [e.cause for e in found.errors],
        ["pool_too_small"],
    ),
    "signal": (thread(SMALLER, asker("Es läuft erneut.")), lambda found: found.outcome.rule_id, "laeuft"),
    "hedge": (
        thread(SMALLER, asker("That worked on staging, thanks!")),
        lambda found: found.outcome.outcome,
        "answered",
    ),
    "trait": (thread(question="The falcon node hangs."), lambda found: found.outcome.is_gpu_related, True),
    "fix": (thread(say("ben", "Drain the node."), question=OUT_OF_MEMORY), fixes, [("restart", "drain")]),
    "stance": (
        thread(say("ben", "Policy forbids it, so reduce the batch size."), question=OUT_OF_MEMORY),
        fixes,
        [],
    ),
    "diagnostic": (
        thread(say("ben", "Run acme doctor."), question=OUT_OF_MEMORY),
        lambda found: [row.diagnostic for row in found.diagnostics],
        ["acme_doctor"],
    ),
    "ranker_weight": (
        thread(SMALLER, say("cy", SMALLER[1], like_count=3)),
        lambda found: found.outcome.best_post_number,
        2,
    ),
    "outcome_correction": (corrected(), lambda found: found.outcome.evidence, "Told by mail."),
    "error_correction": (corrected(), lambda found: [row.family for row in found.errors], ["driver"]),
}


@pytest.fixture(scope="module")
def rules():
    return load_rulebook(FOLDER)


@pytest.mark.parametrize("section", CASES)
def test_a_section_changes_the_labels(rules, section):
    made, read, expected = CASES[section]
    assert read(label_thread(made, rules)) == expected != read(label_thread(made, built_in_rules()))


def test_a_term_that_breaks_built_in_rules_is_named(tmp_path):
    (tmp_path / "ours.toml").write_text("[[term]]\nid = 'problem'\npattern = 'snag'")
    [warning] = RuleFiles(tmp_path).side_effects()
    assert "[[term]] problem" in warning
    assert list(RuleFiles(FOLDER).side_effects()) == []
