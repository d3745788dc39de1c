"""Turning labelled projects and a user's settings into a task for the learner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aeinspect.features.bands import filtered
from aeinspect.features.families import time_frequency
from aeinspect.features.frame import Frame, reframed
from aeinspect.features.shape import signal_band_hz
from aeinspect.learn.decision import ABSENT, Rule
from aeinspect.learn.methods import AUTO, METHODS, NO_SELECTOR, Split, TrainingSettings
from aeinspect.learn.optimisers import OPTIMISERS
from aeinspect.learn.predictor import Recipe
from aeinspect.learn.selectors import SELECTORS
from aeinspect.learn.steps import steps
from aeinspect.learn.training import Task
from aeinspect.learn.validation import at_most
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.classes import CORROSION, LEAK
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import HIT_PARAMETERS
from aeinspect.survey.progress import Progress
from aeinspect.survey.recording import Recording
from aeinspect.workflow.features import BAND_FILTER
from aeinspect.workflow.labelled import LEAST_HITS, LabelledHits, event_span_s, labelled_hits
from aeinspect.workflow.model_features import SHAPE, FeatureDefinition, model_features, waveform_settings
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS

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
_BAND_SAMPLE_HITS = 400
_LEAST_PADDED_SHARE = 0.9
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
    labelled = hits.labelled
    if settings.split == Split.PROJECTS and len(np.unique(labelled.projects)) < 2:
        raise InputError(
            "Holding out a whole tank needs labelled hits from two projects. Add another project."
        )
    rows = [hits.rows[labelled.projects == index] for index in range(len(projects))]
    every_recording = [recording for state in states for recording in state.get(RECORDINGS)]
    recordings = tuple(every_recording[index] for index in np.unique(labelled.recordings))
    has_waveform = np.concatenate([s.hits["waveform"][own] >= 0 for s, own in zip(states, rows, strict=True)])
    feature_set, notes = _feature_set(settings, hits, has_waveform)

    definition = FeatureDefinition(instrument_band_hz=_common_band(recordings))
    if feature_set != HIT:
        domains = FEATURE_SETS[feature_set][1]
        definition = replace(
            definition, domains=domains, modes=settings.modes, band_filter=states[0].get(BAND_FILTER)
        )
        definition = _framed(definition, projects, hits, np.flatnonzero(has_waveform))
    extended = definition
    if definition.frame and settings.clean and SHAPE not in definition.domains:
        extended = replace(definition, domains=(*definition.domains, SHAPE))
    features = np.vstack(
        [
            model_features(project, own, extended, step)
            for (project, own), step in steps(list(zip(projects, rows, strict=True)), progress)
        ]
    )

    parameters = _known_parameters(features, labelled.classes)
    tolerances = np.zeros(features.shape[1])
    tolerances[extended.columns(SHAPE)] = _SHAPE_TOLERANCE
    keys = [each.key for each in hits.classes]
    task = Task(
        features,
        tolerances,
        labelled,
        Rule(len(keys), *(keys.index(key) if key in keys else ABSENT for key in (CORROSION, LEAK))),
        _stages(settings, feature_set, definition.columns(*definition.domains), parameters),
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


def _common_band(recordings: Sequence[Recording]) -> tuple[float, float] | None:
    bands = {each.acquisition.band_hz: each.name for each in recordings if each.acquisition.band_hz}
    if not bands:
        return None
    highest, lowest = max(bands), min(bands, key=lambda band: band[1])
    if highest[0] >= lowest[1]:
        raise InputError(
            f"{bands[highest]} was recorded above {highest[0] / 1e3:g} kHz and {bands[lowest]} below "
            f"{lowest[1] / 1e3:g} kHz, so one model cannot learn from both. Train on one of them."
        )
    return highest[0], lowest[1]


def _framed(
    definition: FeatureDefinition, projects: Sequence[Project], hits: LabelledHits, chosen: Ints
) -> FeatureDefinition:
    """With the rate and length that every class has, so that neither can give a class away."""
    classes, origin, rows = hits.labelled.classes[chosen], hits.labelled.projects[chosen], hits.rows[chosen]
    settings = [waveform_settings(each.state, rows[origin == index]) for index, each in enumerate(projects)]
    length, rate, pretrigger = map(np.concatenate, zip(*settings, strict=True))
    group = classes * len(projects) + origin

    def least_usual(values: Floats) -> float:
        return min(
            float(np.quantile(values[group == each], 0.5, method="lower")) for each in np.unique(group)
        )

    frame_rate = least_usual(rate)
    samples, before = (round(least_usual(values / rate) * frame_rate) for values in (length, pretrigger))
    frame = Frame(frame_rate, max(samples, 1), before)
    sample = at_most(classes, _BAND_SAMPLE_HITS)
    volts = [
        reframed(
            filtered(project.waveforms(rows[sample[origin[sample] == index]]), definition.band_filter), frame
        )
        for index, project in enumerate(projects)
    ]
    matrix = np.concatenate([each.samples for each in volts]).reshape(-1, frame.samples)
    return replace(
        definition,
        frame=frame,
        shortest_s=min(_LEAST_PADDED_SHARE * frame.duration_s, float((length / rate).min())),
        signal_band_hz=signal_band_hz(matrix, frame_rate),
    )


def _known_parameters(features: Floats, classes: Ints) -> Ints:
    """The hit parameters that most hits of every class have."""
    known = np.isfinite(features[:, : len(HIT_PARAMETERS)])
    return np.flatnonzero(
        np.all([known[classes == each].mean(axis=0) > 0.5 for each in np.unique(classes)], axis=0)
    )


def _stages(
    settings: TrainingSettings, feature_set: str, of_waveform: Ints, parameters: Ints
) -> list[list[Recipe]]:
    method = METHODS[settings.method]
    selector = settings.selector or (
        "ide" if settings.feature_count and method.selector == NO_SELECTOR else method.selector
    )
    recipe = Recipe(parameters, method.classifiers, selector, settings.feature_count or method.feature_count)
    if feature_set == HIT:
        if not len(parameters):
            raise InputError(
                "The labelled hits have neither waveforms nor hit parameters such as amplitude, counts and "
                "duration, so there is nothing to learn from. Import them with these."
            )
        return [[recipe]]
    recipes = [replace(recipe, columns=of_waveform)]
    if not len(parameters):
        return [recipes]
    if feature_set == AUTO:
        recipes.append(replace(recipe, columns=np.r_[parameters, of_waveform]))
    return [recipes, [Recipe(parameters, _STAND_INS)]]
