"""Reads a plain file as UTF-8, whatever Unicode encoding it has, and names the files that are not JSON."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

from cuda_triage.schemas.limits import MEGABYTE
from cuda_triage.warehouse.validate.shapes import FORUM_KEYS

CHUNK_BYTES = 4 * MEGABYTE

_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_WIDE_ASCII = {
    re.compile(rb"(?:[^\0]\0\0\0){2}"): "utf-32-le",
    re.compile(rb"(?:\0\0\0[^\0]){2}"): "utf-32-be",
    re.compile(rb"(?:[^\0]\0){2}"): "utf-16-le",
    re.compile(rb"(?:\0[^\0]){2}"): "utf-16-be",
}
_OTHER_FORMATS = {
    re.compile(rb"version https://git-lfs"): "a Git LFS pointer, not the data: run `git lfs pull`",
    re.compile(rb"<\?xml"): "an XML file",
    re.compile(rb"<[!a-zA-Z]"): "an HTML page: save the address that ends in .json instead",
    re.compile(rb"PAR1"): "a Parquet file",
    re.compile(rb"%PDF"): "a PDF file",
    re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8"): "a picture",
    re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"): "a spreadsheet or another Office document",
    re.compile(rb"7z\xbc\xaf|Rar!"): "a 7z or RAR archive: unpack it first",
    re.compile(rb"\[?\s*\{\s*'"): "Python's printed form of the data, not JSON: save it with json.dump",
}
_JSON_START = re.compile(rb'[{[\x1e]|"\s*[{[]')
_TABLE_ROWS = re.compile(rb"[^\r\n]*?([,;\t])")


def utf8_chunks(file: IO[bytes]) -> Iterator[bytes]:
    chunk = file.read(CHUNK_BYTES)
    encoding = next((name for bom, name in _BOMS.items() if chunk.startswith(bom)), None)
    encoding = encoding or next((name for start, name in _WIDE_ASCII.items() if start.match(chunk)), None)
    decoder = codecs.getincrementaldecoder(encoding)("replace") if encoding else None
    while chunk:
        yield decoder.decode(chunk).encode() if decoder else chunk
        chunk = file.read(CHUNK_BYTES)


def describe_if_not_json(head: bytes) -> str | None:
    """What the file is, judged by its first chunk; None if it may be JSON."""
    start = head[:4096].removeprefix(codecs.BOM_UTF8).lstrip()
    if not start:
        return (
            "an empty file" if not head.removeprefix(codecs.BOM_UTF8).strip() and len(head) < CHUNK_BYTES else None
        )
    for magic, description in _OTHER_FORMATS.items():
        if magic.match(start):
            return description
    # Forum data after a comment, or after damage, is still forum data.
    if _JSON_START.match(start) or FORUM_KEYS.search(head):
        return None
    if b"\0" in start:
        return "a binary file"
    return "a CSV file, not Discourse's JSON" if _is_table(start) else "text that is not JSON"


def _is_table(start: bytes) -> bool:
    header = _TABLE_ROWS.match(start)
    if header is None:
        return False
    names = start.splitlines()[0].split(header[1])
    return all(len(name.split()) <= 3 for name in names)
