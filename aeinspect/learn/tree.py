"""One decision tree, kept and read as a forest of one."""

from typing import Any

from aeinspect.learn.classifier import Examples, Fitted, Tuning
from aeinspect.learn.forest import packed, scores
from aeinspect.learn.growing import Tree
from aeinspect.learn.validation import at_most, balancing_weights
from aeinspect.survey.progress import Progress

__all__ = ["fit", "scores"]

# Growing cannot be cancelled, so it is kept under a second.
_MOST_VALUES = 400_000
_HITS_A_LEAF_HIT = 500


def fit(examples: Examples, tuning: Tuning, progress: Progress) -> Fitted:
    from sklearn.tree import DecisionTreeClassifier

    progress.check()
    kept = examples.take(at_most(examples.classes, _MOST_VALUES // examples.features.shape[1]))
    learner = DecisionTreeClassifier(
        min_samples_leaf=1 + len(kept.classes) // _HITS_A_LEAF_HIT, random_state=tuning.seed % 2**32
    )
    learner.fit(kept.features, kept.classes, balancing_weights(kept.classes))
    return packed([tree_of(learner)])


def tree_of(learner: Any) -> Tree:
    """From a fitted scikit-learn classifier that saw every class."""
    nodes = learner.tree_
    return Tree(nodes.feature, nodes.threshold, nodes.children_right, nodes.value[nodes.feature < 0, 0])
