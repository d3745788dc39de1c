from itertools import product

import numpy as np
import pytest
from scipy.optimize import check_grad
from scipy.special import logsumexp

from aeinspect.learn import chain, crf, hmm
from aeinspect.learn.classifier import Fitted
from aeinspect.learn.interleaving import evenly_interleaved, interleaved
from aeinspect.survey.progress import SILENT


def every_path(emitted, transitions):
    paths = np.array(list(product(range(len(transitions)), repeat=len(emitted))))
    weights = emitted[np.arange(len(emitted)), paths].sum(axis=1)
    return paths, weights + transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)


@pytest.mark.parametrize(("states", "scale"), [(2, 1), (3, 0.3), (4, 25)])
def test_inference_against_enumeration(states, scale):
    rng, lengths = np.random.default_rng(states), np.array([5, 1, 0, 2, 6])
    emitted, transitions = rng.normal(0, scale, (14, states)), rng.normal(0, scale, (states, states))
    chances, best, pairs, log_total = [], [], np.zeros((states, states)), 0
    for run in filter(len, np.split(emitted, np.cumsum(lengths))):
        paths, weights = every_path(run, transitions)
        chance = np.exp(weights - logsumexp(weights))
        log_total += logsumexp(weights)
        np.add.at(pairs, (paths[:, :-1], paths[:, 1:]), chance[:, None])
        chances += [np.bincount(column, chance) for column in paths.T]
        best += [[weights[column == s].max() - weights.max() for s in range(states)] for column in paths.T]
    for found, expected in zip(
        chain.marginals(emitted, transitions, lengths), (np.array(chances), pairs, log_total), strict=True
    ):
        assert found == pytest.approx(expected, abs=1e-9)
    assert chain.best_paths(emitted, transitions, lengths) == pytest.approx(np.array(best), abs=1e-9)


def test_the_crf_predicts_the_best_of_all_paths():
    rng = np.random.default_rng(0)
    features, table, transitions = rng.random((7, 2)), rng.normal(size=(2, 101, 3)), rng.normal(0, 2, (3, 3))
    edges = np.tile(np.arange(1, 101) / 101, (2, 1))
    levels = (features * 101).astype(int)
    paths, weights = every_path(table[0, levels[:, 0]] + table[1, levels[:, 1]], transitions)
    fitted = Fitted({"edges": edges, "table": table, "transitions": transitions})
    assert (
        crf.scores(fitted, features, np.array([7])).argmax(axis=1).tolist()
        == paths[weights.argmax()].tolist()
    )


def test_the_crf_likelihood_sums_to_one_and_has_the_right_gradient():
    rng = np.random.default_rng(0)
    symbols, weights = rng.integers(101, size=(4, 2), dtype=np.uint8), rng.normal(size=3 * (3 + 2 * 11))
    losses = [crf.loss_of(symbols, np.array(path), 3) for path in product(range(3), repeat=4)]
    assert sum(np.exp(-loss(weights)[0]) for loss in losses) == pytest.approx(1)
    assert check_grad(lambda w: losses[47](w)[0], lambda w: losses[47](w)[1], weights) < 1e-5


def test_baum_welch_finds_a_cycle():
    rng = np.random.default_rng(0)
    symbols = (np.arange(900)[:, None] % 3 * 3 + rng.integers(2, size=(900, 1))).astype(np.uint8)
    table, transitions, _ = hmm.baum_welch(symbols, rng, SILENT)
    log_total = chain.marginals(chain.emissions(table, symbols), transitions, np.array([900]))[2]
    # Knowing the cycle leaves one of two symbols to guess; not knowing it, one of six.
    assert -log_total / 900 == pytest.approx(np.log(2), abs=0.1)


def test_interleaving_mixes_events_but_keeps_each_in_order():
    classes, events = np.repeat([0, 1], [400, 2000]), np.arange(2400) // 4
    order = interleaved(classes, events)
    place = np.argsort(order).reshape(-1, 4)
    assert sorted(order) == list(range(2400))
    assert (np.diff(place) > 0).all()
    assert 0.5 < np.mean(np.ptp(place, axis=1) == 3) < 0.9
    assert np.mean(classes[order[:1200]]) == pytest.approx(5 / 6, abs=0.05)
    assert np.bincount(classes[evenly_interleaved(classes, events, 3000, 0)]).tolist() == [1500, 1500]
