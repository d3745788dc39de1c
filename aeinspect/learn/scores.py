"""How well predictions agree with labels."""

from dataclasses import dataclass

import numpy as np

from aeinspect.survey.arrays import Floats, Ints

_Z_95 = 1.959964


@dataclass(frozen=True)
class Scores:
    """`confusion[label, predicted]` counts hits. Its extra last column is "unknown", which is an error.

    `interval` holds the accuracy with 95% probability.
    """

    confusion: Ints
    interval: tuple[float, float]

    @property
    def hits(self) -> Ints:
        return self.confusion.sum(axis=1)

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion) / max(1, self.hits.sum()))

    @property
    def balanced_accuracy(self) -> float:
        return float(self.recall[self.hits > 0].mean())

    @property
    def recall(self) -> Floats:
        return np.diag(self.confusion) / np.maximum(1, self.hits)

    @property
    def precision(self) -> Floats:
        return np.diag(self.confusion) / np.maximum(1, self.confusion.sum(axis=0)[:-1])

    @property
    def f1(self) -> Floats:
        return 2 * np.diag(self.confusion) / np.maximum(1, self.hits + self.confusion.sum(axis=0)[:-1])


def score(labels: Ints, predicted: Ints, class_count: int, blocks: Ints) -> Scores:
    """A prediction of `class_count` is "unknown". Hits of one block may share their luck."""
    cells = labels.astype(np.int64) * (class_count + 1) + predicted
    confusion = np.bincount(cells, minlength=class_count * (class_count + 1)).reshape(class_count, -1)
    return Scores(confusion, _interval(labels == predicted, blocks))


def _interval(right: np.ndarray, blocks: Ints) -> tuple[float, float]:
    """Wilson's interval, for as many independent hits as the scatter between blocks is worth."""
    share, count = float(right.mean()), float(len(right))
    block = np.unique(blocks, return_inverse=True)[1]
    deviations = np.bincount(block, right - share)
    if (scatter := float(deviations @ deviations)) > 1e-9:
        variance = scatter / count**2 * len(deviations) / (len(deviations) - 1)
        count = min(count, share * (1 - share) / variance)
    pull = _Z_95**2 / count
    centre = (share + pull / 2) / (1 + pull)
    half = _Z_95 * np.sqrt(share * (1 - share) / count + pull / (4 * count)) / (1 + pull)
    return float(np.clip(centre - half, 0, share)), float(np.clip(centre + half, share, 1))
