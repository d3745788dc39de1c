"""Trained models, and the list of them that a project keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from aeinspect.learn.decision import ABSENT, HeldOut, TradeOff
from aeinspect.learn.learned import Learned
from aeinspect.learn.methods import METHODS, Split, TrainingSettings
from aeinspect.learn.scores import Scores
from aeinspect.survey.arrays import Floats
from aeinspect.survey.classes import Classes
from aeinspect.survey.errors import InputError
from aeinspect.survey.recording import Acquisition
from aeinspect.workflow.model_features import SLOW_DOMAIN, FeatureDefinition
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import Slot, State

LIVE_HITS_PER_S = 720
_SAFE_LOSS = 0.2


@dataclass(frozen=True)
class FeatureRanking:
    """Best first. The model uses the first `kept`."""

    names: tuple[str, ...]
    scores: Floats
    kept: int


@dataclass(frozen=True)
class Check:
    """The definitions of the features, and a few hits with the probabilities that they gave in training."""

    feature_keys: tuple[str, ...]
    features: Floats
    probabilities: Floats


@dataclass(frozen=True)
class Model:
    """`classes` name the rows of `scores`. `identity` is a hash of what was learned, and outlives renaming.

    `description`, `data`, `warnings` and `cleaning` are sentences for the user.
    """

    name: str
    identity: str
    created: datetime
    settings: TrainingSettings
    classes: Classes
    features: FeatureDefinition
    acquisition: Acquisition
    learned: Learned
    check: Check
    held_out: HeldOut
    scores: Scores
    ranking: FeatureRanking
    fitness_curve: Floats
    description: str
    data: str
    warnings: tuple[str, ...]
    cleaning: tuple[str, ...]
    hits_per_s: float
    simulated: bool
    is_confounded: bool
    loss_limit: float | None = None

    @property
    def has_corrosion(self) -> bool:
        return self.learned.rule.corrosion != ABSENT

    @property
    def corrosion_lost(self) -> float | None:
        """The share of held-out corrosion that was dismissed as noise."""
        return self.held_out.outcome(self.learned.rule)[0] if self.has_corrosion else None

    @property
    def is_safe(self) -> bool:
        """Whether it keeps enough corrosion to be used without a warning."""
        return (self.corrosion_lost or 0) <= _SAFE_LOSS

    @property
    def noise_let_through(self) -> float | None:
        return self.held_out.outcome(self.learned.rule)[1] if self.has_corrosion else None

    @property
    def trade_off(self) -> TradeOff | None:
        return self.held_out.trade_off(self.learned.rule) if self.has_corrosion else None

    @property
    def trust(self) -> str:
        low, high = self.scores.interval
        guess = self.scores.hits.max() / self.scores.hits.sum()
        if self.scores.balanced_accuracy < 1 / len(self.classes) + 0.1:
            verdict = "Do not use this model, which does little better than guessing"
        elif self.settings.split == Split.RANDOM:
            verdict = "This score is too high, since a random split tests on events that trained the model"
        elif self.is_confounded:
            verdict = "Check this model on a new recording before relying on it"
        elif (
            low >= max(0.9, guess)
            and self.scores.balanced_accuracy >= 0.9
            and (self.corrosion_lost or 0) <= 0.05
        ):
            verdict = "This model can be trusted on data like its own"
        elif low >= 0.7 and self.scores.balanced_accuracy >= 0.7:
            verdict = "Use this model with care, and review its doubtful hits"
        else:
            verdict = "Use this model only as a rough guide"
        return (
            f"{verdict}: it was right on {self.scores.accuracy:.1%} of {self.scores.hits.sum():,} held-out"
            f"{' simulated' * self.simulated} hits (95% interval {low:.1%} to {high:.1%})."
        )

    @property
    def speed(self) -> str:
        rate = f"It classifies about {float(f'{self.hits_per_s:.2g}'):,.0f} hits a second"
        if self.hits_per_s >= LIVE_HITS_PER_S:
            return f"{rate}, enough for live use."
        advice = " The automatic method needs no VMD and is far faster." * (
            SLOW_DOMAIN in self.features.domains
        )
        return f"{rate}, too few for a busy tank live.{advice}"


MODELS: Slot[tuple[Model, ...]] = Slot("models", tuple[Model, ...], ())


def _named(models: Sequence[Model], name: str, path: Path | None = None) -> Model:
    for matches in (
        lambda known: known == name.strip(),
        lambda known: known.casefold() == name.strip().casefold(),
    ):
        for model in models:
            if matches(model.name):
                return model
    there = ", ".join(f'"{model.name}"' for model in models)
    advice = f"The models there are {there}." if models else "It has no models yet: train one first."
    raise InputError(f'The project has no model named "{name}". {advice}', path)


def find_model(state: State, name: str) -> Model:
    return _named(state.get(MODELS), name)


def models_in(path: Path) -> tuple[Model, ...]:
    """Those of a project that is not open."""
    with Project(path, read_only=True) as other:
        return other.state.get(MODELS)


def model_from(path: Path, name: str) -> Model:
    return _named(models_in(path), name, path)


def _unused(state: State, name: str) -> str:
    taken = {model.name for model in state.get(MODELS)}
    return next(
        each for n in range(1, len(taken) + 2) if (each := f"{name} {n}" if n > 1 else name) not in taken
    )


def suggest_name(state: State, method: str) -> str:
    return _unused(state, method)


def checked_name(state: State, name: str, may_be_taken: bool = False) -> str:
    if not (name := name.strip()):
        raise InputError("A model needs a name.")
    if not may_be_taken and any(model.name == name for model in state.get(MODELS)):
        raise InputError(f'There is already a model named "{name}". Choose another name, or delete that one.')
    return name


def _swap(project: Project, description: str, old: Model | None, new: Model | None) -> None:
    models = [new if model is old else model for model in project.state.get(MODELS)] + [None if old else new]
    project.edit(description, {MODELS: tuple(model for model in models if model)})


def save_model(project: Project, model: Model, name: str, replace: bool = False) -> Model:
    """With `replace`, it takes the place of a model of that name."""
    with project.lock:
        saved = _renamed(model, checked_name(project.state, name, replace))
        old = next((each for each in project.state.get(MODELS) if each.name == saved.name), None)
        _swap(project, f'{"Replace" if old else "Save"} the model "{saved.name}"', old, saved)
        return saved


def _renamed(model: Model, name: str) -> Model:
    return replace(model, name=name)


def rename_model(project: Project, old: str, new: str) -> None:
    with project.lock:
        model = find_model(project.state, old)
        if new.strip() != model.name:
            renamed = _renamed(model, checked_name(project.state, new))
            _swap(project, f'Rename the model "{model.name}" to "{renamed.name}"', model, renamed)


def delete_model(project: Project, name: str) -> None:
    with project.lock:
        model = find_model(project.state, name)
        _swap(project, f'Delete the model "{model.name}"', model, None)


def adopt_model(project: Project, model: Model) -> Model:
    """The project's own copy of a model from elsewhere, which gets a number if its name is taken."""
    with project.lock:
        for own in project.state.get(MODELS):
            if (own.identity, own.loss_limit, own.name[: len(model.name)]) == (
                model.identity,
                model.loss_limit,
                model.name,
            ):
                return own
        return save_model(project, model, _unused(project.state, model.name))


def copy_model(project: Project, path: Path, name: str) -> Model:
    return adopt_model(project, model_from(path, name))


def with_loss_limit(model: Model, share: float | None) -> Model:
    """The model, leaning toward corrosion until it loses at most this share of what was held out."""
    keep_above = None
    if share is not None:
        if not model.has_corrosion:
            raise InputError("This model has no corrosion class, so there is no loss of corrosion to limit.")
        if not 0 <= share <= 1:
            raise InputError("The limit on corrosion lost must be from 0% to 100%.")
        keep_above = model.held_out.threshold(model.learned.rule, share)
    rule = replace(model.learned.rule, keep_above=keep_above)
    return replace(
        model, learned=replace(model.learned, rule=rule), scores=model.held_out.scores(rule), loss_limit=share
    )


def set_loss_limit(project: Project, name: str, share: float | None) -> None:
    with project.lock:
        model = find_model(project.state, name)
        limit = "no limit" if share is None else f"{100 * share:g}%"
        _swap(
            project,
            f'Limit the corrosion that "{model.name}" may lose: {limit}',
            model,
            with_loss_limit(model, share),
        )


def loss_sentence(model: Model) -> str:
    if not model.has_corrosion:
        return "The model has no corrosion class."
    limit = "" if model.loss_limit is None else f"With the limit of {100 * model.loss_limit:g}%, "
    return (
        f"{limit}{model.corrosion_lost:.1%} of held-out corrosion would be lost as noise, and "
        f"{model.noise_let_through:.1%} of noise would count as a possible finding."
    )


def details(model: Model) -> list[str]:
    return [
        model.trust,
        loss_sentence(model),
        model.description,
        model.data,
        model.speed,
        *model.cleaning,
        *model.warnings,
    ]


def comparison(models: Sequence[Model]) -> dict[str, list[str]]:
    """Scores compare fairly only between models that were trained on the same data."""

    def percent(share: float | None) -> str:
        return "" if share is None else f"{share:.1%}"

    table = {
        "Name": [model.name for model in models],
        "Method": [METHODS[model.settings.method].title for model in models],
        "Accuracy": [percent(model.scores.accuracy) for model in models],
        "95% interval": [" to ".join(map(percent, model.scores.interval)) for model in models],
        "Balanced accuracy": [percent(model.scores.balanced_accuracy) for model in models],
        "Corrosion lost": [percent(model.corrosion_lost) for model in models],
        "Noise let through": [percent(model.noise_let_through) for model in models],
        "Hits a second": [f"{model.hits_per_s:,.0f}" for model in models],
        "Trained": [f"{model.created:%Y-%m-%d %H:%M}" for model in models],
        "Data": [model.data for model in models],
    }
    for place, model in enumerate(models):
        for hit_class, recall in zip(model.classes, model.scores.recall, strict=True):
            table.setdefault(f"Recall of {hit_class.name}", [""] * len(models))[place] = percent(recall)
    return table
