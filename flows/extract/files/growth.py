"""Tells that a file is a stored one with more appended, and leaves out the records that are stored."""

import hashlib
from collections.abc import Iterator
from itertools import chain
from typing import IO

from cuda_triage.schemas.limits import MEGABYTE
from cuda_triage.warehouse.raw.journal import Input
from cuda_triage.warehouse.raw.record import RawRecord

_MOST_BYTES_BETWEEN_RECORDS = 4


def begins_with(file: IO[bytes], earlier: Input) -> bool:
    """Where the journal lacks the earlier file's length, each that its records allow is tried."""
    unread, digest = earlier.file_bytes or earlier.size_bytes, hashlib.sha256()
    while unread and (chunk := file.read(min(unread, MEGABYTE))):
        digest.update(chunk)
        unread -= len(chunk)
    for byte in file.read(0 if earlier.file_bytes else (earlier.records + 1) * _MOST_BYTES_BETWEEN_RECORDS):
        if digest.hexdigest() == earlier.input_id:
            break
        digest.update(bytes([byte]))
    file.seek(0)
    return digest.hexdigest() == earlier.input_id


def new_records(records: Iterator[RawRecord], earlier: Input, later: Input) -> Iterator[RawRecord]:
    """A line that was half written is longer now, and so counts as new."""
    later.continues, stored_bytes = earlier.input_id, earlier.continued_bytes + earlier.size_bytes
    for record in records:
        if later.continued_bytes == stored_bytes or later.continued_bytes + len(record.data) > stored_bytes:
            return chain([record], records)
        later.continued_bytes += len(record.data)
    return iter(())
