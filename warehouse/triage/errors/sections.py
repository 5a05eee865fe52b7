"""What the error rule files may hold. docs/rules.md describes each field."""

from typing import Literal

import msgspec

from cuda_triage.warehouse.triage.patterns.rule_files import Rule

Kind = Literal["message", "generic", "catch_all", "notice", "paraphrase"]

VAGUE_FAMILY = "other_gpu"


class Section(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    pass


class Family(Section, kw_only=True, frozen=True):
    id: str
    title: str
    rank: int
    """Of two errors in one post, the lower rank is more likely the root cause."""
    is_symptom: bool = False
    """Errors of this family are often the aftermath of another."""
    explanation: str
    first_steps: tuple[str, ...]
    sources: tuple[str, ...] = ()

    @property
    def paraphrase_signature(self) -> str:
        return f"{self.title} (in the author's words)"


class Cause(Section, kw_only=True, frozen=True):
    id: str
    family: str
    explanation: str
    first_steps: tuple[str, ...]
    sources: tuple[str, ...] = ()


class ErrorRule(Rule, kw_only=True, frozen=True):
    family: str
    kind: Kind = "message"
    signature: str = ""
    cause: str | None = None
    after: str | None = None
    near: str | tuple[str, ...] = ()
    unless: str | None = None
    in_post: str | tuple[str, ...] = ()
    not_in_post: str | None = None
    same_sentence: bool = False
    in_headline: bool = False
    yields_to: tuple[str, ...] = ()


def each(patterns: str | tuple[str, ...]) -> tuple[str, ...]:
    return (patterns,) if isinstance(patterns, str) else patterns


class CudaStatus(Section, kw_only=True, frozen=True):
    """One status of the CUDA runtime, the driver API and HIP. It stands for a few rules."""

    id: str
    """The runtime's name for it, after `cudaError`."""
    message: str
    family: str = VAGUE_FAMILY
    cause: str | None = None
    aliases: tuple[str, ...] = ()
    """Other names, after `CUDA_ERROR_` or `hipError`."""
    codes: tuple[int, ...] = ()
    """Numbers that have only ever meant this status."""
    is_distinctive: bool = False
    """Whether only a GPU prints this message, so that it counts without "CUDA error" before it."""
    is_commonplace: bool = False
    """Whether any program may print this message, so that it counts only straight after "CUDA error"."""


class Exclusion(Rule, kw_only=True, frozen=True):
    """Text in which an error's words are not a report of it."""

    applies_to: Literal["all", "paraphrase", "post"] = "all"
    """With `post`, it and `unless` see the whole post, in which no paraphrase then counts."""
    unless: str | None = None


class ErrorCorrection(Section, kw_only=True, frozen=True):
    topic_id: int
    family: str
    why: str
