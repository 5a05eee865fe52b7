"""Which labelled cases may be read, trained and tuned on, and which are kept for measuring only."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

SMALLEST_SET_TO_SPLIT = 101
# A tenth of this set is still over 600 threads, and the reader learns from the rest.
_ONE_IN = {"general": 10}


def held_out_ids(cases: Iterable[Mapping[str, Any]]) -> set[int]:
    """A third of each large set, or a tenth of the largest, chosen by a hash of the topic id."""
    sets = defaultdict(list)
    for case in cases:
        sets[case["set"]].append(case["topic_id"])
    return {
        topic_id
        for name, ids in sets.items()
        if len(ids) >= SMALLEST_SET_TO_SPLIT
        for topic_id in sorted(ids, key=_digest)[: len(ids) // _ONE_IN.get(name, 3)]
    }


def _digest(topic_id: int) -> bytes:
    return hashlib.sha256(str(topic_id).encode()).digest()
