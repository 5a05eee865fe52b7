"""Hashes the words of many sentences at once, and scores them with linear models in whole numbers."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BUCKET_BITS = 21
_MARKS = b"\n?!@,:(=/+"
_FOLD = bytes(
    ord("0") if bytes([byte]).isdigit() else byte if bytes([byte]).isalpha() or byte in _MARKS or byte > 127 else 32
    for byte in range(256)
).lower()
_FIRST_BYTES = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_STEM = _FIRST_BYTES[5]
_MIX = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 0xFF51AFD7ED558CCD], np.uint64)
_LONGEST_SENTENCE = 900
_PLAIN, _BUT, _DENIED, _SUPPOSED, _ASKED = range(5)
# Each of these words ends one scope and opens another.
_CUES = {
    _PLAIN: "\n , ( : ! and so now thanks thank because",
    _BUT: "but however",
    _DENIED: "not no never nothing none neither nor cannot unable without cant dont doesnt didnt isnt wasnt wont "
    "havent hasnt couldnt arent",
    _SUPPOSED: "if whether hope hoping hopefully should would will ill might may could maybe perhaps how once",
}


class Words:
    """The words of sentences, in one array. A line break opens each sentence, so that none is empty."""

    def __init__(self, sentences: Sequence[str]) -> None:
        text = "\n".join(["", *[sentence[:_LONGEST_SENTENCE] for sentence in sentences], "\n" + " " * 8])
        data = text.encode(errors="replace").replace("’".encode(), b"").translate(_FOLD, b"'")
        letters = np.frombuffer(data, np.uint8)
        is_letter, is_digit = letters >= ord("a"), letters == ord("0")
        is_edge = np.ones(len(letters), bool)
        is_edge[1:] = ~(is_letter[1:] & is_letter[:-1] | is_digit[1:] & is_digit[:-1])
        is_token = letters != ord(" ")
        starts = np.flatnonzero(is_edge & is_token)
        lengths = np.flatnonzero(is_edge[1:] & is_token[:-1]) + 1 - starts
        # A word is known by its first eight bytes, which are read as one number.
        eights: Array = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
        self._words = eights[starts] & _FIRST_BYTES[np.minimum(lengths, 8)]
        breaks = np.flatnonzero(self._words == ord("\n"))
        self.starts: Array = breaks[:-2]
        self.counts: Array = np.diff(breaks[:-1])

    @cached_property
    def buckets(self) -> list[Array]:
        """At each word: its stem; itself and its pair with the next, within their scope; and two around a gap.

        Bucket 0 is for an n-gram that would cross into the next sentence.
        """
        words = self._words
        stems = (words & _STEM) * _MIX[0]
        stems ^= stems >> np.uint64(29)
        whole = words * _MIX[1]
        whole ^= whole >> np.uint64(31)
        pairs = whole[:-2] * _MIX[2] + whole[1:-1]
        gapped = stems[:-2] * _MIX[0] + stems[2:]
        scope, is_within = self._scopes().astype(np.uint64) + np.uint64(1), words[1:-1] != ord("\n")
        hashes = stems[:-2], whole[:-2] + scope, pairs + scope, gapped * is_within
        return [((hashed * _MIX[3]) >> np.uint64(64 - BUCKET_BITS)).view(np.int64) for hashed in hashes]

    def _scopes(self) -> Array:
        """A word says something else after a "not" or an "if", in a question, or before a "but"."""
        words = self._words[:-2]
        slot = _slot(words)
        cue = np.where(_CUE_WORDS.take(slot) == words, _CUE_KINDS.take(slot), -1)
        cues = np.flatnonzero(cue >= 0)
        # Each cue opens a run of words with one scope. A question is the last clause before a question mark.
        kind, opens = cue[cues], words[cues] == ord("\n")
        sentence, ends = np.cumsum(opens) - 1, np.append(np.flatnonzero(opens)[1:], len(cues)) - 1
        buts, clauses = np.cumsum(kind == _BUT), np.cumsum((kind == _BUT) | (words[cues] == ord(",")))
        is_asked = (words[self.starts + self.counts - 1] == ord("?"))[sentence] & (
            clauses == clauses[ends][sentence]
        )
        outer = np.where(is_asked, _ASKED, (buts < buts[ends][sentence]) * _BUT).astype(np.uint8)
        scope = np.repeat(np.where(kind > _BUT, kind.astype(np.uint8), outer), np.diff(cues, append=len(words)))
        scope[cues] = outer
        return scope


def _slot(words: Array) -> Array:
    slots: Array = ((words * _MIX[0]) >> np.uint64(48)).astype(np.intp)
    return slots


def _cue_table() -> tuple[Array, Array]:
    words, kinds = np.zeros(1 << 16, np.uint64), np.zeros(1 << 16, np.int8)
    for kind, cues in _CUES.items():
        found = np.array([int.from_bytes(cue.encode()[:8], "little") for cue in cues.split(" ")], np.uint64)
        words[_slot(found)], kinds[_slot(found)] = found, kind
    return words, kinds


_CUE_WORDS, _CUE_KINDS = _cue_table()


class NgramModel:
    """Linear models over one set of hashed n-grams, with a set of weights for each group of writers."""

    def __init__(self, buckets: Array, weights: Array, scale: Array, bias: Array, **more: Array) -> None:
        """`weights` is by row, group and model. Row 0 is for unknown n-grams; the commonest come next."""
        self.arrays = {"buckets": buckets, "weights": weights, "scale": scale, "bias": bias, **more}
        self._rows = np.zeros(1 << BUCKET_BITS, np.int32)
        self._rows[buckets] = np.arange(1, len(buckets) + 1)
        # numpy copies rows of 16 or 32 bytes much faster than others.
        padded = np.pad(weights, ((0, 0), (0, 0), (0, -weights.shape[2] % 16)))
        self._weights = padded.reshape(-1, padded.shape[2])
        self._groups, self._scale, self._bias = weights.shape[1], scale, bias

    def rows(self, buckets: Array) -> Array:
        return self._rows.take(buckets)

    def sums(self, words: Words, groups: Array) -> Array:
        """Each sentence's weights, added up."""
        group = np.repeat(groups.astype(np.int32), words.counts)
        total = np.zeros((len(group), self._weights.shape[1]), np.int16)
        for buckets in words.buckets:
            total += self._weights.take(self.rows(buckets) * self._groups + group, axis=0)
        return np.add.reduceat(total[:, : len(self._scale)], words.starts, dtype=np.int32)

    def log_odds(self, sums: Array, counts: Array, groups: Array) -> Array:
        """For texts of so many words, each one sentence or several."""
        log_odds: Array = sums * self._scale / damping(counts)[:, None] + self._bias[groups]
        return log_odds


def damping(counts: Array) -> Array:
    """A long text says more than a short one, but not in proportion."""
    root: Array = np.sqrt(counts + 4.0)
    return root
