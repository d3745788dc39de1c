"""One classifier trained on one part of the labelled hits and scored on the rest, for comparing methods."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from aeinspect.learn import svm
from aeinspect.learn.calibration import softmax
from aeinspect.learn.classifier import Examples, Fitted, Tuning, classifier
from aeinspect.learn.interleaving import interleaved
from aeinspect.learn.methods import Split
from aeinspect.learn.scaling import fit_scaling
from aeinspect.learn.scores import Scores, score
from aeinspect.learn.selectors import Ranking, rank
from aeinspect.learn.steps import steps
from aeinspect.learn.training import Task
from aeinspect.learn.validation import Labelled, at_most, events_of, folds_of, parts
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import Progress

FALSE_POSITIVE_RATES = np.linspace(0, 1, 201) ** 2
_MOST_FOLDS = 3
_HELD_FOR_EACH_TRAINED = 4
_ROWS_A_BATCH = 4_096
_WARM_UP_HITS = 60


@dataclass(frozen=True)
class Repeat:
    """Rows of the labelled hits. Both parts have every class, and `held` is mixed as a survey would be."""

    training: Ints
    held: Ints
    seed: int


def plan_repeats(task: Task, count: int, most_hits: int, progress: Progress) -> list[Repeat]:
    """The held-out parts take turns, each time with a new seed. The papers' split is drawn afresh."""
    labelled, settings = task.labelled, task.settings
    usable = task.has(task.stages[0][0])
    trusted = usable & np.isin(
        np.arange(len(labelled)), task.cleaned(np.arange(len(labelled)), progress.part(0, 0.3))
    )
    folds = folds_of(labelled, _MOST_FOLDS)
    # A class with only two windows would be missing from a third fold.
    fewest = min(len(np.unique(folds[labelled.classes == each])) for each in range(labelled.class_count))
    seeds = [(settings.seed + index) % 2**32 for index in range(count)]
    divisions = [
        division
        for seed in (seeds if settings.split == Split.RANDOM else seeds[:1])
        for division in parts(labelled, settings.split, seed, max(2, fewest))
    ]
    whole = []
    for (training, held), step in steps(divisions[:count], progress.part(0.3, 1)):
        training, held = task.cleaned(training, step), held[trusted[held]]
        training = training[usable[training]]
        if all(len(np.unique(labelled.classes[rows])) == labelled.class_count for rows in (training, held)):
            training = training[at_most(labelled.classes[training], most_hits)]
            whole.append(
                (training, held[at_most(labelled.classes[held], _HELD_FOR_EACH_TRAINED * most_hits)])
            )
    if not whole:
        raise InputError(
            "The labelled hits cannot be parted so that every class is both trained on and held out. "
            "Label longer or more windows, or leave the thinnest class out."
        )
    repeats = []
    for index, seed in enumerate(seeds):
        training, held = whole[index % len(whole)]
        mixed = interleaved(labelled.classes[held], events_of(labelled.stream.take(held)), seed)
        repeats.append(Repeat(training, held[mixed], seed))
    return repeats


@dataclass(frozen=True)
class Trial:
    """`probabilities` are of the held-out hits, whose labels are `classes`."""

    classes: Ints
    probabilities: Floats
    training_s: float

    @property
    def scores(self) -> Scores:
        predicted = self.probabilities.argmax(axis=1)
        return score(self.classes, predicted, self.probabilities.shape[1], np.arange(len(predicted)))

    def roc(self, label: int) -> tuple[Floats, float]:
        """One class against the rest: the share found at each of FALSE_POSITIVE_RATES, and the area."""
        from sklearn.metrics import auc, roc_curve

        false, true, _ = roc_curve(self.classes == label, self.probabilities[:, label])
        return np.interp(FALSE_POSITIVE_RATES, false, true), float(auc(false, true))


@dataclass(frozen=True)
class Contest:
    """One repeat's features, scaled on its training part alone."""

    examples: Examples
    held_features: Floats
    held_classes: Ints
    seed: int

    @staticmethod
    def of(features: Floats, labelled: Labelled, repeat: Repeat) -> "Contest":
        scaling = fit_scaling(features[repeat.training])
        examples = labelled.take(repeat.training).examples(scaling.apply(features[repeat.training]))
        return Contest(
            examples, scaling.apply(features[repeat.held]), labelled.classes[repeat.held], repeat.seed
        )

    def ranking(self, selector: str) -> Ranking:
        return rank(selector, self.examples.features, self.examples.classes, self.seed)

    def keeping(self, columns: Ints) -> "Contest":
        # In their own order, so that two selectors that keep the same features get the same score.
        columns = np.sort(columns)
        examples = replace(self.examples, features=self.examples.features[:, columns])
        return replace(self, examples=examples, held_features=self.held_features[:, columns])

    def best(self, selector: str, count: int) -> "Contest":
        return self.keeping(self.ranking(selector).order[:count])

    def trial(self, name: str, tuning: Tuning, progress: Progress) -> Trial:
        start = time.perf_counter()
        fitted = classifier(name).fit(self.examples, replace(tuning, seed=self.seed), progress)
        return self._scored(name, fitted, time.perf_counter() - start, progress)

    @cached_property
    def _validation(self) -> svm.CrossValidation:
        return svm.CrossValidation(self.examples)

    def search(self, tuning: Tuning, progress: Progress) -> tuple[Trial, svm.Search]:
        """Searches share what earlier ones worked out, which changes their times but not their results."""
        start = time.perf_counter()
        found = svm.search(
            self.examples, replace(tuning, seed=self.seed), progress.part(0, 0.9), self._validation
        )
        fitted = svm.fit_with(self.examples, found.c, found.gamma, progress.part(0.9, 1))
        return self._scored("svm", fitted, time.perf_counter() - start, progress), found

    def warm_up(self, names: Sequence[str], progress: Progress) -> None:
        """Load and compile these classifiers, so that their first training is timed like the rest."""
        few = self.examples.take(
            at_most(self.examples.classes, max(_WARM_UP_HITS, self.examples.class_count))
        )
        for name in names:
            classifier(name).fit(few, Tuning(iterations=1), Progress(cancelled=progress.cancelled))

    def _scored(self, name: str, fitted: Fitted, training_s: float, progress: Progress) -> Trial:
        found = []
        for batch in np.split(
            self.held_features, range(_ROWS_A_BATCH, len(self.held_features), _ROWS_A_BATCH)
        ):
            progress.check()
            found.append(classifier(name).scores(fitted, batch, np.array([len(batch)])))
        return Trial(self.held_classes, softmax(np.vstack(found).astype(float)), training_s)
