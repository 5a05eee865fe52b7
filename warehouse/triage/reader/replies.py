"""What the reader knows of each reply: its words, its form, and what is said before and after it."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from cuda_triage.warehouse.triage.reader.network import Features, Groups, sigmoid
from cuda_triage.warehouse.triage.reader.ngrams import Array, NgramModel, Words
from cuda_triage.warehouse.triage.reader.sentences import ends
from cuda_triage.warehouse.triage.thread import ThreadPost

ROLES = ("works", "fails", "me_too", "suggests", "asks", "thanks")
# What the n-gram models tell of a post: its role, whether it is a solution, and whose a success is.
READINGS = (*ROLES, "solution", "own_fix", "states_fix", "says_works")
_COMMON_NGRAMS = 2000
_SKETCH_BITS = 1024
_GREETING = 200
_FORM = (
    "asker", "question", "characters", "prose", "code", "links", "images", "question_marks", "like_count", "hours",
    "previous_own", "aimed_at", "about_an_error", "asks_for_help", "trouble",
)  # fmt: skip


class Talk(NamedTuple):
    """The posts of a thread that may report or state a solution, at least one, and its question's traits."""

    question: ThreadPost | None
    posts: list[ThreadPost]
    traits: Mapping[str, str]


class Replies:
    """The posts of many threads, one row each."""

    def __init__(self, talks: Sequence[Talk]) -> None:
        self.posts = [post for talk in talks for post in talk.posts]
        self.threads = Groups([len(talk.posts) for talk in talks])
        texts = [ends(post.body.prose) or [""] for post in self.posts]
        self.sentences = list(chain.from_iterable(texts))
        self.by_post = Groups(list(map(len, texts)))
        self.words = Words(self.sentences)
        rows = [row for talk in talks for row in _form(talk)]
        self.form = dict(zip(_FORM, np.array(rows, np.float64).T, strict=True))
        self.is_askers: Array = self.form["asker"] > 0

    def read(self, model: NgramModel) -> tuple[Array, Array]:
        """The log-odds of each of READINGS, by post and by sentence."""
        groups, counts, starts = self.is_askers.astype(np.intp), self.words.counts, self.by_post.starts
        sums = model.sums(self.words, groups[self.by_post.of_row])
        by_post = model.log_odds(np.add.reduceat(sums, starts), np.add.reduceat(counts, starts), groups)
        return by_post, model.log_odds(sums, counts, groups[self.by_post.of_row])

    def sketches(self, model: NgramModel) -> Array:
        """Each post's rarer words as bits, to tell which posts speak of the same thing."""
        stems = self.words.buckets[0]
        rows = model.rows(stems)
        is_rare = (rows == 0) | (rows > _COMMON_NGRAMS)
        bits = np.zeros((len(self.posts), _SKETCH_BITS), bool)
        bits[np.repeat(self.by_post.of_row, self.words.counts)[is_rare], stems[is_rare] % _SKETCH_BITS] = True
        return np.packbits(bits, axis=1).view(np.uint64)

    def linked(self, name: str) -> Array:
        """For each post, the row of an earlier one, or -1."""
        place = self.form[name].astype(np.intp)
        return np.where(place < 0, -1, place + self.threads.starts[self.threads.of_row])

    def nearest(self, is_wanted: Array, *, after: bool) -> Array:
        """For each post, the row of the nearest wanted one in its thread, or -1."""
        rows, thread = np.arange(len(self.posts)), self.threads.of_row
        wanted = np.append(np.flatnonzero(is_wanted), -1)
        found = wanted[np.searchsorted(wanted[:-1], rows, "right" if after else "left") - (not after)]
        return np.where(thread[found] == thread, found, -1)


def _form(talk: Talk) -> list[tuple[float, ...]]:
    rows: list[tuple[float, ...]] = []
    places: dict[int | None, int] = {}
    latest: dict[str, int] = {}
    before = (talk.question or talk.posts[0]).created_at
    traits = talk.traits
    about = "error_trace" in traits or "points_at_error" in traits, "asks" in traits, "trouble" in traits
    for place, post in enumerate(talk.posts):
        body, name = post.body, (post.username or "").lower()
        aimed_at = places.get(post.reply_to, -1)
        if aimed_at < 0 and latest:
            opening = " ".join([body.prose[:_GREETING], *body.mentions, *[q.username or "" for q in body.quotes]])
            opening = opening.lower()
            aimed_at = max([at for other, at in latest.items() if other in opening and other != name], default=-1)
        hours = max((post.created_at - before).total_seconds() / 3600, 0)
        form = len(body.text), len(body.prose), body.has_code, body.link_count, body.image_count
        rows.append((
            bool(post.is_by_asker), not post.is_reply, *form, body.prose.count("?"), max(post.like_count, 0), hours,
            latest.get(name, -1), aimed_at, *about,
        ))  # fmt: skip
        places[post.number], before = place, post.created_at
        if name:
            latest[name] = place
    return rows


def at(values: Array, rows: Array) -> Array:
    """The values of other rows, and 0 where there is none."""
    return np.where(rows < 0, 0, values[rows])


def overlap(sketches: Array, rows: Array) -> Array:
    """How much of its wording each post shares with another."""
    own, shared = (np.bitwise_count(bits).sum(axis=1) for bits in (sketches, sketches & sketches[rows]))
    other = own[rows]
    return np.where(rows < 0, 0, (shared - own * other / _SKETCH_BITS) / np.sqrt((own + 3) * (other + 3)))


def reply_features(replies: Replies, by_post: Array, by_sentence: Array, sketches: Array) -> dict[str, Array]:
    threads, form, asker, sentences = replies.threads, replies.form, replies.is_askers, replies.by_post
    thread, helper = threads.of_row, ~asker
    says = dict(zip(READINGS, sigmoid(by_post).T, strict=True))
    features = {name: np.log1p(form[name]) for name in _FORM if name not in ("previous_own", "aimed_at")}
    features |= {f"is_{name}": share for name, share in says.items()}
    features |= {f"odds_{name}": odds for name, odds in zip(READINGS, by_post.T, strict=True)}
    for name in ("works", "fails", "states_fix", "says_works"):
        odds = by_sentence[:, READINGS.index(name)]
        features[f"most_{name}"] = sentences.most(odds)
        features[f"opens_{name}"] = odds[sentences.starts]
        features[f"closes_{name}"] = odds[sentences.starts + sentences.sizes - 1]
    everyone = np.ones(len(asker), bool)
    neighbours = {
        "previous": replies.nearest(everyone, after=False),
        "next": replies.nearest(everyone, after=True),
        "next_askers": replies.nearest(asker, after=True),
        "previous_helpers": replies.nearest(helper, after=False),
        "previous_own": replies.linked("previous_own"),
    }
    for who, rows in neighbours.items():
        features[f"has_{who}"] = rows >= 0
        features[f"{who}_overlap"] = overlap(sketches, rows)
        features |= {f"{who}_{name}": at(says[name], rows) for name in (*ROLES, "solution")}
    for name in ("works", "fails", "asks", "thanks", "solution"):
        features[f"asker_later_{name}"] = threads.most_after(says[name] * asker)
        features[f"asker_earlier_{name}"] = threads.most_before(says[name] * asker)
    for name in ("works", "me_too", "suggests", "solution"):
        features[f"helper_later_{name}"] = threads.most_after(says[name] * helper)
        features[f"helper_earlier_{name}"] = threads.most_before(says[name] * helper)
    aimed_at = replies.linked("aimed_at")
    for name in ("works", "fails", "thanks"):
        reactions = np.zeros(len(asker) + 1)
        np.maximum.at(reactions, aimed_at, says[name])
        features[f"answered_with_{name}"] = reactions[:-1]
    return features | {
        "previous_is_askers": at(asker, neighbours["previous"]),
        "next_is_askers": at(asker, neighbours["next"]),
        "is_aimed": aimed_at >= 0,
        "is_first_help": helper & (neighbours["previous_helpers"] < 0),
        "is_last_own": asker & (neighbours["next_askers"] < 0),
        "place": np.log1p(threads.place),
        "posts_after": np.log(threads.sizes[thread] - threads.place),
        "askers_posts": np.log1p(threads.total(asker))[thread],
        "most_liked": (form["like_count"] > 0) & (form["like_count"] == threads.most(form["like_count"])[thread]),
        "share_of_questions": np.minimum(form["question_marks"] / sentences.sizes, 1),
    }


def report_features(replies: Replies, features: Features, reports: Array, sketches: Array) -> dict[str, Array]:
    """How each post stands to its thread's likeliest report of success. `reports` is each post's share of that."""
    threads, rows = replies.threads, np.arange(len(reports))
    report, solved = threads.best(reports)[threads.of_row], threads.total(reports)[threads.of_row]
    helpers_so_far = np.cumsum(~replies.is_askers)
    is_before = rows < report
    relations = {
        "is_report": rows == report,
        "before_report": is_before,
        "just_before_report": is_before & ~replies.is_askers & (helpers_so_far[report - 1] == helpers_so_far),
        "distance_to_report": np.log1p(np.abs(report - rows)),
        "report_aims_at_it": replies.linked("aimed_at")[report] == rows,
        "report_overlap": overlap(sketches, report) * (rows != report),
    }
    of_report = ("asker", "characters", "code", "links", "odds_own_fix", "odds_solution", "most_states_fix")
    return {
        "reports": reports,
        "solved": solved,
        **{name: relation * solved for name, relation in relations.items()},
        **{f"report_{name}": features[name][report] for name in of_report},
    }
