"""Which GPUs, PyTorch wheels and drivers go together, from compatibility.toml."""

import re
import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

Version = tuple[int, ...]


class Gpu(NamedTuple):
    name: str
    capability: int
    first_cuda: Version


class Wheel(NamedTuple):
    torch: Version
    cuda: Version
    architectures: list[int]
    has_ptx: bool
    is_linux_only: bool
    source: str


def version(text: str) -> Version:
    """Major and minor."""
    return tuple(map(int, text.split(".")[:2]))


def dotted(number: Version) -> str:
    return ".".join(map(str, number))


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def source_of(section: str) -> str:
    return str(_table()["sources"][_table()[section]["source"]])


def gpu_named(name: str) -> Gpu | None:
    for kind in _table()["gpus"]["kinds"]:
        if re.search(rf"\b(?:{kind['name']})\b", name, re.IGNORECASE):
            return Gpu(name, kind["capability"], version(kind["first_cuda"]))
    return None


def wheels() -> list[Wheel]:
    return [
        Wheel(
            version(torch), version(build["cuda"]), build["architectures"], build.get("has_ptx", False),
            build.get("is_linux_only", False), _table()["sources"][group["source"]],
        )
        for group in _table()["wheels"]
        for build in group["builds"]
        for torch in build["torch"]
    ]  # fmt: skip


def runs_on(capability: int, architectures: Collection[int], has_ptx: bool = False) -> bool:
    is_binary_compatible = any(built // 10 == capability // 10 and built <= capability for built in architectures)
    return is_binary_compatible or (has_ptx and max(architectures) <= capability)


def driver_branch(cuda: Version) -> int | None:
    """The first that has this release."""
    branch: int | None = _table()["drivers"]["branches"].get(dotted(cuda))
    return branch


def newest_cuda(branch: int) -> Version | None:
    return max(
        (version(cuda) for cuda, first in _table()["drivers"]["branches"].items() if first <= branch), default=None
    )


def least_cuda(cuda: Version) -> Version:
    """The release that a driver must have, to run a build for this one."""
    return (cuda[0], 0) if cuda >= version(_table()["minor_compatibility"]["since"]) else cuda


def is_installable(wheel: Wheel, python: Version | None) -> bool:
    bounds = _table()["pythons"]["releases"].get(dotted(wheel.torch))
    return bounds is not None and (python is None or bounds[0] <= python[-1] <= bounds[1])
