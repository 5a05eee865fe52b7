"""The reader's weights. docs/reader.md says how they were made."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from cuda_triage.warehouse.triage.reader.network import Network
from cuda_triage.warehouse.triage.reader.ngrams import NgramModel

WEIGHTS = Path(__file__).with_name("weights.npz")
RULE_ID = "reader"


class Reader(NamedTuple):
    reply_words: NgramModel
    report: Network
    """Which post reports success, if any."""
    solution: Network
    best: Network
    line_words: NgramModel
    excerpt: Network
    """Which line of a solution states the fix."""
    worked: Network
    """Which line, if any, shows that a kind of fix worked."""
    failed: Network

    def save(self, path: Path) -> None:
        parts = self._asdict().items()
        arrays: dict[str, Any] = {f"{part}.{name}": a for part, model in parts for name, a in model.arrays.items()}
        np.savez_compressed(path, **arrays)


@cache
def load_reader(path: Path = WEIGHTS) -> Reader:
    with np.load(path, allow_pickle=False) as stored:
        return Reader(
            **{
                part: kind(**{key.partition(".")[2]: stored[key] for key in stored if key.startswith(f"{part}.")})
                for part, kind in get_type_hints(Reader).items()
            }
        )
