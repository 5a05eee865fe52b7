"""Small pieces of phrasing that the answers share."""

import re
from datetime import date

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>&|~!#$@]|(?<=\w)[.:](?=[a-z/])", re.IGNORECASE)


def clip(text: str | None, length: int) -> str:
    """One line of at most `length` characters."""
    line = " ".join((text or "").split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(hours: float) -> str:
    if round(hours * 60) < 60:
        return counted(round(hours * 60), "minute")
    if round(hours) < 48:
        return counted(round(hours), "hour")
    days = round(hours / 24)
    return counted(days, "day") if days < 730 else counted(round(days / 365.25), "year")


def interval(low: float, high: float) -> str:
    """Word joiners keep it on one line."""
    return f"{low * 100:.0f}\u2060–\u2060{high:.0%}"


def quarter(day: date) -> str:
    return f"Q{(day.month + 2) // 3} {day.year}"


def markdown_text(text: str) -> str:
    """Character references are text to every Markdown reader, and to one that passes HTML through."""
    return _MARKDOWN_SYNTAX.sub(lambda match: f"&#{ord(match[0])};", text)
