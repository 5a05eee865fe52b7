"""Sorts the SOURCE arguments into files, forums and datasets, and refuses those that are none of these."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cuda_triage.flows.extract.files.walk import STANDARD_INPUT
from cuda_triage.flows.extract.forum.address import forum_base_url
from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.validate.times import parse_time

_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*)://")
_HUB_PAGE = re.compile(
    r"https?://(?:www\.)?(?:huggingface|hf)\.co/([^?#]*?)(?:/viewer(?:/[^?#]*)?)?/?(?:[?#].*)?", re.I
)
_BARE_HOST = re.compile(r"([a-z0-9-]+\.)+(org|com|io|net|ai|dev)/?")


@dataclass(frozen=True)
class Sources:
    paths: list[str]
    forums: list[str]
    datasets: list[str]


def sort_sources(sources: Sequence[str]) -> Sources:
    result = Sources([], [], [])
    for source in dict.fromkeys(sources):
        scheme = found[1].lower() if (found := _SCHEME.match(source)) else None
        if page := _HUB_PAGE.fullmatch(source):
            result.datasets.append("hf://" + re.sub(r"^((?:[^/]+/){2}[^/]+)/tree/", r"\1@", page[1]))
        elif scheme in ("http", "https"):
            result.forums.append(forum_base_url(source))
        elif scheme == "hf":
            result.datasets.append(source)
        elif scheme:
            raise UsageError(
                f"Cannot read {scheme}:// sources. Give a file, a folder, a forum's URL or hf://datasets/..."
            )
        elif source == STANDARD_INPUT or (source and Path(source).exists()):
            result.paths.append(source)
        else:
            hint = f" To crawl a forum, give its URL: https://{source}" if _BARE_HOST.fullmatch(source) else ""
            raise UsageError(f"No such file or folder: {source or '(an empty argument)'}.{hint}")
    return result


def stated_forum(forum: str | None) -> str | None:
    """--forum as a base URL. A bare host means https."""
    return forum_base_url(forum if "://" in forum else f"https://{forum}") if forum else None


def stated_time(option: str, text: str | None) -> datetime | None:
    if text is None:
        return None
    moment = parse_time(text)
    if moment is None:
        raise UsageError(f"{option} {text} is not a date. Write it as 2025-10-25 or 2025-10-25T14:30:00Z.")
    # A day's grace, for a date written in a zone ahead of UTC.
    if moment > datetime.now(UTC) + timedelta(days=1):
        raise UsageError(f"{option} {text} is in the future.")
    return moment
