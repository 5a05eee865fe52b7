"""`cuda-triage lookup`."""

from __future__ import annotations

import json
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cuda_triage.flows.cli.options import DEFAULT_DATA, AsJson, Data, Rules
from cuda_triage.flows.cli.terminal import console, plain
from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.warehouse.answers.lookup.log_text import log_pieces
from cuda_triage.warehouse.answers.wording import clip, counted
from cuda_triage.warehouse.store import Store

if TYPE_CHECKING:
    from cuda_triage.warehouse.answers.lookup.answer import Answer, ExplainedError
    from cuda_triage.warehouse.answers.lookup.evidence import Fix, SolvedThread

_WIDEST = 110
_OUTCOMES = {
    "accepted": "accepted answer",
    "confirmed": "confirmed by the asker",
    "self_solved": "solved by the asker",
    "community_confirmed": "worked for someone else",
}


def lookup(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A log or traceback. Without it, or with -, standard input."),
    ] = None,
    data: Data = DEFAULT_DATA,
    rules: Rules = None,
    limit: Annotated[
        int, typer.Option("--limit", min=1, max=100, help="Fixes and threads to show for an error.")
    ] = 5,
    every_error: Annotated[
        bool, typer.Option("--all", help="Answer every error in full, not just the first.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """A traceback in; its likely cause, what fixed it and the closest solved threads out."""
    import msgspec

    from cuda_triage.warehouse.answers.lookup.answer import look_up
    from cuda_triage.warehouse.answers.lookup.long_log import abridged

    log, left_out = abridged(_read(file), rules)
    answer = look_up(log, Store(data).warehouse, user_rules=rules, thread_limit=limit)
    for error in answer.errors:
        error.occurrences += left_out[error.signature]
    if as_json:
        print(json.dumps(msgspec.to_builtins(answer), indent=2))
    else:
        _Printer(limit).answer(answer, every_error)
    if answer.warehouse_fault:
        raise TriageError(answer.warehouse_fault)


def _read(file: Path | None) -> Iterator[str]:
    name = str(file or "-")
    if name == "-" and sys.stdin.isatty():
        console(stderr=True).print("Paste the log, then press Ctrl-D on a new line.")
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as log:
            yield from log_pieces(log, "Standard input" if name == "-" else name)
    except OSError as error:
        raise UsageError(
            f"Cannot read {clip(name, 200)}: {error.strerror}. Name a log file, or pipe one in."
        ) from None


class _Printer:
    def __init__(self, limit: int) -> None:
        self.out, self.limit = console(), limit

    def answer(self, answer: Answer, every_error: bool) -> None:
        if not answer.errors:
            self.line("No GPU error found in this log.", style="bold")
            self.line("If it was cut short or piped in, check that it includes standard error (2>&1).")
        in_full = len(answer.errors) if every_error else 1
        for place, error in enumerate(answer.errors[:in_full]):
            self.out.print(end="\n" if place else "")
            self.error(error, answer.environment)
            if answer.has_warehouse:
                self.evidence(error)
        if others := answer.errors[in_full:]:
            self.heading("Also in the log, often as a result of the first (--all answers these too)")
            for error in others:
                self.line(f"{error.title}: {clip(error.message, 160)}", "  - ")
        for note in answer.notes:
            self.out.print()
            self.line(note, style="yellow")

    def error(self, error: ExplainedError, environment: dict[str, str]) -> None:
        self.line(f"{error.title} ({error.family})", style="bold red")
        repeats = f" ({error.occurrences:,} times)" if error.occurrences > 1 else ""
        self.line(clip(error.message, 400) + repeats, "  Message    ")
        self.line(error.signature, "  Signature  ")
        if environment:
            stated = (f"{name.partition('_')[0]} {value}" for name, value in environment.items())
            self.line(", ".join(stated), "  Set-up     ")
        self.heading(f"Likely cause ({error.cause})" if error.cause else "What it means")
        self.line(error.cause_explanation or error.explanation, "  ")
        self.heading("Check first")
        for step in error.first_steps:
            self.line(step, "  - ")

    def evidence(self, error: ExplainedError) -> None:
        self.heading("On the forum")
        found = f"{counted(error.topics, 'topic')}, {error.solved:,} solved"
        if error.match == "none":
            self.line("No match: no topic has this signature, or this family as its main error.", "  ")
            return
        if error.match == "signature":
            self.line(f"Matched the signature: {found}.", "  ")
        else:
            self.line(
                f"Matched only the family, not the signature: {found}. Their messages may differ from yours.", "  "
            )
        if error.fixes:
            self.heading("Fixes that worked, by strength of evidence")
        else:
            self.line("None names a fix that worked.", "  ")
        for place, fix in enumerate(error.fixes[: self.limit], 1):
            self.fix(place, fix)
        if error.threads:
            self.heading("Closest solved threads")
        for place, thread in enumerate(error.threads, 1):
            self.thread(place, thread)

    def fix(self, place: int, fix: Fix) -> None:
        self.line(f"{fix.title} ({fix.fix})", f"{place:>3}. ", "green")
        small = "; a small sample" if fix.is_small_sample else ""
        self.detail(
            f"With this {fix.match}: worked in {counted(fix.worked, 'topic')}, failed in {fix.failed:,}, "
            f"only suggested in {fix.suggested:,}{small}",
            "dim",
        )
        example = fix.examples[0]
        self.source(example.excerpt, example.url, example.topic_id)

    def thread(self, place: int, thread: SolvedThread) -> None:
        self.line(clip(thread.title, 200) or f"Topic {thread.topic_id}", f"{place:>3}. ", "green")
        shared = [thread.match, *["cause"] * thread.same_cause, *thread.same_environment]
        about = [_OUTCOMES[thread.outcome], *[str(thread.year)] * bool(thread.year), "same " + ", ".join(shared)]
        self.detail("; ".join(about), "dim")
        self.source(thread.excerpt, thread.solution_url or thread.url, thread.topic_id)

    def source(self, excerpt: str | None, url: str | None, topic_id: int) -> None:
        if excerpt:
            self.detail(f'"{clip(excerpt, 200)}"')
        # Never wrapped, so that it can be clicked or copied.
        self.out.print(
            plain("     " + clip(url or f"cuda-triage explain {topic_id}", 2000), "cyan"), soft_wrap=True
        )

    def heading(self, text: str) -> None:
        self.out.print()
        self.line(text, style="bold")

    def detail(self, text: str, style: str = "") -> None:
        self.line(text, "     ", style)

    def line(self, text: str, lead: str = "", style: str = "") -> None:
        wrapped = textwrap.fill(
            text,
            min(self.out.width, _WIDEST) if self.out.is_terminal else self.out.width,
            initial_indent=lead,
            subsequent_indent=" " * len(lead),
            break_long_words=False,
            break_on_hyphens=False,
        )
        self.out.print(plain(wrapped, style), soft_wrap=True)
