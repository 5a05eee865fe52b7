"""Topics that the sitemap names. It ignores muting and the page cap, but can be a day old."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import urlsplit
from xml.etree import ElementTree

from cuda_triage.flows.extract.forum.address import is_same_origin
from cuda_triage.flows.extract.forum.client import DisallowedError, ForumClient, RequestError
from cuda_triage.warehouse.validate.times import parse_time

_MOST_FILES = 500
_MOST_FAILURES = 3
_TOPIC_PATH = re.compile(r"/t/(?:(?!\d+/)[^/]+/)?([1-9]\d{0,17})(?:/\d+)?/?", re.ASCII)


@dataclass
class Sitemap:
    bumped_at: dict[int, datetime | None] = field(default_factory=dict)
    """By topic id."""
    problems: list[str] = field(default_factory=list)


def read_sitemap(client: ForumClient, show_progress: Callable[[int, int], None]) -> Sitemap:
    """Empty if the forum has none."""
    sitemap = Sitemap()
    files = [f"{client.forum}/sitemap.xml"]
    for done, url in enumerate(files):
        if done == _MOST_FILES or len(sitemap.problems) == _MOST_FAILURES:
            break
        show_progress(done, len(files))
        try:
            reply = client.get_xml(url)
            if done == 0 and 400 <= reply.status < 500:
                break
            if reply.status != 200:
                raise reply.unexpected("a sitemap")
            entries = list(_entries(reply.body))
        except RequestError as error:
            if done or not isinstance(error, DisallowedError):
                sitemap.problems.append(str(error))
            continue
        for kind, location, modified in entries:
            if kind == "sitemap" and done == 0:
                files.append(location)
            elif topic_id := _topic_id(location, client.forum):
                times = [time for time in (modified, sitemap.bumped_at.get(topic_id)) if time]
                sitemap.bumped_at[topic_id] = max(times, default=None)
    return sitemap


def _entries(body: bytes) -> Iterator[tuple[str, str, datetime | None]]:
    # Sitemaps are UTF-8 and declare no entities. Parsing text, not bytes, keeps one from hiding in an encoding.
    text = body.decode("utf-8-sig", errors="replace").strip()
    if "<!DOCTYPE" in text or "\x00" in text:
        raise RequestError("the reply is not a sitemap")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError:
        raise RequestError("the reply is not a sitemap") from None
    for entry in root:
        if location := entry.findtext("{*}loc", "").strip():
            yield entry.tag.rpartition("}")[2], location, parse_time(entry.findtext("{*}lastmod"))


def _topic_id(location: str, forum: str) -> int | None:
    if not is_same_origin(location, forum):
        return None
    path, subfolder = urlsplit(location).path, urlsplit(forum).path
    match = _TOPIC_PATH.fullmatch(path, len(subfolder)) if path.startswith(subfolder) else None
    return int(match[1]) if match else None
