import gzip
import io

import pytest

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.answers.lookup.log_text import log_pieces

LINE = "RuntimeError: CUDA error: out of memory\n"


def log_text(content, source):
    [whole] = log_pieces(io.BytesIO(content), source)
    return whole


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_any_usual_encoding_gives_the_same_text(encoding):
    assert log_text(LINE.replace("\n", "\r\n").encode(encoding), "log") == LINE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-32"])
def test_letters_beyond_ascii_survive(encoding):
    assert log_text(f"‘café’ {LINE}".encode(encoding), "log") == f"‘café’ {LINE}"


def test_a_log_that_powershell_added_to_is_read():
    assert log_text(b"start\n" * 3 + b"!" + LINE.encode("utf-16"), "log").endswith(LINE)


def test_colours_titles_and_progress_bars_are_removed():
    content = b"\x1b]0;title\x07 50%\r\x1b[2K\x1b[0;31mRuntimeError\x1b(B\x1b[m: CUDA error: out of memory\n"

    assert log_text(content, "log") == " 50%\n" + LINE


def test_invalid_bytes_cost_only_themselves():
    assert log_text(b"caf\xe9 " + LINE.encode(), "log") == "caf\ufffd " + LINE


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b" \n", "empty"),
        ("".encode("utf-16"), "empty"),
        (gzip.compress(b"x", mtime=0), "compressed"),
        (b"\x89PNG\r\n", "a picture"),
    ],
)
def test_what_is_no_log_is_refused_by_name(content, problem):
    with pytest.raises(UsageError, match=f"train.log is {problem}"):
        log_text(content, "train.log")
