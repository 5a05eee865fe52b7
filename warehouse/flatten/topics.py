"""Every row that merged topics give: in the forum tables, and in those that only later stages read."""

from collections import defaultdict
from typing import Annotated

import msgspec

from cuda_triage.schemas.table import Row, Table
from cuda_triage.schemas.tables import FORUM_TABLES
from cuda_triage.warehouse.flatten import rows
from cuda_triage.warehouse.flatten.cooked import Body, read_cooked
from cuda_triage.warehouse.flatten.merge import MergedTopic
from cuda_triage.warehouse.flatten.parts import PartSet, RowsByTable
from cuda_triage.warehouse.raw.erasure import ERASED


class SupersededRow(Row):
    """One row per record that gave its topic nothing."""

    topic_id: Annotated[int, "The topic."]
    input_id: Annotated[str, "The input that holds the record."]
    record_number: Annotated[int, "Its place there."]


class BodyRow(Row):
    """One row per post: what its HTML holds beyond `posts.text`, so that labelling need not parse it again."""

    topic_id: Annotated[int, "The topic."]
    post_id: Annotated[int, "The post."]
    prose: Annotated[str | None, "The text without code and pastes; NULL where that is all of it."]
    markup: Annotated[bytes, "The rest of its Body, as MessagePack."]


FORUM_PARTS = PartSet(
    (
        Table("merged_topics", rows.MergedTopicRow, ("topic_id",)),
        Table("superseded", SupersededRow, ("input_id", "record_number")),
        Table("bodies", BodyRow, ("post_id",)),
        *FORUM_TABLES,
    )
)


def flatten_topics(topics: list[MergedTopic]) -> RowsByTable:
    """All the HTML is read first, which keeps the parser in the processor's cache."""
    tables: RowsByTable = defaultdict(list)
    for topic, bodies in [(topic, [read_cooked(post.cooked) for post in topic.posts]) for topic in topics]:
        _add_rows(tables, topic, bodies)
    return tables


def _add_rows(tables: RowsByTable, topic: MergedTopic, bodies: list[Body]) -> None:
    row = rows.topic_row(topic)
    tables["merged_topics"].append(row)
    if topic.snapshot:
        tables["suggested_topics"] += rows.suggested_topic_rows(topic.snapshot)
        tables["topic_tags"] += rows.tag_rows(topic.snapshot)
    for post, body in zip(topic.posts, bodies, strict=True):
        tables["posts"].append(rows.post_row(topic, post, body, row.asker_id))
        if post.link_counts:
            tables["links"] += rows.link_rows(topic.topic_id, post)
        if body.code_blocks:
            tables["code_blocks"] += rows.code_block_rows(topic.topic_id, post, body)
        if body.text == ERASED:  # The reader would find a fix in that word.
            body.prose = ""
        prose = None if body.prose == body.text else body.prose
        body.text = body.prose = ""
        tables["bodies"].append(BodyRow(topic.topic_id, post.id, prose, msgspec.msgpack.encode(body)))
