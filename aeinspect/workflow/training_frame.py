"""The acquisition settings that a model takes from its training data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from aeinspect.features.bands import filtered
from aeinspect.features.frame import Frame, reframed
from aeinspect.features.remounting import remounted
from aeinspect.features.shape import shape_features, signal_band_hz
from aeinspect.learn.validation import at_most
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import HIT_PARAMETERS
from aeinspect.survey.recording import Recording
from aeinspect.workflow.labelled import LabelledHits
from aeinspect.workflow.model_features import FeatureDefinition, waveform_settings
from aeinspect.workflow.project import Project

_BAND_SAMPLE_HITS = 400
_MOST_SAMPLE_VALUES = 1 << 21
_LEAST_PADDED_SHARE = 0.9


def common_band(recordings: Sequence[Recording]) -> tuple[float, float] | None:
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


def framed(
    definition: FeatureDefinition, projects: Sequence[Project], hits: LabelledHits, chosen: Ints
) -> tuple[FeatureDefinition, Floats]:
    """With a rate and length that every class has, so that neither gives one away; and a sample in volts."""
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
    sample = at_most(
        classes, max(len(hits.classes), min(_BAND_SAMPLE_HITS, _MOST_SAMPLE_VALUES // frame.samples))
    )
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
    ), matrix


def disturbances(volts: Floats, definition: FeatureDefinition, seed: int) -> Floats:
    """What other mountings do to these waveforms' shape features, and NaN for the hit parameters."""
    assert definition.frame
    settings = definition.frame.sample_rate_hz, definition.signal_band_hz
    changed = remounted(volts, *settings, np.random.default_rng(seed))
    changes = shape_features(changed, *settings) - shape_features(volts, *settings)
    return np.pad(changes, ((0, 0), (len(HIT_PARAMETERS), 0)), constant_values=np.nan)
