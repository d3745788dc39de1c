"""Judging a hit by its look-alikes, on Gaussian classes whose gaps are known."""

import numpy as np
from scipy.spatial.distance import cdist

from aeinspect.learn.company import fit_company
from aeinspect.learn.decision import Rule
from aeinspect.learn.familiarity import fit_familiarity
from aeinspect.learn.pooling import Stream
from aeinspect.survey.progress import SILENT

SIZE = 40
AXES = np.eye(SIZE)


def hits(random, centres, kinds):
    return (centres[kinds] + random.normal(size=(len(kinds), SIZE))).astype(np.float32)


def distances(features, company):
    count = len(features)
    stream = Stream(np.arange(count, dtype=float), np.ones(count, int), 0.01)
    return company.distances(features, np.ones(count, bool), stream, np.zeros(count), SILENT)


def judge(centres, kinds, shift=0.0):
    """The first two centres are trained on. Gives each hit's strangeness, and its own nearest distance."""
    random, classes = np.random.default_rng(0), np.arange(2000) % 2
    familiarity = fit_familiarity(hits(random, centres, classes), classes, np.full(SIZE, 0.1), False)
    company = fit_company(familiarity, familiarity, np.arange(SIZE), classes[:0])
    company = company.calibrated(distances(hits(random, centres, classes), company), classes, 0.95)
    features = hits(random, centres + shift, kinds)
    return company.strangeness(distances(features, company)), cdist(features, centres[:2])


def test_a_new_kind_shows_in_its_look_alikes_though_not_in_single_hits():
    kinds = np.arange(1500) % 3
    strangeness, own = judge(np.array([0 * AXES[0], 4 * AXES[0], 4 * AXES[1]]), kinds)
    own = own.min(axis=1)
    assert (own[kinds == 2] > np.quantile(own[kinds < 2], 0.99)).mean() < 0.35
    assert (strangeness[kinds == 2] > 1).mean() > 0.8 and (strangeness[kinds < 2] > 1).mean() < 0.03


def test_a_rare_class_is_not_judged_by_the_common_one_around_it():
    kinds = (np.arange(1500) % 40 == 0).astype(int)
    assert (judge(np.array([0 * AXES[0], 20 * AXES[0]]), kinds)[0] < 1).all()


def test_a_shift_well_under_the_gap_between_classes_is_no_new_kind():
    assert (judge(np.array([0 * AXES[0], 20 * AXES[0]]), np.arange(1500) % 2, 8 * AXES[1])[0] < 1).all()


def test_a_few_hits_have_no_look_alikes_to_go_by():
    assert not judge(np.array([0 * AXES[0], 4 * AXES[0], 9 * AXES[1]]), np.arange(150) % 3)[0].any()


def test_look_alikes_never_take_a_leak_off_the_list():
    classes, _ = Rule(3, corrosion=0, leak=2).decide(np.eye(3), np.full(3, 0.5), np.full(3, 2.0))
    assert classes.tolist() == [3, 3, 2]
