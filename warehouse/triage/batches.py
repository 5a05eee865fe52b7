"""Labels the topics whose rows, rules, corrections or readings have changed, from the flattened rows."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from cuda_triage.schemas.faults import TriageError
from cuda_triage.schemas.tables import LABEL_TABLES, TABLES
from cuda_triage.warehouse.build import Build
from cuda_triage.warehouse.flatten.parts import Part, PartSet, RowsByTable
from cuda_triage.warehouse.flatten.topics import FORUM_PARTS
from cuda_triage.warehouse.parquet import write_parquet
from cuda_triage.warehouse.raw.readings import Readings
from cuda_triage.warehouse.triage.labels import label_threads
from cuda_triage.warehouse.triage.rulebook import Rulebook, cached_rulebook
from cuda_triage.warehouse.triage.thread_rows import read_threads
from cuda_triage.warehouse.versions import code_version
from cuda_triage.warehouse.workers import Workers, in_batches, naming_faults

LABEL_PARTS = PartSet(LABEL_TABLES)

_LABELLED_TOGETHER = 500


def stray_corrections(build: Build) -> list[str]:
    """A warning for corrections of topics that the store lacks."""
    stored = set[int]().union(*FORUM_PARTS.topics(build.folder).values()) if build.recipe.corrections else set()
    stray = sorted(build.recipe.corrections.keys() - stored)
    return [f"The correction of topic {id_} was not applied: that topic is not stored." for id_ in stray]


def label_topics(build: Build, flattened_parts: Sequence[str], readings: Readings, workers: Workers) -> int:
    """Gives the build its label tables. Returns how many topics were labelled."""
    wanted, previous = FORUM_PARTS.topics(build.folder), build.previous
    if previous and previous.recipe.label_version == build.recipe.label_version:
        corrected = {id_ for id_, _ in previous.recipe.corrections.items() ^ build.recipe.corrections.items()}
        read = {id_ for id_, _ in previous.recipe.readings.items() ^ build.recipe.readings.items()}
        changed = corrected.union(read, *FORUM_PARTS.topics(build.work, flattened_parts).values())
        wanted = {part: found for part, topic_ids in wanted.items() if (found := topic_ids & changed)}
    else:
        previous = None
    rules = (build.rules_folder, build.recipe.code_version)
    batches = [(part, {id_: readings.get(id_, []) for id_ in topic_ids}) for part, topic_ids in wanted.items()]
    parts = workers.map_all("Labelling", partial(_label_part, rules, build.work), batches)
    list(workers.map(partial(_write_reference_tables, rules), [build.folder]))  # A worker has the rules compiled.
    return LABEL_PARTS.assemble(build, previous, parts, workers)


def _label_part(rules: tuple[Path | None, str], folder: Path, wanted: tuple[Part, Readings]) -> str:
    rows: RowsByTable = defaultdict(list)
    for threads in in_batches(read_threads(wanted[0], set(wanted[1])), lambda _: 1, _LABELLED_TOGETHER):
        label = partial(label_threads, rules=_rulebook(*rules), readings=wanted[1])
        for labels in naming_faults(label, {thread.topic_id: thread for thread in threads}):
            rows["topic_outcomes"].append(labels.outcome)
            rows["error_mentions"] += labels.errors
            rows["environments"] += labels.environments
            rows["fix_mentions"] += labels.fixes
            rows["fix_actions"] += labels.actions
            rows["diagnostic_mentions"] += labels.diagnostics
            rows["readings"] += labels.readings
    return LABEL_PARTS.save(rows, folder)


def _write_reference_tables(rules: tuple[Path | None, str], folder: Path) -> None:
    for name, rows in _rulebook(*rules).reference_rows().items():
        write_parquet(TABLES[name].to_arrow(rows), Part(folder, "part-0").path(name))


def _rulebook(folder: Path | None, version: str) -> Rulebook:
    if code_version() != version:
        raise TriageError("A worker has another release than this run. Install one everywhere, and run it again.")
    return cached_rulebook(folder)
