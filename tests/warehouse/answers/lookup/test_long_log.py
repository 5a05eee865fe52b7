"""Pieces are made small here, so that a short log is cut as a huge one is."""

import io
from itertools import product

import pytest

from cuda_triage.warehouse.answers.lookup import log_text
from cuda_triage.warehouse.answers.lookup.long_log import abridged
from cuda_triage.warehouse.triage.log import read_log

PIECE = 2**14
NOISE = "step 100 of 90000, loss 0.25\n"
OUT_OF_MEMORY = "RuntimeError: CUDA out of memory. Tried to allocate 20.00 MiB\n"
ASSERT = "RuntimeError: CUDA error: device-side assert triggered\n"


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch):
    monkeypatch.setattr(log_text, "FIRST_PIECE_BYTES", PIECE)
    monkeypatch.setattr(log_text, "PIECE_BYTES", PIECE)


def abridge(content):
    return abridged(log_text.log_pieces(io.BytesIO(content), "log"), None)


def noise(pieces):
    return NOISE * (pieces * PIECE // len(NOISE))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_long_log_gives_the_errors_counts_and_set_up_of_the_whole(encoding):
    repeated = (OUT_OF_MEMORY + NOISE * 30) * 500
    log = noise(9) + "PyTorch version: 2.1.0\n" + noise(9) + repeated + ASSERT + noise(9) + ASSERT
    text, left_out = abridge(log.encode(encoding))
    part, whole = read_log(text), read_log(log)
    assert [(e.signature, e.occurrences + left_out[e.signature]) for e in part.errors] == [
        (e.signature, e.occurrences) for e in whole.errors
    ]
    assert sorted(error.occurrences for error in whole.errors) == [2, 500]
    assert part.environment["torch_version"] == "2.1.0"
    assert len(text) < 5 * PIECE


@pytest.mark.parametrize("filler", [b" ", b"\0"])
def test_an_error_that_a_cut_falls_in_is_found(filler):
    text, _ = abridge(filler * (4 * PIECE - 20) + OUT_OF_MEMORY.encode() + filler * 4 * PIECE)
    assert [error.family for error in read_log(text).errors] == ["out_of_memory"]


def test_ever_new_messages_neither_fill_memory_nor_hide_a_later_error():
    words = map("".join, product("bcdfg", repeat=3))
    log = "".join(f"RuntimeError: CUDA error: the {word} ring stalled\n{noise(1)}" for word in words)
    text, _ = abridge((log + ASSERT).encode())
    assert len(text) < len(log) / 2
    assert ASSERT in text
