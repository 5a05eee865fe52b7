"""The folder that an export goes into. It holds one whole export and nothing else."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cuda_triage.schemas.faults import UsageError

MANIFEST = "manifest.json"
MANIFEST_KIND = "cuda-triage export"


@contextmanager
def filling(target: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yield a folder to write in. Its files reach `target` only once all of them are written."""
    earlier = _earlier_export(target, overwrite)
    is_new = not target.exists()
    target.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=target))
    try:
        yield draft
        # The manifest goes first and comes last, so a folder that has one is whole.
        for path in sorted(earlier, key=lambda path: path.name != MANIFEST):
            path.unlink()
        for path in sorted(draft.iterdir(), key=lambda path: path.name == MANIFEST):
            path.rename(target / path.name)
    finally:
        shutil.rmtree(draft)
        if is_new and not any(target.iterdir()):
            target.rmdir()


def _earlier_export(target: Path, overwrite: bool) -> list[Path]:
    if not target.exists():
        return []
    if not target.is_dir():
        raise UsageError(f"{target} is a file. Export needs a new or empty folder.")
    present = sorted(target.iterdir())
    exported = _exported_names(target)
    if others := [path.name for path in present if path.name not in exported]:
        raise UsageError(
            f"{target} holds {others[0]}, which is no part of an export. Choose a new or empty folder."
        )
    if present and not overwrite:
        raise UsageError(
            f"{target} holds an earlier export. Add --overwrite to replace it, or choose another folder."
        )
    return present


def _exported_names(target: Path) -> set[str]:
    try:
        manifest = json.loads((target / MANIFEST).read_bytes())
        names = {MANIFEST, *(file["name"] for file in manifest["files"])}
        return names if manifest["kind"] == MANIFEST_KIND else set()
    except (OSError, ValueError, KeyError, TypeError):
        return set()
