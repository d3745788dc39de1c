import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from aeinspect.learn import hmm, network
from aeinspect.learn.classifier import Examples, Fitted, Tuning, classifier
from aeinspect.store.records import decode, encode
from aeinspect.survey.errors import Cancelled
from aeinspect.survey.progress import SILENT, Progress

NAMES = ("crf", "hmm", "bp", "tree", "knn")


def examples_of(classes, seed=0, gap=3.0, event_hits=1):
    features = np.random.default_rng(seed).normal(size=(len(classes), 4)) + gap * np.eye(4)[classes]
    rows = np.arange(len(classes))
    return Examples(features.astype(np.float32), classes, classes.max() + 1, rows // event_hits, rows % 5)


def scores_of(name, training, features, seed=0):
    fitted = classifier(name).fit(training, Tuning(seed), SILENT)
    return classifier(name).scores(fitted, features, np.array([len(features)]))


WINDOWS = examples_of(np.repeat([0, 1, 2], 150))
MIXED = examples_of(np.random.default_rng(1).integers(3, size=900), seed=1)


@pytest.mark.parametrize("name", NAMES)
def test_learns_from_windows_and_predicts_the_same_once_stored(name):
    found = scores_of(name, WINDOWS, MIXED.features)
    assert np.mean(found.argmax(axis=1) == MIXED.classes) > 0.92
    stored = decode(encode(classifier(name).fit(WINDOWS, Tuning(), SILENT)), Fitted)
    assert np.array_equal(classifier(name).scores(stored, MIXED.features, np.array([900])), found)
    assert classifier(name).scores(stored, MIXED.features[:0], np.array([], int)).shape == (0, 3)


@pytest.mark.parametrize("name", NAMES)
def test_few_hits_constant_features_and_wild_values(name):
    training = examples_of(np.array([0, 1, 1], np.int16))
    training.features[:, 2] = 0
    assert np.isfinite(scores_of(name, training, MIXED.features * 1e30)).all()


@pytest.mark.parametrize("name", NAMES)
def test_a_rare_class_is_not_swamped(name):
    found = scores_of(name, examples_of(np.repeat([0, 1], [60, 3000])), MIXED.features[MIXED.classes == 0])
    assert np.mean(found.argmax(axis=1) == 0) > 0.85


@pytest.mark.parametrize("name", ["crf", "hmm"])
def test_a_sequence_model_does_not_score_from_order(name):
    """Were it to learn that a class lasts, it would lose the lone hits between those of another."""
    stream = examples_of((np.arange(1200) % 6 > 0).astype(int), seed=2, gap=2)
    found = scores_of(name, examples_of(np.repeat([0, 1], 400), gap=2), stream.features).argmax(axis=1)
    assert np.mean(found[stream.classes == 0] == 0) > 0.85


@pytest.mark.parametrize("name", ["crf", "hmm"])
def test_a_sequence_model_gains_from_the_hits_of_one_event(name):
    training = examples_of(np.repeat([0, 1], 1200), gap=1, event_hits=6)
    stream = examples_of(np.repeat(np.random.default_rng(0).integers(2, size=300), 6), seed=2, gap=1)
    # One hit alone allows 76%.
    assert np.mean(scores_of(name, training, stream.features).argmax(axis=1) == stream.classes) > 0.82


def test_the_hmm_decodes_in_pieces_as_in_one(monkeypatch):
    fitted, lengths = (
        hmm.fit(examples_of(WINDOWS.classes, event_hits=5), Tuning(), SILENT),
        np.array([300, 1, 599]),
    )
    whole = hmm.scores(fitted, MIXED.features, lengths)
    monkeypatch.setattr(hmm, "_PIECE", 130)
    assert hmm.scores(fitted, MIXED.features, lengths) == pytest.approx(whole, abs=1e-9)


def test_neighbours_and_tree_against_scikit_learn():
    training = examples_of(WINDOWS.classes, gap=1)
    for name, peer in (
        ("knn", KNeighborsClassifier(weights="distance")),
        ("tree", DecisionTreeClassifier(random_state=0)),
    ):
        expected = peer.fit(training.features, training.classes).predict_proba(MIXED.features)
        assert np.exp(scores_of(name, training, MIXED.features)) - 0.01 == pytest.approx(expected, abs=1e-4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_back_propagation_against_scikit_learn():
    peer = MLPClassifier(
        14, "tanh", solver="sgd", alpha=0, batch_size=1, momentum=0, shuffle=False, random_state=0
    )
    features, classes = MIXED.features[:50].astype(float), MIXED.classes[:50]

    def layers():
        return [np.c_[w.T, b].copy(order="C") for w, b in zip(peer.coefs_, peer.intercepts_, strict=True)]

    peer.set_params(learning_rate_init=0.01).partial_fit(features, classes, classes=[0, 1, 2])
    ours = layers()
    network.descend(np.c_[features, np.ones(50)], classes, np.arange(50), *ours, 0.01)
    peer.partial_fit(features, classes)
    for found, expected in zip(ours, layers(), strict=True):
        assert found == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("name", ["crf", "hmm", "bp", "tree"])
def test_fitting_can_be_cancelled(name):
    progress = Progress()
    progress.cancelled.set()
    with pytest.raises(Cancelled):
        classifier(name).fit(WINDOWS, Tuning(), progress)
