"""The reader, and the rules that stand beside it."""

from collections.abc import Callable, Iterator
from functools import partial

from cuda_triage.schemas.tables.errors import FAMILIES
from cuda_triage.warehouse.triage.outcomes.corrections import load_corrections
from cuda_triage.warehouse.triage.outcomes.signals import HedgeRule, SignalRules
from cuda_triage.warehouse.triage.outcomes.traits import TraitRule
from cuda_triage.warehouse.triage.patterns.phrases import PhraseSet, anywhere, fold, load_terms
from cuda_triage.warehouse.triage.patterns.rule_files import Rule, RuleFiles
from cuda_triage.warehouse.triage.reader.model import Reader, load_reader
from cuda_triage.warehouse.triage.reader.sentences import Line, sentences
from cuda_triage.warehouse.triage.remedies.actions import ActionRules
from cuda_triage.warehouse.triage.remedies.mentions import Mention, RemedyRules, StanceRule


class OutcomeRules:
    def __init__(self, files: RuleFiles, reader: Reader | None = None) -> None:
        self._reader = reader
        self._terms = terms = load_terms(files)
        self.signals = SignalRules(files, terms)
        self.traits = PhraseSet(files.section("trait", TraitRule), terms)
        self.remedies = RemedyRules(files, terms)
        self.actions = ActionRules(files)
        self.corrections = load_corrections(files)
        self.own_ids = files.own_ids()

    @property
    def reader(self) -> Reader:
        return self._reader or load_reader()

    def examples(self) -> Iterator[tuple[Rule, Callable[[str], bool]]]:
        """Each rule, with a test of whether it takes effect on a text."""
        kinds: list[tuple[tuple[Rule, ...], Callable[[str], list[Rule | None]]]] = [
            (self.traits.rules, lambda text: [*self.traits.matching(fold(text))]),
            (self.signals.signals.rules, lambda text: [r for r, h in self.signals.matches(text) if h is None]),
            (self.signals.hedges.rules, lambda text: [hedge for _, hedge in self.signals.matches(text)]),
            (self.remedies.steps.rules, lambda text: [m.rule for m in self._mentions(text) if m.is_meant]),
            (self.remedies.stances.rules, lambda text: [mention.stance for mention in self._mentions(text)]),
        ]
        for rules, rules_in in kinds:
            for rule in rules:
                yield rule, partial(self._fires, rule, rules_in)

    def _mentions(self, text: str) -> list[Mention]:
        return self.remedies.find([Line(text, False)], FAMILIES)

    def _fires(self, rule: Rule, rules_in: Callable[[str], list[Rule | None]], text: str) -> bool:
        pieces = [text] if isinstance(rule, TraitRule) else sentences(text)
        return any(rule in (rules_in(piece) or self._unmarked(rule, piece)) for piece in pieces)

    def _unmarked(self, rule: Rule, sentence: str) -> list[Rule]:
        """Where no pattern marks the words, a hedge or a stance bears on whatever the reader finds there."""
        is_context = isinstance(rule, HedgeRule | StanceRule)
        return list(PhraseSet([rule], anywhere(self._terms)).matching(fold(sentence))) if is_context else []
