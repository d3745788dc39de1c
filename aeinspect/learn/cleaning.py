"""Finding the corrosion that went on during windows labelled as something else.

Such hits score like those of the corrosion windows. So the share of a class that scores above most known
corrosion measures how much of it is corrosion, and a pure window loses next to nothing.
"""

import numpy as np

from aeinspect.learn import forest
from aeinspect.learn.methods import Split
from aeinspect.learn.scaling import fit_scaling
from aeinspect.learn.validation import Labelled, at_most, parts
from aeinspect.survey.arrays import Floats, Mask
from aeinspect.survey.progress import Progress

_FOLDS = 3
_TREES = 32
_MOST_HITS = 6_000
_COUNTED_SHARE = 0.6
# Corrosion left in does more harm than noise taken out.
_MARGIN = 1.25
# A class with less than this that is plainly not corrosion has no look of its own to keep.
_LEAST_DISTINCT_SHARE = 0.15


def hidden_corrosion(
    features: Floats, labelled: Labelled, corrosion: int, seed: int, progress: Progress
) -> Mask:
    """The hits to set aside. Each is judged by trees that saw neither it nor its window."""
    aside = np.zeros(len(labelled), bool)
    if not (labelled.classes == corrosion).any():
        return aside
    scaled = fit_scaling(features[at_most(labelled.classes, _MOST_HITS)]).apply(features)
    # The second pass learns from labels that the first has mended, and so draws a sharper line.
    for step in range(2):
        shares = _held_out_shares(scaled, labelled, aside, seed, progress.part(step / 2, (step + 1) / 2))
        aside = _most_like_corrosion(shares, labelled, corrosion, aside if step else None)
        if not aside.any():
            break
    return aside


def _held_out_shares(
    scaled: Floats, labelled: Labelled, aside: Mask, seed: int, progress: Progress
) -> Floats:
    shares = np.full((len(labelled), labelled.class_count), 0.01)
    for training, held in progress.over(list(parts(labelled, Split.WINDOWS, count=_FOLDS))):
        training = training[~aside[training]]
        if len(training := training[at_most(labelled.classes[training], _MOST_HITS)]):
            quiet = Progress(cancelled=progress.cancelled)
            trees = forest.grow(scaled[training], labelled.classes[training], _TREES, 3, seed, quiet)
            found = forest.shares(trees, scaled[held])
            shares[held, : found.shape[1]] += found
    return shares


def _most_like_corrosion(shares: Floats, labelled: Labelled, corrosion: int, before: Mask | None) -> Mask:
    aside = np.zeros(len(labelled), bool)
    is_corrosion = labelled.classes == corrosion
    for label in np.unique(labelled.classes[~is_corrosion]):
        rows = np.flatnonzero(labelled.classes == label)
        likeness = shares[:, corrosion] / (shares[:, corrosion] + shares[:, label])
        lowest, usual = np.quantile(likeness[is_corrosion], [0.05, 1 - _COUNTED_SHARE])
        own = likeness[rows]
        if (own < lowest).mean() < _LEAST_DISTINCT_SHARE:
            continue
        count = min(
            round(_MARGIN * (own >= usual).sum() / _COUNTED_SHARE),
            int((own >= np.quantile(likeness[is_corrosion], 0.01)).sum()),
            int(len(own) * 0.9),
        )
        aside[rows[np.argsort(-own, kind="stable")[:count]]] = True
    return aside & ~labelled.certain
