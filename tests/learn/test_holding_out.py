"""Folds, scores, pooling, calibration and the limit on corrosion lost."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support

from aeinspect.learn.calibration import fit_sharpness, softmax
from aeinspect.learn.decision import HeldOut, Rule
from aeinspect.learn.diagnosis import channel_features, confounded_classes
from aeinspect.learn.methods import Split
from aeinspect.learn.pooling import Stream, pool, relatedness
from aeinspect.learn.scores import score
from aeinspect.learn.validation import Labelled, at_most, parts


def events_stream(random, events, events_per_s, sensors):
    source = np.repeat(np.arange(events), sensors)
    times_s = np.cumsum(random.exponential(1 / events_per_s, events))[source] + random.uniform(
        0, 0.02, len(source)
    )
    channels = np.concatenate([random.permutation(8)[:sensors] for _ in range(events)])
    order = np.argsort(times_s)
    return Stream(times_s[order], channels[order], 0.02), source[order]


@given(st.integers(0, 99), st.sampled_from([0.5, 20, 200]), st.sampled_from([2, 6]))
def test_no_event_is_both_trained_on_and_scored(seed, events_per_s, window_count):
    stream, source = events_stream(np.random.default_rng(seed), 120, events_per_s, 5)
    windows = np.arange(600) * window_count // 600
    nothing = np.zeros(600, int)
    rounds = list(
        parts(Labelled(windows % 2, 2, stream, windows, nothing, nothing, nothing > 0), Split.WINDOWS)
    )
    assert sorted(np.concatenate([held for _, held in rounds])) == list(range(600))
    for training, held in rounds:
        assert not set(source[training]) & set(source[held])
        assert window_count == 2 or not set(windows[training]) & set(windows[held])


def test_thinning_takes_from_the_large_classes_only():
    classes = np.repeat([0, 1, 2], [1000, 20, 400])
    assert np.bincount(classes[at_most(classes, 300)]).tolist() == [140, 20, 140]


def test_scores_match_scikit_learn_and_count_unknown_as_wrong():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=400)
    predicted = np.where(random.random(400) < 0.7, labels, random.integers(4, size=400))
    scores = score(labels, predicted, 3, np.arange(400))
    expected = precision_recall_fscore_support(labels, predicted, labels=range(3))
    assert np.array([scores.precision, scores.recall, scores.f1, scores.hits]) == pytest.approx(
        np.array(expected)
    )
    wilson = binomtest(int((labels == predicted).sum()), 400).proportion_ci(method="wilson")
    assert scores.interval == pytest.approx(wilson, abs=0.002)
    repeated = score(np.repeat(labels, 9), np.repeat(predicted, 9), 3, np.repeat(np.arange(400), 9))
    assert repeated.interval == pytest.approx(scores.interval)


def noisy_probabilities(random, truth):
    return softmax(2 * (2 * np.eye(4)[truth] + random.normal(size=(len(truth), 4))))


def pooled_and_own_errors(events_per_s, sensors, one_channel=False):
    random = np.random.default_rng(1)
    stream, source = events_stream(random, 3000 // sensors, events_per_s, sensors)
    stream = replace(stream, channels=stream.channels * (not one_channel))
    truth = random.integers(4, size=3000)[source]
    own = noisy_probabilities(random, truth)
    pooled, _ = pool(own, np.ones(len(own)), stream, relatedness(stream))
    return (pooled.argmax(axis=1) != truth).mean(), (own.argmax(axis=1) != truth).mean()


def test_pooling_mends_the_hits_of_an_event():
    pooled, own = pooled_and_own_errors(1, 6)
    assert pooled < own / 3


@pytest.mark.parametrize("hits_per_s", [2, 30, 700])
def test_pooling_leaves_unrelated_hits_alone(hits_per_s):
    pooled, own = pooled_and_own_errors(hits_per_s, 1)
    assert pooled < own + 0.005
    pooled, own = pooled_and_own_errors(hits_per_s, 6, one_channel=True)
    assert pooled == own


def test_calibration_recovers_the_true_scale():
    random = np.random.default_rng(2)
    truth = random.integers(4, size=8000)
    assert fit_sharpness(5 * np.log(noisy_probabilities(random, truth)), truth) == pytest.approx(0.2, rel=0.1)


def test_the_loss_limit_holds_on_new_hits_and_costs_what_the_curve_says():
    random, rule = np.random.default_rng(3), Rule(4, corrosion=0)
    truth = random.integers(4, size=8000)
    probabilities = noisy_probabilities(random, truth)
    predicted, _ = rule.decide(probabilities, *np.zeros((2, 8000)))
    held_out = HeldOut(truth, predicted, probabilities[:, 0].astype(np.float32), truth, truth)
    limited = replace(rule, keep_above=held_out.threshold(rule, 0.02))
    later, _ = limited.decide(noisy_probabilities(random, truth), *np.zeros((2, 8000)))
    assert held_out.outcome(rule)[0] > 0.1 and held_out.outcome(limited)[0] <= 0.02
    assert (later[truth == 0] != 0).mean() == pytest.approx(0.02, abs=0.01)
    curve = held_out.trade_off(rule)
    promised = np.interp(0.02, curve.corrosion_lost, curve.noise_let_through)
    assert (later[truth != 0] == 0).mean() == pytest.approx(promised, abs=0.03)


def test_a_possible_leak_or_a_stranger_is_never_called_noise():
    probabilities = np.array([[0.05, 0.6, 0.35], [0.0, 0.99, 0.01], [0.0, 0.99, 0.01]])
    classes, confidence = Rule(3, corrosion=0, leak=2).decide(
        probabilities, np.array([0.1, 0.1, 2.0]), np.zeros(3)
    )
    assert classes.tolist() == [2, 1, 3] and confidence[2] < 0.5


def test_channel_features_and_confounded_classes_are_found():
    random = np.random.default_rng(4)
    classes, channels = random.integers(3, size=300), random.integers(6, size=300)
    features = np.column_stack([classes, channels, 0 * classes]) + random.normal(0, 0.2, (300, 3))
    assert channel_features(features, classes, channels).tolist() == [1]
    assert confounded_classes(np.array([0, 0, 1, 2, 2]), np.array([0, 1, 1, 2, 3])).tolist() == [2]
