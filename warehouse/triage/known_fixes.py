"""Advice for a particular message and what stands around it. It changes no label."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from cuda_triage.schemas.faults import UsageError, require_known
from cuda_triage.schemas.tables.errors import FAMILIES, ErrorMentionRow
from cuda_triage.warehouse.triage.errors.rules import NO_FAMILY, load_terms
from cuda_triage.warehouse.triage.errors.sections import Cause, Section, each
from cuda_triage.warehouse.triage.examples import Fires
from cuda_triage.warehouse.triage.log import LogReading
from cuda_triage.warehouse.triage.patterns.rule_files import Rule, RuleFiles, kept_until_edited
from cuda_triage.warehouse.triage.patterns.rule_set import RuleSet
from cuda_triage.warehouse.triage.patterns.shorthand import fold
from cuda_triage.warehouse.triage.stacks import fitted_steps

MAX_STEPS = 4
_MAX_DIAGNOSES = 2


class Step(Section, kw_only=True, frozen=True):
    """One that fits only some logs. Its words say which, so that it also reads without a log."""

    do: str
    when: str | None = None
    unless: str | None = None


class KnownFix(Rule, kw_only=True, frozen=True):
    """`why` tells the reader what is wrong."""

    title: str
    steps: tuple[str | Step, ...]
    sources: tuple[str, ...] = ()
    family: str | tuple[str, ...] = NO_FAMILY
    cause: str | None = None
    yields_to: tuple[str, ...] = ()
    """Causes whose own steps are better."""
    in_log: str | tuple[str, ...] = ()
    not_in_log: str | None = None
    is_last_resort: bool = False
    rejects: tuple[str, ...] = ()

    @property
    def families(self) -> list[str]:
        """Empty for a failure around the GPU."""
        return [family for family in each(self.family) if family != NO_FAMILY]

    def is_for(self, error: ErrorMentionRow) -> bool:
        is_for_cause = self.cause in (None, error.cause) and error.cause not in self.yields_to
        return error.family in self.families and is_for_cause

    @property
    def all_steps(self) -> list[str]:
        return [step if isinstance(step, str) else step.do for step in self.steps]


Holds = Callable[[KnownFix, str], bool]


class KnownFixes:
    """Of those that fit, the first wins: the user's, and then the built-in ones in the order of their files."""

    def __init__(self, user_folder: Path | None = None) -> None:
        files = RuleFiles(user_folder, with_known_fixes=True)
        fixes, self.own_ids = files.section("known_fix", KnownFix), files.own_ids("known_fix")
        self.rules = RuleSet(sorted(fixes, key=lambda fix: fix.id not in self.own_ids), load_terms(files))
        self._causes = files.section("cause", Cause)
        for fix in self.rules.rules[: len(self.own_ids)]:
            self.check(fix)

    def check(self, fix: KnownFix) -> None:
        label = f"rule {fix.id}"
        require_known(label, "family", each(fix.family), (*FAMILIES, NO_FAMILY))
        of_family = [cause.id for cause in self._causes if cause.family in fix.families]
        require_known(label, "cause of its family", filter(None, (fix.cause, *fix.yields_to)), of_family)
        if not (fix.steps and fix.family):
            raise UsageError(f"{label}: `steps` and `family` cannot be empty")
        of_steps = [text for step in fix.steps if isinstance(step, Step) for text in (step.when, step.unless)]
        self.rules.check_conditions(fix, *each(fix.in_log), fix.not_in_log, *of_steps)

    def examples(self) -> Iterator[tuple[KnownFix, Fires]]:
        def fits(fix: KnownFix, text: str) -> bool:
            return fix in self.fitting(fold(text), self.conditions_in(fold(text)))

        return ((fix, partial(fits, fix)) for fix in self.rules.rules)

    def conditions_in(self, data: bytes) -> Holds:
        return cache(partial(self.rules.holds, data=data))

    def fitting(self, data: bytes, holds: Holds) -> dict[KnownFix, int]:
        """Each with its place among the rules."""
        return {
            fix: index
            for index, fix in ((index, self.rules.rules[index]) for index in self.rules.hits(data))
            if all(holds(fix, needed) for needed in each(fix.in_log))
            and not (fix.not_in_log and holds(fix, fix.not_in_log))
        }


load_known_fixes = kept_until_edited(KnownFixes)


class Advice:
    """The known fixes that fit one log."""

    def __init__(self, known: KnownFixes, log: LogReading) -> None:
        self._rules, self._log, self._data = known.rules, log, fold(log.text)
        self._holds = known.conditions_in(self._data)
        fitting = known.fitting(self._data, self._holds)
        self._places = {fix: place for fix, place in fitting.items() if self.steps(fix)}
        self.for_errors = [self._for_error(error) for error in log.errors]

    def steps(self, fix: KnownFix) -> list[str]:
        steps = [Step(do=step) if isinstance(step, str) else step for step in fix.steps]
        apt = [
            step.do
            for step in steps
            if (not step.when or self._holds(fix, step.when))
            and not (step.unless and self._holds(fix, step.unless))
        ]
        return fitted_steps(fix.id, apt, self._log.stacks)[:MAX_STEPS]

    def around_the_gpu(self, *, is_explained: bool) -> list[KnownFix]:
        """One for a line that no error's fix answers. `is_explained` says that the set-up is at fault."""
        answered = {self._line(fix) for fix in self.for_errors if fix}
        found = {error.family for error in self._log.errors}
        fixes = [fix for fix in self._places if NO_FAMILY in each(fix.family) and found.isdisjoint(fix.families)]
        by_line: dict[int, KnownFix] = {}
        for fix in fixes:
            if not fix.is_last_resort and (line := self._line(fix)) not in answered:
                by_line.setdefault(line, fix)
        if by_line or found or is_explained:
            return [by_line[line] for line in sorted(by_line)][:_MAX_DIAGNOSES]
        return fixes[:1]

    def _for_error(self, error: ErrorMentionRow) -> KnownFix | None:
        """A family's first error may rest on any line of the log, and its later ones only on their own."""
        fixes = [fix for fix in self._places if fix.is_for(error)]
        if error is not next(other for other in self._log.errors if other.family == error.family):
            in_message = self._rules.hits(fold(error.evidence))
            fixes = [fix for fix in fixes if self._places[fix] in in_message]
        return min(fixes, key=lambda fix: fix.is_last_resort, default=None)

    def _line(self, fix: KnownFix) -> int:
        match = self._rules.pattern(self._places[fix]).search(self._data)
        return self._data.rfind(b"\n", 0, match.span()[0] if match else len(self._data))
