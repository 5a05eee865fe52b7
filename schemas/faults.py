"""Failures that the user can mend. The commands print them as one line, without a traceback."""

from collections.abc import Collection, Iterable


class TriageError(Exception):
    """The work failed. The message names the cause and, where there is one, the remedy."""

    exit_status = 1


class UsageError(TriageError):
    """The request was wrong, or there was nothing to read."""

    exit_status = 2


def require_known(where: str, kind: str, values: Iterable[str], known: Collection[str]) -> None:
    for value in values:
        if value not in known:
            raise UsageError(
                f"{where}: {value[:80]} is not a known {kind}. There are: {', '.join(known) or 'none'}."
            )
