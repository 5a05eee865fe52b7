"""A small neural network that chooses among candidates, such as the replies of a thread."""

from collections.abc import Mapping

import numpy as np

from cuda_triage.warehouse.triage.reader.ngrams import Array

INPUT_STEPS, WEIGHT_STEPS = 32, 1024
_WIDEST_INPUT = 6

Features = Mapping[str, Array]


class Network:
    """One hidden layer, in whole numbers, held exactly in floats. A sum of fractions could vary by batch."""

    def __init__(self, names: Array, mean: Array, spread: Array, hidden: Array, output: Array) -> None:
        self.arrays = {"names": names, "mean": mean, "spread": spread, "hidden": hidden, "output": output}
        self._names, self._mean, self._spread = names.tolist(), mean, spread
        self._hidden, self._output = hidden.T.astype(np.float64), output.astype(np.float64)

    def scores(self, features: Features) -> Array:
        steps = np.rint(standardised(matrix(features, self._names), self._mean, self._spread) * INPUT_STEPS)
        hidden = np.maximum(steps.astype(np.float64) @ self._hidden, 0)
        scores: Array = hidden @ self._output / (INPUT_STEPS * WEIGHT_STEPS**2)
        return scores


def matrix(features: Features, names: list[str]) -> Array:
    return np.array([features[name] for name in names], np.float32).T


def standardised(rows: Array, mean: Array, spread: Array) -> Array:
    """With a last column of ones, for the bias."""
    result = np.ones((len(rows), len(mean) + 1), np.float32)
    np.clip((rows - mean) / spread, -_WIDEST_INPUT, _WIDEST_INPUT, out=result[:, :-1])
    return result


def sigmoid(log_odds: Array) -> Array:
    probability: Array = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return probability


class Groups:
    """Runs of rows that belong together, none of them empty."""

    def __init__(self, sizes: Array | list[int]) -> None:
        self.sizes: Array = np.asarray(sizes, np.intp)
        self.starts: Array = np.cumsum(self.sizes) - self.sizes
        self.of_row: Array = np.repeat(np.arange(len(self.sizes)), self.sizes)
        self.place: Array = np.arange(len(self.of_row)) - self.starts[self.of_row]

    def total(self, values: Array) -> Array:
        return np.bincount(self.of_row, values, len(self.sizes))

    def most(self, values: Array) -> Array:
        return np.maximum.reduceat(values, self.starts)

    def best(self, values: Array) -> Array:
        """Each group's row with the highest value. Of equals, the first."""
        is_most = values == self.most(values)[self.of_row]
        return np.minimum.reduceat(np.where(is_most, np.arange(len(values)), len(values)), self.starts)

    def shares(self, scores: Array, *, or_none: bool = False) -> Array:
        """Each row's probability of being its group's choice. Choosing none has a score of 0."""
        odds = np.exp(np.clip(scores, -60, 60))
        shares: Array = odds / (self.total(odds) + or_none)[self.of_row]
        return shares

    def most_before(self, shares: Array) -> Array:
        """The highest value, from 0 to 1, in the group's earlier rows."""
        return _running_most(shares, self.of_row)

    def most_after(self, shares: Array) -> Array:
        return _running_most(shares[::-1], -self.of_row[::-1])[::-1]


def _running_most(shares: Array, rising_group: Array) -> Array:
    floor = rising_group * 2000
    running = np.maximum.accumulate(np.rint(shares * 1000).astype(np.int64) + floor)
    before: Array = np.maximum(np.concatenate([floor[:1], running[:-1]]) - floor, 0) / 1000
    return before
