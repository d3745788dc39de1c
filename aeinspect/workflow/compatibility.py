"""Whether a model suits a project's hits: what is converted, and what is refused."""

from collections.abc import Iterator

import numpy as np

from aeinspect.features.bands import Band
from aeinspect.survey.arrays import Ints, Mask
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import HIT_PARAMETERS, quantity
from aeinspect.workflow.features import BAND_FILTER
from aeinspect.workflow.model_features import fit_of, waveform_settings
from aeinspect.workflow.models import Model
from aeinspect.workflow.recordings import RECORDINGS, is_simulated
from aeinspect.workflow.state import State

_SAME_THRESHOLD_DB = 3.0
_SAMPLED_HITS = 100_000


def verify(model: Model) -> None:
    """Refuse a model that no longer gives the answers that it gave in training."""
    check = model.check
    try:
        probabilities = model.learned.assess(check.features, np.arange(len(check.features)))[0]
        is_sound = check.feature_keys == tuple(
            family.key for family in model.features.families
        ) and np.allclose(probabilities, check.probabilities, atol=1e-3)
    except (LookupError, ValueError):
        is_sound = False
    if not is_sound or len(model.classes) != model.learned.rule.class_count:
        raise InputError(
            f'The model "{model.name}" fails its own check: it is damaged, or comes from a version that '
            "works out features differently. Train it again."
        )


def _band(band_hz: Band | None) -> str:
    return f"{band_hz[0] / 1e3:g} to {band_hz[1] / 1e3:g} kHz" if band_hz else "an unknown band"


def compatibility_notes(state: State, model: Model) -> list[str]:
    """How the project differs from the training data. Raises where most of it cannot be converted."""
    rows = np.arange(0, len(state.hits), 1 + len(state.hits) // _SAMPLED_HITS)
    fit, notes = fit_of(state, rows, model.features), []
    has_waveform = state.hits["waveform"][rows] >= 0
    faults = (
        (fit.deaf, len(rows), _deaf, "are called unknown"),
        (fit.too_slow, has_waveform.sum(), _too_slow, "are called unknown"),
        (fit.too_short, has_waveform.sum(), _too_short, "are judged by their hit parameters"),
    )
    for faulty, among, cause, outcome in faults:
        if faulty.sum() > among / 2:
            raise InputError(
                f'The model "{model.name}" does not suit this data: {cause(state, rows[faulty], model)}. '
                "Train a model on data recorded with these settings."
            )
        if faulty.any():
            notes.append(f"{faulty.mean():.1%} of the hits {outcome}: {cause(state, rows[faulty], model)}.")
    if (frame := model.features.frame) and fit.converted.any():
        notes.append(f"Waveforms with other settings were converted to the model's {frame.describe()}.")
    notes += _parameter_notes(state, model, rows, ~fit.usable)
    return [*dict.fromkeys([*notes, *_setting_notes(state, model, fit.usable)])]


def _deaf(state: State, rows: Ints, model: Model) -> str:
    recording = state.get(RECORDINGS)[state.hits["recording"][rows[0]]]
    return (
        f"{recording.name} has the band {_band(recording.acquisition.band_hz)}, which misses part "
        f"of the model's {_band(model.features.instrument_band_hz)}"
    )


def _too_slow(state: State, rows: Ints, model: Model) -> str:
    return (
        f"a sample rate of {np.median(waveform_settings(state, rows)[1]) / 1e3:,.6g} kHz cannot hold the "
        f"frequencies up to {model.features.signal_band_hz[1] / 1e3:,.0f} kHz that the model goes by"
    )


def _too_short(state: State, rows: Ints, model: Model) -> str:
    length, rate, _ = waveform_settings(state, rows)
    frame = model.features.frame
    return (
        f"waveforms {1e6 * np.median(length / rate):,.0f} µs long, at a sample rate of "
        f"{np.median(rate) / 1e3:,.6g} kHz, are shorter than the length that the model goes by"
        + (f" ({1e6 * frame.duration_s:,.0f} µs: {frame.describe()})" if frame else "")
    )


def _parameter_notes(state: State, model: Model, rows: Ints, by_parameters: Mask) -> list[str]:
    if not by_parameters.any():
        return []
    notes = []
    needed = [HIT_PARAMETERS[c] for c in model.learned.predictors[-1].columns if c < len(HIT_PARAMETERS)]
    lacking = [name for name in needed if np.isnan(state.hits[name][rows[by_parameters]]).mean() > 0.5]
    titles = ", ".join(quantity(name).title.lower() for name in lacking) or "waveforms"
    if not needed or len(lacking) > len(needed) / 2:
        if by_parameters.all():
            raise InputError(
                f'The model "{model.name}" cannot classify this project, whose hits lack {titles}. '
                "Train a model on data like this project's."
            )
        return [f"{by_parameters.mean():.1%} of the hits lack {titles}, and are called unknown."]
    if model.features.frame:
        notes.append(
            f"{by_parameters.mean():.1%} of the hits have no usable waveform and were judged by their hit "
            "parameters, which is less sure."
        )
    if lacking:
        notes.append(f"The hits lack {titles}: the model estimated that from their other parameters.")
    return notes


def _setting_notes(state: State, model: Model, usable: Mask) -> Iterator[str]:
    definition, trained_db = model.features, model.acquisition.threshold_db
    uses_parameters = not usable.all() or (model.learned.predictors[0].columns < len(HIT_PARAMETERS)).any()
    for acquisition in (recording.acquisition for recording in state.get(RECORDINGS)):
        if definition.is_wider(acquisition.band_hz) and not definition.is_deaf(acquisition.band_hz):
            yield (
                f"The band of {_band(acquisition.band_hz)} is wider than the model's "
                f"{_band(definition.instrument_band_hz)}."
                + " Waveforms were filtered to match." * bool(usable.any())
                + " Hit parameters cannot be converted, so check the result." * bool(uses_parameters)
            )
        threshold_db = acquisition.threshold_db
        if (
            uses_parameters
            and threshold_db
            and trained_db
            and abs(threshold_db - trained_db) > _SAME_THRESHOLD_DB
        ):
            yield (
                f"The threshold is {threshold_db:g} dB and the model's was {trained_db:g} dB. Counts and "
                "durations depend on it, so check the result."
            )
    if definition.frame and state.get(BAND_FILTER) != definition.band_filter:
        yield f"The model uses its own filter ({definition.band_filter.describe()}), not the project's."
    if model.simulated and not is_simulated(state):
        yield "The model was trained on simulated data, so its score says nothing about a real tank."
