import subprocess
import sys

from cuda_triage.warehouse.triage.log import read_log
from tests.support.error_threads import code, errors

LOG = """\
  File "/opt/conda/lib/python3.9/site-packages/torch/nn/functional.py", line 1848, in linear
RuntimeError: CUDA error: CUBLAS_STATUS_NOT_INITIALIZED when calling `cublasCreate(handle)`
Indexing.cu:703: block: [1,0,0], thread: [0,0,0] Assertion `srcIndex < srcSelectDimSize` failed."""


def test_a_log_is_read_as_the_pipeline_reads_it_root_cause_first():
    reading = read_log(LOG)
    assert [(row.family, row.is_main) for row in reading.errors] == [
        ("device_side_assert", True),
        ("math_library", False),
    ]
    assert [row.signature for row in reading.errors] == [row.signature for row in errors(code(LOG))]
    assert "num_embeddings" in reading.causes[reading.errors[0].cause].first_steps
    assert reading.families["math_library"].explanation
    assert reading.environment["python_version"] == "3.9"


def test_a_log_without_gpu_errors_gives_nothing():
    reading = read_log("KeyError: 'label' \udc80")
    assert (reading.errors, reading.environment) == ([], {})


def test_terminal_colours_do_not_hide_or_enter_a_message():
    [row] = read_log("\x1b[31mRuntimeError\x1b[0m: CUDA error: \x1b[1mthe warp ring stalled\x1b[0m").errors
    assert row.signature == "CUDA error: the warp ring stalled"


def test_reading_a_log_imports_nothing_heavy():
    script = "import sys; from cuda_triage.warehouse.triage.log import read_log; read_log('x'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {"pyarrow", "duckdb", "prefect"}.isdisjoint(modules.split())
