"""Inference on a chain of hidden states that emit quantised features, for the CRF and the HMM.

A path's log weight is the sum of `table[feature, symbol, state]` over its hits' features, and of
`transitions[state, next state]` over its steps. Rows are runs of the given `lengths`, end to end.
"""

import numpy as np

from aeinspect.survey.arrays import Array, Floats, Ints
from aeinspect.survey.compiled import kernel


def quantile_edges(features: Floats, levels: int) -> Floats:
    """For each feature, the bounds between levels that hold equal numbers of these hits."""
    return np.quantile(features, np.arange(1, levels) / levels, axis=0).T.copy()


def quantised(features: Floats, edges: Floats) -> Array:
    """A value that fills several levels, as a small count does, gets the middle one of them."""
    symbols = np.empty(features.shape, np.uint8)
    for column, (values, bounds) in enumerate(zip(features.T, edges, strict=True)):
        symbols[:, column] = (np.searchsorted(bounds, values) + np.searchsorted(bounds, values, "right")) // 2
    return symbols


def emissions(table: Floats, symbols: Array) -> Floats:
    """Each hit's log weight in each state."""
    return sum((own.take(column, axis=0) for own, column in zip(table, symbols.T, strict=True)), np.zeros(1))


@kernel()
def tally(symbols: Array, weights: Floats, levels: int) -> Floats:
    """The sum of each state's weights over the hits that show each symbol, in the shape of a table."""
    totals = np.zeros((symbols.shape[1], levels, weights.shape[1]))
    for hit in range(len(symbols)):
        for feature in range(symbols.shape[1]):
            symbol = symbols[hit, feature]
            for state in range(weights.shape[1]):
                totals[feature, symbol, state] += weights[hit, state]
    return totals


@kernel(fastmath={"reassoc", "contract", "nsz"})
def _forward_backward(emitted: Floats, step: Floats, lengths: Ints, chances: Floats, pairs: Floats) -> float:
    states, end, log_total = len(step), 0, 0.0
    behind, ahead = np.empty(states), np.empty(states)
    for length in lengths:
        start, end = end, end + length
        for hit in range(start, end):
            for state in range(states):
                ahead[state] = hit == start
            if hit > start:
                for before in range(states):
                    for state in range(states):
                        ahead[state] += chances[hit - 1, before] * step[before, state]
            total = 0.0
            for state in range(states):
                total += ahead[state] * emitted[hit, state]
            for state in range(states):
                emitted[hit, state] /= total
                chances[hit, state] = ahead[state] * emitted[hit, state]
            log_total += np.log(total)
        behind[:] = 1
        for hit in range(end - 1, start, -1):
            for state in range(states):
                ahead[state] = behind[state] * emitted[hit, state]
            for before in range(states):
                total, forward = 0.0, chances[hit - 1, before]
                for state in range(states):
                    total += step[before, state] * ahead[state]
                    pairs[before, state] += forward * ahead[state]
                behind[before] = total
                chances[hit - 1, before] = forward * total
    return log_total


def marginals(emitted: Floats, transitions: Floats, lengths: Ints) -> tuple[Floats, Floats, float]:
    """Each hit's chance of each state, the expected count of each step, and the log weight of all paths."""
    _check_shapes(emitted, transitions, lengths)
    largest, heaviest = emitted.max(axis=1, keepdims=True), transitions.max()
    step = np.exp(np.maximum(transitions - heaviest, -200))
    chances, pairs = np.empty(emitted.shape), np.zeros(step.shape)
    log_total = _forward_backward(np.exp(emitted - largest), step, lengths.astype(np.int64), chances, pairs)
    return chances, pairs * step, log_total + largest.sum() + heaviest * np.maximum(lengths - 1, 0).sum()


@kernel()
def _viterbi(emitted: Floats, transitions: Floats, lengths: Ints, best: Floats) -> None:
    states, end = len(transitions), 0
    behind, ahead = np.empty(states), np.empty(states)
    for length in lengths:
        start, end = end, end + length
        for hit in range(start + 1, end):
            for state in range(states):
                reach = -np.inf
                for before in range(states):
                    reach = max(reach, best[hit - 1, before] + transitions[before, state])
                best[hit, state] += reach
        behind[:] = 0
        for hit in range(end - 1, start, -1):
            for state in range(states):
                ahead[state] = behind[state] + emitted[hit, state]
            for before in range(states):
                reach = -np.inf
                for state in range(states):
                    reach = max(reach, transitions[before, state] + ahead[state])
                behind[before] = reach
                best[hit - 1, before] += reach


def best_paths(emitted: Floats, transitions: Floats, lengths: Ints) -> Floats:
    """The log weight of the best path through each state at each hit, less that of the best path of all.

    So the zeros are the Viterbi path, and the rest say by how much each other state lost.
    """
    _check_shapes(emitted, transitions, lengths)
    best = emitted.copy()
    _viterbi(emitted, transitions, lengths.astype(np.int64), best)
    return best - best.max(axis=1, keepdims=True)


def _check_shapes(emitted: Floats, transitions: Floats, lengths: Ints) -> None:
    # The kernels do not check indexes, and a model comes from a file.
    if transitions.shape != (emitted.shape[1],) * 2 or lengths.sum() != len(emitted):
        raise ValueError("the chain's weights do not fit its states or its runs")
