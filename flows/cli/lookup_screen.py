"""A lookup's answer for people: what to do comes first, and then the evidence."""

import re
import textwrap
from collections.abc import Sequence

from cuda_triage.flows.cli.terminal import console, plain
from cuda_triage.warehouse.answers.lookup.answer import Answer, ExplainedError
from cuda_triage.warehouse.answers.lookup.evidence import Action, Fix, SolvedThread
from cuda_triage.warehouse.answers.wording import clip, counted

_WIDEST = 110
_MANY_TOPICS = 10
_OUTCOMES = {
    "accepted": "accepted answer",
    "confirmed": "confirmed by the asker",
    "self_solved": "solved by the asker",
    "community_confirmed": "worked for someone else",
}
_INSTALL_STEP = re.compile(r"Run `(pip [^`]+)`\. (.*)")


class Screen:
    def __init__(self, limit: int) -> None:
        self.out, self.limit = console(), limit

    def answer(self, answer: Answer, every_error: bool) -> None:
        if answer.diagnoses and not answer.errors:
            self.line("This log has no GPU error, but its set-up cannot work", style="bold red")
            self.set_up(answer)
        elif not answer.errors:
            self.line("No GPU error found in this log.", style="bold")
            if not answer.related_threads:
                self.line("If it was cut short or piped in, check that it includes standard error (2>&1).")
        in_full = len(answer.errors) if every_error else 1
        for place, error in enumerate(answer.errors[:in_full]):
            self.out.print(end="\n" if place else "")
            self.error(error, None if place else answer)
            if answer.has_warehouse:
                self.evidence(error, is_pinned_down=bool(error.cause or answer.diagnoses))
        if others := answer.errors[in_full:]:
            self.heading("Also in the log, often as a result of the first (--all answers these too)")
            for error in others:
                self.line(f"{error.title}: {clip(error.message, 160)}", "  - ")
        if answer.related_threads:
            self.heading("Threads with these words")
        for place, thread in enumerate(answer.related_threads, 1):
            self.item(
                place, f"{_title(thread.title, thread.topic_id)} ({_OUTCOMES.get(thread.outcome, 'not solved')})"
            )
            self.source(thread.excerpt, thread.url, thread.topic_id)
        for note in answer.notes:
            self.out.print()
            self.line(note, style="yellow")

    def error(self, error: ExplainedError, whole: Answer | None) -> None:
        """`whole` comes with the root cause."""
        self.line(f"{error.title} ({error.family})", style="bold red")
        repeats = f" ({error.occurrences:,} times)" if error.occurrences > 1 else ""
        self.line(clip(error.message, 150) + repeats, "  Message  ")
        if whole and whole.first_failed_rank is not None:
            # A rank that times out is waiting for another, which may have printed nothing.
            said = "timed out first, waiting for another" if error.cause == "collective_timeout" else "failed first"
            self.line(f"Rank {whole.first_failed_rank} {said}.", "  Where    ")
        if whole:
            self.set_up(whole)
        if whole and whole.diagnoses and error.family in ("arch_mismatch", "driver", "cuda_unavailable"):
            return
        self.heading(f"Likely cause ({error.cause})" if error.cause else "What it means")
        self.line(error.cause_explanation or error.explanation, "  ")
        self.heading("Check first")
        self.steps(error.first_steps)

    def set_up(self, answer: Answer) -> None:
        if answer.environment:
            stated = (f"{name.partition('_')[0]} {value}" for name, value in answer.environment.items())
            self.line(", ".join(stated).replace("gfx gfx", "gfx"), "  Set-up   ")
        for diagnosis in answer.diagnoses:
            self.heading(f"Diagnosis ({diagnosis.id})")
            self.line(diagnosis.explanation, "  ")
            self.steps(diagnosis.steps)

    def steps(self, steps: Sequence[str]) -> None:
        for step in steps:
            if install := _INSTALL_STEP.fullmatch(step):
                self.unwrapped(f"  - {install[1]}", "green")
                self.line(install[2], "    ", "dim")
            else:
                self.line(step, "  - ")

    def evidence(self, error: ExplainedError, is_pinned_down: bool) -> None:
        self.actions("Worked for others (strangers' advice: read the post before you run it)", error.actions)
        self.actions("Dead ends", error.dead_ends)
        self.heading("On the forum")
        found = f"{counted(error.topics, 'topic')}, {error.solved:,} solved"
        if error.match == "none":
            self.line("No match: no topic has this signature, or this family as its main error.", "  ")
        elif error.match == "signature":
            self.line(f"Matched the signature: {found}.", "  ")
        else:
            self.line(
                f"Matched only the family, not the signature: {found}. Their messages differ from yours.", "  "
            )
        # What shares only the family is shown for want of anything better.
        threads = [thread for thread in error.threads if thread.match == "signature" or thread.same_cause]
        shows_family = not (threads or is_pinned_down or error.family == "other_gpu")
        fixes = [fix for fix in error.fixes if fix.match == "signature" or shows_family]
        fixes = [
            fix for fix in fixes if fix.worked > 1 or (fix.match == "signature" and error.topics < _MANY_TOPICS)
        ]
        if threads := threads or (error.threads if shows_family else []):
            self.heading("Closest solved threads")
        for place, thread in enumerate(threads, 1):
            self.thread(place, thread)
        if fixes:
            self.heading("Kinds of fix that worked, by strength of evidence")
        for place, fix in enumerate(fixes[: self.limit], 1):
            self.fix(place, fix)
        if suggestions := [each for each in error.suggestions if each.match != "family" or shows_family]:
            self.heading("Suggested in unsolved threads, and not confirmed")
        for place, suggestion in enumerate(suggestions, 1):
            self.item(place, _title(suggestion.title, suggestion.topic_id))
            self.source(suggestion.excerpt, suggestion.url, suggestion.topic_id)

    def actions(self, heading: str, actions: Sequence[Action]) -> None:
        if actions:
            self.heading(heading)
        for place, action in enumerate(actions, 1):
            self.unwrapped(f"{place:>3}. {action.action}", "green" if action.worked >= action.failed else "red")
            self.detail(f"{_tally(action)}; same {action.match}", "dim")
            self.source(None, action.examples[0].url, action.examples[0].topic_id)

    def fix(self, place: int, fix: Fix) -> None:
        self.item(place, f"{fix.title} ({fix.fix})")
        self.detail(f"With this {fix.match}: {_tally(fix)}{'; a small sample' * fix.is_small_sample}", "dim")
        self.source(fix.examples[0].excerpt, fix.examples[0].url, fix.examples[0].topic_id)

    def thread(self, place: int, thread: SolvedThread) -> None:
        self.item(place, _title(thread.title, thread.topic_id))
        shared = [thread.match, *["cause"] * thread.same_cause, *thread.same_environment]
        about = [_OUTCOMES[thread.outcome], *[str(thread.year)] * bool(thread.year), "same " + ", ".join(shared)]
        self.detail("; ".join(about), "dim")
        self.source(thread.excerpt, thread.solution_url or thread.url, thread.topic_id)

    def source(self, excerpt: str | None, url: str | None, topic_id: int) -> None:
        if excerpt:
            self.detail(f'"{clip(excerpt, 400)}"')
        self.unwrapped("     " + clip(url or f"cuda-triage explain {topic_id}", 2000), "cyan")

    def unwrapped(self, text: str, style: str) -> None:
        """So that it can be clicked or copied."""
        self.out.print(plain(text, style), soft_wrap=True)

    def item(self, place: int, text: str) -> None:
        self.line(text, f"{place:>3}. ", "green")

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
        self.unwrapped(wrapped, style)


def _title(title: str | None, topic_id: int) -> str:
    return clip(title, 200) or f"Topic {topic_id}"


def _tally(row: Action | Fix) -> str:
    return (
        f"worked in {counted(row.worked, 'topic')}, failed in {row.failed:,}, only suggested in {row.suggested:,}"
    )
