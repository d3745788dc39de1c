"""Mixed streams made from one-class windows.

In such windows a hit nearly always has the class of the one before, so a sequence model trained or scored on
them as they are does well from the order alone, and fails on a survey.
"""

import numpy as np

from aeinspect.survey.arrays import Floats, Ints, starts_of

# The share of the time for which some event's hits are arriving, so that events now and then overlap.
_BUSY = 0.25


def _groups(classes: Ints, events: Ints) -> tuple[Ints, Ints]:
    """The rows event by event, and each event's size. Hits with different labels are different events."""
    _, group, sizes = np.unique(
        events * (classes.max() + 1) + classes, return_inverse=True, return_counts=True
    )
    return np.argsort(group, kind="stable"), sizes


def _scattered(rows: Ints, sizes: Ints, chosen: Ints, rng: np.random.Generator) -> Ints:
    counts = sizes[chosen]
    place = np.arange(counts.sum()) - np.repeat(starts_of(counts), counts)
    arrival = np.repeat(rng.uniform(0, len(chosen), len(chosen)), counts)
    arrival += _BUSY * place / np.repeat(counts, counts)
    return rows[np.repeat(starts_of(sizes)[chosen], counts) + place][np.argsort(arrival, kind="stable")]


def interleaved(classes: Ints, events: Ints, seed: int = 0) -> Ints:
    """Every row once, with the events arriving at random and each one's hits in their own order."""
    rows, sizes = _groups(classes, events)
    return _scattered(rows, sizes, np.arange(len(sizes)), np.random.default_rng(seed))


def evenly_interleaved(classes: Ints, events: Ints, hits: int, seed: int) -> Ints:
    """The same for about `hits` rows, with events repeated or left out so that each class has as many."""
    rng = np.random.default_rng(seed)
    rows, sizes = _groups(classes, events)
    of_event, chosen = classes[rows[starts_of(sizes)]], []
    labels = np.unique(of_event)
    for label in labels:
        own = rng.permutation(np.flatnonzero(of_event == label))
        chosen.append(np.resize(own, int(np.ceil(hits / len(labels) / sizes[own].mean()))))
    return _scattered(rows, sizes, np.concatenate(chosen), rng)


def succession(stream: Ints, class_count: int) -> Floats:
    """The chance of each class (a column) coming next after each (a row) in this stream of classes."""
    pairs = np.bincount(stream[:-1].astype(np.int64) * class_count + stream[1:], minlength=class_count**2)
    counts = pairs.reshape(class_count, class_count) + 1.0
    return counts / counts.sum(axis=1, keepdims=True)
