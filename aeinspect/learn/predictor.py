"""From features to probabilities: scaling, selection, one or more classifiers, and a check for strangers."""

from dataclasses import dataclass, field, replace

import numpy as np

from aeinspect.learn.calibration import softmax
from aeinspect.learn.classifier import CLASSIFIERS, Examples, Fitted, Tuning, classifier
from aeinspect.learn.company import Company, CompanyRule, fit_company
from aeinspect.learn.familiarity import VIEWS, Familiarity, fit_familiarity
from aeinspect.learn.methods import NO_SELECTOR
from aeinspect.learn.scaling import Scaling, fit_scaling
from aeinspect.learn.selectors import Ranking, rank
from aeinspect.learn.steps import steps
from aeinspect.learn.validation import Labelled, at_most
from aeinspect.survey.arrays import Floats, Ints, Mask
from aeinspect.survey.progress import Progress

UNRECOGNISABLE = 100.0
_DISTURBED_COPIES = 4
_MOST_DISTURBED_HITS = 750
# As multiples of the typical distance: where the hardy members begin to count, and where they alone do.
_HANDOVER = (1.5, 5.0)


@dataclass(frozen=True)
class Recipe:
    """`columns` are the features on offer, of which the selector keeps `feature_count`.

    `is_narrow` says that the hits come from too few sensors to show how sensors differ. The `hardy`
    classifiers then train on hits with rows of `disturbances` added: what other mountings do to features.
    `is_lenient` lets a hit lie as far out as another mounting might put it before it is a stranger.
    With `company`, its look-alikes can also make it one.
    """

    columns: Ints
    classifiers: tuple[str, ...]
    selector: str = NO_SELECTOR
    feature_count: int = 0
    is_narrow: bool = False
    is_lenient: bool = False
    company: CompanyRule | None = None
    hardy: tuple[str, ...] = ()
    disturbances: Floats = field(default_factory=lambda: np.empty((0, 0)))


@dataclass(frozen=True)
class Member:
    classifier: str
    fitted: Fitted
    is_hardy: bool = False
    sharpness: float = 1.0


@dataclass(frozen=True)
class Predictor:
    """Its probabilities are the mean of its members'. A hit beyond every class's `limits` is a stranger.

    Hardy members are blunter, and take over from the others as a hit lies further out than is `typical`.
    """

    columns: Ints
    scaling: Scaling
    members: tuple[Member, ...]
    familiarity: Familiarity
    typical: Floats
    limits: Floats
    company: Company | None

    @property
    def is_sequence(self) -> bool:
        return any(CLASSIFIERS[member.classifier].is_sequence for member in self.members)

    def raw(self, features: Floats, lengths: Ints) -> tuple[list[Floats], Floats]:
        """Each member's scores, and the distance to each class."""
        scaled = self.scaling.apply(features[:, self.columns])
        scores = [classifier(each.classifier).scores(each.fitted, scaled, lengths) for each in self.members]
        return scores, self.familiarity.distances(scaled)

    def combine(self, scores: list[Floats], distances: Floats) -> tuple[Floats, Floats]:
        """Probabilities, and a strangeness that passes 1 for a stranger."""
        each = np.array(
            [softmax(own, member.sharpness) for own, member in zip(scores, self.members, strict=True)]
        )
        is_hardy = np.array([member.is_hardy for member in self.members])
        probabilities = each[~is_hardy].mean(axis=0)
        if is_hardy.any():
            share = np.interp((distances / self.typical)[..., 0].min(axis=1), _HANDOVER, (0, 1))[:, None]
            probabilities += share * (each[is_hardy].mean(axis=0) - probabilities)
        return probabilities, np.clip((distances / self.limits).max(axis=2).min(axis=1), 1e-3, UNRECOGNISABLE)

    def scaled(self, features: Floats, usable: Mask) -> Floats:
        """Zeros for the hits that are not usable."""
        scaled = np.zeros((len(features), len(self.columns)), np.float32)
        scaled[usable] = self.scaling.apply(features[np.ix_(usable, self.columns)])
        return scaled


def has_enough(features: Floats, columns: Ints) -> Mask:
    """The hits that have at least half of these features. The rest can be estimated from those."""
    return np.isfinite(features[:, columns]).mean(axis=1) >= 0.5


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
    kept: Ints = np.arange(len(recipe.columns))
    if recipe.selector != NO_SELECTOR:
        scaled = scaling.apply(features[:, recipe.columns])
        ranking, count = ranking_of(scaled, labelled.classes, recipe, tuning.seed)
        kept = ranking.order[:count]
    columns, scaling = recipe.columns[kept], scaling.take(kept)
    examples = labelled.examples(scaling.apply(features[:, columns]))
    slack = tolerances[columns] / scaling.spread
    jobs = [(name, examples, False) for name in recipe.classifiers]
    if recipe.hardy:
        disturbed = _disturbed(examples, recipe.disturbances[:, columns] / scaling.spread, tuning.seed)
        jobs += [(name, disturbed, True) for name in recipe.hardy]
    members = tuple(
        Member(name, classifier(name).fit(own, tuning, step), is_hardy)
        for (name, own, is_hardy), step in steps(jobs, progress)
    )
    familiarity = fit_familiarity(examples.features, examples.classes, slack, recipe.is_lenient)
    company, unit = None, np.ones((labelled.class_count, VIEWS))
    if (rule := recipe.company) and len(judged := np.flatnonzero(np.isin(columns, rule.columns))):
        some = familiarity
        if len(judged) < len(columns):
            some = fit_familiarity(
                examples.features[:, judged], examples.classes, slack[judged], recipe.is_lenient
            )
        company = fit_company(familiarity, some, judged, rule.strict_classes)
    return Predictor(columns, scaling, members, familiarity, unit, unit, company)


def _disturbed(examples: Examples, disturbances: Floats, seed: int) -> Examples:
    """A feature whose disturbance is NaN gets noise as large as its own spread."""
    random = np.random.default_rng(seed)
    copies = examples.take(np.repeat(at_most(examples.classes, _MOST_DISTURBED_HITS), _DISTURBED_COPIES))
    changes = random.choice(disturbances, len(copies.classes))
    changes = np.where(np.isnan(changes), random.normal(size=changes.shape), changes)
    changes[::_DISTURBED_COPIES] = 0
    return replace(copies, features=(copies.features + changes).astype(np.float32))
