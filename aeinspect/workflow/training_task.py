"""Turning labelled projects and a user's settings into a task for the learner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aeinspect.features.families import time_frequency
from aeinspect.features.shape import UNCOLOURED_NAMES
from aeinspect.learn.company import CompanyRule
from aeinspect.learn.decision import ABSENT, Rule
from aeinspect.learn.methods import AUTO, METHODS, NO_SELECTOR, Split, TrainingSettings
from aeinspect.learn.optimisers import OPTIMISERS
from aeinspect.learn.predictor import Recipe
from aeinspect.learn.selectors import SELECTORS
from aeinspect.learn.steps import steps
from aeinspect.learn.training import Task
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.classes import CORROSION, LEAK
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import HIT_PARAMETERS
from aeinspect.survey.progress import Progress
from aeinspect.survey.recording import Recording
from aeinspect.workflow.features import BAND_FILTER
from aeinspect.workflow.labelled import LEAST_HITS, LabelledHits, event_span_s, labelled_hits
from aeinspect.workflow.model_features import SHAPE, FeatureDefinition, model_features
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.training_frame import common_band, disturbances, framed

HIT = "hit"
# Key: title, and the domains of waveform features.
FEATURE_SETS: dict[str, tuple[str, tuple[str, ...]]] = {
    AUTO: ("Chosen by validation", (SHAPE,)),
    SHAPE: ("Envelope and bands", (SHAPE,)),
    "all": ("Time, frequency and time-frequency (the 40)", ("time", "frequency", "time-frequency")),
    "time": ("Time", ("time",)),
    "frequency": ("Frequency", ("frequency",)),
    "time-frequency": ("Time-frequency (VMD)", ("time-frequency",)),
    HIT: ("Hit parameters (no waveforms needed)", ()),
}
MOST_POPULATION = 1_000
MOST_ITERATIONS = 10_000
_STAND_INS = ("forest", "linear")
_BROAD_CHANNELS = 4
_WARINESS = 1.5
# The envelope says enough about a source to be worth a close limit on its look-alikes.
_USUAL_SHAPE_SHARE = 0.95
# Another mounting or distance easily moves a share of the energy by this much, as a natural logarithm.
_SHAPE_TOLERANCE = 1.0


@dataclass(frozen=True)
class Prepared:
    """`definition` covers the leading columns of the task's features, which are all that a model needs."""

    task: Task
    hits: LabelledHits
    definition: FeatureDefinition
    recordings: tuple[Recording, ...]
    notes: tuple[str, ...]


def check_settings(settings: TrainingSettings) -> None:
    named = (
        ("method", settings.method, list(METHODS)),
        ("feature set", settings.feature_set, list(FEATURE_SETS)),
        ("selector", settings.selector, [*SELECTORS, NO_SELECTOR]),
        ("optimiser", settings.optimiser, list(OPTIMISERS)),
    )
    for what, name, known in named:
        if name is not None and name not in known:
            raise InputError(f'There is no {what} "{name}". Choose one of: {", ".join(known)}.')
    counted = (
        ("number of features", settings.feature_count, 1, 1_000),
        ("population", settings.population, 2, MOST_POPULATION),
        ("number of iterations", settings.iterations, 1, MOST_ITERATIONS),
        ("seed", settings.seed, 0, 2**32 - 1),
    )
    for what, number, low, high in counted:
        if number is not None and not low <= number <= high:
            raise InputError(f"The {what} must be from {low} to {high:,}, not {number:,}.")
    time_frequency(settings.modes)


def prepare(projects: Sequence[Project], settings: TrainingSettings, progress: Progress) -> Prepared:
    check_settings(settings)
    states = [project.state for project in projects]
    hits = labelled_hits(states, settings.left_out)
    labelled, keys = hits.labelled, [each.key for each in hits.classes]
    if settings.split == Split.PROJECTS and len(np.unique(labelled.projects)) < 2:
        raise InputError(
            "Holding out a whole tank needs labelled hits from two projects. Add another project."
        )
    rows = [hits.rows[labelled.projects == index] for index in range(len(projects))]
    every_recording = [recording for state in states for recording in state.get(RECORDINGS)]
    recordings = tuple(every_recording[index] for index in np.unique(labelled.recordings))
    has_waveform = np.concatenate([s.hits["waveform"][own] >= 0 for s, own in zip(states, rows, strict=True)])
    feature_set, notes = _feature_set(settings, hits, has_waveform)

    method, is_narrow = METHODS[settings.method], len(np.unique(labelled.stream.channels)) < _BROAD_CHANNELS
    definition = extended = FeatureDefinition(instrument_band_hz=common_band(recordings))
    recipe = Recipe(
        np.empty(0, np.int64),
        method.classifiers,
        settings.selector
        or ("ide" if settings.feature_count and method.selector == NO_SELECTOR else method.selector),
        settings.feature_count or method.feature_count,
        is_narrow=is_narrow,
        # In a tank survey a stranger taken for noise may be a finding lost. An unknown hit still counts.
        is_lenient=is_narrow and not {CORROSION, LEAK} & set(keys),
    )
    # Labels are cleaned on the envelope and bands wherever there are waveforms, whatever the model reads.
    cleans_waveforms = settings.clean and CORROSION in keys and bool(has_waveform.mean() > 0.5)
    if feature_set != HIT or cleans_waveforms:
        domains = FEATURE_SETS[feature_set][1]
        extended = replace(definition, modes=settings.modes, band_filter=states[0].get(BAND_FILTER))
        extended, sample = framed(extended, projects, hits, np.flatnonzero(has_waveform))
        extended = replace(
            extended, domains=(*domains, *[SHAPE] * (cleans_waveforms and SHAPE not in domains))
        )
        if domains:
            definition = replace(extended, domains=domains)
        if recipe.is_narrow and settings.method == AUTO and domains == (SHAPE,):
            recipe = replace(
                recipe,
                hardy=method.classifiers,
                disturbances=disturbances(sample, definition, settings.seed),
            )
    features = np.vstack(
        [
            model_features(project, own, extended, step)
            for (project, own), step in steps(list(zip(projects, rows, strict=True)), progress)
        ]
    )

    if not is_narrow:
        recipe = replace(recipe, company=_company_rule(definition, keys))
    parameters = _known_parameters(features, labelled.classes)
    tolerances = np.zeros(features.shape[1])
    tolerances[extended.columns(SHAPE)] = _SHAPE_TOLERANCE
    corrosion, leak = (keys.index(key) if key in keys else ABSENT for key in (CORROSION, LEAK))
    task = Task(
        features,
        tolerances,
        labelled,
        Rule(len(keys), corrosion, leak, _WARINESS if settings.method == AUTO and definition.frame else 0.0),
        _stages(recipe, feature_set, definition.columns(*definition.domains), parameters),
        np.r_[parameters, extended.columns(SHAPE)],
        max(map(event_span_s, states)),
        settings,
    )
    return Prepared(task, hits, definition, recordings, notes)


def _feature_set(
    settings: TrainingSettings, hits: LabelledHits, has_waveform: np.ndarray
) -> tuple[str, tuple[str, ...]]:
    wanted = settings.feature_set or METHODS[settings.method].feature_set
    counts = np.bincount(hits.labelled.classes[has_waveform], minlength=len(hits.classes))
    lacking = ", ".join(
        f'"{each.name}"' for each, n in zip(hits.classes, counts, strict=True) if n < LEAST_HITS
    )
    if wanted == HIT or not lacking:
        return wanted, ()
    cause = (
        f"There are too few waveforms of {lacking}" if counts.any() else "The labelled hits have no waveforms"
    )
    if settings.feature_set not in (None, AUTO):
        raise InputError(f'{cause}. Choose the feature set "{HIT}", which needs only hit parameters.')
    return HIT, (f"{cause}, so the model goes by hit parameters alone.",)


def _company_rule(definition: FeatureDefinition, keys: list[str]) -> CompanyRule:
    if definition.domains != (SHAPE,):
        return CompanyRule(np.arange(len(definition.names)))
    # A mounting colours the spectrum of every hit alike, just as a new source would, so that is left out.
    # But not where the new source could be a leak that is about to be removed as a noise.
    may_hide_leak = CORROSION in keys and LEAK not in keys
    return CompanyRule(
        np.flatnonzero(np.isin(definition.names, UNCOLOURED_NAMES)),
        np.flatnonzero([may_hide_leak and key != CORROSION for key in keys]),
        _USUAL_SHAPE_SHARE,
    )


def _known_parameters(features: Floats, classes: Ints) -> Ints:
    """The hit parameters that most hits of every class have."""
    known = np.isfinite(features[:, : len(HIT_PARAMETERS)])
    return np.flatnonzero(
        np.all([known[classes == each].mean(axis=0) > 0.5 for each in np.unique(classes)], axis=0)
    )


def _stages(recipe: Recipe, feature_set: str, of_waveform: Ints, parameters: Ints) -> list[list[Recipe]]:
    if feature_set == HIT:
        if not len(parameters):
            raise InputError(
                "The labelled hits have neither waveforms nor hit parameters such as amplitude, counts and "
                "duration, so there is nothing to learn from. Import them with these."
            )
        return [[replace(recipe, columns=parameters)]]
    recipes = [replace(recipe, columns=of_waveform)]
    if not len(parameters):
        return [recipes]
    if feature_set == AUTO:
        recipes.append(replace(recipe, columns=np.r_[parameters, of_waveform]))
    stand_in = Recipe(parameters, _STAND_INS, is_narrow=recipe.is_narrow, is_lenient=recipe.is_lenient)
    return [recipes, [stand_in if recipe.is_narrow else replace(stand_in, company=CompanyRule(parameters))]]
