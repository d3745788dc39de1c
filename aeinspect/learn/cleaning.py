"""Finding the corrosion that went on during windows labelled as something else.

Such hits score like those of the corrosion windows, so at first the part of a class that outscores some share
of the known corrosion is that share of the corrosion in it. A pure window loses next to nothing.
"""

from collections.abc import Sequence

import numpy as np

from aeinspect.learn import svm
from aeinspect.learn.calibration import softmax
from aeinspect.learn.classifier import Examples
from aeinspect.learn.methods import Split
from aeinspect.learn.pooling import Stream, pool, relatedness
from aeinspect.learn.scaling import fit_scaling
from aeinspect.learn.steps import in_batches, steps
from aeinspect.learn.validation import UNUSED, Labelled, at_most, parts, trained_rows
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.progress import Progress

_PASSES = 3
_MOST_HITS = 1_200
# A stiff machine follows the bulk of each class, and not its wrong labels.
_STIFF = np.array([-3.0, 0.0])
_COUNTED_SHARE = 0.6
_MOST_SHARE = 0.9
# A class with less than this that is plainly not corrosion has no look of its own to keep.
_LEAST_DISTINCT_SHARE = 0.2
# Corrosion left in does more harm than noise taken out, so doubt is enough to set a hit aside.
# Noise that is taught as corrosion comes back as a false cluster, so relabelling takes much more.
_DOUBT, _SURE = 0.15, 0.85


def mended_labels(
    features: Floats, labelled: Labelled, corrosion: int, stream: Stream, progress: Progress
) -> Ints:
    """The labels to train on: corrosion for what most likely is, and UNUSED for what may be.

    Each hit is judged by a machine that saw neither it nor its window, and by its neighbours in `stream`.
    """
    labels = labelled.classes
    if not (labels == corrosion).any():
        return labels
    scaled = fit_scaling(features[at_most(labels, _MOST_HITS)]).apply(features)
    rounds, related = list(parts(labelled, Split.WINDOWS, count=3)), relatedness(stream)
    estimates: dict[int, int] = {}
    # Each pass learns from labels that the one before has mended, and so draws a sharper line.
    for done, step in steps(range(_PASSES), progress):
        shares = _held_out_shares(scaled, labelled, labels, rounds, step)
        shares = pool(shares, np.ones(len(shares)), stream, related)[0]
        labels = labelled.classes.copy()
        for label in np.unique(labels[labels != corrosion]):
            rows, odds = np.flatnonzero(labelled.classes == label), shares[:, corrosion] / shares[:, label]
            by_odds = rows[np.argsort(-odds[rows], kind="stable")]
            if not done:
                estimates[label] = _estimate(odds[rows], odds[labelled.classes == corrosion])
                labels[by_odds[: estimates[label]]] = corrosion
            else:
                # Unchecked, relabelling would eat its way into a noise that merely resembles corrosion.
                chances = _chances(odds[by_odds])[: min(2 * estimates[label], int(_MOST_SHARE * len(rows)))]
                labels[by_odds[: (chances > _DOUBT).sum()]] = UNUSED
                labels[by_odds[: (chances > _SURE).sum()]] = corrosion
        labels = np.where(labelled.certain, labelled.classes, labels)
        if (labels == labelled.classes).all():
            break
    return labels


def _held_out_shares(
    scaled: Floats, labelled: Labelled, labels: Ints, rounds: Sequence[tuple[Ints, Ints]], progress: Progress
) -> Floats:
    shares = np.full((len(labelled), labelled.class_count), 1e-3)
    for (training, held), step in steps(rounds, progress):
        training = training[trained_rows(labels[training], _MOST_HITS)]
        if len(present := np.unique(labels[training])) > 1:
            examples = labelled.take(training).relabelled(labels[training]).examples(scaled[training])
            shares[np.ix_(held, present)] += _shares(examples, scaled, held, step)
    return shares / shares.sum(axis=1, keepdims=True)


def _shares(examples: Examples, scaled: Floats, held: Ints, progress: Progress) -> Floats:
    fitted = svm.fit_with(examples, *svm.parameters(_STIFF, scaled.shape[1]), progress.part(0, 0.5))
    scores = in_batches(
        lambda rows: svm.scores(fitted, scaled[rows], rows[:0], np.float32), held, progress.part(0.5, 1)
    )
    return softmax(np.vstack(scores))


def _estimate(own: Floats, known: Floats) -> int:
    """How many of a class's hits are corrosion, from their odds of it and those of the known corrosion."""
    low, usual = np.quantile(known, [0.1, 1 - _COUNTED_SHARE])
    if (own < low).mean() < _LEAST_DISTINCT_SHARE:
        return 0
    return int(min((own >= usual).sum() / _COUNTED_SHARE, _MOST_SHARE * len(own)))


def _chances(odds: Floats) -> Floats:
    """That each hit is corrosion, given the share of corrosion that best explains all of these odds."""
    share = 0.5
    for _ in range(50):
        chances = share * odds / (share * odds + 1 - share)
        share = float(chances.mean())
    return chances
