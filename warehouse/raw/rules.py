"""A user's rules folder: read for the journal, and laid out again for a build."""

import json
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import msgspec

from cuda_triage.schemas.faults import UsageError

if TYPE_CHECKING:
    from cuda_triage.warehouse.raw.history import History

CORRECTIONS_FILE = ".corrections.json"
"""The journal's corrections, as sections of a rule file."""

_SUFFIX_IN_FOLDER = {"views": ".sql", "expectations": ".json", "handbook": ".md"}
_KINDS = "*.toml, views/*.sql, expectations/TABLE.json and handbook/NAME.md"


def rule_text(path: Path) -> str:
    content = path.read_bytes()
    try:
        return content.decode(json.detect_encoding(content)).replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not Unicode text. Save it as UTF-8.") from None


def read_rules_folder(folder: Path) -> tuple[dict[str, str], list[str]]:
    """Each file's text by its relative path, and a warning for each file that is not read."""
    files, warnings = {}, []
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        name = PurePosixPath(path.relative_to(folder))
        if name.name.startswith("._"):  # What macOS leaves beside each file on a foreign disk.
            continue
        if name.suffix == ".toml" or _SUFFIX_IN_FOLDER.get(str(name.parent)) == name.suffix:
            files[str(name)] = rule_text(path)
        elif not any(part.startswith(".") for part in name.parts):
            warnings.append(f"{path} is not read. A rules folder holds {_KINDS}.")
    if not files:
        raise UsageError(
            " ".join([f"--rules {folder}: no .toml rule files, views or expectations there.", *warnings[:1]])
        )
    return files, warnings


def lay_out_rules(history: "History", folder: Path) -> Path | None:
    """None if there are no rules and no corrections."""
    files = dict(history.rules.files)
    sections: dict[str, list[dict[str, Any]]] = {"error_correction": [], "outcome_correction": []}
    for topic_id, correction in sorted(history.corrections.items()):
        fields = msgspec.to_builtins(correction)
        if family := fields.pop("family", None):
            sections["error_correction"].append({"topic_id": topic_id, "family": family, "why": correction.why})
        if correction.outcome or correction.fixes is not None or correction.excerpt is not None:
            sections["outcome_correction"].append(fields)
    if history.corrections:
        files[CORRECTIONS_FILE] = json.dumps(sections)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder if files else None
