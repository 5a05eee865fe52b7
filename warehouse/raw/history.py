"""What the journal adds up to: the forum, the runs, and which inputs count."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from itertools import groupby

import msgspec
from msgspec.structs import replace

from cuda_triage.schemas.faults import UsageError
from cuda_triage.schemas.tables.operations import RunRow
from cuda_triage.warehouse.raw import journal
from cuda_triage.warehouse.store import Store

SAMPLE_FORUM = "https://sample.cuda-triage.invalid"


class Standing(Enum):
    PENDING = auto()
    """Archived, and not yet judged by the gate."""
    ADMITTED = auto()
    BLOCKED = auto()
    """Left out of builds until it is accepted."""


@dataclass
class ArchivedInput:
    input: journal.Input
    run_id: str
    captured_at: datetime | None
    standing: Standing = Standing.PENDING


@dataclass
class History:
    forum: journal.ForumNamed | None = None
    inputs: dict[str, ArchivedInput] = field(default_factory=dict)
    """By id, without those of forgotten runs."""
    forgotten: dict[str, str] = field(default_factory=dict)
    """The inputs of those, each with its run."""
    segments: list[tuple[str, journal.Segment]] = field(default_factory=list)
    """Each with the run that wrote it."""
    gone: list[journal.Gone] = field(default_factory=list)
    runs: dict[str, RunRow] = field(default_factory=dict)
    runs_with_input: set[str] = field(default_factory=set)
    """Those that did anything that `forget` could undo."""
    rules: journal.RulesKept = field(default_factory=lambda: journal.RulesKept("", None, {}))
    corrections: dict[int, journal.Correction] = field(default_factory=dict)
    evaluation: journal.Evaluated | None = None
    readings_dropped: dict[str, int] = field(default_factory=dict)
    changes: list[journal.Changed] = field(default_factory=list)
    erased: journal.Erased | None = None
    runs_before_erasure: set[str] = field(default_factory=set)
    """Their generations hold what is erased."""

    def with_standing(self, *standings: Standing) -> dict[str, ArchivedInput]:
        return {id_: entry for id_, entry in self.inputs.items() if entry.standing in standings}

    def active_inputs(self) -> dict[str, ArchivedInput]:
        return self.with_standing(Standing.PENDING, Standing.ADMITTED)

    def active_segments(self) -> frozenset[str]:
        active = self.active_inputs().keys()
        return frozenset(segment.name for _, segment in self.segments if not active.isdisjoint(segment.input_ids))

    def access(self) -> journal.Access:
        """For each category, the word of the last run that saw it."""
        known = journal.Access(erased=self.erased.erasure if self.erased else None)
        for _, inputs in groupby(self.active_inputs().values(), lambda archived: archived.run_id):
            said = journal.Access()
            for access in filter(None, (archived.input.access for archived in inputs)):
                said.add(access)
            known.add(said)
            known.categories |= said.categories
        return known

    def holds_sample(self) -> bool:
        return any(SAMPLE_FORUM in archived.input.forums for archived in self.active_inputs().values())

    def blocked_runs(self) -> list[str]:
        return list(dict.fromkeys(archived.run_id for archived in self.with_standing(Standing.BLOCKED).values()))

    def sparing(self, input_ids: Iterable[str]) -> list[journal.Entry]:
        """A blocked run blocks all pending input. These entries, written after it, exempt some."""
        return [journal.Accepted(self.inputs[id_].run_id, [id_]) for id_ in sorted(input_ids)]

    def require_forgettable(self, run_id: str) -> None:
        if run_id not in self.runs:
            raise UsageError(f"There is no run {run_id}. `cuda-triage status` lists the runs.")
        if run_id not in self.runs_with_input and not self.runs[run_id].is_forgotten:
            raise UsageError(f"Run {run_id} brought no input, so there is nothing to forget.")


def left_out(run_id: str) -> str:
    accept = "`cuda-triage run --accept` admits it if it passes the other checks"
    forget = f"`cuda-triage forget {run_id}` withdraws it"
    return f"The input of run {run_id} is blocked, and left out: {accept}, and {forget}."


def read_history(store: Store) -> History:
    return replay(journal.Journal(store).entries)


def replay(entries: Sequence[journal.Entry]) -> History:
    history = History()
    forgotten = {entry.forgotten_run_id for entry in entries if isinstance(entry, journal.Forgot)}
    pending: list[ArchivedInput] = []
    for entry in entries:
        if isinstance(entry, journal.Started):
            history.runs[entry.run_id] = _unfinished_run(entry, entry.run_id in forgotten)
        elif isinstance(entry, journal.Finished):
            history.runs[entry.run_id] = finished_run(history.runs[entry.run_id], entry)
            if entry.status in ("published", "unchanged", "blocked"):
                _set_standing(pending, Standing.BLOCKED if entry.status == "blocked" else Standing.ADMITTED)
                pending.clear()
        elif isinstance(entry, journal.Remembered):
            _remember(history, entry)
        elif entry.run_id not in forgotten and not isinstance(entry, journal.Forgot):
            history.runs_with_input.add(entry.run_id)
            pending += _apply(history, entry)
        elif isinstance(entry, journal.Archived):
            history.forgotten.update((input_.input_id, entry.run_id) for input_ in entry.inputs)
    _inherit(history, entries)
    return history


def _inherit(history: History, entries: Sequence[journal.Entry]) -> None:
    """A file that has grown keeps its start, even if the run that brought that part is forgotten."""
    heirs = {entry.input.continues: entry for entry in history.active_inputs().values() if entry.input.continues}
    for entry in [entry for entry in reversed(entries) if heirs and isinstance(entry, journal.Archived)]:
        for start in entry.inputs:
            if (heir := heirs.get(id_ := start.input_id)) and id_ not in history.inputs:
                history.inputs[id_] = ArchivedInput(start, heir.run_id, heir.captured_at, Standing.ADMITTED)
                heirs[start.continues or id_] = heir
                segments = [segment for segment in entry.segments if id_ in segment.input_ids]
                history.segments += [(heir.run_id, replace(segment, input_ids=[id_])) for segment in segments]


def finished_run(run: RunRow, entry: journal.Finished) -> RunRow:
    counts = msgspec.structs.asdict(entry.counts)
    return replace(run, finished_at=entry.at, status=entry.status, message=entry.message, **counts)


def _apply(history: History, entry: journal.Entry) -> list[ArchivedInput]:
    """Apply what a run brought, and return the inputs that now wait for the gate."""
    match entry:
        case journal.Archived():
            arrived = [ArchivedInput(input_, entry.run_id, input_.captured_at) for input_ in entry.inputs]
            history.inputs.update((archived.input.input_id, archived) for archived in arrived)
            history.segments += [(entry.run_id, segment) for segment in entry.segments]
            return arrived
        case journal.Accepted():
            accepted = [history.inputs[id_] for id_ in entry.input_ids if id_ in history.inputs]
            _set_standing(accepted, Standing.PENDING)
            return accepted
        case journal.Redated():
            for id_ in history.inputs.keys() & entry.input_ids:
                history.inputs[id_].captured_at = entry.captured_at
        case journal.ForumNamed():
            history.forum = entry
        case journal.Gone():
            history.gone.append(entry)
    return []


def _remember(history: History, entry: journal.Remembered) -> None:
    match entry:
        case journal.RulesKept():
            history.rules = entry
        case journal.Corrected():
            kept = {id_: each for id_, each in history.corrections.items() if id_ not in entry.undone}
            history.corrections = kept | {correction.topic_id: correction for correction in entry.corrections}
        case journal.Evaluated():
            history.evaluation = entry
        case journal.ReadingsDropped():
            history.readings_dropped[entry.model] = entry.readings_then
        case journal.Erased():
            history.erased, history.runs_before_erasure = entry, set(history.runs)
        case journal.Changed():
            history.changes.append(entry)


def _set_standing(inputs: Iterable[ArchivedInput], standing: Standing) -> None:
    for archived in inputs:
        archived.standing = standing


def _unfinished_run(entry: journal.Started, is_forgotten: bool) -> RunRow:
    return RunRow(
        run_id=entry.run_id,
        started_at=entry.at,
        finished_at=None,
        status="interrupted",
        command=entry.command,
        sources="\n".join(entry.sources),
        message=None,
        is_forgotten=is_forgotten,
        **msgspec.structs.asdict(journal.Counts()),
    )
