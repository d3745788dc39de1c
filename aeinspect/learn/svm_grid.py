"""The support vector machine, tuned on nine smooth settings in place of a search."""

from itertools import product

import numpy as np

from aeinspect.learn import svm
from aeinspect.learn.classifier import Examples, Fitted, Tuning
from aeinspect.survey.progress import Progress

_GRID = np.array(list(product((-2.0, 0.0, 2.0), repeat=2)))
_MOST_GRID_HITS = 800

scores = svm.scores


def fit(examples: Examples, tuning: Tuning, progress: Progress) -> Fitted:
    errors = svm.CrossValidation(examples, _MOST_GRID_HITS)(_GRID, np.full(len(_GRID), np.inf))
    return svm.fit_with(
        examples, *svm.parameters(_GRID[errors.argmin()], examples.features.shape[1]), progress
    )
