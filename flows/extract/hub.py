"""Mirrors the data files of a dataset on the Hugging Face hub."""

import logging
import os
import re
from pathlib import Path
from urllib.parse import unquote

from cuda_triage.schemas.faults import TriageError, UsageError

_URL = re.compile(r"hf://datasets/(\w[\w.-]*/\w[\w.-]*)(?:@(\S+?))?/?", re.ASCII)
_PACKINGS = ("", ".gz", ".bz2", ".xz", ".zst")
_KINDS = ("json", "jsonl", "ndjson", "tar")
_ENDINGS = ["zip", "tgz", "parquet", *(kind + packing for kind in _KINDS for packing in _PACKINGS)]
_DATA_FILES = ["*." + "".join(f"[{letter}{letter.upper()}]" for letter in ending) for ending in _ENDINGS]
_HUB_METADATA = (".*", "dataset_info.json", "dataset_infos.json", "dataset_dict.json")
# With the hidden names goes any path that climbs out of the folder.
_LEFT_OUT = ["/*", *(folder + name for folder in ("", "*/") for name in _HUB_METADATA)]

logger = logging.getLogger(__name__)


def download_dataset(url: str, downloads: Path) -> Path:
    """A folder with that revision's data files. Trying again may mend a TriageError, but not a UsageError."""
    dataset, revision = parse_dataset_url(url)
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # The library reads this when it is imported.
    try:
        from huggingface_hub import HfApi
        from huggingface_hub.utils import disable_progress_bars, filter_repo_objects  # type: ignore[attr-defined]
    except ImportError:
        raise UsageError("Reading hf:// needs the hub extra. Install cuda-triage again with [hub].") from None
    disable_progress_bars()
    api = HfApi(endpoint=os.environ.get("HF_ENDPOINT", "").rstrip("/") or None, library_name="cuda-triage")
    folder = downloads / dataset
    try:
        # Everything is read at one commit, so a push in the meantime cannot mix two revisions.
        commit = api.dataset_info(dataset, revision=revision, timeout=60).sha
        logger.info("Downloading what is new in %s.", url)
        api.snapshot_download(
            dataset,
            repo_type="dataset",
            revision=commit,
            local_dir=folder,
            allow_patterns=_DATA_FILES,
            ignore_patterns=_LEFT_OUT,
        )
        # A download checks no checksum, removes no file, and settles for old files when the hub fails.
        check = api.verify_repo_checksums(dataset, repo_type="dataset", revision=commit, local_dir=folder)
    except Exception as error:
        raise _explained(error, url) from None
    damaged = [mismatch["path"] for mismatch in check.mismatches]
    for path in (*damaged, *check.extra_paths):
        (folder / path).unlink()
    missing = filter_repo_objects(check.missing_paths, allow_patterns=_DATA_FILES, ignore_patterns=_LEFT_OUT)
    if wrong := [*damaged, *missing]:
        raise TriageError(f"{wrong[0]!a} of {url} is missing or does not match the hub's checksum. Run again.")
    if not check.checked_count:
        raise UsageError(f"{url} has no JSON files, archives of them or Parquet files.")
    return folder


def parse_dataset_url(url: str) -> tuple[str, str]:
    """OWNER/NAME and the revision."""
    match = _URL.fullmatch(url)
    if not match:
        raise UsageError(f"{url} is not of the form hf://datasets/OWNER/NAME or hf://datasets/OWNER/NAME@REVISION.")
    return match[1], unquote(match[2] or "main")


def _explained(error: Exception, url: str) -> TriageError:
    from huggingface_hub import errors

    # The library wraps some refusals in an error about its cache.
    refusal = error.__cause__ if isinstance(error.__cause__, errors.HfHubHTTPError) else error
    if isinstance(refusal, errors.GatedRepoError):
        return UsageError(f"{url} is gated. Accept its terms on the hub, and set HF_TOKEN.")
    if isinstance(refusal, errors.RepositoryNotFoundError | errors.HFValidationError):
        return UsageError(f"The hub has no dataset {url}. If it is private, set HF_TOKEN.")
    if isinstance(refusal, errors.RevisionNotFoundError):
        return UsageError(f"The hub has no such revision: {url}.")
    if isinstance(refusal, errors.HfHubHTTPError) and (status := refusal.response.status_code) in (401, 403):
        return UsageError(f"The hub refuses {url} (HTTP {status}). Set HF_TOKEN to a token that may read it.")
    cause = next(iter(str(refusal).strip().splitlines()), "")
    return TriageError(f"Cannot download {url} ({type(refusal).__name__}: {cause}). Finished files are kept.")
