"""The whole of training: clean the labels, choose, calibrate, and score on what was held out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aeinspect.learn.calibration import fit_sharpness, logarithm, sharpened
from aeinspect.learn.choosing import MOST_HITS, MOST_TRIAL_HITS, Plan, choose
from aeinspect.learn.classifier import Tuning
from aeinspect.learn.decision import ABSENT, HeldOut, Rule
from aeinspect.learn.familiarity import fit_tightening
from aeinspect.learn.learned import Learned
from aeinspect.learn.methods import METHODS, TrainingSettings
from aeinspect.learn.pooling import Stream, pool, pooled_share, relatedness
from aeinspect.learn.predictor import UNRECOGNISABLE, Recipe, has_enough, ranking_of
from aeinspect.learn.scaling import fit_scaling
from aeinspect.learn.selectors import Ranking
from aeinspect.learn.steps import steps
from aeinspect.learn.validation import UNUSED, Labelled, at_most, events_of, folds_of, parts, trained_rows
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
        return has_enough(self.features, recipe.columns)

    def pooling_stream(self, rows: Ints) -> Stream:
        return replace(self.labelled.stream.take(rows), span_s=self.pooling_span_s)

    def labels(self, rows: Ints, progress: Progress) -> Ints:
        """For every hit, the label to train on if only `rows` are known, or UNUSED."""
        given, labels = self.labelled.classes, np.full(len(self.labelled), UNUSED)
        labels[rows] = given[rows]
        if self.settings.clean and self.rule.corrosion != ABSENT:
            from aeinspect.learn.cleaning import mended_labels

            mended = labels.copy()
            mended[rows] = mended_labels(
                self.features[np.ix_(rows, self.cleaning_columns)],
                self.labelled.take(rows),
                self.rule.corrosion,
                self.pooling_stream(rows),
                progress,
            )
            # No class may lose the last hits that have its waveforms.
            labels = np.where(np.isin(given, mended[self.has(self.stages[0][0])]), mended, labels)
        return labels

    def cleaned(self, rows: Ints, progress: Progress) -> Ints:
        """Those of `rows` that keep their label, going by these rows alone."""
        return np.flatnonzero(self.labels(rows, progress) == self.labelled.classes)


@dataclass(frozen=True)
class Outcome:
    """`held_out` is of the labelled hits `rows`. `labels` are what the model trained on.

    Hits whose label was mended are not scored, except in `raw_accuracy`, under the label that they came with.
    """

    learned: Learned
    held_out: HeldOut
    rows: Ints
    label_probability: Floats
    labels: Ints
    raw_accuracy: float


def rank_task(task: Task, labels: Ints, columns: Ints) -> tuple[Ranking, int]:
    """The ranking of `columns` that training on these labels makes, and how many of them it keeps."""
    recipe = replace(task.stages[0][0], columns=columns)
    rows = trained_rows(np.where(task.has(recipe), labels, UNUSED), MOST_HITS)
    features = task.features[np.ix_(rows, columns)]
    scaled = fit_scaling(features, task.tolerances[columns]).apply(features)
    return ranking_of(scaled, labels[rows], recipe, task.settings.seed)


def train_task(task: Task, tuning: Tuning, progress: Progress) -> Outcome:
    labelled, settings, everything = task.labelled, task.settings, np.arange(len(task.labelled))
    cleaning = progress.part(0, 0.25, "Looking for corrosion inside noise windows")
    wanted: list[tuple[Ints, Ints]] = [(everything, everything)]
    for rows, held in parts(labelled, settings.split, settings.seed):
        wanted.append((rows[at_most(labelled.classes[rows], 2 * MOST_TRIAL_HITS)], held))
    (final, _), *rounds = [(task.labels(rows, step), held) for (rows, held), step in steps(wanted, cleaning)]
    plan = Plan(task.features, task.tolerances, labelled, rounds, final)

    probabilities = np.full((len(labelled), labelled.class_count), 1 / labelled.class_count)
    strangeness, scored = np.full(len(labelled), UNRECOGNISABLE), np.zeros(len(labelled), bool)
    company, predictors = np.zeros(len(labelled)), []
    edges = [0.25, 1.0] if len(task.stages) == 1 else [0.25, 0.88, 1.0]
    for recipes, start, end in zip(task.stages, edges, edges[1:], strict=False):
        chosen = choose(plan.only(task.has(recipes[0])), recipes, tuning, progress.part(start, end))
        new = ~scored[chosen.rows]
        probabilities[chosen.rows[new]] = chosen.probabilities[new]
        strangeness[chosen.rows[new]] = chosen.strangeness[new]
        company[chosen.rows[new]] = chosen.company[new]
        scored[chosen.rows] = True
        predictors.append(chosen.predictor)

    rows = np.flatnonzero(scored)
    trusted, classes = (final == labelled.classes)[rows], labelled.classes[rows]
    if len(np.unique(classes[trusted])) < 2:
        raise InputError(
            "The labelled hits come too close together to hold any out for testing. Label longer windows."
        )
    probabilities, strangeness = probabilities[rows], strangeness[rows]
    tightening = 1.0
    if pools_events := METHODS[settings.method].pools_events:
        stream = task.pooling_stream(rows)
        related = relatedness(stream)
        probabilities, strangeness = pool(probabilities, strangeness, stream, related)
        share = pooled_share(stream, related)
        if not task.stages[0][0].is_lenient:
            tightening = fit_tightening(strangeness[trusted], share[trusted])
        strangeness = strangeness * tightening**share
    sharpness = fit_sharpness(logarithm(probabilities[trusted]), classes[trusted])
    probabilities = sharpened(probabilities, sharpness)
    predicted, _ = task.rule.decide(probabilities, strangeness, company[rows])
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
        Learned(tuple(predictors), pools_events, tightening, sharpness, task.rule),
        held_out,
        rows,
        probabilities[np.arange(len(rows)), classes],
        final,
        raw_accuracy,
    )
