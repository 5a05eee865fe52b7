"""Finds phrases in people's sentences, with rules built from named terms."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

import re2

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.triage.phrase_patterns import MARK, Terms, expand
from cuda_triage.warehouse.triage.rule_files import Rule

MAX_EVIDENCE = 300
# The middle of a longer post is a paste, and is not read.
MAX_TEXT = 20_000
# The states of one automaton multiply with each gap that its patterns allow between words. In one
# set the signals took 8 s and 130 MB to warm up, so rules go in sets of about this many bytes.
_SHARD_SIZE = 8000
_MAX_MATCHES = 8
_HEAD, _TAIL = 600, 300
_CONTEXT = 120
_PUNCTUATION = b" ,.;:!?()[]-"
_LOWER = bytes(range(256)).lower().replace(b"\t", b" ")
_PLAIN_MARKS = list(zip("’“”‘´\xa0，。！？", ["", "", "", "", "", " ", ", ", ". ", "!", "?"], strict=True))

AnyRule = TypeVar("AnyRule", bound=Rule)


class Sentences:
    """A text with one sentence a line: as written, for evidence, and folded, for matching."""

    __slots__ = ("_cut", "_lines", "ends", "folded", "hits")

    def __init__(self, text: str) -> None:
        if len(text) > MAX_TEXT:
            text = f"{text[: MAX_TEXT // 2]}\n{text[-MAX_TEXT // 2 :]}"
        lines = text.replace(". ", ".\n")
        if "?" in lines:
            lines = lines.replace("? ", "?\n")
        if "!" in lines:
            lines = lines.replace("! ", "!\n")
        self._lines = lines
        folded = fold(lines)
        if b"  " in folded:
            folded = folded.replace(b"  ", b" ").replace(b"\n ", b"\n")
        self.folded = self.ends = folded
        """The start and the end of the folded text, which is where people say how things stand."""
        self.hits: dict[object, list[int]] = {}
        """What each set of phrases has found in it."""
        self._cut = 0
        if len(folded) > _HEAD + _TAIL:
            # Between sentences if there is a break nearby, since half a sentence can say the opposite.
            head = max(folded.find(b"\n", _HEAD, _HEAD + _CONTEXT), _HEAD)
            tail = folded.rfind(b"\n", -_TAIL - _CONTEXT, -_TAIL) + 1 or len(folded) - _TAIL
            if head < tail:
                self.ends, self._cut = folded[:head] + b"\n" + folded[tail:], head

    def offset_of(self, offset_in_ends: int) -> int:
        return offset_in_ends + (offset_in_ends > self._cut) * (len(self.folded) - len(self.ends))

    def starting_at(self, offset: int, count: int) -> "Sentences":
        """The sentence at an offset and those after it, `count` in all."""
        number = self.number_at(offset)
        return Sentences("\n".join(self._lines.split("\n", number + count)[number : number + count]))

    def count(self) -> int:
        return self.folded.count(b"\n") + 1

    def count_questions(self) -> int:
        return self.folded.count(b"?\n") + self.folded.endswith(b"?")

    def number_at(self, offset: int) -> int:
        """Which sentence, from 0, an offset of the folded text lies in."""
        return self.folded.count(b"\n", 0, offset)

    def is_question_at(self, offset: int) -> bool:
        return self.folded.endswith(b"?", 0, self._bounds(offset)[1])

    def marked(self, start: int, end: int) -> bytes:
        """The sentence around a phrase, with the phrase replaced by what context rules call `{it}`."""
        text = self.folded
        phrase = text[start:end]
        start, end = end - len(phrase.lstrip(_PUNCTUATION)), start + len(phrase.rstrip(_PUNCTUATION))
        before = text[max(0, start - _CONTEXT) : start].rpartition(b"\n")[2]
        return before + MARK + text[end : end + _CONTEXT].partition(b"\n")[0]

    def evidence(self, offset: int) -> str:
        """The sentence as written or, of a long one, the part around the offset."""
        number = self.number_at(offset)
        sentence = self._lines.split("\n", number + 1)[number].encode("utf-8", "replace").decode()
        if len(sentence) <= MAX_EVIDENCE:
            return sentence.strip()
        # Folding changes lengths: find how much of the sentence folds to the text before the offset.
        folded_length = offset - self._bounds(offset)[0]
        place = bisect_left(range(len(sentence)), folded_length, key=lambda n: len(Sentences(sentence[:n]).folded))
        start = max(0, min(place - MAX_EVIDENCE // 3, len(sentence) - MAX_EVIDENCE))
        return sentence[start : start + MAX_EVIDENCE].strip()

    def _bounds(self, offset: int) -> tuple[int, int]:
        end = self.folded.find(b"\n", offset)
        return self.folded.rfind(b"\n", 0, offset) + 1, end if end >= 0 else len(self.folded)


def fold(text: str) -> bytes:
    """Lower case and plain punctuation, without apostrophes, backticks or quotation marks."""
    if not text.isascii():
        for fancy, plain in _PLAIN_MARKS:
            if fancy in text:
                text = text.replace(fancy, plain)
    return text.encode("utf-8", "replace").translate(_LOWER, b"'`\"\r")


class PhraseSet(Generic[AnyRule]):
    """Rules matched together against whole words of folded text. No match crosses a line."""

    def __init__(self, rules: Sequence[AnyRule], terms: Terms, *, ends_only: bool = False) -> None:
        self.rules = tuple(rules)
        self._ends_only = ends_only
        self._patterns = [expand(rule.pattern, terms, f"rule {rule.id}") for rule in rules]
        self._singles: dict[int, Any] = {}
        shards: list[tuple[int, Any]] = []
        size = _SHARD_SIZE
        for index, pattern in enumerate(self._patterns):
            size += len(pattern)
            if size > _SHARD_SIZE:
                shards.append((index, re2.Set.SearchSet(_OPTIONS)))
                size = len(pattern)
            try:
                shards[-1][1].Add(pattern)
            except re2.error:
                self._compile(index)  # Only a pattern compiled alone says what is wrong with it.
                raise
        for first, shard in shards:
            try:
                shard.Compile()
            except re2.error:
                raise UsageError(
                    f"rule {rules[first].id}, or one just after it: the pattern is too large"
                ) from None
        self._shards = [(first, shard.Match) for first, shard in shards]

    def hits(self, text: bytes) -> list[int]:
        """Places of the rules that match, in order."""
        hits = []
        for first, match in self._shards:
            for index in match(text) or ():
                hits.append(first + index)
        hits.sort()
        return hits

    def hits_in(self, sentences: Sentences) -> list[int]:
        hits = sentences.hits.get(self)
        if hits is None:
            hits = sentences.hits[self] = self.hits(sentences.ends if self._ends_only else sentences.folded)
        return hits

    def read_ahead(self, many: Sequence[Sentences]) -> None:
        """`hits_in` for each, but faster."""
        texts = [sentences.ends if self._ends_only else sentences.folded for sentences in many]
        table: list[list[int]] = [[] for _ in many]
        for first, match in self._shards:
            for hits, found in zip(table, map(match, texts), strict=True):
                if found:
                    hits += [first + index for index in sorted(found)]
        for sentences, hits in zip(many, table, strict=True):
            sentences.hits[self] = hits

    def matching(self, text: bytes) -> list[AnyRule]:
        hits = self.hits(text)
        return [self.rules[index] for index in hits] if hits else []

    def spans(self, index: int, text: bytes) -> list[tuple[int, int]]:
        """Where one rule matches."""
        search = self._singles.get(index) or self._compile(index)
        spans: list[tuple[int, int]] = []
        position = 0
        while position < len(text) and len(spans) < _MAX_MATCHES:
            if (found := search(text, position)) is None:
                break
            spans.append(found.span())
            position = max(found.end(), position + 1)
        return spans

    def _compile(self, index: int) -> Any:
        try:
            self._singles[index] = re2.compile(self._patterns[index], _OPTIONS).search
        except re2.error as error:
            reason = error.args[0].decode(errors="replace").partition(": (?m)")[0][:120]
            raise UsageError(f"rule {self.rules[index].id}: its pattern is not valid RE2: {reason}") from None
        return self._singles[index]


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # Bytes: far smaller automata than UTF-8 needs.
    options.max_mem = 32 << 20
    options.case_sensitive = False
    options.never_capture = options.never_nl = True
    options.log_errors = False
    return options


_OPTIONS = _options()
