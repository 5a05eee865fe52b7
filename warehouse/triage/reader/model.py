"""The reader's weights. docs/reader.md says how they were made."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from cuda_triage.warehouse.triage.reader.network import Network
from cuda_triage.warehouse.triage.reader.ngrams import NgramModel

WEIGHTS = Path(__file__).with_name("weights.npz")
RULE_ID = "reader"


class ReplyModels(NamedTuple):
    words: NgramModel
    report: Network
    """Which post reports success, if any."""
    solution: Network
    best: Network


class LineModels(NamedTuple):
    words: NgramModel
    excerpt: Network
    """Which line states the fix."""
    worked: Network
    """Which line, if any, shows that a kind of fix worked."""
    failed: Network


class Reader(NamedTuple):
    replies: ReplyModels
    lines: LineModels

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {
            f"{half}.{part}.{name}": array
            for half, models in self._asdict().items()
            for part, model in models._asdict().items()
            for name, array in model.arrays.items()
        }
        np.savez_compressed(path, **arrays)


@cache
def load_reader() -> Reader:
    with np.load(WEIGHTS, allow_pickle=False) as stored:

        def load(kind: type, prefix: str) -> Any:
            if kind in (NgramModel, Network):
                return kind(**{key.removeprefix(prefix): stored[key] for key in stored if key.startswith(prefix)})
            return kind(**{name: load(part, f"{prefix}{name}.") for name, part in get_type_hints(kind).items()})

        reader: Reader = load(Reader, "")
        return reader
