"""One build of a new generation, aside from the published one, reusing as much of it as still holds."""

import os
import shutil
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec

from cuda_triage.warehouse.build.batches import (
    BATCH_BYTES,
    Contested,
    Derived,
    Job,
    Place,
    derive_batch,
    merge_batch,
)
from cuda_triage.warehouse.build.ledger import LEDGER_TABLES, LedgerWriter, ledger_path
from cuda_triage.warehouse.build.parts import PART_TABLES, part_folder, part_path, part_topics, rewrite_parts
from cuda_triage.warehouse.build.statements import copy_to_parquet, limit_memory, statement, view_files
from cuda_triage.warehouse.database import connect
from cuda_triage.warehouse.load.generation import DATABASE, Generation, Recipe, published_generation, recipe_for
from cuda_triage.warehouse.raw import archive
from cuda_triage.warehouse.raw.history import History
from cuda_triage.warehouse.store import Store
from cuda_triage.warehouse.triage.rulebook import load_rulebook
from cuda_triage.warehouse.workers import ShowProgress, Workers, in_batches

WHOLE_LEDGER = "all"

# Nightly runs each add a small part; past this many, they are joined.
_SMALL_PART_TOPICS = 300
_MOST_SMALL_PARTS = 8


@dataclass(frozen=True)
class _Part:
    home: Path
    name: str
    topics: int
    """Those that it keeps."""
    stale: list[int]


class Build:
    def __init__(
        self, store: Store, history: History, run_id: str, rules_folder: Path | None, *, from_scratch: bool = False
    ) -> None:
        self.store = store
        self.rules = load_rulebook(rules_folder)
        self.folder = store.scratch / run_id / "generation"
        self.job = Job(store.scratch / run_id / "work", store.segments, rules_folder, self.rules.version)
        self.topics_derived = 0
        self._previous: Generation | None = None if from_scratch else published_generation(store)
        self._ledgers: list[str] = []
        self._parts: list[str] = []
        self._derived_inputs: set[str] = set()
        self._keep_previous_only_if_it_holds(history)
        self.job.folder.mkdir(parents=True)
        known = [id_ for home, name in self._previous_parts() for id_ in part_topics(home, name)]
        self.job.known_topics_file.write_bytes(msgspec.json.encode(known))

    @property
    def database(self) -> Path:
        return self.folder / DATABASE

    def recipe(self, history: History) -> Recipe:
        return recipe_for(history, self.rules.version)

    def is_needed(self, history: History) -> bool:
        previous = self._previous
        return not (previous and previous.has_whole_database and previous.recipe == self.recipe(history))

    def add(self, derived: Derived, input_ids: Iterable[str]) -> None:
        self._ledgers.append(derived.ledger)
        self._parts += derived.parts
        self._derived_inputs.update(input_ids)

    def derive_remaining(self, history: History, workers: Workers, show: ShowProgress) -> None:
        """Derive the archived inputs that neither the last generation nor this run's arrivals cover."""
        self._keep_previous_only_if_it_holds(history)
        covered = self._derived_inputs.union(self._previous.recipe.inputs if self._previous else ())
        remaining = {id_: entry for id_, entry in history.active_inputs().items() if id_ not in covered}
        selections = archive.select(self.store, history, remaining)
        batches = list(in_batches(selections, lambda selection: selection.size_bytes, BATCH_BYTES // 2))
        for done, derived in enumerate(workers.map(partial(derive_batch, self.job), batches), 1):
            self.add(derived, ())
            show("Deriving from the archive", done, len(batches))

    def merge_contested(self, history: History, workers: Workers, show: ShowProgress) -> None:
        """Merge the topics that have several records, and gather every topic's current part."""
        contested = self._find_contested(history)
        parts = [*self._previous_parts(), *((self.job.folder, name) for name in self._parts)]
        current = [_without(home, name, contested.keys()) for home, name in parts]
        self.topics_derived = len(contested) + sum(part.topics for part in current if part.home == self.job.folder)
        batches = list(in_batches(contested.values(), lambda topic: topic.size_bytes, BATCH_BYTES))
        for done, names in enumerate(workers.map(partial(merge_batch, self.job), batches), 1):
            current += [_without(self.job.folder, name, set()) for name in names]
            show("Merging", done, len(batches))
        self._gather([part for part in current if part.topics], workers)

    def _keep_previous_only_if_it_holds(self, history: History) -> None:
        if self._previous and not self.recipe(history).extends(self._previous.recipe):
            self._previous = None

    def _previous_parts(self) -> list[tuple[Path, str]]:
        if self._previous is None:
            return []
        home = self._previous.path
        return [(home, path.stem) for path in sorted(part_folder(home, "merges").glob("*.parquet"))]

    def _find_contested(self, history: History) -> dict[int, Contested]:
        work = self.job.folder
        ledgers = self._ledgers or [LedgerWriter().save(work)]
        with connect() as db:
            limit_memory(db, work / "spill")
            for table in LEDGER_TABLES:
                files = [ledger_path(work, table.name, name) for name in ledgers]
                files += [ledger_path(self._previous.path, table.name, WHOLE_LEDGER)] if self._previous else []
                whole = ledger_path(self.folder, table.name, WHOLE_LEDGER)
                view_files(db, table.name, files)
                copy_to_parquet(db, statement(f"keep_{table.name}"), whole)
                view_files(db, table.name, [whole])
            view_files(db, "new_records", [ledger_path(work, "records", name) for name in ledgers])
            parts = self._parts or [rewrite_parts(work, [])]
            view_files(db, "new_merges", [part_path(work, "merges", name) for name in parts])
            rows = db.execute(statement("contested_topics")).fetchall()
        return {
            topic_id: Contested(
                [
                    Place(segment, frame, input_id, number, history.inputs[input_id].captured_at)
                    for segment, frame, input_id, number in places
                ],
                frozenset(moved_away or ()),
                size_bytes,
            )
            for topic_id, places, moved_away, size_bytes in rows
        }

    def _gather(self, parts: list[_Part], workers: Workers) -> None:
        small = [part for part in parts if part.topics < _SMALL_PART_TOPICS]
        joined = small if len(small) > _MOST_SMALL_PARTS else []
        alone = [part for part in parts if part not in joined]
        groups = [[part] for part in alone if part.stale]
        groups += in_batches(joined, lambda part: part.topics, 3 * _SMALL_PART_TOPICS)
        finished = [(part.home, part.name) for part in alone if not part.stale]
        # With no topics at all, one empty part still gives each table its file.
        for name in workers.map(partial(_rewrite, self.job.folder), groups if parts else [[]]):
            finished.append((self.job.folder, name))
        for table in PART_TABLES:
            part_folder(self.folder, table.name).mkdir(parents=True)
            for home, name in finished:
                _link_or_copy(part_path(home, table.name, name), part_path(self.folder, table.name, name))


def _without(home: Path, name: str, contested: Set[int]) -> _Part:
    topics = part_topics(home, name)
    stale = [id_ for id_ in topics if id_ in contested]
    return _Part(home, name, len(topics) - len(stale), stale)


def _rewrite(folder: Path, parts: list[_Part]) -> str:
    return rewrite_parts(folder, [(part.home, part.name, part.stale) for part in parts])


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # Some file systems have no hard links.
        shutil.copyfile(source, target)
