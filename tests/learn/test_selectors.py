from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

from aeinspect.learn.selectors import SELECTORS, rank

INFORMED = sorted(SELECTORS.keys() - {"random"})


def graded(count=600, seed=0):
    """Features that tell three classes apart less and less well, in units of any size."""
    rng = np.random.default_rng(seed)
    classes = np.arange(count) % 3
    features = classes[:, None] * [3, 1.5, 0.7, 0, 0] + rng.normal(size=(count, 5))
    return features * [1e-12, 1, 1e9, 1, 1e-3], classes


def deciles(values):
    return np.argsort(np.argsort(values)) * 10 // len(values)


def test_ide_against_every_pair():
    features, classes = graded(90)
    scaled = (features - features.min(0)) / np.ptp(features, axis=0)
    within = np.array([[pdist(f[classes == c, None]).mean() for c in range(3)] for f in scaled.T])
    between = np.array(
        [
            [abs(f[classes == a].mean() - f[classes == b].mean()) for a, b in combinations(range(3), 2)]
            for f in scaled.T
        ]
    )
    v_w, v_b = within.max(1) / within.min(1), between.max(1) / between.min(1)
    expected = between.mean(1) / within.mean(1) / (v_w / v_w.max() + v_b / v_b.max())
    assert rank("ide", features, classes).scores == pytest.approx(expected / expected.max())


def test_chi_square_and_relevance_against_scipy_and_scikit_learn():
    features, classes = graded()
    tables = [np.histogram2d(deciles(values), classes, (10, 3))[0] for values in features.T]
    chi = np.array([chi2_contingency(table).statistic for table in tables])
    information = np.array([mutual_info_score(deciles(values), classes) for values in features.T])
    assert rank("chi-square", features, classes).scores == pytest.approx(chi / chi.max())
    assert rank("mrmr", features, classes).scores == pytest.approx(information / information.max())


def test_mrmr_passes_over_a_copy():
    rng = np.random.default_rng(0)
    classes = np.arange(800) % 4
    first, second = classes // 2 * 4 + rng.normal(size=800), classes % 2 * 2 + rng.normal(size=800)
    features = np.column_stack([first, np.exp(first), second])
    assert rank("chi-square", features, classes).order.tolist() == [0, 1, 2]
    assert rank("mrmr", features, classes).order.tolist() == [0, 2, 1]


@pytest.mark.parametrize("name", SELECTORS)
def test_a_constant_feature_comes_last_and_changes_nothing(name):
    features, classes = graded()
    plain, padded = rank(name, features, classes), rank(name, np.c_[np.full(600, 7.0), features], classes)
    assert padded.order.tolist() == [*plain.order + 1, 0]
    assert padded.scores == pytest.approx([0, *plain.scores])


@pytest.mark.parametrize("name", INFORMED)
def test_zero_spreads_and_thin_classes(name):
    features, classes = graded()
    assert rank(name, features, classes).order[0] == 0
    awkward = np.c_[features, classes, np.where(classes == 0, 0, features[:, 3])]
    assert rank(name, awkward, classes).order[0] == 5
    for rows in ([0, 1, 2], [0, 2, 3], [0, 3]):
        ranking = rank(name, awkward[rows], classes[rows])
        assert np.isfinite(ranking.scores).all()
        assert sorted(ranking.order) == list(range(7))


def test_random_goes_by_its_seed():
    features, classes = graded()
    orders = [rank("random", features, classes, seed).order.tolist() for seed in (1, 1, 2)]
    assert orders[0] == orders[1] != orders[2]
