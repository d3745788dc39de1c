"""Each hit's amplitude and peak frequency after the band filter, worked out for the plots."""

from dataclasses import dataclass

import numpy as np

from aeinspect.features.bands import BandFilter
from aeinspect.survey.hits import Columns
from aeinspect.survey.progress import Progress
from aeinspect.workflow.features import BAND_FILTER, filtered_peaks
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import Slot, State


@dataclass(frozen=True)
class BandPeaks:
    band_filter: BandFilter
    columns: Columns


# Only ever remembered: the feature cache is what stores the values.
BAND_PEAKS: Slot[BandPeaks | None] = Slot("band_peaks", None, None)


def band_peaks(state: State) -> Columns:
    """No columns without a filter, or until they are ready. Hits that came later are as recorded."""
    peaks = state.get(BAND_PEAKS)
    if peaks is None or not peaks.band_filter or peaks.band_filter != state.get(BAND_FILTER):
        return {}
    return {name: np.r_[values, state.hits[name][len(values) :]] for name, values in peaks.columns.items()}


def needs_band_peaks(state: State) -> bool:
    peaks, bands = state.get(BAND_PEAKS), state.get(BAND_FILTER)
    return bool(bands) and (
        peaks is None or peaks.band_filter != bands or len(peaks.columns["amplitude_db"]) < len(state.hits)
    )


def work_out_band_peaks(project: Project, progress: Progress) -> None:
    bands = project.state.get(BAND_FILTER)
    project.remember({BAND_PEAKS: BandPeaks(bands, filtered_peaks(project, progress))})
