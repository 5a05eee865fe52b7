"""A file that a scraper appends to costs only what is new, and gives the rows that it would give whole."""

import gzip
import json

import pytest

from tests.support.forum import topic
from tests.support.screening import archived
from tests.support.stores import all_rows, forget, load, query

RECORDS = [topic(1), topic(2, created_at="soon"), topic(3, archetype="private_message"), topic(4), topic(5)]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS).encode()
MID_LINE = LINES.index(b"Post 2 of topic 4")
QUARANTINE = "select topic_id, position from quarantine order by position"


def test_the_archive_and_the_quarantine_grow_by_what_is_new(tmp_path):
    data, source = tmp_path / "data", tmp_path / "topics.jsonl"
    source.write_bytes(LINES[:MID_LINE])
    first = load(data, source, captured_at="2024-05-01")
    assert query(data, QUARANTINE) == [(2, 2), (4, 4)]
    source.write_bytes(LINES[: MID_LINE + 9])
    second = load(data, source)
    assert (second.skipped_files, query(data, QUARANTINE)) == ([], [(2, 2), (4, 4)])
    source.write_bytes(LINES)
    counts = load(data, source, captured_at="2024-06-01").counts
    assert (counts.records_read, counts.records_loaded, counts.records_quarantined) == (2, 2, 0)
    assert query(data, QUARANTINE) == [(2, 2)]
    assert len(archived(data)) == 6  # The four public records, and two halves.

    load(tmp_path / "whole", source, captured_at="2024-06-01")
    assert all_rows(data) == all_rows(tmp_path / "whole")
    for run in (first, second):
        forget(data, run.run_id)
    assert all_rows(data) == all_rows(tmp_path / "whole")
    assert query(data, QUARANTINE) == [(2, 2)]


@pytest.mark.parametrize(("is_appended", "records_read"), [(True, 1), (False, 2)])
def test_only_a_file_with_the_same_start_is_continued(tmp_path, is_appended, records_read):
    def packed(record):
        return gzip.compress(json.dumps(record).encode() + b"\n", mtime=0)

    data, source = tmp_path / "data", tmp_path / "topics.gz"
    source.write_bytes(packed(topic(1)))
    load(data, source)
    source.write_bytes(packed(topic(1, views=10 if is_appended else 11)) + packed(topic(2)))
    assert load(data, source).counts.records_read == records_read
    assert query(data, "select views from topics order by topic_id") == [(10 if is_appended else 11,), (10,)]
