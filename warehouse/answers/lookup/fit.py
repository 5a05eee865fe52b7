"""Whether an action that worked for someone else can suit this set-up."""

import re
from collections.abc import Mapping

_OF_VENDOR = {
    "amd": re.compile(r"rocm|amdgpu|\bHSA_|\bHIP_|\bROCR_|gfx\d|/dev/kfd|miopen", re.IGNORECASE),
    "nvidia": re.compile(r"nvidia|\bcuda[ -]\d|cudnn[ -]\d|tensorrt|\bcu1\d\d|CUDA_HOME|--gpus\b", re.IGNORECASE),
}
_VERSIONS = {
    "torch_version": re.compile(r"\btorch==(\d+)"),
    "cuda_version": re.compile(r"\b(?:cuda |cudatoolkit=|cu(?=1\d\d\b))(1\d|[89])"),
    "rocm_version": re.compile(r"rocm ?(\d)\."),
}
_GFX_OVERRIDE = re.compile(r"HSA_OVERRIDE_GFX_VERSION=(\d+)")


def fits(action: str, environment: Mapping[str, str], vendor: str | None) -> bool:
    """Not if it is for the other vendor, an older major version, or another generation of AMD GPU."""
    if vendor and any(words.search(action) for other, words in _OF_VENDOR.items() if other != vendor):
        return False
    for field, pattern in _VERSIONS.items():
        named, installed = pattern.search(action), environment.get(field, "").partition(".")[0]
        if named and installed.isdigit() and int(named[1]) < int(installed):
            return False
    override, target = _GFX_OVERRIDE.search(action), environment.get("gfx_target")
    return not (override and target) or target[3:-2] == override[1]
