"""Which rank of a multi-rank job reported an error."""

import re

_RANK = re.compile(r"\[(?:rank ?|default)(\d{1,6})\]|^\[\d+,(\d{1,6})\]<std", re.IGNORECASE)


def rank_of(message: str, log: str) -> int | None:
    """By the prefix of its first line in the log. A launcher names the first to exit, which may be another."""
    start = log.find(message.partition("\n")[0])
    if start < 0:
        return None
    line_start = log.rfind("\n", 0, start) + 1
    found = _RANK.search(log[line_start : start + 80].partition("\n")[0][:400])
    return int(next(filter(None, found.groups()))) if found else None
