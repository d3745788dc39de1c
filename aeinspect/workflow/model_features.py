"""The features that a model is fed, and which waveforms can soundly be converted to give them."""

from dataclasses import dataclass, replace

import numpy as np

from aeinspect.features import shape
from aeinspect.features.bands import NO_FILTER, Band, BandFilter
from aeinspect.features.families import MODES, Family, all_domains, names_of
from aeinspect.features.frame import Frame, in_frame
from aeinspect.learn.steps import steps
from aeinspect.survey.arrays import Floats, Ints, Mask
from aeinspect.survey.hits import HIT_PARAMETERS
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.workflow.features import features
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.state import WAVEFORMS, State

SHAPE = "shape"
SLOW_DOMAIN = "time-frequency"
# A filter's edge is not sharp, so edges within this ratio pass much the same.
_SAME_EDGE = 1.3


@dataclass(frozen=True)
class FeatureDefinition:
    """The columns are the hit parameters, and then the waveform features of each of `domains`.

    `signal_band_hz` is where the training waveforms had their energy, `instrument_band_hz` what their
    instrument let through, and `shortest_s` the shortest waveform that may be padded to the frame.
    """

    domains: tuple[str, ...] = ()
    modes: int = MODES
    frame: Frame | None = None
    shortest_s: float = 0.0
    signal_band_hz: Band = (0.0, 0.0)
    instrument_band_hz: Band | None = None
    band_filter: BandFilter = NO_FILTER

    @property
    def families(self) -> list[Family]:
        known = {
            each.domain: each for each in (*all_domains(self.modes), shape.shape_family(self.signal_band_hz))
        }
        return [known[domain] for domain in self.domains]

    @property
    def names(self) -> tuple[str, ...]:
        return (*HIT_PARAMETERS, *names_of(self.families))

    def columns(self, *domains: str) -> Ints:
        wanted = names_of([family for family in self.families if family.domain in domains])
        return np.flatnonzero(np.isin(self.names, wanted))

    def is_deaf(self, band_hz: Band | None) -> bool:
        """Whether an instrument with this band misses sound that the model goes by."""
        if band_hz is None or self.instrument_band_hz is None:
            return False
        low, high = self.instrument_band_hz
        if self.frame:
            low, high = max(low, self.signal_band_hz[0]), min(high, self.signal_band_hz[1])
        return band_hz[0] > low * _SAME_EDGE or band_hz[1] < high / _SAME_EDGE

    def is_wider(self, band_hz: Band | None) -> bool:
        own = self.instrument_band_hz
        return bool(
            band_hz and own and (band_hz[0] < own[0] / _SAME_EDGE or band_hz[1] > own[1] * _SAME_EDGE)
        )

    def filter_for(self, band_hz: Band | None) -> BandFilter:
        if not (self.instrument_band_hz and self.is_wider(band_hz)):
            return self.band_filter
        (low, high), chosen = self.instrument_band_hz, self.band_filter.pass_hz or self.instrument_band_hz
        return replace(self.band_filter, pass_hz=(max(low, chosen[0]), min(high, chosen[1])))


@dataclass(frozen=True)
class Fit:
    """For each hit: whether it is used with its waveform, and the ways in which it may differ from a model's.

    A hit that is `deaf` or `too_slow` cannot be judged. One that is `too_short` is, by its parameters.
    """

    usable: Mask
    converted: Mask
    too_short: Mask
    too_slow: Mask
    deaf: Mask


def waveform_settings(state: State, rows: Ints) -> tuple[Ints, Floats, Ints]:
    """The length, sample rate and pre-trigger of these hits, which each have a waveform."""
    table, index = state.table(WAVEFORMS), state.hits["waveform"][rows]
    length, rate, pretrigger = (
        table.get(name, np.empty(0))[index] for name in ("length", "sample_rate_hz", "pretrigger_samples")
    )
    return length, rate, pretrigger


def fit_of(state: State, rows: Ints, definition: FeatureDefinition) -> Fit:
    deaf = np.array([definition.is_deaf(each.acquisition.band_hz) for each in state.get(RECORDINGS)], bool)
    deaf = deaf[state.hits["recording"][rows]]
    usable, converted, too_short, too_slow = np.zeros((4, len(rows)), bool)
    if frame := definition.frame:
        has = state.hits["waveform"][rows] >= 0
        length, rate, pretrigger = waveform_settings(state, rows[has])
        too_slow[has] = rate < 0.99 * min(frame.sample_rate_hz, 2 * definition.signal_band_hz[1])
        too_short[has] = length / rate < definition.shortest_s
        usable = has & ~(too_slow | too_short | deaf)
        converted[has] = ~frame.matches(length, rate, pretrigger)
    return Fit(usable, converted & usable, too_short, too_slow, deaf)


def model_features(
    project: Project, rows: Ints, definition: FeatureDefinition, progress: Progress = SILENT
) -> Floats:
    """A row for each hit, with NaN for what it lacks or what cannot soundly be converted."""
    state = project.state
    fit, first = fit_of(state, rows, definition), len(HIT_PARAMETERS)
    values = np.full((len(rows), len(definition.names)), np.nan, np.float32)
    for column, name in enumerate(HIT_PARAMETERS):
        values[:, column] = np.where(fit.deaf | fit.too_slow, np.nan, state.hits[name][rows])
    filters = [definition.filter_for(each.acquisition.band_hz) for each in state.get(RECORDINGS)]
    recording = state.hits["recording"][rows]
    for band_filter, step in steps(list(dict.fromkeys(filters)), progress):
        some = np.flatnonzero(fit.usable & np.array([each == band_filter for each in filters])[recording])
        families = definition.families
        if definition.frame and fit.converted[some].any():
            families = [in_frame(family, definition.frame) for family in families]
        # Only VMD costs more than reading its result back from the project.
        keep = SLOW_DOMAIN in definition.domains
        values[some, first:] = features(project, rows[some], families, band_filter, step, keep)
    return values
