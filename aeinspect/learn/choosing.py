"""Trying recipes on held-out hits, keeping the best, and calibrating it on the same trial."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aeinspect.learn.calibration import fit_sharpness, softmax, squared_error
from aeinspect.learn.classifier import Tuning
from aeinspect.learn.familiarity import fit_limits
from aeinspect.learn.interleaving import interleaved
from aeinspect.learn.predictor import Predictor, Recipe, fit_predictor
from aeinspect.learn.steps import steps
from aeinspect.learn.validation import Labelled, at_most, events_of
from aeinspect.survey.arrays import Floats, Ints, Mask
from aeinspect.survey.progress import Progress

MOST_HITS = 24_000
_MOST_TRIAL_HITS = 5_000
# A blend, and the features listed first, carry over best to other tanks, which one survey cannot show.
# So a rival must cut the squared error to this share, and by this much.
_CLEARLY_BETTER = 0.75
_LEAST_GAIN = 0.005
_NEVER = 1e9


@dataclass(frozen=True)
class Plan:
    """Each round trains on its first rows and scores its second. The model itself trains on `final`."""

    features: Floats
    tolerances: Floats
    labelled: Labelled
    rounds: Sequence[tuple[Ints, Ints]]
    final: Ints

    def only(self, usable: Mask) -> "Plan":
        rounds = [(training[usable[training]], held[usable[held]]) for training, held in self.rounds]
        return replace(self, rounds=rounds, final=self.final[usable[self.final]])

    def thinned(self, rows: Ints, limit: int) -> Ints:
        return rows[at_most(self.labelled.classes[rows], limit)]


@dataclass(frozen=True)
class Chosen:
    """`probabilities` and `strangeness` are those of the labelled hits `rows` while they were held out."""

    predictor: Predictor
    rows: Ints
    probabilities: Floats
    strangeness: Floats


@dataclass(frozen=True)
class _Trial:
    recipe: Recipe
    rows: Ints
    scores: list[Floats]
    distances: Floats


def choose(plan: Plan, recipes: Sequence[Recipe], tuning: Tuning, progress: Progress) -> Chosen:
    testing = progress.part(0, 0.7, "Testing on held-out hits")
    trials = [_try(plan, recipe, tuning, step) for recipe, step in steps(recipes, testing)]
    trusted = np.isin(trials[0].rows, plan.final)
    classes = plan.labelled.classes[trials[0].rows[trusted]]
    best, sharpnesses = _best(trials, trusted, classes)

    rows = plan.thinned(plan.final, MOST_HITS)
    predictor = fit_predictor(
        plan.features[rows],
        plan.tolerances,
        plan.labelled.take(rows),
        best.recipe,
        tuning,
        progress.part(0.7, 1, "Training on all labelled hits"),
    )
    predictor = replace(
        predictor,
        members=tuple(replace(m, sharpness=s) for m, s in zip(predictor.members, sharpnesses, strict=True)),
        limits=fit_limits(best.distances[trusted], classes, plan.labelled.class_count),
    )
    return Chosen(predictor, best.rows, *predictor.combine(best.scores, best.distances))


def _try(plan: Plan, recipe: Recipe, tuning: Tuning, progress: Progress) -> _Trial:
    labelled = plan.labelled
    shape = len(labelled), labelled.class_count
    scores, distances = [np.full(shape, -_NEVER) for _ in recipe.classifiers], np.full(shape, _NEVER)
    scored = np.zeros(len(labelled), bool)
    # Each round searches afresh, so that no held-out hit has a say in the settings, and they share one budget.
    brief = replace(tuning, iterations=-(-tuning.iterations // max(1, len(plan.rounds))), on_fitness=None)
    for (training, held), step in steps(plan.rounds, progress):
        training = plan.thinned(training, _MOST_TRIAL_HITS)
        present, numbered = np.unique(labelled.classes[training], return_inverse=True)
        if len(present) < 2 or not len(held):
            continue
        seen = replace(labelled.take(training), classes=numbered, class_count=len(present))
        predictor = fit_predictor(plan.features[training], plan.tolerances, seen, recipe, brief, step)
        if predictor.is_sequence:
            held = held[
                interleaved(labelled.classes[held], events_of(labelled.stream.take(held)), tuning.seed)
            ]
        for batch in np.split(held, range(4_096, len(held), 4_096)):
            step.check()
            cells = np.ix_(batch, present)
            found, distances[cells] = predictor.raw(plan.features[batch], np.array([len(batch)]))
            for member, values in zip(scores, found, strict=True):
                member[cells] = values
        scored[held] = True
    return _Trial(recipe, np.flatnonzero(scored), [each[scored] for each in scores], distances[scored])


def _best(trials: Sequence[_Trial], trusted: Mask, classes: Ints) -> tuple[_Trial, list[float]]:
    blends, singles = [], []
    for trial in trials:
        sharpness = [fit_sharpness(each[trusted], classes) for each in trial.scores]
        blends.append((trial, sharpness))
        for name, scores, own in zip(trial.recipe.classifiers, trial.scores, sharpness, strict=True):
            alone = replace(trial, recipe=replace(trial.recipe, classifiers=(name,)), scores=[scores])
            singles.append((alone, [own]))
    if not len(classes):
        return blends[0]

    def error(candidate: tuple[_Trial, list[float]]) -> float:
        pairs = zip(candidate[0].scores, candidate[1], strict=True)
        blend = np.mean([softmax(scores[trusted], sharpness) for scores, sharpness in pairs], axis=0)
        return squared_error(blend, classes)

    rival = min(blends + singles, key=error)
    close = (each for each in blends if error(rival) > _CLEARLY_BETTER * error(each) - _LEAST_GAIN)
    return next(close, rival)
