"""Loads the error rules and checks that they fit together."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from cuda_triage.schemas.faults import UsageError, require_known
from cuda_triage.schemas.tables.errors import FAMILIES, ErrorCauseRow, ErrorFamilyRow
from cuda_triage.warehouse.triage.errors.sections import (
    Cause,
    CudaStatus,
    ErrorCorrection,
    ErrorRule,
    Exclusion,
    Family,
    each,
)
from cuda_triage.warehouse.triage.errors.signatures import check_template
from cuda_triage.warehouse.triage.errors.statuses import status_rules
from cuda_triage.warehouse.triage.patterns.rule_files import Rule, RuleFiles, Term
from cuda_triage.warehouse.triage.patterns.rule_set import RuleSet
from cuda_triage.warehouse.triage.patterns.shorthand import anchored_at_end, expand

NO_FAMILY = "none"
ANY_FAMILY = "any"


@dataclass(frozen=True)
class ErrorRules:
    families: dict[str, Family]
    causes: dict[str, Cause]
    messages: RuleSet[ErrorRule]
    notices: RuleSet[ErrorRule]
    """Those of `messages` that report no failure. No paraphrase may use their words."""
    paraphrases: RuleSet[ErrorRule]
    headline_paraphrases: RuleSet[ErrorRule]
    exclusions: RuleSet[Exclusion]
    report_cues: RuleSet[Rule]
    corrections: dict[int, ErrorCorrection]
    family_of_signature: dict[str, str]
    own_ids: set[str]

    def family_rows(self) -> list[ErrorFamilyRow]:
        return [
            ErrorFamilyRow(f.id, f.title, f.explanation, "\n".join(f.first_steps)) for f in self.families.values()
        ]

    def cause_rows(self) -> list[ErrorCauseRow]:
        return [
            ErrorCauseRow(c.id, c.family, c.explanation, "\n".join(c.first_steps)) for c in self.causes.values()
        ]

    def check_patterns(self) -> None:
        """Compile now what otherwise waits for its first use, so that a bad rule fails before a run starts."""
        for exclusion in self.exclusions.rules:
            self.exclusions.check_conditions(exclusion, exclusion.unless)
        for rule_set in (self.messages, self.paraphrases, self.headline_paraphrases):
            for index, rule in enumerate(rule_set.rules):
                after = rule.after and anchored_at_end(rule.after)
                needed = (*each(rule.near), *each(rule.in_post))
                rule_set.check_conditions(rule, after, *needed, rule.unless, rule.not_in_post)
                if "{" in rule.signature:
                    check_template(rule.id, rule.signature, rule_set.pattern(index).groups)


def load_terms(files: RuleFiles) -> dict[str, str]:
    terms: dict[str, str] = {}
    for term in files.section("error_term", Term):
        terms[term.id] = expand(term.id, term.pattern, terms)
    return terms


def load_error_rules(files: RuleFiles) -> ErrorRules:
    terms = load_terms(files)
    families = {family.id: family for family in files.section("family", Family)}
    causes = {cause.id: cause for cause in files.section("cause", Cause)}
    corrections = files.section("error_correction", ErrorCorrection)
    from_statuses = [rule for status in files.section("cuda_status", CudaStatus) for rule in status_rules(status)]
    rules = list({rule.id: rule for rule in [*from_statuses, *files.section("error", ErrorRule)]}.values())

    for family in families:
        require_known(f"[[family]] {family}", "family", [family], FAMILIES)
    for cause in causes.values():
        require_known(f"[[cause]] {cause.id}", "family", [cause.family], FAMILIES)
    for fix in corrections:
        require_known(f"[[error_correction]] {fix.topic_id}", "family", [fix.family], (*FAMILIES, NO_FAMILY))
    for rule in rules:
        _check_rule(rule, causes)

    told = [rule for rule in rules if rule.kind == "paraphrase"]
    return ErrorRules(
        families=families,
        causes=causes,
        messages=RuleSet([rule for rule in rules if rule.kind != "paraphrase"], terms),
        notices=RuleSet([rule for rule in rules if rule.kind == "notice"], terms),
        paraphrases=RuleSet([rule for rule in told if not rule.in_headline], terms),
        headline_paraphrases=RuleSet([rule for rule in told if rule.in_headline], terms),
        exclusions=RuleSet(files.section("error_exclusion", Exclusion), terms),
        report_cues=RuleSet(files.section("report_cue", Rule), terms),
        corrections={correction.topic_id: correction for correction in corrections},
        family_of_signature=_family_of_signature(rules, families.values()),
        own_ids=files.own_ids(),
    )


def _check_rule(rule: ErrorRule, causes: Mapping[str, Cause]) -> None:
    label = f"rule {rule.id}"
    require_known(label, "family", [rule.family], FAMILIES)
    require_known(label, "family", rule.yields_to, (*FAMILIES, ANY_FAMILY))
    if rule.cause is not None:
        of_family = [cause.id for cause in causes.values() if cause.family == rule.family]
        require_known(label, f"cause of {rule.family}", [rule.cause], of_family)
    if rule.kind == "paraphrase" and rule.signature:
        raise UsageError(f"{label}: a paraphrase takes its family's signature; remove `signature`")
    if rule.kind != "paraphrase" and rule.in_headline:
        raise UsageError(f"{label}: only a paraphrase can be `in_headline`")
    if rule.kind != "paraphrase" and not rule.signature.strip():
        raise UsageError(f"{label}: it needs a `signature`, the message with its variable parts left out")


def _family_of_signature(rules: Iterable[ErrorRule], families: Iterable[Family]) -> dict[str, str]:
    owners = {family.paraphrase_signature: family.id for family in families}
    for rule in rules:
        if rule.signature and owners.setdefault(rule.signature, rule.family) != rule.family:
            raise UsageError(f"rule {rule.id}: its signature already belongs to {owners[rule.signature]}")
    return owners
