"""Reads posts line by line: which kind of fix a line names, how it went, and which lines state the solution."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from cuda_triage.schemas.tables.errors import FAMILIES
from cuda_triage.schemas.tables.outcomes import FIXES
from cuda_triage.warehouse.triage.reader.network import Features, Groups, Network, sigmoid
from cuda_triage.warehouse.triage.reader.ngrams import Array, NgramModel, Words
from cuda_triage.warehouse.triage.reader.sentences import Line
from cuda_triage.warehouse.triage.thread import ThreadPost

# What the n-gram models tell of a line, besides its kind of fix.
LINE_READINGS = ("names_fix", "in_vain", "states_fix")
# What a line's post is known to be, from its thread.
CONTEXT = (
    "is_works", "is_fails", "is_me_too", "is_suggests", "is_asks", "next_askers_fails", "answered_with_fails",
    "solution_share",
)  # fmt: skip
_LEAST_LIKELY_KIND = 0.03


class Passage(NamedTuple):
    """A post with at least one line."""

    post: ThreadPost
    lines: list[Line]
    context: Sequence[float] | None
    thread: int
    """Any number that rises from thread to thread."""
    family: str | None
    is_solution: bool
    is_report: bool
    may_state_fix: bool
    """Whether the excerpt may come from it."""

    def reads_as(self, name: str) -> bool:
        """One of CONTEXT."""
        return self.context is not None and self.context[CONTEXT.index(name)] > 0.5

    @property
    def has_problem(self) -> bool:
        return self.post.is_by_asker or not self.post.is_reply or self.reads_as("is_me_too")


class Lines:
    """The lines of many posts, one row each."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.lines = list(chain.from_iterable(passage.lines for passage in passages))
        self.posts = Groups([len(passage.lines) for passage in passages])
        texts = [line.text for line in self.lines]
        self.words = Words(texts)
        self.is_code = np.array([line.is_code for line in self.lines], bool)
        self.leads_on = np.array([text.endswith(":") for text in texts], bool)
        unknown = [0.0] * len(CONTEXT)
        rows = [
            (p.thread, bool(p.post.is_by_asker), not p.post.is_reply, p.is_solution, p.is_report, p.may_state_fix,
             *(p.context or unknown))
            for p in passages
        ]  # fmt: skip
        names = ("thread", "asker", "question", "solution", "report", "may_state_fix", *CONTEXT)
        self.of_post = dict(zip(names, np.array(rows, np.float64)[self.posts.of_row].T, strict=True))

    def read(self, model: NgramModel) -> Array:
        """The log-odds of LINE_READINGS and of FIXES. The error sways which kind a line names, never whether."""
        groups = self.is_code.astype(np.intp)
        odds = model.log_odds(model.sums(self.words, groups), self.words.counts, groups)
        families = np.array([FAMILIES.index(p.family) if p.family else -1 for p in self.passages])
        odds[:, len(LINE_READINGS) :] += model.arrays["leanings"][families[self.posts.of_row]]
        return odds

    def shifted(self, values: Array, by: int) -> Array:
        """The value of the line so many places on in the same post, or 0."""
        place = self.posts.place + by
        return np.where((place >= 0) & (place < self.posts.sizes[self.posts.of_row]), np.roll(values, -by), 0)


def line_features(lines: Lines, odds: Array) -> dict[str, Array]:
    posts = lines.posts
    features = {name: values for name, values in lines.of_post.items() if name != "thread"}
    features |= {"code": lines.is_code, "leads_on": lines.leads_on, "words": np.log(lines.words.counts)}
    for name, values in zip(LINE_READINGS, odds.T, strict=False):
        features[f"odds_{name}"], features[name] = values, sigmoid(values)
        features[f"lead_in_{name}"] = values - posts.most(values)[posts.of_row]
        features[f"earlier_{name}"] = posts.most_before(features[name])
    for name in ("code", "leads_on", "words", *LINE_READINGS):
        features[f"previous_{name}"] = lines.shifted(features[name], -1)
        features[f"next_{name}"] = lines.shifted(features[name], 1)
    return features | {
        "place": np.log1p(posts.place),
        "lines_after": np.log(posts.sizes[posts.of_row] - posts.place),
        "earlier_code": posts.most_before(lines.is_code),
    }


def kind_shares(odds: Array) -> Array:
    """For each line, the probability of each of FIXES, supposing that it names one."""
    kinds = sigmoid(odds[:, len(LINE_READINGS) :])
    shares: Array = kinds / np.asarray(sum(kinds.T))[:, None]
    return shares


class Candidates(NamedTuple):
    """Lines that may name a kind of fix, in groups by thread and kind."""

    rows: Array
    kinds: Array
    groups: Groups
    features: Features


def candidates(lines: Lines, features: Features, kinds: Array, weight: Array) -> Candidates:
    """`weight` says how far each line comes into question at all."""
    rows, kind = np.nonzero(kinds * weight[:, None] >= _LEAST_LIKELY_KIND)
    thread = lines.of_post["thread"][rows].astype(np.int64)
    order = np.argsort(thread * len(FIXES) + kind, kind="stable")
    rows, kind, thread = rows[order], kind[order], thread[order]
    groups = Groups(np.unique(thread * len(FIXES) + kind, return_counts=True)[1])
    strength = kinds[rows, kind] * weight[rows]
    in_thread = np.bincount(thread, strength)[thread]
    # An asker who names one of several ideas speaks of that one alone.
    named = (
        kinds[rows, kind] * (features["names_fix"] * features["asker"] * (1 - features["question"]))[rows]
    ) ** 0.5
    most_named = np.zeros(thread.max(initial=0) + 1)
    np.maximum.at(most_named, thread, named)
    named = groups.most(named)[groups.of_row] if len(rows) else named
    own = {
        "named_by_asker": named,
        "asker_names_another": most_named[thread] - named,
        "kind_share": np.log(kinds[rows, kind]),
        "strength": np.log(strength),
        "share_of_thread": groups.total(strength)[groups.of_row] / in_thread,
        "rivals": np.log(groups.sizes[groups.of_row]),
        "is_other_code_fix": kind == FIXES.index("other_code_fix"),
    }
    kept = ("asker", "question", "solution", "report", "code", "words", *LINE_READINGS, "next_in_vain", *CONTEXT)
    return Candidates(rows, kind, groups, own | {name: features[name][rows] for name in kept})


def excerpt_shares(lines: Lines, features: Features, network: Network) -> Array:
    """Each line's probability of being the one in its thread that states the fix."""
    rows, shares = np.flatnonzero(features["may_state_fix"]), np.zeros(len(lines.lines))
    if len(rows):
        threads = Groups(np.unique(lines.of_post["thread"][rows], return_counts=True)[1])
        shares[rows] = threads.shares(network.scores({name: values[rows] for name, values in features.items()}))
    return shares


def weight_as_worked(features: Features, excerpts: Array) -> Array:
    is_ending = np.maximum(features["may_state_fix"], features["report"])
    weight: Array = (
        is_ending * np.sqrt((excerpts + 0.02) * (features["names_fix"] + 0.1)) * (1 - features["in_vain"])
    )
    return weight


def weight_as_failed(features: Features) -> Array:
    """Someone says that it was in vain, or it is advice that the asker answers with a failure."""
    is_refused = np.maximum(features["next_askers_fails"], features["answered_with_fails"]) * (
        1 - features["asker"]
    )
    is_vain = np.maximum(features["in_vain"], np.maximum(is_refused, features["is_fails"]) * features["names_fix"])
    weight: Array = np.sqrt(is_vain * features["names_fix"]) * (1 - features["solution"] * (1 - features["asker"]))
    return weight
