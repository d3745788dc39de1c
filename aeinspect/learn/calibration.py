"""Turning a classifier's scores into probabilities that come true as often as they say."""

import numpy as np

from aeinspect.learn.validation import at_most, balancing_weights
from aeinspect.survey.arrays import Floats, Ints

_MOST_HITS = 10_000


def softmax(scores: Floats, sharpness: float = 1.0) -> Floats:
    odds = np.exp(sharpness * (scores - scores.max(axis=1, keepdims=True)))
    return odds / odds.sum(axis=1, keepdims=True)


def sharpened(probabilities: Floats, sharpness: float) -> Floats:
    return softmax(logarithm(probabilities), sharpness)


def logarithm(probabilities: Floats) -> Floats:
    return np.log(probabilities + 1e-9)


def fit_sharpness(scores: Floats, classes: Ints) -> float:
    """The factor on held-out scores at which the mean confidence equals the accuracy.

    One error is added, so that a faultless test of few hits does not teach certainty.
    """
    rows = at_most(classes, _MOST_HITS)
    if not len(rows):
        return 1.0
    scores, classes = scores[rows], classes[rows]
    weights = balancing_weights(classes)
    accuracy = (weights @ (scores.argmax(axis=1) == classes) + 1) / (len(classes) + 2)
    low, high = -12.0, 6.0
    for _ in range(20):
        middle = (low + high) / 2
        confidence = weights @ softmax(scores, 2**middle).max(axis=1) / len(classes)
        low, high = (middle, high) if confidence < accuracy else (low, middle)
    return 2**middle


def squared_error(probabilities: Floats, classes: Ints) -> float:
    """Brier's score, with every class counting alike."""
    misses = probabilities - np.eye(probabilities.shape[1])[classes]
    return float(balancing_weights(classes) @ np.square(misses).sum(axis=1) / len(classes))
