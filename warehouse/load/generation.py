"""A generation: one build's Parquet files, DuckDB file and ledger, with a manifest of what made them."""

import hashlib
import logging
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

import msgspec

from cuda_triage import schemas, warehouse
from cuda_triage.warehouse.raw.durable import checksum
from cuda_triage.warehouse.raw.history import History
from cuda_triage.warehouse.store import Store

DATABASE = "warehouse.duckdb"
MANIFEST = "manifest.json"

log = logging.getLogger(__name__)


class Recipe(msgspec.Struct):
    """Everything that the rows depend on. Equal recipes give equal rows."""

    code_version: str
    rules_version: str
    inputs: dict[str, tuple[str, datetime | None]]
    """By input id: the run that brought it, and its --captured-at."""
    forum_url: str | None
    gone: list[tuple[datetime, list[int]]]

    def extends(self, earlier: "Recipe") -> bool:
        """Whether the rows derived for `earlier` still hold, but for topics that new inputs touch."""
        return (self.code_version, self.rules_version) == (
            earlier.code_version,
            earlier.rules_version,
        ) and earlier.inputs.items() <= self.inputs.items()


class Manifest(msgspec.Struct):
    recipe: Recipe
    checksums: dict[str, str | None]
    """By relative path, for every Parquet file."""
    database_bytes: int


@dataclass(frozen=True)
class Generation:
    path: Path
    recipe: Recipe
    has_whole_database: bool


def recipe_for(history: History, rules_version: str) -> Recipe:
    return Recipe(
        code_version=code_version(),
        rules_version=rules_version,
        inputs={id_: (entry.run_id, entry.captured_at) for id_, entry in history.active_inputs().items()},
        forum_url=history.forum.url if history.forum else None,
        gone=[(entry.at, entry.topic_ids) for entry in history.gone],
    )


def write_manifest(folder: Path, recipe: Recipe) -> None:
    checksums = {str(path.relative_to(folder)): checksum(path) for path in sorted(folder.rglob("*.parquet"))}
    manifest = Manifest(recipe, checksums, (folder / DATABASE).stat().st_size)
    (folder / MANIFEST).write_bytes(msgspec.json.encode(manifest))


def published_generation(store: Store) -> Generation | None:
    """None if there is none, or if it is damaged and so cannot be built upon."""
    folder = store.current.resolve()
    if not folder.exists():
        return None
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        log.warning("%s cannot be read; deriving everything again.", folder / MANIFEST)
        return None
    found = {str(path.relative_to(folder)): checksum(path) for path in folder.rglob("*.parquet")}
    for name, _ in sorted(found.items() ^ manifest.checksums.items(), key=str):
        log.warning("%s is damaged, missing or not ours; deriving everything again.", folder / name)
        return None
    return Generation(folder, manifest.recipe, _looks_whole(folder / DATABASE, manifest.database_bytes))


def _looks_whole(database: Path, published_bytes: int) -> bool:
    """No checksum here: an analyst who opens the file for writing changes it without harming it."""
    if database.exists() and database.stat().st_size >= published_bytes:
        with database.open("rb") as file:
            if file.read(12)[8:] == b"DUCK":
                return True
    log.warning("%s is damaged or missing; loading it again.", database)
    return False


@cache
def code_version() -> str:
    digest = hashlib.sha256()
    for package in (schemas, warehouse):
        for path in sorted(Path(package.__path__[0]).rglob("*")):
            if path.suffix in (".py", ".sql", ".toml"):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
