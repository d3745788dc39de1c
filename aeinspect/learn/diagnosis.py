"""Signs that a good score may come from something other than the sources."""

import numpy as np

from aeinspect.learn.validation import at_most
from aeinspect.survey.arrays import Floats, Ints

_TELLING_SHARE = 0.6
_MOST_HITS = 10_000


def _explained(values: Floats, groups: Ints) -> Floats:
    """The share of each column's variance that lies between groups, less what chance would put there."""
    values = values - values.mean(axis=0)
    labels = np.unique(groups)
    between = sum(np.square(values[groups == g].sum(axis=0)) / (groups == g).sum() for g in labels)
    share = between / np.maximum(np.square(values).sum(axis=0), 1e-12)
    return 1 - (1 - share) * (len(values) - 1) / max(1, len(values) - len(labels))


def channel_features(features: Floats, classes: Ints, channels: Ints) -> Ints:
    """The columns that tell the channel, and tell it better than the class."""
    rows = at_most(classes, _MOST_HITS)
    values = np.ma.masked_invalid(features[rows].astype(np.float64))
    values = ((values - values.mean(axis=0)) / values.std(axis=0)).filled(0)
    by_channel = _explained(values, channels[rows])
    return np.flatnonzero(
        (by_channel > _TELLING_SHARE) & (by_channel > _explained(values, classes[rows]) + 0.1)
    )


def confounded_classes(classes: Ints, sources: Ints) -> Ints:
    """Classes that share no source, such as a recording or a channel, with any other class."""
    pairs = np.unique(np.column_stack([classes, sources]), axis=0)
    shared, class_counts = np.unique(pairs[:, 1], return_counts=True)
    return np.setdiff1d(pairs[:, 0], pairs[np.isin(pairs[:, 1], shared[class_counts > 1]), 0])
