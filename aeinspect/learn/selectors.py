"""Ways of ranking features by how well they tell classes apart."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.errors import InputError

_MOST_BINS = 10
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Ranking:
    """`order` lists the features best first. `scores` has one for each feature; the best has 1, or all 0."""

    order: Ints
    scores: Floats


def _by_score(scores: Floats) -> Ranking:
    return Ranking(np.argsort(-scores, kind="stable"), scores)


def _mean_distance(values: Floats) -> Floats:
    """Over all pairs of rows, for each column. Sorted, each value's weight is how many it exceeds, net."""
    count = len(values)
    return (2 * np.arange(count) - count + 1) @ np.sort(values, axis=0) / (count * (count - 1) / 2)


def _unevenness(distances: Floats) -> Floats:
    """Each column's largest over its smallest, as a share of the most uneven column's.

    A column with a zero counts as the most uneven, and does not set the scale for the others.
    """
    smallest, largest = distances.min(axis=0), distances.max(axis=0)
    defined = smallest > _ROUNDING
    ratio = largest[defined] / smallest[defined]
    shares = np.ones(len(defined))
    shares[defined] = ratio / ratio.max(initial=1)
    return shares


def _distance_evaluation(features: Floats, classes: Ints, _seed: int) -> Ranking:
    scaled = (features - features.min(axis=0)) / np.ptp(features, axis=0)
    members = [scaled[classes == each] for each in range(classes.max() + 1)]
    within = np.array([_mean_distance(rows) for rows in members if len(rows) > 1] or [scaled[0] * 0])
    means = np.array([rows.mean(axis=0) for rows in members])
    first, second = np.triu_indices(len(means), 1)
    between = np.abs(means[first] - means[second])
    spread = within.mean(axis=0)
    scores = (
        between.mean(axis=0) / np.maximum(spread, _ROUNDING) / (_unevenness(within) + _unevenness(between))
    )
    # A feature with one value for each class is perfect: it comes first, without dwarfing the other scores.
    perfect = spread <= _ROUNDING
    scores[perfect] = 2 * scores[~perfect].max(initial=_ROUNDING)
    return _by_score(scores)


def _binned(features: Floats) -> list[Ints]:
    """Each feature in bins of about equal counts, few enough to fill a table of two features."""
    count = int(np.clip(np.sqrt(len(features) / 5), 2, _MOST_BINS))
    binned: list[Ints] = []
    for values in features.T:
        _, index, seen = np.unique(values, return_inverse=True, return_counts=True)
        middle = (np.cumsum(seen) - seen / 2) / len(values)
        binned.append(np.unique((middle * count).astype(np.int64), return_inverse=True)[1][index])
    return binned


def _counts(first: Ints, second: Ints) -> tuple[Floats, Floats]:
    """How often each pair of values occurs, and how often it would if the two were independent."""
    rows, columns = first.max() + 1, second.max() + 1
    seen = np.bincount(first * columns + second, minlength=rows * columns).reshape(rows, columns)
    return seen.astype(float), np.outer(seen.sum(axis=1), seen.sum(axis=0)) / len(first)


def _information(first: Ints, second: Ints) -> float:
    seen, expected = _counts(first, second)
    occurs = seen > 0
    return float(seen[occurs] @ np.log(seen[occurs] / expected[occurs]) / len(first))


def _relevance_less_redundancy(features: Floats, classes: Ints, _seed: int) -> Ranking:
    binned = _binned(features)
    relevance = np.array([_information(values, classes) for values in binned])
    redundancy, left = np.zeros(len(binned)), list(range(len(binned)))
    order: list[int] = []
    while left:
        merit = relevance[left] - redundancy[left] / max(1, len(order))
        order.append(left.pop(int(merit.argmax())))
        redundancy[left] += [_information(binned[other], binned[order[-1]]) for other in left]
    return Ranking(np.array(order), relevance)


def _chi_square(features: Floats, classes: Ints, _seed: int) -> Ranking:
    tables = [_counts(values, classes) for values in _binned(features)]
    return _by_score(np.array([((seen - expected) ** 2 / expected).sum() for seen, expected in tables]))


def _at_random(features: Floats, _classes: Ints, seed: int) -> Ranking:
    return _by_score(np.random.default_rng(seed).random(features.shape[1:]))


@dataclass(frozen=True)
class Selector:
    """`rank` gets features that vary, and at least two classes numbered from 0 without a gap."""

    title: str
    rank: Callable[[Floats, Ints, int], Ranking]


SELECTORS = {
    "ide": Selector("Improved distance evaluation (IDE)", _distance_evaluation),
    "mrmr": Selector("Most relevance, least redundancy (mRMR)", _relevance_less_redundancy),
    "chi-square": Selector("Chi-square", _chi_square),
    "random": Selector("Random", _at_random),
}


def rank(name: str, features: Floats, classes: Ints, seed: int = 0) -> Ranking:
    """Constant features come last with a score of 0, and change nothing for the others."""
    if name not in SELECTORS:
        raise InputError(f'There is no selector "{name}". Choose one of: {", ".join(SELECTORS)}.')
    present, numbered = np.unique(classes, return_inverse=True)
    varies = (np.ptp(features, axis=0) > 0) & (len(present) > 1)
    useful, scores = np.flatnonzero(varies), np.zeros(len(varies))
    if len(useful):
        ranking = SELECTORS[name].rank(features[:, useful].astype(float), numbered, seed)
        scores[useful] = np.maximum(ranking.scores, 0) / max(ranking.scores.max(), _ROUNDING)
        useful = useful[ranking.order]
    return Ranking(np.concatenate([useful, np.flatnonzero(~varies)]), scores)
