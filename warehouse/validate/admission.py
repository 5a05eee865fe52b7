"""Decides what of an arriving record goes into the archive: envelopes are opened, private parts dropped."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec

from cuda_triage.warehouse.raw.record import RawRecord
from cuda_triage.warehouse.validate.privacy import looks_private, public_part
from cuda_triage.warehouse.validate.reading import Decoded, decode
from cuda_triage.warehouse.validate.shapes import contents_of, shape_of


def admit(raw: RawRecord) -> Iterator[Decoded | None]:
    """The records to archive in its place, with None for each that is dropped as private."""
    record = decode(raw)
    if record.shape:
        public = public_part(record.value)
        yield record if public is record.value else _rewritten(record, public, raw.fetched_at)
    elif contents := list(contents_of(record.value, raw.fetched_at)):
        for value, fetched_at in contents:
            yield _rewritten(record, public_part(value), fetched_at)
    elif not looks_private(raw.data):
        yield record
    elif record.fault:
        reason = f"{record.fault} (its bytes were not kept, as they hold a private message or a whisper)"
        yield Decoded(msgspec.structs.replace(raw, data=b"", damage=reason), fault=reason)
    else:
        yield None


def _rewritten(record: Decoded, value: dict[str, Any] | None, fetched_at: datetime | None) -> Decoded | None:
    if value is None:
        return None
    raw = msgspec.structs.replace(record.raw, data=msgspec.json.encode(value), fetched_at=fetched_at)
    return Decoded(raw, value, shape_of(value), note=record.note)
