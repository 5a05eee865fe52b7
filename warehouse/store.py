"""Where things are in a data folder."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cuda_triage.schemas.faults import UsageError

Folders = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None

RESOLUTION_REPORT = "resolution.html"


@dataclass(frozen=True)
class _Under:
    """A path below a store's root."""

    name: str

    def __get__(self, store: "Store", _owner: type) -> Path:
        return store.root / self.name


@dataclass(frozen=True)
class Store:
    root: Path

    warehouse = _Under("warehouse.duckdb")
    parquet = _Under("parquet")
    reports = _Under("reports")
    raw = _Under("raw")
    format_file = _Under("raw/format.json")
    journal = _Under("raw/journal.jsonl")
    readings = _Under("raw/readings.jsonl")
    segments = _Under("raw/segments")
    lock_file = _Under(".lock")
    screened = _Under(".screened")  # Names the segments that are known to hold nothing but public forum data.
    stray_wal = _Under("warehouse.duckdb.wal")  # Of DuckDB clients before 1.5, which do not follow links.
    generations = _Under("generations")
    current = _Under("current")  # The link that publication switches. `warehouse` and `parquet` lead through it.
    scratch = _Under(".scratch")  # Work in progress. Each run empties it.
    drafts = _Under("drafts")  # What people have entered in the explorer.
    waiting_corrections = _Under("drafts/corrections.jsonl")
    review_labels = _Under("drafts/labels.jsonl")
    downloads = _Under("downloads")
    prefect_home = _Under(".prefect")

    @property
    def published_rules(self) -> Path | None:
        """The user's rules that built the warehouse, if there were any."""
        folder = self.current.resolve() / "rules"
        return folder if folder.is_dir() else None

    @property
    def own_names(self) -> set[str]:
        """What the store itself keeps directly under its root."""
        folders = (self.parquet, self.reports, self.raw, self.generations, self.downloads, self.drafts)
        return {path.name for path in (*folders, self.current, self.warehouse, self.lock_file, self.screened)}

    @property
    def exists(self) -> bool:
        return self.format_file.exists() or self.warehouse.exists()

    @property
    def inner_stores(self) -> list["Store"]:
        """Those directly in it, if it is a folder of stores and no store itself."""
        inner = [] if self.exists else map(Store, sorted(self.root.glob("[!.]*")))
        return [store for store in inner if os.access(store.root, os.X_OK) and store.exists]

    def refuse_as_output(self, target: Path) -> None:
        """Raises for a place in a folder that this store, or any other, keeps for itself."""
        place = target.resolve()
        others = (Store(parent) for parent in place.parents if Store(parent).format_file.exists())
        for store in (self, *others):
            for name in sorted(store.own_names | {store.scratch.name, store.prefect_home.name}):
                if place.is_relative_to((store.root / name).resolve()):
                    raise UsageError(f"Cannot write to {target}: {name} is the store's own. Choose another folder.")


def stores_at(folders: Folders) -> list[Store]:
    """What `--data` names: stores, and folders of stores."""
    named = [folders] if isinstance(folders, str | os.PathLike) else folders or [""]
    given = [Store(Path(folder or os.environ.get("CUDA_TRIAGE_DATA") or "data")) for folder in named]
    return [store for each in given for store in each.inner_stores or [each]]


def rules_of(stores: Sequence[Store]) -> Path | None:
    """The user's rules that apply to several stores: those of the first that keeps any."""
    return next(filter(None, (store.published_rules for store in stores)), None)


def refuse_folder_of_stores(folder: Path) -> None:
    if inner := Store(folder).inner_stores:
        raise UsageError(
            f"{folder} is a folder of stores, and this command takes one, as in --data {inner[0].root}."
        )


def require_usable_path(folder: Path, *, is_for_writing: bool = True) -> None:
    """DuckDB takes only UTF-8. Where it writes, it reads what follows `?` as options, and `\\` as a separator."""
    if found := re.search(r"[\ud800-\udfff]" + r"|[?\\]" * is_for_writing, text := str(folder.resolve())):
        raise UsageError(f"DuckDB cannot work under {text!a}, for its {found[0]!a}. Choose another --data folder.")
