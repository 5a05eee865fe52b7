"""A forum's address, and which other addresses belong to it."""

import re
from urllib.parse import urlsplit

from cuda_triage.schemas.faults import UsageError

_DEFAULT_PORTS = {"http": 80, "https": 443}
# What people paste from a browser: a page of the forum, rather than its root.
_FORUM_PAGE = re.compile(r"/(?:(?:latest|top|categories|site|about)(?:\.json)?$|(?:t|c)/(?:.*/)?\d+(?:[/.]|$))")


def forum_base_url(url: str) -> str:
    """The address without a trailing slash or a default port, in lower case but for its subfolder."""
    # No message repeats the address as a whole: it may hold a password or a key.
    try:
        parts = urlsplit(url.strip())
        host, port = parts.hostname, parts.port
    except ValueError:
        raise UsageError("The forum's URL has a malformed host or port.") from None
    if parts.username is not None or "api_key" in parts.query.lower():
        raise UsageError("The forum's URL holds credentials. Leave them out, and set CUDA_TRIAGE_API_KEY.")
    if parts.scheme not in _DEFAULT_PORTS or not host or re.search(r"[\x00-\x20\x7f]", host + parts.path):
        raise UsageError("A forum's URL is http:// or https://, a host and perhaps a subfolder, with no spaces.")
    authority = f"[{host}]" if ":" in host else host
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        authority += f":{port}"
    root, path = f"{parts.scheme}://{authority}", parts.path.rstrip("/")
    if page := _FORUM_PAGE.search(path):
        raise UsageError(
            f"{root}{path} is a page of a forum. Give the forum itself, {root}{path[: page.start()]}, "
            "and narrow the crawl with --category, --since or --max-topics."
        )
    return root + path


def is_same_origin(url: str, forum: str) -> bool:
    """Whether the address has the forum's scheme, host and port and, like the forum's, no user name."""
    try:
        pair = urlsplit(url), urlsplit(forum)
        return len({(u.scheme, u.username, u.hostname, u.port or _DEFAULT_PORTS[u.scheme]) for u in pair}) == 1
    except (ValueError, KeyError):
        return False
