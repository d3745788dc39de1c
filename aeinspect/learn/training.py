"""The whole of training: clean the labels, choose, calibrate, and score on what was held out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aeinspect.learn.calibration import fit_sharpness, logarithm, sharpened
from aeinspect.learn.choosing import MOST_HITS, Plan, choose
from aeinspect.learn.classifier import Tuning
from aeinspect.learn.cleaning import hidden_corrosion
from aeinspect.learn.decision import ABSENT, HeldOut, Rule
from aeinspect.learn.learned import Learned
from aeinspect.learn.methods import METHODS, TrainingSettings
from aeinspect.learn.pooling import pool, relatedness
from aeinspect.learn.predictor import UNRECOGNISABLE, Recipe, ranking_of
from aeinspect.learn.scaling import fit_scaling
from aeinspect.learn.selectors import Ranking
from aeinspect.learn.steps import steps
from aeinspect.learn.validation import Labelled, at_most, events_of, folds_of, parts
from aeinspect.survey.arrays import Floats, Ints, Mask
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import Progress


@dataclass(frozen=True)
class Task:
    """`features` has a row for each labelled hit, NaN where it lacks one.

    `stages` has the recipes to choose among for each predictor, that for the best-recorded hits first.
    Labels are cleaned on `cleaning_columns`. Events are pooled over `pooling_span_s`.
    """

    features: Floats
    tolerances: Floats
    labelled: Labelled
    rule: Rule
    stages: Sequence[Sequence[Recipe]]
    cleaning_columns: Ints
    pooling_span_s: float
    settings: TrainingSettings

    def has(self, recipe: Recipe) -> Mask:
        return np.isfinite(self.features[:, recipe.columns]).mean(axis=1) >= 0.5

    def cleaned(self, rows: Ints, progress: Progress) -> Ints:
        """Those of `rows` that keep their label, going by these rows alone."""
        if not self.settings.clean or self.rule.corrosion == ABSENT:
            return rows
        features, labelled = self.features[np.ix_(rows, self.cleaning_columns)], self.labelled.take(rows)
        aside = hidden_corrosion(features, labelled, self.rule.corrosion, self.settings.seed, progress)
        # No class may lose the last hits that have its waveforms.
        rich = self.has(self.stages[0][0])[rows]
        return rows[~(aside & np.isin(labelled.classes, labelled.classes[rich & ~aside]))]


@dataclass(frozen=True)
class Outcome:
    """`held_out` is of the labelled hits `rows`. `raw_accuracy` also counts those set aside, as labelled."""

    learned: Learned
    held_out: HeldOut
    rows: Ints
    label_probability: Floats
    set_aside: Ints
    raw_accuracy: float


def rank_task(task: Task, kept: Ints, columns: Ints | None = None) -> tuple[Ranking, int]:
    """The ranking that training on the rows `kept` makes, and how many features it keeps."""
    recipe = task.stages[0][0] if columns is None else replace(task.stages[0][0], columns=columns)
    rows = kept[task.has(recipe)[kept]]
    rows = rows[at_most(task.labelled.classes[rows], MOST_HITS)]
    features = task.features[np.ix_(rows, recipe.columns)]
    scaled = fit_scaling(features, task.tolerances[recipe.columns]).apply(features)
    return ranking_of(scaled, task.labelled.classes[rows], recipe, task.settings.seed)


def train_task(task: Task, tuning: Tuning, progress: Progress) -> Outcome:
    labelled, settings, everything = task.labelled, task.settings, np.arange(len(task.labelled))
    cleaning = progress.part(0, 0.25, "Looking for corrosion inside noise windows")
    wanted = [(everything, everything), *parts(labelled, settings.split, settings.seed)]
    (final, _), *rounds = [(task.cleaned(rows, step), held) for (rows, held), step in steps(wanted, cleaning)]
    plan = Plan(task.features, task.tolerances, labelled, rounds, final)

    probabilities = np.full((len(labelled), labelled.class_count), 1 / labelled.class_count)
    strangeness, scored = np.full(len(labelled), UNRECOGNISABLE), np.zeros(len(labelled), bool)
    predictors = []
    edges = [0.25, 1.0] if len(task.stages) == 1 else [0.25, 0.88, 1.0]
    for recipes, start, end in zip(task.stages, edges, edges[1:], strict=False):
        chosen = choose(plan.only(task.has(recipes[0])), recipes, tuning, progress.part(start, end))
        new = ~scored[chosen.rows]
        probabilities[chosen.rows[new]] = chosen.probabilities[new]
        strangeness[chosen.rows[new]] = chosen.strangeness[new]
        scored[chosen.rows] = True
        predictors.append(chosen.predictor)

    rows = np.flatnonzero(scored)
    trusted, classes = np.isin(rows, final), labelled.classes[rows]
    if len(np.unique(classes[trusted])) < 2:
        raise InputError(
            "The labelled hits come too close together to hold any out for testing. Label longer windows."
        )
    probabilities, strangeness = probabilities[rows], strangeness[rows]
    if pools_events := METHODS[settings.method].pools_events:
        stream = replace(labelled.stream.take(rows), span_s=task.pooling_span_s)
        probabilities, strangeness = pool(probabilities, strangeness, stream, relatedness(stream))
    sharpness = fit_sharpness(logarithm(probabilities[trusted]), classes[trusted])
    probabilities = sharpened(probabilities, sharpness)
    predicted, _ = task.rule.decide(probabilities, strangeness)
    raw_accuracy = float((predicted == classes).mean())

    rows, classes, probabilities = rows[trusted], classes[trusted], probabilities[trusted]
    held_out = HeldOut(
        classes.astype(np.int16),
        predicted[trusted],
        probabilities[:, task.rule.corrosion].astype(np.float32),
        events_of(labelled.stream)[rows].astype(np.int32),
        (folds_of(labelled) * labelled.class_count + labelled.classes)[rows].astype(np.int16),
    )
    return Outcome(
        Learned(tuple(predictors), pools_events, sharpness, task.rule),
        held_out,
        rows,
        probabilities[np.arange(len(rows)), classes],
        np.setdiff1d(everything, final),
        raw_accuracy,
    )
