"""The dialect of the rules that read people's sentences: whole words, named terms, one alternative a line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Generic, TypeVar

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.triage.patterns.matching import Pattern, PatternSet, compile_pattern, pattern_set
from cuda_triage.warehouse.triage.patterns.rule_files import Rule, RuleFiles, Term

MAX_EVIDENCE = 300

_MARK = "_it_"
_MAX_MATCHES = 8
_CONTEXT = 120
_PUNCTUATION = b" ,.;:!?()[]-"
_LOWER = bytes(range(256)).lower().replace(b"\t", b" ")
_PLAIN_MARKS = list(zip("’“”‘´\xa0，。！？", ["", "", "", "", "", " ", ", ", ". ", "!", "?"], strict=True))
_TERM = re.compile(r"(?<!\\[pPx])\{([a-z][a-z_]*)\}")

AnyRule = TypeVar("AnyRule", bound=Rule)
Terms = Mapping[str, str]


def load_terms(files: RuleFiles) -> Terms:
    return {term.id: term.pattern for term in files.section("term", Term)} | {"it": _MARK}


def anywhere(terms: Terms) -> Terms:
    """The reader judges a sentence as a whole, so for its findings `{it}` stands for any of the words."""
    return {**terms, "it": ".+"}


def fold(text: str) -> bytes:
    """Lower case and plain punctuation, without apostrophes, backticks or quotation marks."""
    if not text.isascii():
        for fancy, plain in _PLAIN_MARKS:
            if fancy in text:
                text = text.replace(fancy, plain)
    return text.encode("utf-8", "replace").translate(_LOWER, b"'`\"\r").replace(b"  ", b" ")


class PhraseSet(Generic[AnyRule]):
    """Rules matched together against folded text. No match crosses a line."""

    def __init__(self, rules: Sequence[AnyRule], terms: Terms) -> None:
        self.rules = tuple(rules)
        self._patterns = [(rule.id, _expand(rule, terms)) for rule in rules]
        self._alone: dict[int, Pattern] = {}

    @cached_property
    def _set(self) -> PatternSet:
        return pattern_set(*self._patterns, within_lines=True)

    def matching(self, text: bytes) -> list[AnyRule]:
        return [self.rules[index] for index in self._set.hits(text)] if self.rules else []

    def find(self, sentence: bytes) -> Iterator[tuple[AnyRule, int, bytes]]:
        """Each match: its rule, where it starts, and the sentence with `{it}` in its place."""
        for index in self._set.hits(sentence) if self.rules else ():
            if index not in self._alone:
                self._alone[index] = compile_pattern(*self._patterns[index], capture=False)
            for match in islice(self._alone[index].finditer(sentence), _MAX_MATCHES):
                (start, end), phrase = match.span(), match.group()
                start, end = end - len(phrase.lstrip(_PUNCTUATION)), start + len(phrase.rstrip(_PUNCTUATION))
                before, after = sentence[max(0, start - _CONTEXT) : start], sentence[end : end + _CONTEXT]
                yield self.rules[index], start, before + _MARK.encode() + after


def _expand(rule: Rule, terms: Terms) -> str:
    def alternatives(text: str, within: tuple[str, ...]) -> str:
        def term(match: re.Match[str]) -> str:
            name = match[1]
            if name not in terms:
                raise UsageError(f"rule {rule.id}: there is no [[term]] with the id {name}")
            if name in within:
                raise UsageError(f"rule {rule.id}: the term {name} is made of itself")
            return alternatives(terms[name], (*within, name))

        if not text.strip():
            raise UsageError(f"rule {rule.id}: a pattern is empty")
        lines = [_TERM.sub(term, line.strip()).replace("'", "") for line in text.split("\n") if line.strip()]
        return f"(?:{'|'.join(lines)})"

    return rf"(?m)(?:^|\b|\W){alternatives(rule.pattern, ())}(?:\b|\W|$)"


def evidence(sentence: str) -> str:
    """A sentence as it can be stored and shown."""
    return sentence.replace("\\\r", "\\\n").strip()[:MAX_EVIDENCE].encode("utf-8", "replace").decode()
