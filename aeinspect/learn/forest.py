"""Extremely randomised trees."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from aeinspect.learn.classifier import Examples, Fitted, Tuning
from aeinspect.learn.validation import at_most, balancing_weights
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.compiled import kernel
from aeinspect.survey.parallel import parallel_map
from aeinspect.survey.progress import Progress

_LEAST_TREES, _MOST_TREES = 80, 128
_HITS_IN_ALL_TREES = 200_000
_MOST_HITS = 24_000
_HITS_A_LEAF_HIT = 4_000


def fit(examples: Examples, tuning: Tuning, progress: Progress) -> Fitted:
    from sklearn.tree import ExtraTreeClassifier

    examples = examples.take(at_most(examples.classes, _MOST_HITS))
    classes, hits = examples.classes, len(examples.classes)
    # More hits steady a tree as more trees do, and both cost time and room in the project.
    trees = min(max(_HITS_IN_ALL_TREES // hits, _LEAST_TREES), _MOST_TREES)
    columns, weights = np.asfortranarray(examples.features, np.float32), balancing_weights(classes)

    def grow_one(tree_seed: int) -> Any:
        learner = ExtraTreeClassifier(min_samples_leaf=1 + hits // _HITS_A_LEAF_HIT, random_state=tree_seed)
        return learner.fit(columns, classes, weights, check_input=False).tree_

    seeds = np.random.default_rng(tuning.seed).integers(1 << 31, size=trees).tolist()
    return packed(parallel_map(grow_one, seeds, progress), classes)


def packed(trees: Sequence[Any], classes: Ints) -> Fitted:
    """From scikit-learn's trees. A node's first child follows it, and `second` is its other.

    At a leaf `feature` is negative, and `second` is the leaf's row of `shares`.
    """
    parts = ((t.feature, t.threshold, t.children_right, t.value[t.feature < 0, 0]) for t in trees)
    feature, threshold, second, leaves = zip(*parts, strict=True)
    sizes = [len(nodes) for nodes in feature]
    roots = np.cumsum(sizes) - sizes
    is_leaf = np.concatenate(feature) < 0
    links = np.where(is_leaf, np.cumsum(is_leaf) - 1, np.concatenate(second) + np.repeat(roots, sizes))
    shares = np.zeros((is_leaf.sum(), classes.max() + 1), np.float32)
    shares[:, np.unique(classes)] = np.concatenate(leaves)
    return Fitted(
        {
            "roots": roots.astype(np.int32),
            "feature": np.concatenate(feature).astype(np.int32),
            "threshold": np.concatenate(threshold).astype(np.float32),
            "second": links.astype(np.int32),
            "shares": shares,
        }
    )


def shares(fitted: Fitted, features: Floats) -> Floats:
    """The mean over the trees of each class's share of the leaf."""
    arrays = fitted.arrays
    total = np.zeros((len(features), arrays["shares"].shape[1]))
    tables = (arrays[name] for name in ("roots", "feature", "threshold", "second", "shares"))
    _walk(np.ascontiguousarray(features, np.float32), total, *tables)
    return total / len(arrays["roots"])


def scores(fitted: Fitted, features: Floats, lengths: Ints) -> Floats:
    return np.log(shares(fitted, features) + 0.01)


# The tables come from a file, so indexes are checked and every step moves forward.
@kernel(boundscheck=True)
def _walk(
    features: Floats,
    total: Floats,
    roots: Ints,
    feature: Ints,
    threshold: Floats,
    second: Ints,
    leaves: Floats,
) -> None:
    for root in roots:
        for row in range(len(features)):
            node = np.int64(root)
            while feature[node] >= 0:
                goes_first = features[row, feature[node]] <= threshold[node]
                node = node + 1 if goes_first else max(np.int64(second[node]), node + 1)
            for label in range(total.shape[1]):
                total[row, label] += leaves[second[node], label]
