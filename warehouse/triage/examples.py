"""Runs a rule's examples through the code that reads posts."""

from collections.abc import Callable, Iterator
from functools import partial

from cuda_triage.warehouse.triage.environments import EnvironmentRules, find_statements
from cuda_triage.warehouse.triage.errors.detection import find_messages, find_paraphrases
from cuda_triage.warehouse.triage.errors.rules import ErrorRules
from cuda_triage.warehouse.triage.errors.sections import ErrorRule
from cuda_triage.warehouse.triage.patterns.rule_files import Rule
from cuda_triage.warehouse.triage.patterns.rule_set import RuleSet, SomeRule
from cuda_triage.warehouse.triage.patterns.shorthand import fold, with_title
from cuda_triage.warehouse.triage.reader.sentences import Line
from cuda_triage.warehouse.triage.remedies.actions import ActionRules

Fires = Callable[[str], bool]


def error_examples(rules: ErrorRules) -> Iterator[tuple[Rule, Fires]]:
    for rule in rules.messages.rules:
        yield rule, partial(_finds_message, rule.id, rules)
    for rule in (*rules.paraphrases.rules, *rules.headline_paraphrases.rules):
        yield rule, partial(_finds_paraphrase, rule, rules)
    yield from line_examples(rules.exclusions)
    yield from line_examples(rules.report_cues)


def environment_examples(rules: EnvironmentRules) -> Iterator[tuple[Rule, Fires]]:
    for rule in rules.values.rules:
        yield rule, partial(_finds_value, rule.id, rules)
    yield from line_examples(rules.own_setup_cues)
    yield from line_examples(rules.exclusions)


def action_examples(rules: ActionRules) -> Iterator[tuple[Rule, Fires]]:
    for rule in rules.actions.rules:
        yield rule, partial(_finds_action, rule.id, rules)
    yield from line_examples(rules.exclusions)
    for hazard in rules.hazards.rules.rules:
        yield hazard, partial(_finds_hazard, hazard, rules)


def failed_examples(rule: Rule, fires: Fires) -> list[str]:
    missed = [f"does not match {text!r}" for text in rule.matches if not fires(text)]
    return missed + [f"matches {text!r}, which it should reject" for text in rule.rejects if fires(text)]


def _finds_message(rule_id: str, rules: ErrorRules, text: str) -> bool:
    return any(finding.rule.id == rule_id for finding in find_messages(text, rules))


def _finds_paraphrase(rule: ErrorRule, rules: ErrorRules, text: str) -> bool:
    found = find_paraphrases(with_title(text, "") if rule.in_headline else text, rules)
    return any(finding.rule is rule for finding in found)


def _finds_value(rule_id: str, rules: EnvironmentRules, text: str) -> bool:
    """An example may end its line with `=> value`, which the rule must then give."""
    before, arrow, after = text.partition(" => ")
    value, _, following_lines = after.partition("\n")
    found = find_statements(f"{before}\n{following_lines}", 1, rules)
    return any(s.rule.id == rule_id and (not arrow or s.value == value) for s in found)


def _finds_action(rule_id: str, rules: ActionRules, text: str) -> bool:
    for line, arrow, wanted in (line.partition(" => ") for line in text.split("\n")):
        if any(a.rule.id == rule_id and (not arrow or a.action == wanted) for a in rules.find({0: Line(line)})):
            return True
    return False


def _finds_hazard(hazard: Rule, rules: ActionRules, text: str) -> bool:
    return hazard in rules.hazards.find(text)


def line_examples(rule_set: RuleSet[SomeRule]) -> Iterator[tuple[Rule, Fires]]:
    def hits_a_line(index: int, text: str) -> bool:
        return any(index in rule_set.hits(line) for line in fold(text).split(b"\n"))

    for index, rule in enumerate(rule_set.rules):
        yield rule, partial(hits_a_line, index)
