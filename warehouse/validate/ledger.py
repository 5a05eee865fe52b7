"""The ledger: what each archived record turned out to be. It lets a build touch only what changed."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec

from cuda_triage.schemas.table import Row, Table
from cuda_triage.schemas.tables import TABLES
from cuda_triage.schemas.tables.forum import CategoryRow, ListedTopicRow
from cuda_triage.warehouse.parquet import new_part_name, write_parquet
from cuda_triage.warehouse.raw.segments import StoredRecord
from cuda_triage.warehouse.validate.census import Census, FieldCountRow
from cuda_triage.warehouse.validate.contents import Contents, Decoded

_TYPED = msgspec.msgpack.Encoder()


class RecordRow(Row, kw_only=True):
    """One row per archived record."""

    input_id: Annotated[str, "The input that holds it."]
    record_number: Annotated[int, "Its place there."]
    segment: Annotated[str, "The archive file that holds it."] = ""
    frame_offset: Annotated[int, "Where its frame starts in that file."]
    ledger: Annotated[str, "The ledger that first listed it."]
    typed_offset: Annotated[int, "Where its TopicRecord starts in that ledger's `typed_path`."]
    typed_bytes: Annotated[int, "Its length there."]
    member: Annotated[str, "Its file within a zip or tar archive."]
    position: Annotated[int, "Its place in its source."]
    byte_offset: Annotated[int, "Where it starts in its source."]
    size_bytes: Annotated[int, "Its length."]
    verdict: Annotated[str, "topic (which covers loose posts), reference, skipped or rejected."]
    topic_id: Annotated[int | None, "Its topic."]
    fetched_at: Annotated[datetime | None, "When it was fetched, if we, its scraper or --captured-at say so."]
    loaded_at: Annotated[datetime | None, "When it was loaded."]
    reason: Annotated[str | None, "Why it was skipped or rejected."]
    reason_code: Annotated[str | None, "The kind of reason."]
    json_path: Annotated[str | None, "The field at fault."]
    title: Annotated[str | None, "Its topic's title, if it gives one."]
    opened_at: Annotated[datetime | None, "When the first post was written, if it holds that post."]
    first_post_id: Annotated[int | None, "That post's id."]
    asker_id: Annotated[int | None, "Its author."]


class ClaimRow(Row):
    """One row per record and post that it holds or lists."""

    post_id: Annotated[int, "The post."]
    topic_id: Annotated[int, "The topic in which the record places it."]
    dated_at: Annotated[datetime, "The record's date for merging."]
    updated_at: Annotated[datetime, "The latest change to the record's posts."]
    is_first_post: Annotated[bool, "Whether it opens that topic."]


class DatedCategoryRow(CategoryRow, kw_only=True):
    """One row per sighting of a category."""

    listed_at: Annotated[datetime | None, "When it was seen."]


LEDGER_TABLES = (
    Table("records", RecordRow, ("input_id", "record_number")),
    Table("claims", ClaimRow, ()),
    Table("listings", TABLES["listed_topics"].row, ()),
    Table("category_sightings", DatedCategoryRow, ()),
    Table("field_counts", FieldCountRow, ()),
)


def ledger_path(folder: Path, table: str, name: str = "all") -> Path:
    return folder / "index" / table / f"{name}.parquet"


def typed_path(folder: Path, ledger: str) -> Path:
    """Holds the validated topics as MessagePack, for as long as the run that flattens them."""
    return folder / f"{ledger}.msgpack"


class LedgerWriter:
    def __init__(self) -> None:
        self._name = new_part_name()
        self._typed = bytearray()
        self._records: list[RecordRow] = []
        self._claims: list[ClaimRow] = []
        self._listings: list[ListedTopicRow] = []
        self._categories: list[DatedCategoryRow] = []
        self._census = Census()

    def add(self, run_id: str, stored: StoredRecord, record: Decoded, contents: Contents) -> None:
        offset = len(self._typed)
        _TYPED.encode_into(contents.topic, self._typed, offset)
        self._records.append(_record_row(stored, contents, self._name, offset, len(self._typed) - offset))
        self._census.add(run_id, record, contents.topic_id)
        if topic := contents.topic:
            post_ids = {post.id for post in topic.posts}.union(topic.stream or ())
            first = next((post.id for post in topic.posts if post.post_number == 1), None)
            self._claims += [
                ClaimRow(id_, topic.topic_id, topic.dated_at, topic.updated_at, id_ == first) for id_ in post_ids
            ]
        else:
            self._listings += _listing_rows(contents)
            self._categories += _category_rows(contents)

    def name_segment(self, segment: str) -> None:
        """Name the segment of the records added since the last call: it is known only once written."""
        for row in reversed(self._records):
            if row.segment:
                break
            row.segment = segment

    def save(self, folder: Path) -> str:
        typed_path(folder, self._name).write_bytes(self._typed)
        census = list(self._census.rows())
        contents: Sequence[Sequence[Row]] = (self._records, self._claims, self._listings, self._categories, census)
        for table, rows in zip(LEDGER_TABLES, contents, strict=True):
            write_parquet(table.to_arrow(rows), ledger_path(folder, table.name, self._name))
        return self._name


def _record_row(stored: StoredRecord, contents: Contents, ledger: str, offset: int, size: int) -> RecordRow:
    topic, rejection = contents.topic, contents.rejection
    first = next((post for post in topic.posts if post.post_number == 1), None) if topic else None
    return RecordRow(
        input_id=stored.input_id,
        record_number=stored.record_number,
        frame_offset=stored.frame_offset,
        ledger=ledger,
        typed_offset=offset,
        typed_bytes=size,
        member=stored.raw.member,
        position=stored.raw.position,
        byte_offset=stored.raw.byte_offset,
        size_bytes=len(stored.raw.data),
        verdict="topic" if topic else "rejected" if rejection else "skipped" if contents.skipped else "reference",
        topic_id=contents.topic_id,
        fetched_at=contents.sighting.fetched_at,
        loaded_at=contents.sighting.loaded_at,
        reason=str(rejection) if rejection else contents.skipped,
        reason_code=rejection.code if rejection else None,
        json_path=rejection.path if rejection else None,
        title=topic.snapshot.title if topic and topic.snapshot else first.topic_title if first else None,
        opened_at=first.created_at if first else None,
        first_post_id=first.id if first else None,
        asker_id=first.user_id if first else None,
    )


def _listing_rows(contents: Contents) -> list[ListedTopicRow]:
    return [
        ListedTopicRow(
            topic_id=row.id,
            title=row.title,
            slug=row.slug,
            category_id=row.category_id,
            created_at=row.created_at,
            last_posted_at=row.last_posted_at,
            bumped_at=row.bumped_at,
            posts_count=row.posts_count,
            highest_post_number=row.highest_post_number,
            views=row.views,
            like_count=row.like_count,
            has_accepted_answer=row.has_accepted_answer,
            is_closed=row.closed,
            listed_at=contents.sighting.fetched_at,
        )
        for row in contents.listed
    ]


def _category_rows(contents: Contents) -> list[DatedCategoryRow]:
    return [
        DatedCategoryRow(
            category_id=category.id,
            name=category.name,
            slug=category.slug,
            parent_category_id=category.parent_category_id,
            description=category.description_text,
            topic_count=category.topic_count,
            listed_at=contents.sighting.fetched_at,
        )
        for category in contents.categories
        if not category.is_restricted
    ]
