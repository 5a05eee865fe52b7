"""Undoes what log collectors, terminals and pasting do to a program's output."""

import re

import msgspec

from cuda_triage.warehouse.triage.patterns.shorthand import CONTEXT_BYTES, line_around

_NARROWEST_TERMINAL = 60
_ERROR_LINE = re.compile(rb"rror[^\n]*")
_ABOUT_GPU = re.compile(rb"cuda|gpu|device|memory|nccl|nvidia|cudnn|cublas")
_WORD_BREAK = re.compile(rb"[\w.]\n\.?\w")
_FRAME = re.compile(rb"(?:', line \d+, in \S+ *\n[^\n]*|-> *\d+ +)raise \w")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]{0,30}[mK]")
# A pasted record is often cut short, or has had its quotation marks curled, so no JSON parser would take it.
_JSON_RECORD = re.compile(r'(?:(?<!\()\{ ?|^[ \t]*)["“][\w@.-]{1,40}["”] ?:.*')
_KEY_END = re.compile(r'["”] ?:')  # Far quicker to look for than a record.
_JSON_VALUE = re.compile(r'["”] ?: ?["“”]((?:[^"“”\\]|\\.)*+)')


def plain_log(text: str) -> str:
    """The text with each JSON record replaced by the lines that it carries, and without colours."""
    for _ in range(2):  # Docker wraps a service's own JSON once more.
        # One character is far quicker to look for than two.
        if ('"' in text and '":' in text) or ("”" in text and "”:" in text):
            lines = text.split("\n")
            text = "\n".join([_JSON_RECORD.sub(_carried_lines, s) if _KEY_END.search(s) else s for s in lines])
    return _TERMINAL_COLOUR.sub("", text) if "\x1b" in text else text


def _carried_lines(record: re.Match[str]) -> str:
    """A value of one word is a time, a level or a name, and is left out."""
    lines, end = [], 0
    for found in _JSON_VALUE.finditer(record[0]):
        value, end = found[1], found.end()
        if " " in value or "\\" in value:
            try:
                lines.append(msgspec.json.decode(f'"{value}"', type=str).removesuffix("\n"))
            except (msgspec.DecodeError, UnicodeError):
                lines.append(value.replace("\\n", "\n"))
    after_record = record[0][end:].partition("}")[2].lstrip("}]")
    return "\n".join(lines) + after_record if lines else record[0]


def mend(data: bytes) -> bytes:
    """Folded text with its GPU error lines repaired in place, or the same object if none is damaged."""
    mended = bytearray(data)
    for found in _ERROR_LINE.finditer(data):
        first, last = line_around(data, *found.span())
        if not _ABOUT_GPU.search(data[first:last].lower()):
            continue
        if data.startswith(b"\n> ", last):
            mended[last + 1] = ord(" ")
        elif last - first >= _NARROWEST_TERMINAL and _WORD_BREAK.match(data, last - 1):
            _rejoin(mended, last)
        # In a traceback cut off before its last line, the `raise` that a frame points at is all that is left.
        if _FRAME.search(data, max(0, first - CONTEXT_BYTES), last):
            mended[first:last] = mended[first:last].replace(b"raise ", b" " * len(b"raise "))
    return data if mended == data else bytes(mended)


def _rejoin(text: bytearray, line_break: int) -> None:
    """A terminal wraps a line in the middle of a word. The break becomes a space after the next line."""
    end = text.find(b"\n", line_break + 1)
    end = len(text) if end < 0 else end
    text[line_break:end] = text[line_break + 1 : end] + b" "
