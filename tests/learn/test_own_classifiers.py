"""The SVM, the forest and the linear discriminant, against scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.svm import SVC

from aeinspect.learn import forest, linear, svm
from aeinspect.learn.classifier import Examples, Fitted, Tuning
from aeinspect.learn.growing import grow
from aeinspect.learn.scaling import fit_scaling
from aeinspect.learn.tree import tree_of
from aeinspect.survey.progress import SILENT


def examples_of(count=240, classes=4, **options):
    features, labels = make_classification(
        count, 8, n_informative=5, n_classes=classes, random_state=1, **options
    )
    return Examples(
        fit_scaling(features).apply(features), labels, classes, np.arange(count), np.arange(count) % 5
    )


@pytest.mark.parametrize(("c", "gamma"), [(0.2, 0.02), (10, 0.1), (500, 0.05), (3, 2.0)])
def test_svm_decisions_are_those_of_libsvm(c, gamma):
    examples = examples_of(weights=[0.5, 0.3, 0.1, 0.1])
    oracle = SVC(C=c, gamma=gamma, class_weight="balanced", decision_function_shape="ovo", tol=1e-5)
    oracle.fit(examples.features, examples.classes)
    queries, fitted = examples.features + 0.3, svm.fit_with(examples, c, gamma)
    assert svm.decisions(fitted, queries) == pytest.approx(oracle.decision_function(queries), abs=0.02)
    assert (svm.scores(fitted, queries, None).argmax(axis=1) == oracle.predict(queries)).mean() > 0.9


def test_the_search_reports_the_accuracy_that_a_plain_loop_finds():
    examples, curve = examples_of(), []
    found = svm.search(examples, Tuning(iterations=5, on_fitness=curve.append))

    def plain(c, gamma):
        oracle = SVC(C=c, gamma=gamma, class_weight="balanced")
        return cross_val_score(
            oracle, examples.features, examples.classes, cv=PredefinedSplit(examples.folds)
        ).mean()

    assert curve == pytest.approx(found.curve) and len(curve) == 5 and curve == sorted(curve)
    assert curve[-1] == pytest.approx(plain(found.c, found.gamma), abs=0.02)
    assert curve[-1] >= max(plain(c, gamma) for c in (1, 10, 100) for gamma in (0.01, 0.1, 1)) - 0.02


def test_giving_up_on_a_candidate_never_hides_a_better_one():
    positions = np.random.default_rng(0).uniform(-5, 5, (12, 2))
    exact = svm.CrossValidation(examples_of())(positions, np.full(12, np.inf))
    bar, validation = np.median(exact), svm.CrossValidation(examples_of())
    hurried = validation(positions, np.full(12, bar))
    assert ((hurried < bar) == (exact < bar)).all() and (hurried < exact).any()
    assert (validation(positions, np.full(12, np.inf)) == exact).all()


def test_svm_copes_with_identical_hits_of_different_classes():
    examples = examples_of(60, 2)
    fitted = svm.fit(
        replace(examples, features=np.zeros_like(examples.features)), Tuning(iterations=1), SILENT
    )
    assert np.isfinite(svm.scores(fitted, examples.features, None)).all()


def test_packed_trees_give_the_probabilities_of_scikit_learn():
    examples = examples_of()
    oracle = ExtraTreesClassifier(15, min_samples_leaf=2, random_state=0).fit(
        examples.features, examples.classes
    )
    fitted = forest.packed([tree_of(each) for each in oracle.estimators_])
    queries = examples.features + 0.2
    assert forest.shares(fitted, queries) == pytest.approx(oracle.predict_proba(queries), abs=1e-6)


@pytest.mark.parametrize("features", [6, 30])
def test_the_forest_is_as_accurate_as_scikit_learns(features):
    values, classes = make_classification(
        3000, features, n_informative=4, n_classes=3, weights=[0.6, 0.3], random_state=0
    )
    training = Examples(values[:1000].astype(np.float32), classes[:1000], 3, *np.zeros((2, 1000), int))
    shares = forest.shares(forest.fit(training, Tuning(), SILENT), values[1000:])
    oracle = ExtraTreesClassifier(60, class_weight="balanced", random_state=0)
    oracle.fit(training.features, training.classes)
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert (shares.argmax(axis=1) == classes[1000:]).mean() > oracle.score(
        values[1000:], classes[1000:]
    ) - 0.02


@pytest.mark.parametrize("least", [1, 7])
def test_a_grown_tree_has_the_shares_of_the_hits_that_reach_each_leaf(least):
    columns, sizes = (
        np.random.default_rng(0).integers(6, size=(3, 300)).astype(np.float32),
        np.array([50, 250]),
    )
    tree, reached = grow(columns, sizes, least, 2, 0), np.zeros(300, int)
    for hit, values in enumerate(columns.T):
        while tree.feature[node := reached[hit]] >= 0:
            reached[hit] = (
                node + 1 if values[tree.feature[node]] <= tree.threshold[node] else tree.second[node]
            )
    counts = np.array([np.bincount(own, minlength=len(tree.feature)) for own in np.split(reached, [50])]).T
    counts = counts[tree.feature < 0]
    assert len(counts) > 10
    assert counts.sum(axis=1).min() >= least
    assert tree.shares == pytest.approx(counts / sizes / (counts / sizes).sum(axis=1, keepdims=True))


def test_damaged_trees_raise_and_do_not_hang():
    examples = examples_of()
    arrays = forest.fit(examples, Tuning(), SILENT).arrays
    with pytest.raises(IndexError):
        forest.shares(
            Fitted(arrays | {"feature": abs(arrays["feature"]), "second": 0 * arrays["second"]}),
            examples.features,
        )


def test_linear_discriminant_agrees_with_scikit_learn():
    examples = examples_of(1000, n_redundant=0)
    oracle = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.05, priors=[0.25] * 4)
    own = linear.scores(linear.fit(examples, Tuning(), SILENT), examples.features, None).argmax(axis=1)
    assert (own == oracle.fit(examples.features, examples.classes).predict(examples.features)).mean() > 0.99


def test_a_missing_feature_is_estimated_from_the_others():
    first = np.random.default_rng(0).normal(size=500)
    features = np.column_stack([first, 3 - 2 * first, np.full(500, 7.0)])
    scaling = fit_scaling(features)
    lacking = np.where([False, True, False], np.nan, features)
    assert scaling.apply(lacking) == pytest.approx(scaling.apply(features), abs=0.15)
