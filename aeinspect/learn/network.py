"""A back-propagation network: one hidden layer of tanh nodes, trained by gradient descent hit by hit."""

import numpy as np

from aeinspect.learn.classifier import Examples, Fitted, Tuning
from aeinspect.learn.validation import balancing_weights
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.compiled import kernel
from aeinspect.survey.progress import Progress

_HIDDEN_NODES = 14
_RATE = 0.01
_EPOCHS = 100
_STEPS = (20_000, 1_000_000)
_ROUNDS = 20
# Standardised features are cut off here, so that one wild hit cannot throw the weights.
_LIMIT = 6.0


@kernel(fastmath={"reassoc", "contract", "nsz"})
def descend(inputs: Floats, classes: Ints, rows: Ints, first: Floats, second: Floats, rate: float) -> None:
    """A step down the cross-entropy for each of `rows`. The last column of each layer is its bias."""
    nodes = len(first)
    hidden, error = np.ones(nodes + 1), np.empty(len(second))
    for row in rows:
        for node in range(nodes):
            total = 0.0
            for feature in range(inputs.shape[1]):
                total += first[node, feature] * inputs[row, feature]
            hidden[node] = 1 - 2 / (np.exp(2 * total) + 1)
        exponentials = 0.0
        for label in range(len(second)):
            total = 0.0
            for node in range(nodes + 1):
                total += second[label, node] * hidden[node]
            error[label] = np.exp(total)
            exponentials += error[label]
        for label in range(len(second)):
            error[label] = rate * (error[label] / exponentials - (label == classes[row]))
        for node in range(nodes + 1):
            blame = 0.0
            for label in range(len(second)):
                blame += error[label] * second[label, node]
                second[label, node] -= error[label] * hidden[node]
            if node < nodes:
                blame *= 1 - hidden[node] ** 2
                for feature in range(inputs.shape[1]):
                    first[node, feature] -= blame * inputs[row, feature]


def _with_bias(values: Floats) -> Floats:
    return np.hstack([np.clip(values, -_LIMIT, _LIMIT), np.ones((len(values), 1))])


def fit(examples: Examples, tuning: Tuning, progress: Progress) -> Fitted:
    rng, inputs = np.random.default_rng(tuning.seed), np.ascontiguousarray(_with_bias(examples.features))
    first = rng.normal(0, inputs.shape[1] ** -0.5, (_HIDDEN_NODES, inputs.shape[1]))
    second = rng.normal(0, _HIDDEN_NODES**-0.5, (examples.class_count, _HIDDEN_NODES + 1))
    steps = int(np.clip(_EPOCHS * len(inputs), *_STEPS)) // _ROUNDS
    classes, chances = examples.classes.astype(np.int64), balancing_weights(examples.classes) / len(inputs)
    for done in progress.over(range(_ROUNDS)):
        # The rate falls away over the last half, so that the result does not hang on the last few hits.
        rate = _RATE * min(1, 2 * (1 - done / _ROUNDS))
        descend(inputs, classes, rng.choice(len(inputs), steps, p=chances), first, second, rate)
    return Fitted({"first": first, "second": second})


def scores(fitted: Fitted, features: Floats, lengths: Ints) -> Floats:
    hidden = np.tanh(_with_bias(features) @ fitted.arrays["first"].T)
    return _with_bias(hidden) @ fitted.arrays["second"].T
