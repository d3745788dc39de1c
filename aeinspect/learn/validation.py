"""Labelled hits, and how they are parted into what trains a model and what scores it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from aeinspect.learn.classifier import Examples
from aeinspect.learn.methods import Split
from aeinspect.learn.pooling import Stream
from aeinspect.survey.arrays import Floats, Ints, Mask

FOLDS = 5
# In place of a label, for a hit that is not trained on.
UNUSED = -1
# Holding out a window with more of its class than this would leave too little to learn from.
_LARGEST_WINDOW_SHARE = 0.8
_LONGEST_EVENT_SPANS = 4
_MOST_HITS_A_CHANNEL = 3


@dataclass(frozen=True)
class Labelled:
    """A row a hit, in time order. `windows`, `recordings` and `projects` number where each came from.

    `certain` marks hits that were labelled one by one, and not by their window.
    """

    classes: Ints
    class_count: int
    stream: Stream
    windows: Ints
    recordings: Ints
    projects: Ints
    certain: Mask

    def __len__(self) -> int:
        return len(self.classes)

    def take(self, rows: Ints | Mask) -> "Labelled":
        columns = ("classes", "windows", "recordings", "projects", "certain")
        taken = {name: getattr(self, name)[rows] for name in columns}
        return replace(self, stream=self.stream.take(rows), **taken)

    def relabelled(self, labels: Ints) -> "Labelled":
        """With these labels, numbered afresh without gaps."""
        present, numbered = np.unique(labels, return_inverse=True)
        return replace(self, classes=numbered, class_count=len(present))

    def examples(self, features: Floats) -> Examples:
        return Examples(features, self.classes, self.class_count, events_of(self.stream), folds_of(self))


def events_of(stream: Stream) -> Ints:
    """A rising number shared by hits that may be one event. Unbroken activity is cut into short lengths."""
    times_s = stream.times_s
    begins = (np.diff(times_s, prepend=-np.inf) > stream.span_s) | (stream.neighbours == 0)
    first = np.flatnonzero(begins)[np.cumsum(begins) - 1]
    by_time = (times_s - times_s[first]) // (_LONGEST_EVENT_SPANS * stream.span_s)
    by_count = (np.arange(len(first)) - first) // (_MOST_HITS_A_CHANNEL * len(np.unique(stream.channels)))
    begins |= np.diff(np.maximum(by_time, by_count), prepend=0) != 0
    return np.cumsum(begins) - 1


def has_spare_windows(windows: Ints) -> bool:
    """Whether a class whose hits lie in these windows can be scored on whole ones."""
    return bool(np.unique(windows, return_counts=True)[1].max() <= _LARGEST_WINDOW_SHARE * len(windows))


def folds_of(labelled: Labelled, count: int = FOLDS) -> Ints:
    """Each hit's fold: whole windows where its class has several, and blocks of time otherwise."""
    events = events_of(labelled.stream)
    folds = np.zeros(len(labelled), np.int64)
    for label in np.unique(labelled.classes):
        rows = np.flatnonzero(labelled.classes == label)
        if has_spare_windows(labelled.windows[rows]):
            _, window, sizes = np.unique(labelled.windows[rows], return_inverse=True, return_counts=True)
            filled, fold_of_window = np.zeros(count), np.zeros(len(sizes), np.int64)
            for index in np.argsort(-sizes, kind="stable"):
                fold_of_window[index] = filled.argmin()
                filled[fold_of_window[index]] += sizes[index]
            folds[rows] = fold_of_window[window]
        else:
            event = np.unique(events[rows], return_inverse=True)[1]
            folds[rows] = event * count // (event[-1] + 1)
    return folds


def parts(labelled: Labelled, split: Split, seed: int = 0, count: int = FOLDS) -> Iterator[tuple[Ints, Ints]]:
    """Pairs of rows: those to train on, and those then to score."""
    if split == Split.RANDOM:
        held = np.zeros(len(labelled), bool)
        random = np.random.default_rng(seed)
        for label in range(labelled.class_count):
            held[random.permutation(np.flatnonzero(labelled.classes == label))[::2]] = True
        yield np.flatnonzero(~held), np.flatnonzero(held)
        return
    folds = labelled.projects if split == Split.PROJECTS else folds_of(labelled, count)
    for fold in np.unique(folds):
        held = folds == fold
        # Whatever could be the same event as a held-out hit stays out of training, whichever fold it is in.
        training = ~held & (labelled.stream.beside(held) == 0)
        if training.any():
            yield np.flatnonzero(training), np.flatnonzero(held)


def at_most(classes: Ints, limit: int) -> Ints:
    """Rows spread evenly through time, taking from the largest classes until `limit` remain."""
    if len(classes) <= limit:
        return np.arange(len(classes))
    sizes = np.sort(np.bincount(classes))
    each = int(((limit - (np.cumsum(sizes) - sizes)) // np.arange(len(sizes), 0, -1)).max())
    by_class = [np.flatnonzero(classes == label) for label in np.unique(classes)]
    kept = [rows[np.linspace(0, len(rows) - 1, min(each, len(rows))).astype(np.int64)] for rows in by_class]
    return np.sort(np.concatenate(kept))


def trained_rows(labels: Ints, limit: int) -> Ints:
    rows = np.flatnonzero(labels != UNUSED)
    return rows[at_most(labels[rows], limit)]


def balancing_weights(classes: Ints) -> Floats:
    """Weights with a mean of 1 that make every class count alike: how long it was recorded says nothing."""
    sizes = np.bincount(classes)
    return len(classes) / np.count_nonzero(sizes) / sizes[classes]
