import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuda_triage.flows.extract.files import split
from cuda_triage.flows.extract.files.split import Splitter
from tests.support.forum import post, topic

TOPICS = [topic(id_, [post(id_, 1, '<p>{"id": [1]}\n, é \\ "</p>'), post(id_, 2)]) for id_ in range(1, 6)]
ID_FIRST = [{"id": record["id"], **record} for record in TOPICS]
LAYOUTS = {
    "lines": lambda records: "".join(json.dumps(record) + "\n" for record in records),
    "compact array": lambda records: json.dumps(records, separators=(",", ":")),
    "indented array": lambda records: json.dumps(records, indent=2, ensure_ascii=False),
    "array with no indent": lambda records: json.dumps(records, indent=0),
    "tabs and CRLF": lambda records: json.dumps(records, indent="\t").replace("\n", "\r\n"),
    "concatenated": lambda records: "".join(map(json.dumps, records)),
    "concatenated, indented": lambda records: "\n".join(json.dumps(record, indent=2) for record in records),
}


def records_of(data, chunk=1 << 20):
    return list(Splitter(iter([data[at : at + chunk] for at in range(0, len(data), chunk)])).records())


def whole_values(records):
    return [json.loads(record.data) for record in records if not record.damage]


@pytest.mark.parametrize("chunk", [1, 7, 1000, 1 << 20])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_records_and_their_offsets(layout, chunk):
    """This also pins the wording of msgspec's complaints, from which the splitter reads where a record ends."""
    data = LAYOUTS[layout](TOPICS).encode()
    records = records_of(data, chunk)
    assert whole_values(records) == TOPICS
    assert [record.position for record in records] == [1, 2, 3, 4, 5]
    assert all(data[record.byte_offset :].startswith(record.data) for record in records)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_cut_anywhere_keeps_every_whole_record(layout):
    data = LAYOUTS[layout](TOPICS[:2]).encode()
    ends = [record.byte_offset + len(record.data) for record in records_of(data)]
    for cut in range(0, len(data), 3):
        records = records_of(data[:cut])
        assert whole_values(records) == TOPICS[: sum(end <= cut for end in ends)]
        assert sum(bool(record.damage) for record in records) <= 1


@pytest.mark.parametrize("topics", [TOPICS, ID_FIRST], ids=["stream first", "id first"])
@pytest.mark.parametrize("victim", [0, 2, 4])
@pytest.mark.parametrize("damage", [b"", b"\0" * 40, b'"}]'], ids=["cut", "zeros", "closers"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_damage_in_the_middle_costs_one_record(layout, damage, victim, topics):
    data = LAYOUTS[layout](topics).encode()
    hit = records_of(data)[victim]
    start = hit.byte_offset + hit.data.index(b'"username"') + 4
    records = records_of(data[:start] + damage + data[hit.byte_offset + len(hit.data) :], chunk=500)
    assert whole_values(records) == topics[:victim] + topics[victim + 1 :]
    assert [record.position for record in records if record.damage] == [victim + 1]


def test_each_bad_line_is_a_record_of_its_own():
    good = json.dumps(TOPICS[0])
    records = records_of(f'# saved on Monday\n{good}\n{{"id": 1,,}}\n{{"id": \n{{oops\n{good}'.encode())
    assert [bool(record.damage) for record in records] == [True, False, True, True, True, False]


def test_what_python_and_pandas_write_is_whole():
    lines = [b'{"a": NaN, "b": -Infinity}', b'{"a": "\\ud83d"}', b'{"a": "tab\there"}', b'{"a": "\\ud83d"}']
    assert [(record.data, record.damage) for record in records_of(b"\n".join(lines), 5)] == [
        (line, None) for line in lines
    ]


@pytest.mark.parametrize("layout", ["lines", "compact array"])
def test_an_oversized_record_is_refused_in_bounded_memory(monkeypatch, layout):
    monkeypatch.setattr(split, "MAX_RECORD_BYTES", 200_000)
    data = LAYOUTS[layout]([TOPICS[0], topic(9, [post(9, 1, "x" * 3_000_000)]), TOPICS[1]]).encode()
    windows = []

    def chunks():
        for at in range(0, len(data), 10_000):
            windows.append(len(splitter._window))
            yield data[at : at + 10_000]

    splitter = Splitter(chunks())
    records = list(splitter.records())
    assert whole_values(records) == TOPICS[:2]
    assert "larger than the limit" in records[1].damage
    assert max(windows) < 250_000


def test_a_record_nested_too_deeply_is_refused():
    good = json.dumps(TOPICS[0])
    records = records_of(f'{{"post_stream": {"[" * 200_000}{"]" * 200_000}}}\n{good}'.encode())
    assert [record.damage for record in records] == ["The record is nested too deeply", None]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*'{}[]",:\n\\ 1', '"id"', '"post_stream"', "NaN", "é"]), max_size=40))
def test_any_text_is_split_without_losing_a_byte_that_matters(pieces):
    data = "".join(pieces).encode()
    rest = bytearray(data)
    for record in records_of(data, chunk=3):
        assert data[record.byte_offset :].startswith(record.data)
        rest[record.byte_offset : record.byte_offset + len(record.data)] = b" " * len(record.data)
    assert not rest.strip(b"[], \n")


@pytest.mark.parametrize("chunk", [7, 100, 1 << 20])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_damage_to_the_key_that_opens_the_first_record_costs_no_other(layout, chunk):
    """No whole record has shown yet how one begins, so the cut between the pieces may vary with the chunks."""
    data = LAYOUTS[layout](TOPICS).encode().replace(b'"post_stream"', b'"post"_stream"', 1)
    records = records_of(data, chunk)
    assert records[0].damage
    assert whole_values(records)[-4:] == TOPICS[1:]


@pytest.mark.parametrize("records", [TOPICS, ID_FIRST], ids=["stream first", "id first"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_that_lacks_its_start_keeps_every_whole_record(layout, records):
    data = LAYOUTS[layout](records).encode()
    for lost in range(5, 900, 13):
        assert whole_values(records_of(data[lost:]))[-4:] == TOPICS[1:], lost


def test_a_stray_comma_at_the_very_end_is_not_taken_for_a_cut():
    assert records_of(b'{"id": 1,}')[0].damage.startswith("Not valid JSON")
