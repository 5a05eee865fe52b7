"""One thread from the published warehouse, with every label and its evidence."""

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.database import statement
from cuda_triage.warehouse.feedback.topic_address import topic_among, why_absent
from cuda_triage.warehouse.forums import forums_of, locate
from cuda_triage.warehouse.published import Databases, Record, open_warehouse, records, snapshot


def explain_topic(database: Databases, id_or_address: str) -> Record:
    """Plain values only, so that the result can be written as JSON."""
    query = statement(__file__, "explain")
    with open_warehouse(database, query) as connection:
        built = snapshot(connection)
        topic_id = topic_among(connection, id_or_address)
        rows = records(connection, query, {"topic_id": topic_id})
        if not rows:
            _, own_id = locate(forums_of(connection), topic_id)
            raise UsageError(f"Topic {own_id} is not in the warehouse. {why_absent(connection, topic_id)}")
    return rows[0] | {"rules_version": built["rules_version"], "is_sample": bool(built["is_sample"])}
