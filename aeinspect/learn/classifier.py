"""The one interface behind which every classifier sits, and the list of them."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Protocol, cast

from aeinspect.survey.arrays import Array, Floats, Ints, Mask
from aeinspect.survey.progress import Progress


@dataclass(frozen=True)
class Examples:
    """Labelled hits in time order. Features are finite and standardised, a row a hit.

    Every class from 0 to `class_count - 1` occurs. Hits of one event share a number in `events`, and a
    classifier that validates inside its fit holds out the hits of one number in `folds` at a time.
    """

    features: Floats
    classes: Ints
    class_count: int
    events: Ints
    folds: Ints

    def take(self, rows: Ints | Mask) -> "Examples":
        return replace(
            self,
            features=self.features[rows],
            classes=self.classes[rows],
            events=self.events[rows],
            folds=self.folds[rows],
        )


@dataclass(frozen=True)
class Tuning:
    """`on_fitness` gets the best fitness so far after each iteration of a search.

    `evaluations`, where given, ends the search in place of `iterations`.
    """

    seed: int = 0
    optimiser: str = "bes"
    population: int = 10
    iterations: int = 30
    on_fitness: Callable[[float], None] | None = None
    evaluations: int | None = None


@dataclass(frozen=True)
class Fitted:
    """All that a classifier needs to predict, as plain numbers."""

    arrays: dict[str, Array]
    settings: dict[str, float] = field(default_factory=dict)


class Classifier(Protocol):
    """A module with these two functions. Only `fit` may import a learning library, inside its body."""

    def fit(self, examples: Examples, tuning: Tuning, progress: Progress) -> Fitted: ...

    def scores(self, fitted: Fitted, features: Floats, lengths: Ints) -> Floats:
        """Finite log-probabilities, up to a scale and a constant: a row a hit and a column a class.

        The rows are runs of hits in time order, of these `lengths`, which only a sequence model heeds.
        """


@dataclass(frozen=True)
class ClassifierKind:
    title: str
    module: str
    is_sequence: bool = False


CLASSIFIERS = {
    "svm": ClassifierKind("Support vector machine", "svm"),
    "crf": ClassifierKind("Conditional random field", "crf", is_sequence=True),
    "hmm": ClassifierKind("Hidden Markov model", "hmm", is_sequence=True),
    "bp": ClassifierKind("BP network", "network"),
    "tree": ClassifierKind("Decision tree", "tree"),
    "knn": ClassifierKind("Nearest neighbours", "neighbours"),
    "forest": ClassifierKind("Extra trees", "forest"),
    "svm-grid": ClassifierKind("Support vector machine on a grid", "svm_grid"),
    "linear": ClassifierKind("Linear discriminant", "linear"),
}


def classifier(name: str) -> Classifier:
    return cast(Classifier, importlib.import_module(f"aeinspect.learn.{CLASSIFIERS[name].module}"))
