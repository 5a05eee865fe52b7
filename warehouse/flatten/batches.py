"""Plans which records make up each new or changed topic, and has the workers merge and flatten them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from pathlib import Path

import msgspec

from cuda_triage.warehouse.build import Build
from cuda_triage.warehouse.database import connect_for_building, statement
from cuda_triage.warehouse.flatten.merge import merge
from cuda_triage.warehouse.flatten.parts import RowsByTable
from cuda_triage.warehouse.flatten.topics import FORUM_PARTS, SupersededRow, flatten_topics
from cuda_triage.warehouse.parquet import copy_to_parquet, read_parquet, view_files
from cuda_triage.warehouse.raw.segments import read_frame, segment_path
from cuda_triage.warehouse.validate.contents import decode, read
from cuda_triage.warehouse.validate.ledger import ledger_path, typed_path
from cuda_triage.warehouse.validate.topic_record import TopicRecord
from cuda_triage.warehouse.workers import Workers, batch_bytes, naming_faults

_TYPED = msgspec.msgpack.Decoder(TopicRecord)


class _Place(msgspec.Struct, order=True, gc=False):
    """A row of the merge plan: where one record of a topic lies, in this run's work and in the archive."""

    ledger: str
    typed_offset: int
    typed_bytes: int
    segment: str
    frame_offset: int
    input_id: str
    record_number: int
    topic_id: int
    fetched_at: datetime | None
    loaded_at: datetime | None
    moved_away: list[int] | None
    is_disputed: bool | None


def plan_merges(build: Build, new_ledgers: Sequence[str]) -> tuple[list[Path], list[str]]:
    """Returns a file for each batch, and warnings."""
    with connect_for_building(build.work) as db:
        for table in ("records", "claims"):
            view_files(db, table, [ledger_path(build.folder, table)])
        view_files(db, "new_records", [ledger_path(build.work, "records", name) for name in new_ledgers])
        db.execute(statement(__file__, "shared_posts"))
        warnings = [
            f"Topics {loser} and {owner} claim the same post ids ({posts:,}), and nothing shows a move. "
            f"The posts go to {owner}, and {loser} counts as incomplete."
            for loser, owner, posts in db.sql(statement(__file__, "disputes")).fetchall()
        ]
        db.execute(f"set variable batch_bytes = {batch_bytes()}")
        db.execute(f"create temp table plan as {statement(__file__, 'merge_plan')}")
        files = []
        for (batch,) in db.sql("select distinct batch from plan").fetchall():
            files.append(build.work / "plan" / f"{batch}.parquet")
            copy_to_parquet(db, f"from plan where batch = {batch}", files[-1])
    return files, warnings


def flatten_batches(build: Build, batches: Sequence[Path], workers: Workers) -> tuple[list[str], int]:
    """Gives the build its forum tables. Returns the names of the new parts, and how many topics they hold."""
    parts = workers.map_all("Flattening", partial(_flatten, build.segments, build.work), batches)
    return parts, FORUM_PARTS.assemble(build, build.previous, parts, workers)


def _flatten(segments: Path, folder: Path, batch: Path) -> str:
    topics: defaultdict[int, list[tuple[_Place, TopicRecord]]] = defaultdict(list)
    places = sorted(msgspec.convert(read_parquet(batch, list(_Place.__struct_fields__)).to_pylist(), list[_Place]))
    for ledger, listed in groupby(places, lambda place: place.ledger):
        typed = typed_path(folder, ledger)
        for place, record in _of_this_run(typed, listed) if typed.exists() else _of_earlier_run(segments, listed):
            topics[place.topic_id].append((place, record))
    return FORUM_PARTS.save(naming_faults(_rows, dict(sorted(topics.items()))), folder)


def _rows(topics: list[list[tuple[_Place, TopicRecord]]]) -> RowsByTable:
    merged, superseded = [], list[_Place]()
    for found in topics:
        # Of equal records the first is used, and that must not depend on where they lie.
        found.sort(key=lambda pair: (pair[0].input_id, pair[0].record_number))
        topic, unused = merge([record for _, record in found], frozenset(found[0][0].moved_away or ()))
        topic.is_complete &= not found[0][0].is_disputed
        merged.append(topic)
        superseded += [found[index][0] for index in unused]
    rows = flatten_topics(merged)
    rows["superseded"] += [SupersededRow(each.topic_id, each.input_id, each.record_number) for each in superseded]
    return rows


def _of_this_run(typed: Path, places: Iterable[_Place]) -> Iterator[tuple[_Place, TopicRecord]]:
    with typed.open("rb") as file:
        for place in places:
            file.seek(place.typed_offset)
            yield place, _TYPED.decode(file.read(place.typed_bytes))


def _of_earlier_run(segments: Path, places: Iterable[_Place]) -> Iterator[tuple[_Place, TopicRecord]]:
    for (segment, offset), in_frame in groupby(places, lambda place: (place.segment, place.frame_offset)):
        frame = read_frame(segment_path(segments, segment), offset)
        raws = {(stored.input_id, stored.record_number): stored.raw for stored in frame}
        for place in in_frame:
            times = [moment and moment.replace(tzinfo=UTC) for moment in (place.fetched_at, place.loaded_at)]
            record = read(decode(raws[place.input_id, place.record_number]), *times).topic
            assert record, "The ledger lists only records that are valid."
            yield place, record
