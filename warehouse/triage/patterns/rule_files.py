"""Reads rule files: TOML, each holding arrays of tables such as `[[error]]` or `[[fix]]`."""

import hashlib
import json
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.raw.rules import CORRECTIONS_FILE, read_rules_folder, rule_text

BUILT_IN_RULES = Path(__file__).parents[1] / "rules"

_KNOWN_FIXES = BUILT_IN_RULES / "known_fixes"
_CORRECTIONS = ("error_correction", "outcome_correction")
_SECTIONS = (
    "error", "error_term", "error_exclusion", "report_cue", "cuda_status", "family", "cause",
    "environment", "environment_cue", "environment_exclusion", "stack", "action", "action_exclusion", "hazard",
    "signal", "hedge", "trait", "ranker_weight", "fix", "diagnostic", "stance", "remedy", "term", *_CORRECTIONS,
    "known_fix",
)  # fmt: skip

Entry = TypeVar("Entry")


class Rule(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """What every pattern rule states. Each kind of rule adds its own fields."""

    id: str
    why: str
    pattern: str
    matches: tuple[str, ...]
    rejects: tuple[str, ...]


class Term(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A piece of pattern that rules use as `{id}`."""

    id: str
    pattern: str


class RuleFiles:
    """The entries of all rule files by section: built-in ones first, then the user's."""

    def __init__(self, user_folder: Path | None = None, *, with_known_fixes: bool = False) -> None:
        """Labelling needs no known fixes, and so does not wait for the built-in ones to be read."""
        self._entries: defaultdict[str, list[tuple[Path, Any]]] = defaultdict(list)
        built_in = [p for p in BUILT_IN_RULES.rglob("*.toml") if with_known_fixes or p.parent != _KNOWN_FIXES]
        for path in [*sorted(built_in), *_user_files(user_folder)]:
            self._add(path, rule_text(path))

    def section(self, name: str, entry_type: type[Entry]) -> list[Entry]:
        """The section's entries. One that repeats an earlier `id` replaces it."""
        entries: dict[object, Entry] = {}
        for place, (path, entry) in enumerate(self._entries[name]):
            try:
                converted = msgspec.convert(entry, entry_type)
            except msgspec.ValidationError as error:
                label = entry.get("id", "without an id")
                raise UsageError(f"{path}: [[{name}]] {label}: {error}") from None
            entries[getattr(converted, "id", place)] = converted
        return list(entries.values())

    def own_ids(self, *sections: str) -> set[str]:
        """Of the user's entries in these sections, or else in all."""
        entries = (each for name in sections or self._entries for each in self._entries[name])
        return {str(entry.get("id")) for path, entry in entries if BUILT_IN_RULES not in path.parents}

    def digest_without_corrections(self) -> str:
        """Of what the rules say, and so not of their comments or files."""
        sections = sorted(each for each in self._entries.items() if each[0] not in (*_CORRECTIONS, "known_fix"))
        said = [(name, entry) for name, entries in sections for _, entry in entries]
        return hashlib.sha256(msgspec.json.encode(said)).hexdigest()[:16]

    def corrections_by_topic(self) -> dict[int, str]:
        corrections: defaultdict[int, str] = defaultdict(str)
        for name in _CORRECTIONS:
            for _, entry in self._entries[name]:
                corrections[entry["topic_id"]] += repr((name, entry))
        return dict(corrections)

    def side_effects(self) -> Iterator[str]:
        """A warning for each built-in term that a user's replaces without keeping its pattern."""
        built_in = [
            e for entries in self._entries.values() for path, e in entries if BUILT_IN_RULES in path.parents
        ]
        for name in ("term", "error_term"):
            patterns: dict[str, str] = {}
            for path, term in self._entries[name]:
                id_ = term["id"]
                is_lost = patterns.setdefault(id_, term["pattern"]).strip() not in term["pattern"]
                if is_lost and (users := [entry["id"] for entry in built_in if f"{{{id_}}}" in repr(entry)]):
                    yield (
                        f"{path.name}: [[{name}]] {id_} replaces a built-in term, and so changes these rules: "
                        f"{', '.join(users)}. Give it another id, unless you mean that."
                    )

    def _add(self, path: Path, text: str) -> None:
        try:
            sections = json.loads(text) if path.name == CORRECTIONS_FILE else _parse(text)
        except tomllib.TOMLDecodeError as error:
            raise UsageError(f"{path} is not valid TOML: {error}") from None
        for name, entries in sections.items():
            if name not in _SECTIONS:
                raise UsageError(f"{path}: [[{name}]] is not a kind of rule")
            if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
                raise UsageError(f"{path}: write each {name} under [[{name}]], with double brackets")
            if path.name == CORRECTIONS_FILE:  # They win over those in rule files.
                topics = {entry["topic_id"] for entry in entries}
                self._entries[name] = [old for old in self._entries[name] if old[1].get("topic_id") not in topics]
            self._entries[name] += [(path, entry) for entry in entries]


def kept_until_edited(load: Callable[[Path | None], Entry]) -> Callable[[Path | None], Entry]:
    """Compiling rules takes far longer than reading the user's files to see whether they have changed."""
    kept = lru_cache(maxsize=4)(lambda folder, _contents: load(folder))

    def current(folder: Path | None) -> Entry:
        files = [*sorted(folder.rglob("*.toml")), folder / CORRECTIONS_FILE] if folder else []
        return kept(folder, tuple((path, path.read_bytes()) for path in files if path.is_file()))

    return current


_parse = lru_cache(maxsize=256)(tomllib.loads)


def _user_files(folder: Path | None) -> Sequence[Path]:
    if folder is None:
        return []
    corrections = [path for path in [folder / CORRECTIONS_FILE] if path.exists()]
    names = read_rules_folder(folder)[0] if not corrections or any(folder.rglob("*.toml")) else ()
    return [*(folder / name for name in names if name.endswith(".toml")), *corrections]
