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


def score(
    labels: Ints, predicted: Ints, class_count: int, blocks: Ints, windows: Ints | None = None
) -> Scores:
    """A prediction of `class_count` is "unknown". Hits of one block, or one window, may share their luck."""
    cells = labels.astype(np.int64) * (class_count + 1) + predicted
    confusion = np.bincount(cells, minlength=class_count * (class_count + 1)).reshape(class_count, -1)
    right = labels == predicted
    share = float(right.mean())
    surprises = right - (np.diag(confusion) / np.maximum(1, confusion.sum(axis=1)))[labels]
    worth = float(len(np.unique(blocks)))
    for groups in (blocks, blocks if windows is None else windows):
        totals = np.bincount(np.unique(groups, return_inverse=True)[1], surprises)
        if (scatter := float(totals @ totals)) > 1e-9:
            variance = scatter / len(right) ** 2 * len(totals) / max(1, len(totals) - class_count)
            worth = min(worth, share * (1 - share) / variance)
    return Scores(confusion, _wilson_interval(share, worth))


def _wilson_interval(share: float, trials: float) -> tuple[float, float]:
    pull = _Z_95**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    half = _Z_95 * np.sqrt(share * (1 - share) / trials + pull / (4 * trials)) / (1 + pull)
    return float(np.clip(centre - half, 0, share)), float(np.clip(centre + half, share, 1))
