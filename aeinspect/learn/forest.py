"""Extremely randomised trees."""

from collections.abc import Sequence

import numpy as np

from aeinspect.learn.classifier import Examples, Fitted, Tuning
from aeinspect.learn.growing import Tree, grow
from aeinspect.learn.validation import at_most
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.compiled import kernel
from aeinspect.survey.parallel import parallel_map
from aeinspect.survey.progress import Progress

_LEAST_TREES, _MOST_TREES = 40, 128
_HITS_IN_ALL_TREES = 150_000
_MOST_HITS = 24_000
_HITS_A_LEAF_HIT = 4_000
# So few features, as the hit parameters are, are all tried at each split and hold no detail for small leaves.
_FEW_FEATURES = 8
_COARSER_HITS = (600, 1_200, 1_800, 2_400)


def fit(examples: Examples, tuning: Tuning, progress: Progress) -> Fitted:
    examples = examples.take(at_most(examples.classes, _MOST_HITS))
    classes, hits = examples.classes, len(examples.classes)
    # More hits steady a tree as more trees do, and both cost time and room in the project.
    trees = min(max(_HITS_IN_ALL_TREES // hits, _LEAST_TREES), _MOST_TREES)
    columns = np.ascontiguousarray(examples.features[np.argsort(classes, kind="stable")].T, np.float32)
    sizes, least = np.bincount(classes), 1 + hits // _HITS_A_LEAF_HIT
    tries = int(len(columns) ** 0.5)
    if len(columns) <= _FEW_FEATURES:
        tries, least = len(columns), least + sum(hits >= step for step in _COARSER_HITS)
    seeds = np.random.default_rng(tuning.seed).integers(1 << 31, size=trees).tolist()
    return packed(parallel_map(lambda seed: grow(columns, sizes, least, tries, seed), seeds, progress))


def packed(trees: Sequence[Tree]) -> Fitted:
    """The trees end to end. At a leaf, `second` is the leaf's row of `shares`."""
    feature, threshold, second, shares = (
        np.concatenate([getattr(tree, name) for tree in trees])
        for name in ("feature", "threshold", "second", "shares")
    )
    sizes = [len(tree.feature) for tree in trees]
    roots = np.cumsum(sizes) - sizes
    links = np.where(feature < 0, np.cumsum(feature < 0) - 1, second + np.repeat(roots, sizes))
    return Fitted(
        {
            "roots": roots.astype(np.int32),
            "feature": feature.astype(np.int32),
            "threshold": threshold.astype(np.float32),
            "second": links.astype(np.int32),
            "shares": shares.astype(np.float32),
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
