"""One thread from the published warehouse, with every label and its evidence."""

from pathlib import Path

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.answers.reading import Record, open_warehouse, snapshot
from cuda_triage.warehouse.answers.topic_address import topic_id_of
from cuda_triage.warehouse.database import Connection

_QUERY = Path(__file__).with_suffix(".sql")


def explain_topic(database: Path, id_or_address: str) -> Record:
    """Plain values only, so that the result can be written as JSON."""
    with open_warehouse(database) as connection:
        built = snapshot(connection)
        topic_id = topic_id_of(id_or_address, built["forum_url"])
        cursor = connection.execute(_QUERY.read_text("utf-8"), {"topic_id": topic_id})
        names = [column[0] for column in cursor.description]
        rows = cursor.fetchall()
        if not rows:
            raise UsageError(f"Topic {topic_id} is not in the warehouse. {why_absent(connection, topic_id)}")
    topic = dict(zip(names, rows[0], strict=True))
    return topic | {"rules_version": built["rules_version"], "is_sample": bool(built["is_sample"])}


def why_absent(connection: Connection, topic_id: int) -> str:
    if rejected := connection.execute("select reason from quarantine where topic_id = ?", [topic_id]).fetchall():
        return f"Its record was quarantined: {rejected[-1][0]}"
    if connection.execute("from listed_topics where topic_id = ?", [topic_id]).fetchall():
        return "A listing names it, but its posts were never loaded."
    return "The id is the number in a topic's address that follows the title: 123 in /t/some-title/123/4."
