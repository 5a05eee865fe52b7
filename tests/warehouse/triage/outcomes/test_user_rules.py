"""A user's own rules and corrections."""

from dataclasses import replace

import pytest

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.triage.outcomes.rules import OutcomeRules
from cuda_triage.warehouse.triage.patterns.rule_files import RuleFiles
from cuda_triage.warehouse.triage.rulebook import load_rulebook
from tests.support.conversations import OUT_OF_MEMORY, asker, built_in_rules, fixes, outcome, say

SMALLER = say("ben", "Try a smaller batch.")
WORKED = asker("That worked!")
CORRECTION = '[[outcome_correction]]\ntopic_id = 7\nwhy = "Told by mail."\n'


@pytest.fixture
def rules_of(tmp_path):
    def load(text):
        (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
        return replace(built_in_rules(), outcomes=OutcomeRules(RuleFiles(tmp_path)))

    return load


def rule(section, pattern, fields, example="Läuft Wieder"):
    examples = f'matches = ["{example}"]\nrejects = ["nothing"]'
    return f"[[{section}]]\nid = 'mine'\nwhy = 'Ours.'\npattern = '{pattern}'\n{examples}\n{fields}\n"


def test_a_signal_of_ones_own_decides_an_outcome(rules_of):
    rules = rules_of(rule("signal", "Läuft( {word})? wieder", "kind = 'success'\nweight = 6"))
    row = outcome(SMALLER, asker("Läuft jetzt wieder."), rules=rules)
    assert (row.outcome, row.rule_id, row.evidence) == ("confirmed", "mine", "Läuft jetzt wieder.")


@pytest.mark.parametrize(
    "pattern",
    ["--drain-node", "evict|--drain-node", "(evict|--drain-node)", "(sudo)?--drain-node", "x*--drain-node"],
)
def test_a_fix_rule_of_ones_own_is_used(rules_of, pattern):
    rules = rules_of(rule("fix", pattern, "fix = 'restart'", "Pass --drain-node"))
    assert fixes(say("ben", "Pass --drain-node"), rules=rules) == {(2, "restart", "suggested")}


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (rule("signal", "a(?=b)", "kind = 'success'"), "rule mine: its pattern is not valid RE2"),
        (rule("signal", "{nope}", "kind = 'success'"), r"rule mine: there is no \[\[term\]\] with the id nope"),
        (rule("signal", " ", "kind = 'success'"), "rule mine: a pattern is empty"),
        (rule("signal", "a", "kind = 'joy'"), "mine: Invalid enum value 'joy'"),
        (rule("fix", "a", "fix = 'pray'"), "mine: pray is not a known fix. There are: reduce_memory_use"),
        (
            rule("fix", "a", "fix = 'restart'\nfamilies = ['oom']"),
            "mine: oom is not a known family. There are: out_of_memory",
        ),
        (rule("stance", "a", "stance = 'done'\nfixes = ['pray']"), "mine: pray is not a known fix"),
        (rule("diagnostic", "a", "diagnostic = 'restart'"), "restart is not a known .* of that kind"),
        ("[[term]]\nid = 'word'\npattern = '{word}s'", "the term word is made of itself"),
        ("[[remedy]]\nid = 'pray'\nkind = 'fix'\ntitle = 'Pray'", "the kinds of fix are exactly"),
        (CORRECTION, "topic 7: give an outcome, fixes or an excerpt"),
        (CORRECTION + "outcome = 'accepted'", "outcome must be one of confirmed"),
        (CORRECTION + "outcome = 'confirmed'", "needs a solution_post_number"),
        (CORRECTION + "outcome = 'answered'\nsolution_post_number = 2", "needs a solved outcome"),
        (CORRECTION + "outcome = 'answered'\nfixes = ['restart']", "no fix can have worked"),
        (CORRECTION + "fixes = ['pray']", "pray is not one of"),
        (2 * (CORRECTION + "fixes = []\n"), "corrected twice"),
    ],
)
def test_a_faulty_entry_is_refused_by_name(rules_of, text, fault):
    with pytest.raises(UsageError, match=fault):
        rules_of(text)


def test_a_correction_can_solve_a_topic(rules_of):
    rules = rules_of(CORRECTION + "outcome = 'confirmed'\nsolution_post_number = 2")
    row = outcome(SMALLER, rules=rules)
    assert (row.outcome, row.is_solved, row.solution_post_number) == ("confirmed", True, 2)
    assert (row.rule_id, row.evidence) == ("outcome_correction", "Told by mail.")
    assert fixes(SMALLER, rules=rules) == {(2, "reduce_memory_use", "worked")}


def test_a_correction_can_reopen_a_topic(rules_of):
    rules = rules_of(CORRECTION + "outcome = 'answered'")
    row = outcome(SMALLER, WORKED, rules=rules)
    assert (row.is_solved, row.solution_post_number, row.success_post_number) == (False, None, None)
    assert fixes(SMALLER, WORKED, rules=rules) == {(2, "reduce_memory_use", "suggested")}


def test_a_corrected_excerpt_is_only_ever_a_posts_own_words(rules_of, caplog):
    reply = say("ben", "<p>Try a smaller batch. Or don’t cache:</p><pre><code>del cache</code></pre>")

    def excerpt(words):
        row = outcome(reply, accepted=2, rules=rules_of(CORRECTION + f'excerpt = "{words}"'))
        return row.solution_excerpt, row.excerpt_code, row.excerpt_post_number

    assert excerpt("don't cache: del cache") == ("don’t cache:\ndel cache", "del cache", 2)
    assert excerpt("") == (None, None, None)
    assert excerpt("Since edited away.")[0] == outcome(reply, accepted=2).solution_excerpt
    assert "no post has those words" in caplog.text


def test_corrected_fixes_are_the_only_ones_that_worked(rules_of):
    rules = rules_of(CORRECTION + "fixes = ['restart']")
    assert fixes(SMALLER, accepted=2, rules=rules) == {
        (2, "reduce_memory_use", "suggested"),
        (2, "restart", "worked"),
    }


@pytest.mark.parametrize(
    ("entry", "accepted", "reason"),
    [
        ("outcome = 'answered'", 2, "the topic has an accepted answer"),
        ("outcome = 'confirmed'\nsolution_post_number = 9", None, "post 9 is not stored"),
        ("fixes = ['restart']", None, "the topic is not solved"),
    ],
)
def test_a_correction_that_the_thread_rules_out_is_reported_and_not_applied(
    rules_of, caplog, entry, accepted, reason
):
    row = outcome(SMALLER, question=OUT_OF_MEMORY, accepted=accepted, rules=rules_of(CORRECTION + entry))
    assert row.outcome == ("accepted" if accepted else "answered")
    assert row.evidence.endswith(f"(Your correction was not applied: {reason}.)")
    assert reason in caplog.text


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (rule("hedge", "nothing|läuft {it}", "applies_to = ['success']\neffect = 'cancels'"), "should reject"),
        (rule("stance", "nothing|läuft {it}", "stance = 'failed'"), "should reject"),
        ("[[ranker_weight]]\nid = 'lieks'\nweight = 1", "lieks"),
    ],
)
def test_a_rule_that_would_not_do_what_it_says_is_named(tmp_path, text, named):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    with pytest.raises(UsageError, match=named):
        load_rulebook(tmp_path)
