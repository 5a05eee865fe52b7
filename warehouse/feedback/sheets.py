"""Reads a file that people fill in, a topic a line, as an editor, a spreadsheet or a notebook saves it."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.validate.json_text import decode_text

Line = dict[str, Any]
Filled = TypeVar("Filled")

TOPIC_NAMES = ("topic_id", "topic", "url", "topic_url")
_BLANK = ("", "-", "null", "nan", "na", "n/a", "#n/a")
_NOT_SPACE = re.compile(r"\S")
_STARTS_AS_JSON = re.compile(r"\s*(\{|\[\s*[\[\]{])")
_TOPIC = re.compile(r"#?\d+|\S*/t/\S*")
# 1.000 is left alone: it may be one or a thousand.
_GROUPED_DIGITS = re.compile(r"(?!\d+[.,]000$)\d{1,3}([.,'\s]\d{3})+")


def read_lines(path: Path, fields: Collection[str]) -> Iterator[tuple[str, Line]]:
    """What is filled in, with its place for a message. In CSV, the headings are the line that names `fields`."""
    try:
        content = path.read_bytes()
        encoding = json.detect_encoding(content)
        text = decode_text(content)[0] if encoding.startswith("utf-8") else content.decode(encoding)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError:
        raise UsageError(f"{path} is not plain text. Save it as CSV or JSON Lines, in UTF-8.") from None
    text = re.sub(r"\r+\n?", "\n", text.replace("\ufeff", "")).rstrip("\x1a")
    for place, pairs in _json_lines(path, text) if _STARTS_AS_JSON.match(text) else _csv_lines(path, text, fields):
        if line := one_value_each(where := f"{path}, {place}", ((term(name), value) for name, value in pairs)):
            yield where, line


def one_value_each(where: str, pairs: Iterable[tuple[str, Any]]) -> Line:
    line: Line = {}
    for name, value in pairs:
        value = value.strip() if isinstance(value, str) else value
        is_blank = value is None or (isinstance(value, str) and value.lower() in _BLANK)
        if not is_blank and line.setdefault(name, value) != value:
            raise UsageError(f"{where}: {name} is given twice, and differently. Put all of it in one field.")
    return line


def converted(where: str, line: Line, kind: type[Filled]) -> Filled:
    try:
        filled = msgspec.convert(line, kind, strict=False)
        msgspec.json.encode(filled)
    except msgspec.ValidationError as error:
        raise UsageError(f"{where}: {error}.") from None
    except UnicodeEncodeError as error:
        raise UsageError(f"{where}: {error.object[error.start]!a} is half of a character. Take it out.") from None
    return filled


def term(value: Any) -> Any:
    """`Self solved` as self_solved."""
    return re.sub(r"[\s-]+", "_", value.strip().lower()) if isinstance(value, str) else value


def terms(value: Any) -> Any:
    """From a list, or from one cell. Spaces part terms that have their underscores."""
    if isinstance(value, str):
        parts = re.findall(r"\w[\w -]*", value) or [value]
        value = [word for part in parts for word in (part.split() if "_" in part else [part])]
    return [term(each) for each in value if term(each) != "none"] if isinstance(value, list) else value


def whole_number(value: Any) -> Any:
    """Without the 1.0 or 1,234 of a spreadsheet's number formats."""
    if isinstance(value, str) and _GROUPED_DIGITS.fullmatch(value):
        return re.sub(r"\D", "", value)
    return re.sub(r"^#?0*(\d+)([.,]00?)?$", r"\1", value) if isinstance(value, str) else value


def _json_lines(path: Path, text: str) -> Iterator[tuple[str, Iterable[tuple[str, Any]]]]:
    start, number = 0, 1
    decoder = json.JSONDecoder(
        object_pairs_hook=lambda pairs: one_value_each(f"{path}, line {number}", pairs),
        parse_float=lambda digits: int(value) if (value := float(digits)).is_integer() else value,
        parse_constant=lambda _: None,
    )
    while found := _NOT_SPACE.search(text, start):
        number += text.count("\n", start, found.start())
        try:
            value, start = decoder.raw_decode(text, found.start())
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too long a number, or nested too deeply")
            number = getattr(error, "lineno", number)
            raise UsageError(f"{path}, line {number}: not JSON ({cause}). Write one object a line.") from None
        for item, line in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"item {item}" if isinstance(value, list) else f"line {number}"
            if not isinstance(line, dict):
                raise UsageError(f"{path}, {place}: not a JSON object.")
            yield place, line.items()
        number += text.count("\n", found.start(), start)


def _csv_lines(path: Path, text: str, fields: Collection[str]) -> Iterator[tuple[str, Iterable[tuple[str, str]]]]:
    lines = io.StringIO(text).readlines()
    first, delimiter = _headings_line(path, lines, fields)
    rows, number = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True, strict=True), first + 1
    try:
        headings = list(map(term, next(rows)))
        width = max(column for column, heading in enumerate(headings, 1) if heading)
        if any(_is_about_a_topic(line.split(delimiter), headings) for line in lines[:first]):
            raise UsageError(f"{path}, line {number}: there are topics above these headings. Move them below.")
        number = first + rows.line_num + 1
        for row in rows:
            if any(map(str.strip, row[width:])):
                raise UsageError(f"{path}, line {number}: more cells than headings. Put quotes around text.")
            # Two stray quotes pair up, and make one cell of the lines between them.
            if any(
                _is_about_a_topic(line.split(delimiter), headings) for line in lines[number : first + rows.line_num]
            ):
                raise csv.Error
            if list(map(term, row)) != headings:
                yield f"line {number}", [pair for pair in zip(headings, row, strict=False) if pair[0]]
            number = first + rows.line_num + 1
    except csv.Error as error:
        cause = f"a cell has over {csv.field_size_limit():,} characters, or " * ("limit" in str(error))
        remedy = 'Inside quotes, write " as "".'
        raise UsageError(
            f"{path}, line {number}: {cause}a quote is not closed where its cell ends. {remedy}"
        ) from None


def _headings_line(path: Path, lines: list[str], fields: Collection[str]) -> tuple[int, str]:
    """Its index, and its delimiter. A title, or Excel's `sep=;`, may stand above it."""
    for (index, line), delimiter in product(enumerate(lines), ",;\t|"):
        headings = {term(cell.strip(' "\n')) for cell in line.split(delimiter)}
        if headings.intersection(TOPIC_NAMES) and len(headings.intersection(fields)) > 1:
            return index, delimiter
    others = ", ".join(field for field in fields if field not in TOPIC_NAMES)
    raise UsageError(f"{path} is not JSON, and has no line of headings with topic_id and any of: {others}.")


def _is_about_a_topic(cells: list[str], headings: list[str]) -> bool:
    filled = {name: cell.strip(' "\n') for name, cell in zip(headings, cells, strict=False) if cell.strip()}
    has_topic = any(_TOPIC.fullmatch(filled.get(name, "")) for name in TOPIC_NAMES)
    return has_topic and len(cells) == len(headings) and any(cell[:1].isalpha() for cell in filled.values())
