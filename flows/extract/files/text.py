"""Reads a plain file as UTF-8, whatever Unicode encoding it has, and names the files that are not JSON."""

import codecs
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO

from cuda_triage.schemas.limits import MEGABYTE
from cuda_triage.warehouse.validate.shapes import FORUM_KEYS

CHUNK_BYTES = 4 * MEGABYTE

_OTHER_FORMATS = {
    re.compile(rb"version https://git-lfs"): "a Git LFS pointer, not the data: run `git lfs pull`",
    re.compile(rb"<\?xml"): "an XML file",
    re.compile(rb"<[!a-zA-Z]"): "an HTML page: save the address that ends in .json instead",
    re.compile(rb"WARC/\d"): "a WARC file: extract its replies first, with `warcio extract` or the like",
    re.compile(rb"PGDMP|--\s+-- PostgreSQL"): "a database backup: restore it, and use the query in docs/input.md",
    re.compile(rb"%PDF"): "a PDF file",
    re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8"): "a picture",
    re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"): "a spreadsheet or another Office document",
    re.compile(rb"7z\xbc\xaf|Rar!"): "a 7z or RAR archive: unpack it first",
    re.compile(rb"\[?\s*\{\s*'"): "Python's printed form of the data, not JSON: save it with json.dump",
}
_JSON_START = re.compile(rb'[{[\x1e]|"\s*[{[]')
_TABLE_ROWS = re.compile(rb"[^\r\n]*?([,;\t])")


def utf8_chunks(file: IO[bytes]) -> Iterator[bytes]:
    head = file.read(CHUNK_BYTES)
    chunks = chain([head], iter(partial(file.read, CHUNK_BYTES), b""))
    encoding = json.detect_encoding(head)
    # UTF-8 whose first bytes were lost to zeros looks like a wide encoding, but its keys can be read as they are.
    if encoding.startswith("utf-8") or (encoding.endswith(("-le", "-be")) and FORUM_KEYS.search(head)):
        return chunks
    return (text.encode() for text in codecs.iterdecode(chunks, encoding, "replace"))


def describe_if_not_json(head: bytes) -> str | None:
    """What the file is, judged by its first chunk; None if it may be JSON."""
    start = head[:4096].removeprefix(codecs.BOM_UTF8).lstrip()
    if not start:
        is_empty = not head.removeprefix(codecs.BOM_UTF8).strip() and len(head) < CHUNK_BYTES
        return "an empty file" if is_empty else None
    for magic, description in _OTHER_FORMATS.items():
        if magic.match(start):
            return description
    # Forum data after a comment, or after damage, is still forum data.
    if _JSON_START.match(start) or FORUM_KEYS.search(head):
        return None
    if b"\0" in start or "\ufffd".encode() in start:
        return "a binary file"
    return "a CSV file: save the data as JSON or Parquet" if _is_table(start) else "text that is not JSON"


def _is_table(start: bytes) -> bool:
    header = _TABLE_ROWS.match(start)
    if header is None:
        return False
    names = start.splitlines()[0].split(header[1])
    return all(len(name.split()) <= 3 for name in names)
