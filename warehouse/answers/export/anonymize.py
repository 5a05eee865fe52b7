"""What `--anonymize` does to each column. A text column that is not named here is scrubbed."""

from typing import Any

import pyarrow as pa

from cuda_triage.warehouse.answers.export.people import People
from cuda_triage.warehouse.answers.export.scrub import scrub
from cuda_triage.warehouse.database import Connection

REPLACED = (
    "User names and user ids, by pseudonyms that agree across all tables of this export",
    "Mentions, quote credits, profile links and the names of known users in any text",
    "Email addresses, home folders, shell prompts and avatars",
    "Display names, the paths and addresses of inputs, run messages and examples of rejected or changed data",
)
STILL_IDENTIFYING = (
    "Topic ids, post ids, links, times and the wording of a post lead back to the forum, which names its author",
    "Names of people who are neither authors nor mentioned, nicknames, and names that are also ordinary words",
    "Links to personal sites, repositories and uploads; employers, host names, IP addresses, keys and other paths",
    "Activity: the most frequent helpers can be told by their post counts, trust level and staff status",
)

# Written by the rules or the program, never by a forum user.
_OWN_TABLES = frozenset(["error_families", "error_causes", "remedies", "snapshot"])
_OWN_COLUMNS = frozenset(
    ["family", "cause", "rule_id", "fix", "diagnostic", "status", "outcome", "run_id", "input_id", "command",
     "reason_code", "change", "expected_type", "found_type", "kind", "vendor"]
)  # fmt: skip
_USER_IDS = frozenset(["user_id", "asker_id"])
# These can quote any part of a record, or any path on the operator's machine.
_EMPTIED = frozenset(["posts.display_name", "users.display_name", "runs.message", "schema_drift.example"])


class Anonymizer:
    def __init__(self, connection: Connection) -> None:
        self.people = People(connection)
        self._sources: dict[str, str] = {}

    def batch(self, table: str, batch: pa.RecordBatch) -> pa.RecordBatch:
        if table in _OWN_TABLES:
            return batch
        columns = batch.to_pydict()
        arrays = [pa.array(self._column(table, field, columns), field.type) for field in batch.schema]
        return pa.RecordBatch.from_arrays(arrays, schema=batch.schema)

    def source(self, lines: str) -> str:
        """Any part of a path may name the operator, so none of it stays."""
        return "\n".join(
            self._sources.setdefault(line, f"source-{len(self._sources) + 1}") for line in lines.split("\n") if line
        )

    def _column(self, table: str, field: pa.Field, columns: dict[str, list[Any]]) -> list[Any]:
        name, people = field.name, self.people
        values = columns[name]
        nothing = [None] * len(values)
        if name in _USER_IDS:
            return [None if user_id is None else people.new_id(user_id) for user_id in values]
        if name in _OWN_COLUMNS or not pa.types.is_string(field.type):
            return values
        if f"{table}.{name}" in _EMPTIED:
            return nothing
        if (table, name) == ("quarantine", "reason"):
            return columns["reason_code"]
        if name in ("source", "sources"):
            return [lines and self.source(lines) for lines in values]
        if name == "username":
            return [
                u and people.pseudonym(u, user_id) for u, user_id in zip(values, columns["user_id"], strict=True)
            ]
        topics = columns.get("suggested_topic_id") or columns.get("topic_id") or nothing
        return [text and scrub(text, people, topic_id) for text, topic_id in zip(values, topics, strict=True)]
