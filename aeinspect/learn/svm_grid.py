"""The support vector machine, tuned on nine smooth settings in place of a search."""

from itertools import product

import numpy as np

from aeinspect.learn import svm
from aeinspect.learn.classifier import Examples, Fitted, Tuning
from aeinspect.survey.progress import Progress

_GRID = np.array(list(product((0.0, -2.0, 2.0), repeat=2)))
_MOST_GRID_HITS = 800

scores = svm.scores


def fit(examples: Examples, tuning: Tuning, progress: Progress) -> Fitted:
    validation = svm.CrossValidation(examples, _MOST_GRID_HITS)
    # The others are given up once they cannot beat the middle, which comes first and so wins a tie.
    to_beat = validation(_GRID[:1], np.array([np.inf]))
    errors = validation(_GRID, to_beat.repeat(len(_GRID)))
    return svm.fit_with(
        examples, *svm.parameters(_GRID[errors.argmin()], examples.features.shape[1]), progress
    )
