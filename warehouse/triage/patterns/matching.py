"""Runs many RE2 patterns over a text in one linear pass."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Protocol

import re2

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.triage.patterns.alternatives import alternatives

# A ceiling, not an allocation. A set that outgrows it keeps rebuilding its states, and crawls.
_SET_MEMORY = 128 << 20


class Match(Protocol):
    def span(self, group: int = 0) -> tuple[int, int]: ...
    def group(self, group: int | str = 0) -> bytes: ...
    def groups(self) -> tuple[bytes | None, ...]: ...


class Pattern(Protocol):
    groups: int

    def search(self, text: bytes, pos: int = 0, endpos: int | None = None) -> Match | None: ...
    def finditer(self, text: bytes, pos: int = 0, endpos: int | None = None) -> Iterator[Match]: ...
    def sub(self, replacement: bytes, text: bytes) -> bytes: ...


class PatternSet:
    """Says which of its patterns occur in UTF-8 text. Case is ignored unless a pattern says `(?-i)`."""

    def __init__(self, named_patterns: Sequence[tuple[str, str]], *, within_lines: bool = False) -> None:
        """Takes pairs of a rule's id, for error messages, and its pattern."""
        options = _options(_SET_MEMORY)
        options.never_nl = within_lines
        self._set = re2.Set.SearchSet(options)
        self._owners: list[int] = []
        for index, (name, pattern) in enumerate(named_patterns):
            try:
                for alternative in alternatives(pattern):
                    self._set.Add(alternative.encode())
                    self._owners.append(index)
            except re2.error:
                # Only a pattern compiled alone says what is wrong with it.
                compile_pattern(name, pattern)
                raise
        self._set.Compile()

    def hits(self, text: bytes) -> list[int]:
        """Positions in the set of the patterns that occur, in order."""
        found = self._set.Match(text)
        return sorted({self._owners[alternative] for alternative in found}) if found else []


@lru_cache(maxsize=32)
def pattern_set(*named_patterns: tuple[str, str], within_lines: bool = False) -> PatternSet:
    """A user's rules leave most sets as they were, and a set that has been used is quicker than a new one."""
    return PatternSet(named_patterns, within_lines=within_lines)


def compile_pattern(name: str, pattern: str, *, capture: bool = True) -> Pattern:
    options = _options()
    options.never_capture = not capture
    try:
        compiled: Pattern = re2.compile(pattern.encode(), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise UsageError(f"rule {name}: its pattern is not valid RE2: {reason}") from None
    return compiled


def _options(max_memory: int = 8 << 20) -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.max_mem = max_memory
    # Several times faster to compile than UTF-8. Text outside ASCII still matches itself, byte by byte.
    options.encoding = re2.Options.Encoding.LATIN1
    return options
