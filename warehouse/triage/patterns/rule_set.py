"""Rules written in the dialect of `shorthand`, searched together."""

from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.triage.patterns.matching import Pattern, compile_pattern, pattern_set
from cuda_triage.warehouse.triage.patterns.rule_files import Rule
from cuda_triage.warehouse.triage.patterns.shorthand import CONTEXT_BYTES, expand

SomeRule = TypeVar("SomeRule", bound=Rule)

_GAP = r"[^\n]*"
_BOUNDED_GAP = rf"[^\n]{{0,{CONTEXT_BYTES}}}"


class RuleSet(Generic[SomeRule]):
    def __init__(self, rules: Sequence[SomeRule], terms: Mapping[str, str]) -> None:
        self.rules = rules
        self._terms = terms
        self._conditions: dict[str, Pattern] = {}
        self._alone: dict[int, Pattern] = {}
        self._named_patterns = [(rule.id, expand(rule.id, rule.pattern, terms)) for rule in rules]
        self.hits = pattern_set(*self._named_patterns).hits
        for index in self.hits(b""):
            raise UsageError(f"rule {rules[index].id}: its pattern matches empty text, and so every post")

    def pattern(self, index: int) -> Pattern:
        """One rule's pattern alone, to find where it matches. Compiled when first asked for."""
        if index not in self._alone:
            name, pattern = self._named_patterns[index]
            # A set is slow with counted gaps, but finding every match is quadratic in a long line without them.
            self._alone[index] = compile_pattern(name, pattern.replace(_GAP, _BOUNDED_GAP))
        return self._alone[index]

    def overlapping(self, data: bytes, start: int, end: int) -> list[SomeRule]:
        """The rules with a match that overlaps the span."""
        return [
            self.rules[index]
            for index in self.hits(data)
            if any(
                match.span()[0] < end and start < match.span()[1] for match in self.pattern(index).finditer(data)
            )
        ]

    def holds(self, rule: SomeRule, condition: str, data: bytes) -> bool:
        """Whether one of a rule's further patterns occurs in the text."""
        return self._condition(rule, condition).search(data) is not None

    def check_conditions(self, rule: SomeRule, *conditions: str | None) -> None:
        for condition in filter(None, conditions):
            self._condition(rule, condition)

    def _condition(self, rule: SomeRule, condition: str) -> Pattern:
        if condition not in self._conditions:
            expanded = expand(rule.id, condition, self._terms)
            self._conditions[condition] = compile_pattern(rule.id, expanded, capture=False)
        return self._conditions[condition]
