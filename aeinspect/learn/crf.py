"""A linear-chain conditional random field over hits in time order, decoded by Viterbi's algorithm."""

from collections.abc import Callable

import numpy as np

from aeinspect.learn import chain
from aeinspect.learn.classifier import Examples, Fitted, Tuning
from aeinspect.learn.interleaving import evenly_interleaved
from aeinspect.survey.arrays import Array, Floats, Ints
from aeinspect.survey.progress import Progress

_LEVELS = 101
_KNOTS = 11
# The levels are too sparse for a free weight each, so their weights are interpolated between a few knots.
_SMOOTHING = np.maximum(0, 1 - np.abs(np.linspace(0, _KNOTS - 1, _LEVELS)[:, None] - np.arange(_KNOTS)))
_PRIOR_PRECISION = 0.5
_STREAM_HITS = (2_000, 30_000)
_TOLERANCE = 1e-4
_MOST_ITERATIONS = 200


def _unpacked(weights: Floats, class_count: int) -> tuple[Floats, Floats]:
    transitions, knots = np.split(weights, [class_count**2])
    return _SMOOTHING @ knots.reshape(-1, _KNOTS, class_count), transitions.reshape(class_count, -1)


def loss_of(symbols: Array, classes: Ints, class_count: int) -> Callable[[Floats], tuple[float, Floats]]:
    """The function from the weights to one stream's negative log-likelihood and its gradient."""

    def packed(states: Floats, pairs: Floats) -> Floats:
        return np.append(pairs, _SMOOTHING.T @ chain.tally(symbols, states, _LEVELS))

    truth = np.eye(class_count)[classes]
    seen = packed(truth, truth[:-1].T @ truth[1:])

    def loss(weights: Floats) -> tuple[float, Floats]:
        table, transitions = _unpacked(weights, class_count)
        states, pairs, log_total = chain.marginals(
            chain.emissions(table, symbols), transitions, np.array([len(symbols)])
        )
        return log_total - float(weights @ seen), packed(states, pairs) - seen

    return loss


def fit(examples: Examples, tuning: Tuning, progress: Progress) -> Fitted:
    from scipy.optimize import minimize

    hits, class_count = int(np.clip(2 * len(examples.classes), *_STREAM_HITS)), examples.class_count
    rows = evenly_interleaved(examples.classes, examples.events, hits, tuning.seed)
    edges = chain.quantile_edges(examples.features[rows], _LEVELS)
    loss = loss_of(chain.quantised(examples.features[rows], edges), examples.classes[rows], class_count)
    # Repeating a hit adds no evidence, so it must not weaken the prior.
    precision = _PRIOR_PRECISION * len(rows) / len(np.unique(rows))
    iterations = progress.over(range(_MOST_ITERATIONS + 1))

    def penalised(weights: Floats) -> tuple[float, Floats]:
        value, gradient = loss(weights)
        return value + precision / 2 * float(weights @ weights), gradient + precision * weights

    found = minimize(
        penalised,
        np.zeros(class_count * (class_count + len(edges) * _KNOTS)),
        jac=True,
        method="L-BFGS-B",
        callback=lambda _: next(iterations),
        options={"ftol": _TOLERANCE, "maxiter": _MOST_ITERATIONS},
    )
    table, transitions = _unpacked(found.x, class_count)
    return Fitted({"edges": edges, "table": table, "transitions": transitions})


def scores(fitted: Fitted, features: Floats, lengths: Ints) -> Floats:
    emitted = chain.emissions(fitted.arrays["table"], chain.quantised(features, fitted.arrays["edges"]))
    return chain.best_paths(emitted, fitted.arrays["transitions"], lengths)
