"""Tables that say which errors were reported, and on what set-up."""

from typing import Annotated

from cuda_triage.schemas.table import Row

FAMILIES = (
    "out_of_memory", "device_side_assert", "illegal_memory_access", "launch_failure", "device_mismatch",
    "cudnn", "math_library", "nccl", "arch_mismatch", "driver", "cuda_unavailable", "invalid_device",
    "multiprocessing", "library_load", "build", "unsupported_op", "graph_capture", "hardware", "other_gpu",
)  # fmt: skip


class ErrorMentionRow(Row, kw_only=True):
    """One row per post and error signature. The title counts as part of post 1."""

    topic_id: Annotated[int, "The topic."]
    post_number: Annotated[int, "The post that reports the error."]
    is_by_asker: Annotated[bool | None, "Whether the asker wrote the post; NULL if the asker is unknown."]
    family: Annotated[str, "The kind of error, as in error_families."]
    cause: Annotated[str | None, "What the output pins down, where it does, as in error_causes."]
    signature: Annotated[str, "The message with its variable parts masked; the same in any era's wording."]
    occurrences: Annotated[int, "Times it appears in the post."]
    rule_id: Annotated[str, "The rule that matched."]
    evidence: Annotated[str, "The text that the rule matched."]
    is_main: Annotated[bool, "True on one row of each GPU-error topic: the root cause of its opening problem."]
    is_paraphrase: Annotated[bool, "Whether the error was told in the author's words rather than pasted."]
    vendor: Annotated[str | None, "Whose GPU the topic is about: amd or nvidia; NULL if it does not say."] = None
    is_later_problem: Annotated[
        bool,
        "Whether the asker met it only later, so that the thread's outcome and fixes do not count for it.",
    ] = False


class EnvironmentRow(Row, kw_only=True):
    """One row per person who describes their set-up in a topic. What they do not state is NULL."""

    topic_id: Annotated[int, "The topic."]
    post_number: Annotated[int, "The first post in which this person describes their set-up."]
    user_id: Annotated[int | None, "The person."]
    is_asker: Annotated[bool | None, "Whether they are the asker; NULL if the asker is unknown."]
    torch_version: Annotated[str | None, "PyTorch version, such as 2.1.0."]
    cuda_version: Annotated[str | None, "CUDA version, such as 11.8."]
    cudnn_version: Annotated[str | None, "cuDNN version."]
    driver_version: Annotated[str | None, "NVIDIA driver version."]
    python_version: Annotated[str | None, "Python version, such as 3.10."]
    gpu_model: Annotated[str | None, "GPU model, such as RTX 3090."]
    os: Annotated[str | None, "Operating system."]
    evidence: Annotated[str, "For each value, the rule and the text that it matched."]
    rocm_version: Annotated[str | None, "ROCm version, such as 6.1."]
    gfx_target: Annotated[str | None, "The AMD GPU's target, such as gfx1100."]


class ErrorFamilyRow(Row):
    """One row per error family, from the rules."""

    family: Annotated[str, "The family's id."]
    title: Annotated[str, "Its name in plain words."]
    explanation: Annotated[str, "What errors of this kind mean."]
    first_steps: Annotated[str, "What to check first, one step a line."]


class ErrorCauseRow(Row):
    """One row per cause that an error's output can pin down, from the rules."""

    cause: Annotated[str, "The cause's id."]
    family: Annotated[str, "The family that it belongs to."]
    explanation: Annotated[str, "What it means."]
    first_steps: Annotated[str, "What to check first, one step a line."]
