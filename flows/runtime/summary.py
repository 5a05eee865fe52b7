"""What a run reports when it ends."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict

from cuda_triage.schemas.readings import ReadingCounts
from cuda_triage.warehouse.answers.digest import Digest, read_digest
from cuda_triage.warehouse.answers.wording import markdown_text
from cuda_triage.warehouse.database import connect_read_only, statement
from cuda_triage.warehouse.feedback.readings.comparison import worse_than_built_in
from cuda_triage.warehouse.raw.journal import Counts, Evaluated

_WARNINGS_SHOWN = 20


class SkippedFile(msgspec.Struct):
    file: str
    reason: str


class FamilyRate(msgspec.Struct):
    family: str
    topics: int
    solved: int
    solved_rate: float
    solved_rate_low: float
    solved_rate_high: float


class Notes(msgspec.Struct, kw_only=True):
    """What a task has to add to the summary."""

    counts: Counts = msgspec.field(default_factory=Counts)
    files_already_loaded: int = 0
    topics_flattened: int = 0
    skipped_files: list[SkippedFile] = []
    crawl: list[str] = []
    reading: ReadingCounts | None = None
    quality: str | None = None
    warnings: list[str] = []
    stage_seconds: dict[str, float] = {}

    def add(self, notes: "AnyNotes") -> "AnyNotes":
        """Returns them, for the next task."""
        self.counts = Counts(**_summed(asdict(self.counts), asdict(notes.counts)))
        self.files_already_loaded += notes.files_already_loaded
        self.topics_flattened += notes.topics_flattened
        self.skipped_files += notes.skipped_files
        self.crawl += notes.crawl
        self.reading = notes.reading or self.reading
        self.quality = notes.quality or self.quality
        self.warnings += notes.warnings
        self.stage_seconds = _summed(self.stage_seconds, notes.stage_seconds)
        return notes


AnyNotes = TypeVar("AnyNotes", bound=Notes)


class RunSummary(Notes, kw_only=True):
    run_id: str
    status: str = "failed"
    message: str | None = None
    digest: Digest | None = None
    top_families: list[FamilyRate] = []
    is_sample: bool = False
    paths: dict[str, str] = {}

    def add_findings(self, database: Path, evaluation: Evaluated | None) -> None:
        with connect_read_only(database) as db:
            families = db.execute(statement(__file__, "top_families")).fetchall()
            self.top_families = [FamilyRate(*row) for row in families]
            [(self.is_sample,)] = db.table("snapshot").select("is_sample").fetchall()
            self.digest = read_digest(db, self.run_id) if self.status == "published" else None
            self.warnings += worse_than_built_in(db, evaluation) if self.reading else []

    def news(self) -> list[str]:
        return self.digest.lines() if self.digest else []

    def accounts(self) -> list[str]:
        """What was loaded, skipped and quarantined. These lines hold no forum text."""
        counts, lines = self.counts, []
        if counts.files_read or counts.files_skipped:
            files = {
                "read": counts.files_read,
                "already loaded": self.files_already_loaded,
                "skipped": counts.files_skipped - self.files_already_loaded,
            }
            lines.append(f"Files: {_listed(files, always=('read',))}.")
        if counts.records_read:
            records = {
                "loaded": counts.records_loaded,
                "superseded": counts.records_superseded,
                "skipped": counts.records_skipped,
                "dropped as private": counts.records_private,
                "quarantined": counts.records_quarantined,
            }
            lines.append(f"Records: {_listed(records, always=('loaded', 'skipped', 'quarantined'))}.")
        lines += self.reading.lines() if self.reading else []
        if self.status == "published":
            tables = {"topics": counts.topics, "posts": counts.posts, "with a GPU error": counts.gpu_error_topics}
            lines.append(f"Warehouse: {_listed(tables, always=tuple(tables))}.")
        return lines

    def markdown(self) -> str:
        points = [*self.crawl, *self.accounts(), *self.news()]
        points += [f"Warning: {line}" for line in self.warnings[:_WARNINGS_SHOWN]]
        if len(self.warnings) > _WARNINGS_SHOWN:
            points.append(f"{len(self.warnings) - _WARNINGS_SHOWN:,} more warnings.")
        lines = [f"**Run {self.run_id}: {self.status}**", ""]
        lines += [f"- {markdown_text(' '.join(point.split()))}" for point in points]
        if self.is_sample:
            lines.append("- These threads are made up.")
        if self.top_families:
            lines += ["", "| Error family | Topics | Solved | Rate | 95% interval |", "|---|--:|--:|--:|--:|"]
            lines += [f"| {' | '.join(cells)} |" for cells in self.family_cells()]
        return "\n".join(lines) + "\n"

    def family_cells(self) -> list[tuple[str, ...]]:
        return [
            (
                rate.family,
                f"{rate.topics:,}",
                f"{rate.solved:,}",
                f"{rate.solved_rate:.0%}",
                f"{rate.solved_rate_low:.0%} to {rate.solved_rate_high:.0%}",
            )
            for rate in self.top_families
        ]


def _summed(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    return first | {name: round((first.get(name) or 0) + n, 2) for name, n in second.items() if n is not None}


def _listed(counts: Mapping[str, int | None], always: tuple[str, ...]) -> str:
    return ", ".join(f"{count or 0:,} {label}" for label, count in counts.items() if count or label in always)
