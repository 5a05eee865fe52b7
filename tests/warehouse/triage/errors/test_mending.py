"""A log inside JSON gives the rows of the plain log."""

import json

import pytest

from tests.support.error_threads import code, errors

LOG = """\
Loss.cu:250: block: [0,0,0], thread: [7,0,0] Assertion `t >= 0 && t < n_classes` failed.
  File "C:\\new\\train.py", line 9, in step
    raise RuntimeError("CUDA out of memory")
RuntimeError: CUDA error: the "warp" ring stalled
>>> torch.cuda.is_available()
False"""


def docker(text):
    records = (json.dumps({"log": f"{line}\n", "stream": "stderr"}) for line in text.split("\n"))
    return "\n".join(records).replace(">", "\\u003e").replace("<", "\\u003c").replace("&", "\\u0026")


def service(text):
    return json.dumps({"level": "ERROR", "pid": 7, "message": text})


@pytest.mark.parametrize(
    "wrapped",
    [
        docker(LOG),
        service(LOG),
        docker(service(LOG)),
        service(LOG)[:-2],
        service(LOG.replace("RuntimeError:", "\x1b[31mRuntimeError\x1b[0m:")),
        json.dumps({"name": "RuntimeError", "stack": LOG}, indent=2),
    ],
    ids=["docker", "service", "both", "cut short", "coloured", "indented"],
)
def test_json_gives_the_rows_of_the_plain_log(wrapped):
    plain = errors(code(LOG))
    assert len(plain) == 3
    assert errors(code(wrapped)) == plain


@pytest.mark.parametrize(
    "text",
    [
        "{“log”:“step 3\\nCUDA error: invalid device ordinal\\n”}",
        'With {"name": "my model"} I get CUDA error: invalid device ordinal',
        '{"log": "\\ud800 \\q CUDA error: invalid device ordinal"}',
    ],
)
def test_damaged_or_unrelated_json_hides_nothing(text):
    [row] = errors(code(text))
    assert row.family == "invalid_device"
    assert row.evidence.encode().endswith(b"CUDA error: invalid device ordinal")
