"""The moments at which the hit rate changes."""

import numpy as np

from aeinspect.survey.arrays import Floats, Ints

_MOST_BINS = 1000
_SHORTEST_BIN_S = 0.5


def rate_changes(times_s: Floats, start_s: float, end_s: float, strictness: float = 1.0) -> Floats:
    """Edges of the periods of steady rate, `start_s` and `end_s` included. `times_s` is sorted.

    The best Poisson partition of binned counts, at a price for each edge that `strictness` multiplies.
    """
    bins = min(_MOST_BINS, int((end_s - start_s) / _SHORTEST_BIN_S))
    if bins < 4 or len(times_s) < 10:
        return np.array([start_s, end_s])
    grid = np.linspace(start_s, end_s, bins + 1)
    cumulative = np.searchsorted(times_s, grid)
    price = strictness * 1.5 * np.log(bins) * _dispersion(np.diff(cumulative))
    best, previous = np.zeros(bins + 1), np.zeros(bins + 1, int)
    for end in range(1, bins + 1):
        scores = best[:end] + _fit(cumulative[end] - cumulative[:end], grid[end] - grid[:end]) - price
        previous[end] = scores.argmax()
        best[end] = scores[previous[end]]
    chosen = [bins]
    while chosen[-1]:
        chosen.append(previous[chosen[-1]])
    edges = grid[chosen[::-1]]
    for index in range(1, len(edges) - 1):
        edges[index] = _sharpened(
            times_s, edges[index - 1], edges[index], edges[index + 1], grid[1] - grid[0]
        )
    return edges


def _fit(counts: Ints, durations_s: Floats) -> Floats:
    return np.asarray(counts * np.log(np.maximum(counts, 1) / durations_s), np.float64)


def _dispersion(counts: Ints) -> float:
    """Variance over mean, which is well above 1 because one event is heard on many channels."""
    total = counts[1:] + counts[:-1]
    ratios = np.diff(counts)[total > 0] ** 2 / total[total > 0]
    # The largest ratios are the changes themselves.
    return max(1.0, float(np.minimum(ratios, np.quantile(ratios, 0.97)).mean())) if len(ratios) else 1.0


def _sharpened(times_s: Floats, before_s: float, edge_s: float, after_s: float, bin_s: float) -> float:
    """The likeliest moment of the change within a bin of `edge_s`."""
    moments = edge_s + np.linspace(-0.9, 0.9, 91) * min(bin_s, edge_s - before_s, after_s - edge_s)
    first, last = np.searchsorted(times_s, [before_s, after_s])
    split = np.searchsorted(times_s, moments)
    return float(
        moments[(_fit(split - first, moments - before_s) + _fit(last - split, after_s - moments)).argmax()]
    )
