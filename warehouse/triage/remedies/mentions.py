"""Finds by pattern the diagnostic steps that a text names, and the fixes of a user's own rules."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

import msgspec

from cuda_triage.schemas.faults import UsageError, require_known
from cuda_triage.schemas.tables.errors import FAMILIES
from cuda_triage.schemas.tables.outcomes import FIXES, RemedyRow
from cuda_triage.warehouse.triage.patterns.phrases import PhraseSet, Terms, anywhere, fold
from cuda_triage.warehouse.triage.patterns.rule_files import Rule, RuleFiles
from cuda_triage.warehouse.triage.reader.sentences import Line

Stance = Literal["not_meant", "inquired", "failed", "tried", "done", "proposed"]


class Remedy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    kind: Literal["fix", "diagnostic"]
    title: str


class FixRule(Rule, kw_only=True, frozen=True):
    fix: str
    in_code: bool = False
    is_fallback: bool = False
    """It applies only to a post in which nothing else finds a fix."""
    is_guess: bool = False
    """A fallback that does not apply to a post that asks for details or names a diagnostic step."""
    families: tuple[str, ...] = ()
    """If given, it applies only in threads with an error of one of these families."""
    unless_families: tuple[str, ...] = ()
    """It does not apply in threads whose errors are all of these families."""

    def applies_to(self, families: Collection[str]) -> bool:
        if self.families and set(families).isdisjoint(self.families):
            return False
        return not (families and self.unless_families and set(families).issubset(self.unless_families))


class DiagnosticRule(Rule, kw_only=True, frozen=True):
    diagnostic: str
    in_code: bool = False


class StanceRule(Rule, kw_only=True, frozen=True):
    stance: Stance
    fixes: tuple[str, ...] = ()
    """If given, it applies only to these kinds of fix."""


class Mention(NamedTuple):
    rule: FixRule | DiagnosticRule
    stance: StanceRule | None
    line: int

    @property
    def said(self) -> Stance | None:
        return self.stance.stance if self.stance else None

    @property
    def is_meant(self) -> bool:
        return self.said != "not_meant" and not (self.said == "inquired" and isinstance(self.rule, FixRule))


class RemedyRules:
    def __init__(self, files: RuleFiles, terms: Terms) -> None:
        self._remedies = files.section("remedy", Remedy)
        fixes, diagnostics = files.section("fix", FixRule), files.section("diagnostic", DiagnosticRule)
        stances, built_in = files.section("stance", StanceRule), RuleFiles().section("stance", StanceRule)
        self._check_names(fixes, diagnostics, stances)
        self.steps: PhraseSet[FixRule | DiagnosticRule] = PhraseSet([*fixes, *diagnostics], terms)
        self.stances = PhraseSet(stances, terms)
        # The reader has learned what the built-in stances say.
        self._own_stances = PhraseSet([stance for stance in stances if stance not in built_in], anywhere(terms))

    def rows(self) -> list[RemedyRow]:
        return [RemedyRow(remedy=remedy.id, kind=remedy.kind, title=remedy.title) for remedy in self._remedies]

    def find(self, lines: Sequence[Line], families: Collection[str]) -> list[Mention]:
        """`families` are those of the thread's errors."""
        folded = fold("\n".join([line.text for line in lines]))
        if not self.steps.matching(folded):
            return []
        return [
            Mention(rule, _first(self.stances.matching(marked), getattr(rule, "fix", None)), place)
            for place, (line, text) in enumerate(zip(lines, folded.split(b"\n"), strict=True))
            for rule, _, marked in self.steps.find(text)
            if (rule.in_code or not line.is_code) and (not isinstance(rule, FixRule) or rule.applies_to(families))
        ]

    def own_stance(self, line: Line, fix: str) -> Stance | None:
        """What a user's stance says of a fix that the reader found."""
        stance = _first(self._own_stances.matching(fold(line.text)), fix) if self._own_stances.rules else None
        return stance.stance if stance else None

    def _check_names(
        self, fixes: list[FixRule], diagnostics: list[DiagnosticRule], stances: list[StanceRule]
    ) -> None:
        for stance in stances:
            require_known(f"[[stance]] {stance.id}", "fix", stance.fixes, FIXES)
        for remedy in self._remedies:
            if (remedy.kind == "fix") != (remedy.id in FIXES):
                raise UsageError(f"[[remedy]] {remedy.id}: the kinds of fix are exactly {', '.join(FIXES)}")
        for fix in fixes:
            require_known(f"[[fix]] {fix.id}", "fix", [fix.fix], FIXES)
            require_known(f"[[fix]] {fix.id}", "family", fix.families + fix.unless_families, FAMILIES)
        steps = [remedy.id for remedy in self._remedies if remedy.kind == "diagnostic"]
        for rule in diagnostics:
            require_known(f"[[diagnostic]] {rule.id}", "[[remedy]] of that kind", [rule.diagnostic], steps)


def _first(stances: list[StanceRule], fix: str | None) -> StanceRule | None:
    return next((stance for stance in stances if not stance.fixes or fix in stance.fixes), None)
