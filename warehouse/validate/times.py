"""Reads the ways in which tools write a time. One without a zone is UTC."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec

_FETCH_TIME_KEYS = ("fetched_at", "download_time", "downloaded_at", "retrieved_at", "scraped_at", "crawled_at")
_NAMED_UTC = re.compile(r"\s*(?:UTC|GMT|Z)$")
_SPACE_BEFORE_OFFSET = re.compile(r"\s+(?=[+-]\d\d(?::?\d\d)?$)")
# Seconds, milliseconds, microseconds and nanoseconds cannot be confused for any date from 2001 to 2286.
_EPOCH_UNITS = (1, 1e3, 1e6, 1e9)
# For a local time written without its zone, and for clocks that differ.
_GRACE = timedelta(days=1)


class Sighting(msgspec.Struct, frozen=True, gc=False):
    """What is known from outside a record about when it was seen."""

    fetched_at: datetime | None = None
    loaded_at: datetime | None = None
    """From the journal rather than the clock, so that a rebuild judges each time as the first run did."""

    def possible(self, moment: datetime | None) -> datetime | None:
        """None for a time that had not come when the record was loaded."""
        return None if moment and self.loaded_at and moment > self.loaded_at + _GRACE else moment


def parse_time(value: object) -> datetime | None:
    """ISO 8601 in any spelling, or a count from 1970 as pandas writes it. None if it is neither."""
    if isinstance(value, str):
        text = _SPACE_BEFORE_OFFSET.sub("", _NAMED_UTC.sub("+00:00", value[:64].strip().upper()))
        try:
            moment = datetime.fromisoformat(text)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            return None
    if isinstance(value, int | float):
        for unit in _EPOCH_UNITS:
            if 1e9 * unit <= value < 1e10 * unit:
                return datetime.fromtimestamp(value / unit, UTC)
    return None


def stated_fetch_time(value: dict[str, Any]) -> datetime | None:
    """The time that a scraper added to a record or to its envelope."""
    for key in _FETCH_TIME_KEYS:
        if key in value and (moment := parse_time(value[key])):
            return moment
    return None
