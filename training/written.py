"""Model-written examples: single replies, and threads put together from them. None is ever scored.

Real threads seldom show a success that is taken back, or advice on memory, labels and devices with its answer.
"""

import random
import tomllib
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from cuda_triage.warehouse.flatten.cooked import Body
from cuda_triage.warehouse.triage.thread import Thread, ThreadPost
from training.corpus import DATA, Case, Label
from training.fit import SEED

_THREADS_A_PLOT = 30
_ASKER = "asker"
# Each post of a plot is a writer and what they write: a role of written_replies.toml, or a fix that is stated.
# A star marks the solution.
_PLOTS = (
    ("confirmed", "ann:stated* asker:confirmed"),
    ("confirmed", "ann:asks asker:other ann:stated* asker:confirmed bob:other"),
    ("confirmed", "ann:stated asker:fails bob:stated* asker:confirmed"),
    ("confirmed", "ann:stated* bob:stated asker:confirmed"),
    ("confirmed", "ann:stated bob:stated* asker:confirmed"),
    ("confirmed", "ann:stated* asker:confirmed asker:moves_on"),
    ("confirmed", "ann:stated* asker:confirmed ann:other asker:moves_on ann:suggests"),
    ("self_solved", "ann:stated asker:fails asker:self_solved*"),
    ("self_solved", "ann:stated asker:confirmed asker:fails asker:self_solved*"),
    ("community_confirmed", "ann:stated* bob:me_too bob:works"),
    ("answered", "ann:stated asker:fails"),
    ("answered", "ann:stated asker:fails bob:me_too"),
    ("answered", "ann:stated asker:thanks"),
    ("answered", "ann:stated asker:other"),
    ("answered", "ann:stated asker:confirmed asker:fails"),
    ("answered", "ann:stated asker:self_solved asker:fails"),
    ("answered", "ann:asks asker:other bob:stated"),
)


class _Text(NamedTuple):
    text: str
    role: str
    fix: str | None = None


def _replies() -> list[dict[str, Any]]:
    return list(tomllib.loads((DATA / "written_replies.toml").read_text("utf-8"))["replies"])


def written_fixes() -> dict[str, Any]:
    return tomllib.loads((DATA / "written_sentences.toml").read_text("utf-8"))


def single_replies() -> Iterator[Case]:
    for entry in _replies():
        for text in entry["texts"].strip().splitlines():
            label = Label(set="written", roles={2: entry["role"]}, outcome=entry.get("outcome"))
            yield Case(_thread(0, [(_ASKER, ""), (_ASKER if entry["by_asker"] else "ann", text)]), label)


def composed_threads() -> Iterator[Case]:
    draw, fixes = random.Random(SEED), written_fixes()
    del fixes["none"]
    texts = {
        (entry["by_asker"], entry.get("id", entry.get("outcome", entry["role"]))): [
            _Text(text, entry["role"]) for text in entry["texts"].strip().splitlines()
        ]
        for entry in _replies()
    }
    sentences = [(fix, text) for fix, entry in fixes.items() for text in entry["stated"].strip().splitlines()]
    texts[False, "stated"] = [_Text(text, "suggests", fix) for fix, text in sentences if text[0].isupper()]
    attempts = [(fix, text) for fix, entry in fixes.items() for text in entry["in_vain"].strip().splitlines()]
    for number, (outcome, plot) in enumerate(_PLOTS * _THREADS_A_PLOT, 1):
        steps = [step.partition(":")[::2] for step in plot.split()]
        said = [draw.choice(texts[writer == _ASKER, what.rstrip("*")]) for writer, what in steps]
        solution = next((place for place, (_, what) in enumerate(steps) if what.endswith("*")), None)
        tried = draw.sample(attempts, draw.randrange(3))
        question = " ".join(["I get this error when I train.", *(text for _, text in tried), "What can I do?"])
        thread = _thread(-number, [(_ASKER, question), *((w, s.text) for (w, _), s in zip(steps, said, strict=True))])
        if solution is not None and "ann:stated" in plot and "bob:stated" in plot:
            next(post for post in thread.posts[solution + 1 :] if post.is_by_asker).reply_to = solution + 2
        refused = [a.fix for a, b in zip(said, said[1:], strict=False) if a.fix and b.role == "fails"]
        worked = None if solution is None else said[solution].fix
        label = Label(
            topic_id=thread.topic_id,
            set="composed",
            outcome=outcome,
            roles={place: text.role for place, text in enumerate(said, 2)},
            solution_posts=[] if solution is None else [solution + 2],
            fixes=[worked] if worked else None,
            failed_fixes=[fix for fix, _ in tried] + refused,
        )
        yield Case(thread, label)


def _thread(topic_id: int, posts: Sequence[tuple[str, str]]) -> Thread:
    made = [
        ThreadPost(
            number=number, user_id=None, username=writer, reply_to=None, like_count=0, is_staff=False,
            created_at=datetime(2020, 1, 1) + timedelta(hours=number * (topic_id % 7) ** 2),
            is_by_asker=writer == _ASKER, is_reply=number > 1, body=Body(text=text, prose=text),
        )
        for number, (writer, text) in enumerate(posts, 1)
    ]  # fmt: skip
    return Thread(topic_id=topic_id, title="", is_complete=True, accepted_post_number=None, posts=made)
