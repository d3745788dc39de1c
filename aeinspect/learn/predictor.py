"""From features to probabilities: scaling, selection, one or more classifiers, and a check for strangers."""

from dataclasses import dataclass

import numpy as np

from aeinspect.learn.calibration import softmax
from aeinspect.learn.classifier import CLASSIFIERS, Fitted, Tuning, classifier
from aeinspect.learn.familiarity import Familiarity, fit_familiarity
from aeinspect.learn.methods import NO_SELECTOR
from aeinspect.learn.scaling import Scaling, fit_scaling
from aeinspect.learn.selectors import Ranking, rank
from aeinspect.learn.steps import steps
from aeinspect.learn.validation import Labelled
from aeinspect.survey.arrays import Floats, Ints, Mask
from aeinspect.survey.progress import Progress

UNRECOGNISABLE = 100.0


@dataclass(frozen=True)
class Recipe:
    """`columns` are the features on offer, of which the selector keeps `feature_count`."""

    columns: Ints
    classifiers: tuple[str, ...]
    selector: str = NO_SELECTOR
    feature_count: int = 0


@dataclass(frozen=True)
class Member:
    classifier: str
    fitted: Fitted
    sharpness: float = 1.0


@dataclass(frozen=True)
class Predictor:
    """Its probabilities are the mean of its members'. A hit beyond every class's `limits` is a stranger."""

    columns: Ints
    scaling: Scaling
    members: tuple[Member, ...]
    familiarity: Familiarity
    limits: Floats

    @property
    def is_sequence(self) -> bool:
        return any(CLASSIFIERS[member.classifier].is_sequence for member in self.members)

    def can_judge(self, features: Floats) -> Mask:
        return np.isfinite(features[:, self.columns]).mean(axis=1) >= 0.5

    def raw(self, features: Floats, lengths: Ints) -> tuple[list[Floats], Floats]:
        """Each member's scores, and the distance to each class."""
        scaled = self.scaling.apply(features[:, self.columns])
        scores = [classifier(each.classifier).scores(each.fitted, scaled, lengths) for each in self.members]
        return scores, self.familiarity.distances(scaled)

    def combine(self, scores: list[Floats], distances: Floats) -> tuple[Floats, Floats]:
        """Probabilities, and a strangeness that passes 1 for a stranger."""
        each = [softmax(own, member.sharpness) for own, member in zip(scores, self.members, strict=True)]
        return np.mean(each, axis=0), np.clip((distances / self.limits).min(axis=1), 1e-3, UNRECOGNISABLE)


def ranking_of(scaled: Floats, classes: Ints, recipe: Recipe, seed: int) -> tuple[Ranking, int]:
    """The ranking of the recipe's columns, and how many of them it keeps."""
    if recipe.selector == NO_SELECTOR:
        return rank("ide", scaled, classes), len(recipe.columns)
    return rank(recipe.selector, scaled, classes, seed), min(recipe.feature_count, len(recipe.columns))


def fit_predictor(
    features: Floats,
    tolerances: Floats,
    labelled: Labelled,
    recipe: Recipe,
    tuning: Tuning,
    progress: Progress,
) -> Predictor:
    """Not yet calibrated: that needs hits which it has not seen."""
    scaling = fit_scaling(features[:, recipe.columns], tolerances[recipe.columns])
    kept = np.arange(len(recipe.columns))
    if recipe.selector != NO_SELECTOR:
        scaled = scaling.apply(features[:, recipe.columns])
        ranking, count = ranking_of(scaled, labelled.classes, recipe, tuning.seed)
        kept = ranking.order[:count]
    columns, scaling = recipe.columns[kept], scaling.take(kept)
    examples = labelled.examples(scaling.apply(features[:, columns]))
    members = tuple(
        Member(name, classifier(name).fit(examples, tuning, step))
        for name, step in steps(recipe.classifiers, progress)
    )
    familiarity = fit_familiarity(examples.features, examples.classes, tolerances[columns] / scaling.spread)
    return Predictor(columns, scaling, members, familiarity, np.ones(labelled.class_count))
