"""The ways of training that a user can choose, and their settings."""

from dataclasses import dataclass
from enum import StrEnum


class Split(StrEnum):
    WINDOWS = "windows"
    RANDOM = "papers"
    PROJECTS = "projects"


SPLITS = {
    Split.WINDOWS: "Hold out whole windows, or blocks of time",
    Split.RANDOM: "The papers' split: half of the hits at random (scores too high)",
    Split.PROJECTS: "Hold out one whole tank at a time",
}


@dataclass(frozen=True)
class Method:
    """A classifier with the features and selection that it takes unless told otherwise.

    With several `classifiers`, validation chooses among them and their blend.
    """

    title: str
    summary: str
    classifiers: tuple[str, ...]
    feature_set: str = "all"
    selector: str = "ide"
    feature_count: int = 20
    pools_events: bool = False


AUTO = "auto"
NO_SELECTOR = "none"
METHODS = {
    AUTO: Method(
        "Automatic (recommended)",
        "Tries several fast features and classifiers, and keeps what does best on held-out hits.",
        ("forest", "svm-grid", "linear"),
        AUTO,
        NO_SELECTOR,
        pools_events=True,
    ),
    "bes-svm": Method(
        "BES-SVM", "A support vector machine on the best 20 of 40 features, tuned by a search.", ("svm",)
    ),
    "crf": Method(
        "Conditional random field", "Reads hit parameters in time order.", ("crf",), "hit", "mrmr", 7
    ),
    "hmm": Method("Hidden Markov model", "Reads hit parameters in time order.", ("hmm",), "hit", "mrmr", 7),
    "bp": Method("BP network", "A small neural network.", ("bp",)),
    "tree": Method("Decision tree", "One tree of yes-or-no questions.", ("tree",)),
    "knn": Method("Nearest neighbours", "Goes by the most similar labelled hits.", ("knn",)),
}


@dataclass(frozen=True)
class TrainingSettings:
    """None leaves a choice to the method. `left_out` has the keys of classes not to train on."""

    method: str = AUTO
    feature_set: str | None = None
    modes: int = 10
    selector: str | None = None
    feature_count: int | None = None
    optimiser: str = "bes"
    population: int = 10
    iterations: int = 30
    split: Split = Split.WINDOWS
    clean: bool = True
    seed: int = 0
    left_out: tuple[str, ...] = ()
