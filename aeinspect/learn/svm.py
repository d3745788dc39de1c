"""A support vector machine with a Gaussian kernel, whose C and gamma an optimiser finds."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import DTypeLike

from aeinspect.learn import smo
from aeinspect.learn.classifier import Examples, Fitted, Tuning
from aeinspect.learn.optimisers import minimise
from aeinspect.learn.validation import at_most, balancing_weights
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.parallel import parallel_map
from aeinspect.survey.progress import SILENT, Progress

# A position is octaves of C and gamma from the origin, where C is 16 and gamma is 1 / (4 × features).
REACH = np.array([7.0, 6.0])
_STEPS_AN_OCTAVE = 8
_MOST_SEARCH_HITS = 1_200
_ROWS_A_BATCH = 512


@dataclass(frozen=True)
class Search:
    """After each iteration: the best cross-validated accuracy, and the candidates tried by then."""

    c: float
    gamma: float
    curve: Floats
    evaluations: Ints


def parameters(position: Floats, feature_count: int) -> tuple[float, float]:
    return float(16 * 2.0 ** position[0]), float(2.0 ** position[1] / (4 * feature_count))


def squared_distances(first: Floats, second: Floats, precision: DTypeLike = np.float64) -> Floats:
    """As one product of matrices, so that the large result is written only once."""
    first, second = first.astype(precision), second.astype(precision)
    left = np.c_[-2 * first, np.square(first).sum(axis=1), np.ones(len(first), precision)]
    right = np.c_[second, np.ones(len(second), precision), np.square(second).sum(axis=1)]
    return left @ right.T


def _similarity(distances: Floats, gamma: float, precision: DTypeLike = np.float32) -> Floats:
    # The cap keeps float32 clear of its slow subnormal numbers.
    exponents = np.multiply(distances, -gamma, dtype=precision)
    return np.exp(np.clip(exponents, -40, 0, out=exponents), out=exponents)


class CrossValidation:
    """The error of a position, with every class counting alike.

    Distances are worked out once, positions close together share a result, and a candidate is given up
    as soon as its errors so far pass those that it has to beat.
    """

    def __init__(self, examples: Examples, most_hits: int = _MOST_SEARCH_HITS) -> None:
        examples = examples.take(at_most(examples.classes, most_hits))
        self._examples = examples = examples.take(np.argsort(examples.classes, kind="stable"))
        self._distances = squared_distances(examples.features, examples.features).astype(np.float32)
        self._weights = balancing_weights(examples.classes)
        self._folds = [
            (np.flatnonzero(examples.folds != fold), np.flatnonzero(examples.folds == fold))
            for fold in np.unique(examples.folds)
        ]
        self._errors: dict[tuple[float, ...], list[float]] = {}

    def __call__(self, positions: Floats, to_beat: Floats) -> Floats:
        keys = [tuple(position) for position in on_lattice(positions).tolist()]
        bars: dict[tuple[float, ...], float] = {}
        for key, bar in zip(keys, to_beat, strict=True):
            bars[key] = max(bar, bars.get(key, 0.0))
        errors = dict(
            zip(bars, parallel_map(lambda key: self._error(key, bars[key]), list(bars)), strict=True)
        )
        return np.array([errors[key] for key in keys])

    def _error(self, position: tuple[float, ...], to_beat: float) -> float:
        classes, class_count = self._examples.classes, self._examples.class_count
        # Of positions that do equally well, the one nearest the origin generalises best.
        errors = self._errors.setdefault(position, [1e-8 * float(np.square(position).sum())])
        c, gamma = parameters(np.array(position), self._examples.features.shape[1])
        similarity = None
        for training, held in self._folds[len(errors) - 1 :]:
            if sum(errors) >= to_beat:
                break
            similarity = _similarity(self._distances, gamma) if similarity is None else similarity
            starts = np.searchsorted(classes[training], np.arange(class_count + 1))
            bounds = c * len(training) / class_count / np.maximum(np.diff(starts), 1)
            votes = np.zeros((class_count, len(held)))
            smo.vote(similarity, training, starts, bounds, held, votes)
            errors.append(
                float(self._weights[held][votes.argmax(axis=0) != classes[held]].sum() / len(classes))
            )
        return sum(errors)


def on_lattice(positions: Floats) -> Floats:
    return np.rint(positions * _STEPS_AN_OCTAVE) / _STEPS_AN_OCTAVE


def search(
    examples: Examples, tuning: Tuning, progress: Progress = SILENT, validation: CrossValidation | None = None
) -> Search:
    """Searches of the same examples can share one `validation`, and so its results."""
    report = tuning.on_fitness
    best = minimise(
        tuning.optimiser,
        validation or CrossValidation(examples),
        -REACH,
        REACH,
        tuning.population,
        tuning.iterations,
        tuning.evaluations,
        tuning.seed,
        (lambda error: report(1 - error)) if report else None,
        progress,
    )
    c, gamma = parameters(on_lattice(best.position), examples.features.shape[1])
    return Search(c, gamma, 1 - best.curve, best.evaluations)


def fit(examples: Examples, tuning: Tuning, progress: Progress) -> Fitted:
    best = search(examples, tuning, progress.part(0, 0.95))
    return fit_with(examples, best.c, best.gamma, progress.part(0.95, 1))


def fit_with(examples: Examples, c: float, gamma: float, progress: Progress = SILENT) -> Fitted:
    """One machine for each pair of classes, with a column of `multipliers` each."""
    examples = examples.take(at_most(examples.classes, smo.MOST_ROWS))
    examples = examples.take(np.argsort(examples.classes, kind="stable"))
    features, classes = examples.features, examples.classes
    bounds, of_class = c * balancing_weights(classes), range(examples.class_count)
    members = [np.flatnonzero(classes == label) for label in of_class]

    def block(first: int, second: int) -> Floats:
        progress.check()
        between = squared_distances(features[members[first]], features[members[second]], np.float32)
        if first == second:
            np.fill_diagonal(between, 0)
        return _similarity(between, gamma)

    within = [block(label, label) for label in of_class]

    def separate(pair: tuple[int, int]) -> tuple[Floats, float]:
        rows, across = np.r_[members[pair[0]], members[pair[1]]], block(*pair)
        similarity = np.ascontiguousarray(np.block([[within[pair[0]], across], [across.T, within[pair[1]]]]))
        signs = np.where(classes[rows] == pair[0], 1.0, -1.0)
        found, residuals = np.zeros(len(rows)), signs.copy()
        for _ in range(100):
            progress.check()
            bias, is_final = smo.solve(
                similarity, signs * bounds[rows], found, residuals, 2 * len(rows), 1e-3
            )
            if is_final:
                break
        multipliers = np.zeros(len(classes))
        multipliers[rows] = found
        return multipliers, bias

    pairs = list(combinations(of_class, 2))
    columns, biases = zip(*parallel_map(separate, pairs, progress), strict=True)
    multipliers = np.column_stack(columns)
    support = multipliers.any(axis=1)
    return Fitted(
        {"vectors": features[support], "multipliers": multipliers[support], "biases": np.array(biases)},
        {"c": c, "gamma": gamma, "classes": examples.class_count},
    )


def decisions(fitted: Fitted, features: Floats, precision: DTypeLike = np.float64) -> Floats:
    """A column for each pair of classes, positive toward the first of the two.

    Single precision is twice as fast, but its last digits depend on which hits are judged together.
    """
    arrays, found = fitted.arrays, []
    multipliers = arrays["multipliers"].astype(precision)
    for batch in np.split(features, range(_ROWS_A_BATCH, len(features), _ROWS_A_BATCH)):
        distances = squared_distances(batch, arrays["vectors"], precision)
        found.append(_similarity(distances, fitted.settings["gamma"], precision) @ multipliers)
    return np.vstack(found) + arrays["biases"]


def scores(fitted: Fitted, features: Floats, lengths: Ints, precision: DTypeLike = np.float64) -> Floats:
    """A class's log-odds against all the others together, from its margin against each."""
    class_count = int(fitted.settings["classes"])
    odds = np.exp(np.clip(3 * decisions(fitted, features, precision), -30, 30))
    first, second = np.eye(class_count)[np.array(np.triu_indices(class_count, 1))]
    return -np.log(1 + (1 / odds) @ first + odds @ second)
