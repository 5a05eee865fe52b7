"""One build of a new generation: where it works, what it is made from, and what it can reuse."""

from datetime import datetime
from pathlib import Path

import msgspec

DATABASE = "warehouse.duckdb"


class Recipe(msgspec.Struct, frozen=True):
    """Everything that a generation depends on. Equal recipes give equal rows."""

    code_version: str
    rules_version: str
    inputs: dict[str, tuple[str, datetime | None]]
    """By input id: the run that brought it, and its --captured-at."""
    forum_url: str | None
    gone: list[tuple[datetime, list[int]]]
    flatten_version: str = ""
    """Of the code that decides the ledger and the forum tables."""
    label_version: str = ""
    """Of the code and the rules that decide the labels, corrections apart."""
    corrections: dict[int, str] = {}
    readings: dict[int, str] = {}
    """By topic, a hash of its readings."""
    own_files_version: str = ""
    """Of the user's rules folder, its views and expectations included."""
    segments: frozenset[str] = frozenset()
    """The files of the archive that hold the inputs. Screening can replace them."""
    erased_by: str | None = None
    """The latest erasure."""

    def extends(self, earlier: "Recipe") -> bool:
        """Whether the forum rows of `earlier` still hold, but for topics that new inputs touch."""
        keeps_records = earlier.inputs.items() <= self.inputs.items() and earlier.segments <= self.segments
        is_alike = (self.flatten_version, self.erased_by) == (earlier.flatten_version, earlier.erased_by)
        return is_alike and keeps_records


class Generation(msgspec.Struct, frozen=True):
    folder: Path
    recipe: Recipe


class Build(msgspec.Struct, frozen=True):
    folder: Path
    """Becomes the new generation."""
    work: Path
    """Where workers write."""
    segments: Path
    rules_folder: Path | None
    recipe: Recipe
    previous: Generation | None
    """The published generation, if its forum rows still hold."""
    is_needed: bool

    @property
    def database(self) -> Path:
        return self.folder / DATABASE
