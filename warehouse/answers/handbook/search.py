"""What the index's script searches."""

import math
import re
from collections import Counter

from cuda_triage.warehouse.answers.handbook.contents import Entry
from cuda_triage.warehouse.answers.quoting import without_names
from cuda_triage.warehouse.answers.wording import clip, counted
from cuda_triage.warehouse.published import Record


def search_record(entry: Entry) -> Record:
    topics = entry.figures["topics"] if entry.figures else 0
    example = entry.example and without_names(entry.example.text)
    texts = [entry.title, *_common_words(entry), *entry.found_by, *(entry.own_answer or "").splitlines()]
    about = ["Known fix" * (entry.kind == "known_fix"), clip(entry.explanation.replace("`", ""), 140)]
    is_special_case = entry.kind == "known_fix" and bool(entry.signatures)
    return {
        "name": entry.name,
        "title": clip(entry.title.replace("`", ""), 200),
        "about": " · ".join(filter(None, [*about, counted(topics, "topic") * bool(topics)])),
        "example": example,
        "texts": list(dict.fromkeys(filter(None, texts))),
        # Of two errors in a log, the aftermath gives way, and so does a special case to its message's page, which
        # links to it. Of two equal pages, the commoner leads.
        "weight": round(
            (0.7 if entry.is_symptom else 0.85 if is_special_case else 1) * (1 + math.log1p(topics) / 50), 3
        ),
    }


def _common_words(entry: Entry) -> list[str]:
    """Its typical messages, without what is only one poster's: sizes, paths and the next line of the log."""
    posted = [re.findall(r"\w+", without_names(message.text)) for message in entry.messages if message.topic_id]
    counts = Counter(word for words in posted for word in set(words))
    common = ([word for word in words if counts[word] >= min(2, len(posted))] for words in posted[:10])
    return [" ".join(words) for words in common if len(words) >= 4]
