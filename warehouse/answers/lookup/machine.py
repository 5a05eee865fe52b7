"""What a log says of the machine and its PyTorch build, as far as a diagnosis can rest on it."""

import re
from dataclasses import dataclass

from cuda_triage.warehouse.answers.lookup.compatibility import Gpu, Version, gpu_named, newest_cuda, version
from cuda_triage.warehouse.triage.log import LogReading

_LISTED_GPU = re.compile(r"\bGPU \d{1,2}: ((?:NVIDIA|Tesla|GeForce|Quadro|TITAN)[\w .-]{2,60})")
_STATED_GPU = re.compile(
    r"((?:NVIDIA|Tesla|GeForce|Quadro)[\w .-]{2,60}?) (?:with CUDA capability sm_|which is of (?:cuda|compute) "
    r"capability (?:\(CC\) )?)(\d{1,2}\.?\d)\b"
)
_STATED_ARCHITECTURES = re.compile(r"install supports CUDA capabilities((?: (?:sm|compute)_\d+a?)+)")
_DRIVER_CUDA = re.compile(
    r"too old \(found version (\d{1,2})0(\d)0\)|Driver Version: [\d.]+ +CUDA Version: (\d+)\.(\d)"
)
_NO_CUDA = re.compile(r"(?im)torch(?: version)?[ :=-]+[\d.]+\+cpu\b|CUDA used to build PyTorch: None")
# Nightly, source, vendor and Arm builds hold other architectures than the table's wheels.
_OTHER_BUILD = re.compile(
    r"(?i)torch(?: version)?[ :=-]+[\d.]+(?:\.dev|a0|rc|\.post|\+git)|aarch64|conda-forge.*pytorch"
)
_OTHER_BACKEND = re.compile(r"\d\+xpu|torch[-_]directml|torch[-_]npu|torch[-_]xla")


@dataclass(frozen=True)
class Machine:
    gpus: list[Gpu]
    """The NVIDIA ones whose capability is known."""
    has_nvidia_gpu: bool
    has_amd_gpu: bool
    driver: str | None
    driver_cuda: Version | None
    """The newest release that the driver has."""
    torch: str | None
    cuda: Version | None
    """What PyTorch was built with."""
    architectures: list[str]
    """Those that PyTorch itself says it holds, such as sm_86 and compute_90."""
    is_cpu_build: bool
    is_usual_build: bool
    cuda_works: bool
    python: Version | None
    os: str


def read_machine(log: str, reading: LogReading) -> Machine:
    values = {statement.rule.field: statement.value for statement in reading.statements}
    # nvcc, nvidia-smi and people name a CUDA that need not be the wheel's.
    built_with = [
        s.value for s in reading.statements if s.rule.field == "cuda_version" and s.rule.source in ("report", "log")
    ]
    model, driver = values.get("gpu_model"), values.get("driver_version")
    names = list(dict.fromkeys(name.strip() for name in _LISTED_GPU.findall(log))) or [model or ""]
    gpus = [gpu for name in names if (gpu := gpu_named(name))]
    if stated := _STATED_GPU.search(log):
        gpus = gpus or [gpu_named(stated[1]) or Gpu(stated[1], int(stated[2].replace(".", "")), ())]
    found, listed = _DRIVER_CUDA.search(log), _STATED_ARCHITECTURES.search(log)
    driver_cuda = tuple(int(part) for part in found.groups() if part) if found else None
    is_amd = bool(values.get("gfx_target")) or (model or "").startswith(("RX ", "MI"))
    has_other_backend = ("rocm_version" in values and "+cpu" not in log) or bool(_OTHER_BACKEND.search(log))
    return Machine(
        gpus=gpus,
        has_nvidia_gpu=bool(gpus or driver or driver_cuda or _LISTED_GPU.search(log)),
        has_amd_gpu=is_amd,
        driver=driver,
        driver_cuda=driver_cuda or (newest_cuda(int(driver.partition(".")[0])) if driver else None),
        torch=values.get("torch_version"),
        cuda=version(built_with[0]) if built_with else None,
        architectures=listed[1].split() if listed else [],
        is_cpu_build=any(error.cause == "cpu_only_build" and "orch" in error.evidence for error in reading.errors)
        or (bool(_NO_CUDA.search(log)) and not has_other_backend and not built_with),
        is_usual_build=not _OTHER_BUILD.search(log),
        cuda_works="Is CUDA available: True" in log,
        python=version(values["python_version"]) if "python_version" in values else None,
        os=values.get("os", ""),
    )
