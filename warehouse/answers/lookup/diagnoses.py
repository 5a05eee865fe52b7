"""What is wrong with a set-up. A sound one gets no diagnosis, and an unknown one no guess."""

from collections.abc import Iterator
from dataclasses import replace

import msgspec

from cuda_triage.warehouse.answers.lookup import compatibility as table
from cuda_triage.warehouse.answers.lookup import installs
from cuda_triage.warehouse.answers.lookup.compatibility import Gpu, Wheel, dotted, version
from cuda_triage.warehouse.answers.lookup.machine import Machine

_ROCM_ON_WINDOWS = (
    "https://rocm.docs.amd.com/projects/radeon-ryzen/en/latest/docs/install/installrad/windows/install-pytorch.html"
)


class Diagnosis(msgspec.Struct):
    id: str
    explanation: str
    steps: list[str]
    sources: list[str]
    """Where the facts behind it come from. None are needed if the log itself states them."""


def diagnose(machine: Machine) -> list[Diagnosis]:
    missing = list(_missing_architecture(machine))
    return [*_wrong_kind_of_build(machine), *missing, *_old_driver(machine, missing)]


def table_notes(machine: Machine) -> list[str]:
    """What could not be checked, and how old the table is. Nothing where the set-up is beside the point."""
    if machine.architectures and machine.named_gpus and all(_holds(machine, gpu) for gpu in machine.named_gpus):
        return [
            f"This PyTorch does hold code that the {machine.named_gpus[0].name} runs, whatever its warning says."
        ]
    is_at_fault = machine.has_nvidia_gpu and bool(diagnose(machine))
    if not is_at_fault and (machine.has_other_error or not (machine.cuda and machine.has_nvidia_gpu)):
        return []
    notes = [f"The {name} is not in our table, so it was not checked." for name in machine.unknown_gpus[:3]]
    if installs.is_newer_than_table(machine):
        notes.append(f"PyTorch {machine.torch} is newer than our table, which is no fault.")
    elif not (is_at_fault or machine.architectures) and any(_holds(machine, gpu) is None for gpu in machine.gpus):
        notes.append("Which GPUs this build of PyTorch runs on is not known. `torch.cuda.get_arch_list()` tells.")
    last = dotted(table.newest_torch())
    age = f"Our table of GPUs and wheels is of {table.last_checked()}, and ends at PyTorch {last}."
    return [" ".join([*notes, age])] if notes or is_at_fault else []


def _wrong_kind_of_build(machine: Machine) -> Iterator[Diagnosis]:
    guide = _ROCM_ON_WINDOWS if machine.systems == ("windows",) else installs.SELECTOR
    rocm_steps = [f"If ROCm supports your GPU, replace it with the ROCm build: {guide}"]
    if machine.is_cpu_build and (machine.has_nvidia_gpu or machine.has_amd_gpu):
        names = [*(gpu.name for gpu in machine.gpus), *machine.unknown_gpus]
        explanation = f"{_torch(machine, 'This')} is a CPU-only build, so it cannot use "
        steps = installs.install_steps(machine) if machine.has_nvidia_gpu else rocm_steps
        yield Diagnosis("cpu_only_build", explanation + (f"the {names[0]}." if names else "your GPU."), steps, [])
    elif machine.cuda and machine.has_amd_gpu and not (machine.has_nvidia_gpu or machine.cuda_works):
        explanation = f"{_torch(machine, 'This')} is built for CUDA, which does not run on an AMD GPU."
        yield Diagnosis("wheel_for_other_vendor", explanation, rocm_steps, [])


def _missing_architecture(machine: Machine) -> Iterator[Diagnosis]:
    lacking = [gpu for gpu in machine.named_gpus or machine.gpus if _holds(machine, gpu) is False]
    others = [gpu.name for gpu in machine.gpus if _holds(machine, gpu)]
    # A job that fails for another reason has got going, on another GPU.
    if not lacking or (machine.has_other_error and others and not machine.named_gpus):
        return
    gpu, wheels = lacking[0], _installed_wheels(machine)
    built = machine.architectures or sorted({each for w in wheels for each in (*w.architectures, *w.doubtful)})
    if not built:
        held, sources = "is built with a CUDA that no longer supports it", [table.source_of("generations")]
    else:
        held = f"holds code only for {_architectures(built, gpu, machine.has_ptx)}"
        sources = (
            [] if machine.architectures else [*dict.fromkeys(w.source for w in wheels), table.source_of("gpus")]
        )
    steps = installs.install_steps(replace(machine, gpus=list(dict.fromkeys([gpu, *machine.gpus]))))
    if others and not _is_driver_at_fault(machine):
        steps.append(f"Or keep this PyTorch, and use only the {others[0]}: set CUDA_VISIBLE_DEVICES to its UUID.")
    explanation = f"The {gpu.name} is sm_{gpu.capability}, and {_torch(machine)} {held}."
    yield Diagnosis("wheel_lacks_architecture", explanation, steps, sources)


def _old_driver(machine: Machine, missing: list[Diagnosis]) -> Iterator[Diagnosis]:
    if not (machine.cuda and machine.driver_cuda and _is_driver_at_fault(machine)):
        return
    explanation = f"{_torch(machine, 'This')} needs "
    if machine.is_jetson:
        explanation += f"a driver for CUDA {machine.cuda[0]}."
    else:
        explanation += f"driver {installs.needed_driver(machine, machine.cuda)} or later."
    if machine.driver_cuda < table.least_cuda(machine.cuda):
        driver = f"Driver {machine.driver}" if machine.driver else "Yours"
        explanation += f" {driver} goes up to CUDA {dotted(machine.driver_cuda)}."
    else:
        explanation += f" Yours is {machine.driver}."
    update = installs.driver_step(machine, machine.cuda, machine.gpus)
    wheel = installs.best_wheel(machine, machine.gpus)
    if missing or machine.is_jetson:
        explanation += " A newer driver alone would not help." * bool(missing)
        steps = missing[0].steps if missing else installs.install_steps(machine)
    elif not wheel or installs.changes_for(wheel, machine, machine.gpus):
        steps = [update]
    elif installs.is_same_release(wheel, machine):
        steps = [*installs.wheel_steps(wheel, machine, machine.gpus), f"Or keep this PyTorch: u{update[1:]}"]
    else:
        steps = [update, f"Or keep this driver, and change to PyTorch {dotted(wheel.torch)}:"]
        steps += installs.wheel_steps(wheel, machine, machine.gpus)
    yield Diagnosis("driver_too_old", explanation, steps, [table.source_of("drivers")])


def _is_driver_at_fault(machine: Machine) -> bool:
    # Where CUDA works all the same, NVIDIA's forward-compatibility package stands in for the driver.
    return bool(machine.cuda and not machine.cuda_works and installs.is_driver_too_old(machine, machine.cuda))


def _holds(machine: Machine, gpu: Gpu) -> bool | None:
    """Whether the build has code that this GPU runs, if that is known and the same on every system it may be."""
    if built := machine.architectures:
        return table.runs_on(gpu, built, machine.cuda) or (machine.has_ptx and built[-1] <= gpu.capability)
    if machine.cuda and gpu.last_cuda and machine.cuda > gpu.last_cuda:
        return False
    verdicts = {
        table.runs_on(gpu, architectures, wheel.cuda)
        for wheel in _installed_wheels(machine)
        for architectures in (wheel.architectures, [*wheel.architectures, *wheel.doubtful])
    }
    return verdicts.pop() if len(verdicts) == 1 else None


def _installed_wheels(machine: Machine) -> list[Wheel]:
    """One for each system that it may be, or none."""
    key = (version(machine.torch), machine.cuda) if machine.torch and machine.is_usual_build else None
    wheels = [wheel for wheel in table.wheels() if wheel[:2] == key and wheel.system in machine.systems]
    return wheels if len(wheels) == len(machine.systems) else []


def _architectures(built: list[int], gpu: Gpu, has_ptx: bool) -> str:
    if built[0] < gpu.capability < built[-1] or len(built) == 1:
        return ", ".join(f"sm_{each}" for each in built) + " and later" * has_ptx
    return f"sm_{built[0]} and later" if has_ptx else f"sm_{built[0]} to sm_{built[-1]}"


def _torch(machine: Machine, this: str = "this") -> str:
    name = f"PyTorch {machine.torch}" if machine.torch else f"{this} PyTorch"
    return f"{name} (CUDA {dotted(machine.cuda)})" if machine.cuda else name
