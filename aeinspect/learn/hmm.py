"""A hidden Markov model for each class, joined into one chain so that a mixed stream can be decoded."""

import numpy as np

from aeinspect.learn import chain
from aeinspect.learn.classifier import Examples, Fitted, Tuning
from aeinspect.learn.interleaving import evenly_interleaved, succession
from aeinspect.survey.arrays import Array, Floats, Ints
from aeinspect.survey.progress import Progress

STATES = 6
SYMBOLS = 8
_PRIOR_COUNT = 0.5
_MOST_HITS_A_CLASS = 4_000
_TOLERANCE = 1e-4
_MOST_ITERATIONS = 100
# A long run is decoded in pieces, each with enough hits on both sides for the chain to forget its ends.
_PIECE, _MARGIN = 20_000, 200


def _log_shares(counts: Floats) -> Floats:
    return np.log((counts + _PRIOR_COUNT) / (counts + _PRIOR_COUNT).sum(axis=1, keepdims=True))


def baum_welch(symbols: Array, rng: np.random.Generator, progress: Progress) -> tuple[Floats, Floats, Floats]:
    """One class's log emission table, its log transitions, and the share of its hits in each state."""
    # Each state starts with the hits nearest to one of them, and states that start alike never part.
    distinct = rng.permutation(np.unique(symbols, axis=0))
    seeds = distinct[np.arange(STATES) % len(distinct)].astype(float)
    states = np.eye(STATES)[np.abs(symbols[:, None] - seeds).sum(axis=2).argmin(axis=1)]
    pairs, before = states[:-1].T @ states[1:], -np.inf
    for _ in progress.over(range(_MOST_ITERATIONS)):
        table, transitions = _log_shares(chain.tally(symbols, states, SYMBOLS)), _log_shares(pairs)
        emitted = chain.emissions(table, symbols)
        states, pairs, log_total = chain.marginals(emitted, transitions, np.array([len(symbols)]))
        if log_total - before < _TOLERANCE * abs(log_total):
            break
        before = log_total
    return table, transitions, np.exp(_log_shares(states.sum(axis=0)[None])[0])


def fit(examples: Examples, tuning: Tuning, progress: Progress) -> Fitted:
    rng, count = np.random.default_rng(tuning.seed), examples.class_count
    mixed = evenly_interleaved(examples.classes, examples.events, count * _MOST_HITS_A_CLASS, tuning.seed)
    edges = chain.quantile_edges(examples.features[mixed], SYMBOLS)
    models = []
    for label in range(count):
        rows = np.unique(mixed[examples.classes[mixed] == label])
        symbols = chain.quantised(examples.features[rows], edges)
        models.append(baum_welch(symbols, rng, progress.part(label / count, (label + 1) / count)))
    tables, within, entries = zip(*models, strict=True)
    switches = succession(examples.classes[mixed], count)
    steps = np.block(
        [
            [
                switches[old, new]
                * (np.exp(within[old]) if old == new else np.tile(entries[new], (STATES, 1)))
                for new in range(count)
            ]
            for old in range(count)
        ]
    )
    return Fitted({"edges": edges, "table": np.concatenate(tables, axis=2), "transitions": np.log(steps)})


def scores(fitted: Fitted, features: Floats, lengths: Ints) -> Floats:
    table, transitions = fitted.arrays["table"], fitted.arrays["transitions"]
    symbols, ends = chain.quantised(features, fitted.arrays["edges"]), np.cumsum(lengths)
    chances = np.empty((len(features), len(transitions) // STATES))
    for start in range(0, len(features), _PIECE):
        first, last = max(0, start - _MARGIN), min(len(features), start + _PIECE + _MARGIN)
        runs = np.diff(np.r_[first, np.clip(ends, first, last)])
        states = chain.marginals(chain.emissions(table, symbols[first:last]), transitions, runs)[0]
        by_class = states.reshape(last - first, -1, STATES).sum(axis=2)
        chances[start : start + _PIECE] = by_class[start - first :][:_PIECE]
    return np.log(chances + 1e-12)
