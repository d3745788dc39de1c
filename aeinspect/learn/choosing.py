"""Trying recipes on held-out hits, keeping the best, and calibrating it on the same trial."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aeinspect.learn.calibration import fit_sharpness, softmax, squared_error
from aeinspect.learn.classifier import Tuning
from aeinspect.learn.familiarity import VIEWS, fit_limits
from aeinspect.learn.interleaving import interleaved
from aeinspect.learn.pooling import relatedness
from aeinspect.learn.predictor import Predictor, Recipe, fit_predictor
from aeinspect.learn.steps import in_batches, steps
from aeinspect.learn.validation import UNUSED, Labelled, events_of, trained_rows
from aeinspect.survey.arrays import Floats, Ints, Mask
from aeinspect.survey.progress import Progress

MOST_HITS = 24_000
MOST_TRIAL_HITS = 4_000
# A blend, and the features listed first, carry over best to other sensors, which few sensors cannot show.
# So a rival must cut the squared error to this share, and by this much.
_CLEARLY_BETTER = (0.9, 0.005)
_CLEARLY_BETTER_IF_NARROW = (0.6, 0.025)
_LUCK = 1.1
_NEVER = 1e9


@dataclass(frozen=True)
class Plan:
    """A round has each hit's label to train on, or UNUSED, and the rows to score. `final` is the model's."""

    features: Floats
    tolerances: Floats
    labelled: Labelled
    rounds: Sequence[tuple[Ints, Ints]]
    final: Ints

    def only(self, usable: Mask) -> "Plan":
        rounds = [(np.where(usable, labels, UNUSED), held[usable[held]]) for labels, held in self.rounds]
        return replace(self, rounds=rounds, final=np.where(usable, self.final, UNUSED))

    def fit(self, labels: Ints, limit: int, recipe: Recipe, tuning: Tuning, progress: Progress) -> Predictor:
        """Its classes are those among the labels, in order."""
        rows = trained_rows(labels, limit)
        seen = self.labelled.take(rows).relabelled(labels[rows])
        if rule := recipe.company:
            strict = np.flatnonzero(np.isin(np.unique(labels[rows]), rule.strict_classes))
            recipe = replace(recipe, company=replace(rule, strict_classes=strict))
        return fit_predictor(self.features[rows], self.tolerances, seen, recipe, tuning, progress)


@dataclass(frozen=True)
class Chosen:
    """What the labelled hits `rows` got while held out. `company` is their look-alikes' strangeness."""

    predictor: Predictor
    rows: Ints
    probabilities: Floats
    strangeness: Floats
    company: Floats


@dataclass(frozen=True)
class _Trial:
    recipe: Recipe
    rows: Ints
    scores: list[Floats]
    distances: Floats
    company: Floats


def choose(plan: Plan, recipes: Sequence[Recipe], tuning: Tuning, progress: Progress) -> Chosen:
    testing = progress.part(0, 0.7, "Testing on held-out hits")
    trials = [_try(plan, recipe, tuning, step) for recipe, step in steps(recipes, testing)]
    trusted = (plan.final == plan.labelled.classes)[trials[0].rows]
    classes = plan.labelled.classes[trials[0].rows[trusted]]
    best = _best(trials, trusted, classes)

    last = progress.part(0.7, 1, "Training on all labelled hits")
    predictor = plan.fit(plan.final, MOST_HITS, best.recipe, tuning, last)
    members = tuple(
        replace(member, sharpness=fit_sharpness(scores[trusted], classes))
        for member, scores in zip(predictor.members, best.scores, strict=True)
    )
    typical, limits = fit_limits(best.distances[trusted], classes, best.recipe.is_lenient)
    company, rule = predictor.company, best.recipe.company
    company = (
        company.calibrated(best.company[trusted], classes, rule.usual_share) if company and rule else None
    )
    predictor = replace(predictor, members=members, typical=typical, limits=limits, company=company)
    of_company = company.strangeness(best.company) if company else np.zeros(len(best.rows))
    return Chosen(predictor, best.rows, *predictor.combine(best.scores, best.distances), of_company)


def _try(plan: Plan, recipe: Recipe, tuning: Tuning, progress: Progress) -> _Trial:
    labelled = plan.labelled
    shape = len(labelled), labelled.class_count
    scores, distances = (
        [np.full(shape, -_NEVER) for _ in recipe.classifiers + recipe.hardy],
        np.full((*shape, VIEWS), np.inf),
    )
    company, scored = np.full(shape, np.inf), np.zeros(len(labelled), bool)
    # Each round searches afresh, so that no held-out hit has a say in the settings. They share one budget.
    brief = replace(tuning, iterations=-(-tuning.iterations // max(1, len(plan.rounds))), on_fitness=None)
    for (labels, held), step in steps(plan.rounds, progress):
        present = np.unique(labels[labels != UNUSED])
        if len(present) < 2 or not len(held):
            continue
        predictor = plan.fit(labels, MOST_TRIAL_HITS, recipe, brief, step.part(0, 0.8))
        if predictor.is_sequence:
            held = held[
                interleaved(labelled.classes[held], events_of(labelled.stream.take(held)), tuning.seed)
            ]
        results = _raw(predictor, plan.features, held, step.part(0.8, 0.9))
        for whole, found in zip([*scores, distances], zip(*results, strict=True), strict=True):
            whole[np.ix_(held, present)] = np.vstack(found)
        if predictor.company:
            held, usable = np.sort(held), np.ones(len(held), bool)
            scaled, stream = predictor.scaled(plan.features[held], usable), labelled.stream.take(held)
            company[np.ix_(held, present)] = predictor.company.distances(
                scaled, usable, stream, relatedness(stream), step.part(0.9, 1)
            )
        scored[held] = True
    rows = np.flatnonzero(scored)
    return _Trial(recipe, rows, [each[rows] for each in scores], distances[rows], company[rows])


def _raw(predictor: Predictor, features: Floats, held: Ints, progress: Progress) -> list[list[Floats]]:
    """For each batch, every member's scores and then the distances."""

    def judge(rows: Ints) -> list[Floats]:
        scores, distances = predictor.raw(features[rows], np.array([len(rows)]))
        return [*scores, distances]

    return in_batches(judge, held, progress)


def _best(trials: Sequence[_Trial], trusted: Mask, classes: Ints) -> _Trial:
    if len(trials) * len(trials[0].recipe.classifiers) == 1 or not len(classes):
        return trials[0]
    blends, singles = [], []
    for trial in trials:
        names = trial.recipe.classifiers
        held = [scores[trusted] for scores in trial.scores[: len(names)]]
        each = [softmax(scores, fit_sharpness(scores, classes)) for scores in held]
        blends.append((squared_error(np.mean(each, axis=0), classes), trial))
        for index, name in enumerate(names):
            recipe = replace(trial.recipe, classifiers=(name,))
            alone = replace(trial, recipe=recipe, scores=[trial.scores[index], *trial.scores[len(names) :]])
            singles.append((squared_error(each[index], classes), alone))
    share, gain = _CLEARLY_BETTER_IF_NARROW if trials[0].recipe.is_narrow else _CLEARLY_BETTER
    # Of all these, a single classifier is the likeliest to have been lucky.
    ranked = [*blends, *((error * _LUCK, trial) for error, trial in singles)]
    least = min(error for error, _ in ranked)
    return next(trial for error, trial in ranked if share * error - gain <= least)
