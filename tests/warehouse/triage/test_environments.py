import msgspec
import pytest

from tests.support.error_threads import ASKER, built_in_rules, code, label_thread, thread

COLLECT_ENV = """\
PyTorch version: 2.1.0+cu118
CUDA used to build PyTorch: 11.8
OS: Ubuntu 22.04.3 LTS (x86_64)
Python version: 3.10.12 (main, Jun 11 2023) [GCC 11.4.0] (64-bit runtime)
CUDA runtime version: 12.1.105
GPU models and configuration: GPU 0: NVIDIA GeForce RTX 3090
Nvidia driver version: 535.104.05
cuDNN version: Could not collect
[pip3] torchvision==0.16.0"""

NVIDIA_SMI = """\
| NVIDIA-SMI 525.60.13    Driver Version: 525.60.13    CUDA Version: 12.0     |
|   0  Tesla V100-SXM2...  On   | 00000000:00:1E.0 Off |                    0 |"""

NOT_VALUES = {"topic_id", "post_number", "user_id", "is_asker", "evidence"}


def environments(*posts):
    return label_thread(thread(*posts), built_in_rules()).environments


def setups(*posts):
    """What each person states, by user id."""
    return {
        row.user_id: {
            name: value for name, value in msgspec.structs.asdict(row).items() if value and name not in NOT_VALUES
        }
        for row in environments(*posts)
    }


def test_collect_env_outranks_words_and_the_installed_toolkit():
    assert setups("<p>I use CUDA 12.1.</p>" + code(COLLECT_ENV))[ASKER] == {
        "torch_version": "2.1.0",
        "cuda_version": "11.8",
        "driver_version": "535.104.05",
        "python_version": "3.10",
        "gpu_model": "RTX 3090",
        "os": "Ubuntu 22.04",
    }


def test_nvidia_smi_gives_cuda_only_until_something_better_does():
    assert setups(code(NVIDIA_SMI))[ASKER] == {
        "cuda_version": "12.0",
        "driver_version": "525.60.13",
        "gpu_model": "V100",
    }
    assert setups(code(NVIDIA_SMI), (ASKER, "<p>I installed CUDA 11.3.</p>"))[ASKER]["cuda_version"] == "11.3"


def test_each_person_has_a_row_with_evidence():
    posts = [
        "<p>Why?</p>",
        "<p>Same issue here with PyTorch 1.9 on a 2080ti.</p>",
        (ASKER, "<p>I am on Windows 10.</p>"),
    ]
    assert setups(*posts) == {2: {"torch_version": "1.9", "gpu_model": "RTX 2080 Ti"}, ASKER: {"os": "Windows 10"}}
    row = environments(*posts)[1]
    assert (row.post_number, row.is_asker, row.evidence) == (3, True, "os (os_windows): on Windows 10")


@pytest.mark.parametrize(
    "advice",
    [
        "<p>Install PyTorch 2.1 with CUDA 11.8.</p>",
        r"<p>Look in C:\Users\you\Python311\Lib.</p>",
        "<p>I have an idea: you could use CUDA 11.8.</p>",
    ],
)
def test_advice_is_not_the_helpers_setup(advice):
    assert setups("<p>Why?</p>", advice) == {}


def test_a_version_left_behind_or_in_dispute_is_not_taken():
    assert setups("<p>After upgrading from PyTorch 1.4, I use PyTorch 1.7.</p>") == {
        ASKER: {"torch_version": "1.7"}
    }
    assert setups("<p>PyTorch 1.4 and PyTorch 1.7 differ.</p>") == {}


def test_the_first_version_stands_unless_a_later_one_refines_it():
    first = "<p>I use torch 1.7.</p>"
    assert setups(first, (ASKER, "<p>Now I have torch 2.0.</p>"))[ASKER] == {"torch_version": "1.7"}
    assert setups(first, (ASKER, "<p>I have torch 1.7.1.</p>"))[ASKER] == {"torch_version": "1.7.1"}
