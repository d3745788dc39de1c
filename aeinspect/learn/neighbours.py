"""The vote of the nearest labelled hits."""

import numpy as np

from aeinspect.learn.classifier import Examples, Fitted, Tuning
from aeinspect.learn.validation import at_most, balancing_weights
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.compiled import kernel
from aeinspect.survey.progress import Progress

NEIGHBOURS = 5
_MOST_HITS = 10_000


@kernel(fastmath={"contract"})
def _search(queries: Floats, columns: Floats, found: Ints, squares: Floats) -> None:
    distances, last = np.empty(columns.shape[1], np.float32), found.shape[1] - 1
    for row in range(len(queries)):
        distances[:] = 0
        for feature in range(len(columns)):
            value, column = queries[row, feature], columns[feature]
            for known in range(len(distances)):
                distances[known] += (column[known] - value) ** 2
        worst = squares[row, last]
        for known in range(len(distances)):
            if distances[known] < worst:
                place = last
                while place and squares[row, place - 1] > distances[known]:
                    squares[row, place], found[row, place] = squares[row, place - 1], found[row, place - 1]
                    place -= 1
                squares[row, place], found[row, place] = distances[known], known
                worst = squares[row, last]


def nearest(queries: Floats, known: Floats, count: int) -> tuple[Ints, Floats]:
    """For each query, the `count` nearest rows of `known` and their distances, nearest first."""
    if queries.shape[1] != known.shape[1] or not len(known):
        raise ValueError("the hits to compare have different features")
    shape = len(queries), min(count, len(known))
    found, squares = np.zeros(shape, np.int64), np.full(shape, np.finfo(np.float32).max, np.float32)
    _search(
        np.ascontiguousarray(queries, np.float32), np.ascontiguousarray(known.T, np.float32), found, squares
    )
    return found, np.sqrt(squares)


def fit(examples: Examples, tuning: Tuning, progress: Progress) -> Fitted:
    kept = examples.take(at_most(examples.classes, _MOST_HITS))
    return Fitted({"features": kept.features.astype(np.float32), "classes": kept.classes.astype(np.int16)})


def scores(fitted: Fitted, features: Floats, lengths: Ints) -> Floats:
    """A vote counts for more the nearer it is, and the rarer its class was among the labelled hits."""
    classes = fitted.arrays["classes"]
    found, distances = nearest(features, fitted.arrays["features"], NEIGHBOURS)
    weights = balancing_weights(classes)[found] / (distances + 1e-6)
    votes = np.zeros((len(features), classes.max() + 1))
    for label, weight in zip(classes[found].T, weights.T, strict=True):
        votes[np.arange(len(features)), label] += weight
    return np.log(votes / votes.sum(axis=1, keepdims=True) + 0.01)
