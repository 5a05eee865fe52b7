"""What is wrong with a set-up. A sound one gets no diagnosis, and an unknown one no guess."""

from collections.abc import Iterator

import msgspec

from cuda_triage.warehouse.answers.lookup import compatibility as table
from cuda_triage.warehouse.answers.lookup.compatibility import Wheel, dotted, version
from cuda_triage.warehouse.answers.lookup.machine import Machine

_INDEX = "https://download.pytorch.org/whl"
_SELECTOR = "https://pytorch.org/get-started/locally/"


class Diagnosis(msgspec.Struct):
    id: str
    explanation: str
    steps: list[str]
    sources: list[str]
    """Where the facts behind it come from. None are needed if the log itself states them."""


def diagnose(machine: Machine) -> list[Diagnosis]:
    return [*_wrong_kind_of_build(machine), *_missing_architecture(machine), *_old_driver(machine)]


def _wrong_kind_of_build(machine: Machine) -> Iterator[Diagnosis]:
    rocm_steps = [f"Uninstall it, and install the ROCm build that {_SELECTOR} names."]
    if machine.is_cpu_build and (machine.has_nvidia_gpu or machine.has_amd_gpu):
        gpu = f"the {machine.gpus[0].name}" if machine.gpus else "your GPU"
        explanation = f"{_torch(machine)} is a CPU-only build, so it cannot use {gpu}."
        steps = _install_steps(machine) if machine.has_nvidia_gpu else rocm_steps
        yield Diagnosis("cpu_only_build", explanation, steps, [])
    elif machine.cuda and machine.has_amd_gpu and not (machine.has_nvidia_gpu or machine.cuda_works):
        explanation = f"{_torch(machine)} is built for CUDA, which does not run on an AMD GPU."
        yield Diagnosis("wheel_for_other_vendor", explanation, rocm_steps, [])


def _missing_architecture(machine: Machine) -> Iterator[Diagnosis]:
    if machine.architectures:
        built = sorted({int(name.partition("_")[2].rstrip("a")) for name in machine.architectures})
        has_ptx, sources = f"compute_{built[-1]}" in machine.architectures, []
    elif wheel := _installed_wheel(machine):
        built, has_ptx, sources = wheel.architectures, wheel.has_ptx, [wheel.source, table.source_of("gpus")]
    else:
        return
    for gpu in [gpu for gpu in machine.gpus if not table.runs_on(gpu.capability, built, has_ptx)][:1]:
        explanation = (
            f"The {gpu.name} is sm_{gpu.capability}, and {_torch(machine)} holds code only for "
            f"sm_{built[0]} to sm_{built[-1]}."
        )
        yield Diagnosis("wheel_lacks_architecture", explanation, _install_steps(machine), sources)


def _old_driver(machine: Machine) -> Iterator[Diagnosis]:
    # Where CUDA works all the same, NVIDIA's forward-compatibility package stands in for the driver.
    if not (machine.cuda and machine.driver_cuda) or machine.cuda_works:
        return
    least = table.least_cuda(machine.cuda)
    if machine.driver_cuda < least and (branch := table.driver_branch(least)):
        driver = f"Driver {machine.driver}" if machine.driver else "Yours"
        explanation = (
            f"{_torch(machine)} needs driver {branch} or later. "
            f"{driver} goes up to CUDA {dotted(machine.driver_cuda)}."
        )
        steps = [f"Update the NVIDIA driver to {branch} or later, and reboot."]
        if wheel := _best_wheel(machine, keeping_driver=True):
            steps = [_command(wheel, machine), f"Or keep this PyTorch: {steps[0][0].lower()}{steps[0][1:]}"]
        sources = [table.source_of("drivers"), table.source_of("minor_compatibility")]
        yield Diagnosis("driver_too_old", explanation, steps, sources)


def _torch(machine: Machine) -> str:
    name = f"PyTorch {machine.torch}" if machine.torch else "This PyTorch"
    return f"{name} (CUDA {dotted(machine.cuda)})" if machine.cuda else name


def _installed_wheel(machine: Machine) -> Wheel | None:
    if not (machine.torch and machine.is_usual_build):
        return None
    key, is_windows = (version(machine.torch), machine.cuda), machine.os.startswith("Windows")
    return next((w for w in table.wheels() if w[:2] == key and not (w.is_linux_only and is_windows)), None)


def _install_steps(machine: Machine) -> list[str]:
    if wheel := _best_wheel(machine, keeping_driver=True):
        return [_command(wheel, machine)]
    if wheel := _best_wheel(machine, keeping_driver=False):
        branch = table.driver_branch(_needed_cuda(wheel, machine))
        return [f"Update the NVIDIA driver to {branch} or later, and reboot.", _command(wheel, machine)]
    return [f"No wheel that we know fits this GPU, driver and Python. See {_SELECTOR}, or build from source."]


def _needed_cuda(wheel: Wheel, machine: Machine) -> table.Version:
    return max([table.least_cuda(wheel.cuda), *(gpu.first_cuda for gpu in machine.gpus)])


def _best_wheel(machine: Machine, *, keeping_driver: bool) -> Wheel | None:
    """The least change: this release of PyTorch if it can be, and a CUDA that the driver has in full."""
    driver = machine.driver_cuda if keeping_driver else None
    fitting = [
        wheel
        for wheel in table.wheels()
        if all(table.runs_on(gpu.capability, wheel.architectures) for gpu in machine.gpus)
        and table.is_installable(wheel, machine.python)
        and (driver is None or _needed_cuda(wheel, machine) <= driver)
    ]

    def preference(wheel: Wheel) -> tuple[bool, bool, table.Version, table.Version]:
        is_same = machine.torch is not None and wheel.torch == version(machine.torch)
        # With the driver unknown, the newest major release of CUDA is the one least likely to run.
        return is_same, wheel.cuda <= (driver or (12, 9)), wheel.torch, wheel.cuda

    return max(fitting, key=preference, default=None) if machine.gpus else None


def _command(wheel: Wheel, machine: Machine) -> str:
    is_same = machine.torch is not None and machine.torch.startswith(f"{dotted(wheel.torch)}.")
    pin = f"torch=={machine.torch}" if is_same else f'"torch=={dotted(wheel.torch)}.*"'
    command = f"pip install --force-reinstall {pin} --index-url {_INDEX}/cu{wheel.cuda[0]}{wheel.cuda[1]}"
    return f"Run `{command}`. Add torchvision and torchaudio to it if you use them."
