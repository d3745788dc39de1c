"""The hit parameters that a file lacks."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from aeinspect.survey.arrays import Array
from aeinspect.survey.hits import HIT_PARAMETERS, Hits
from aeinspect.survey.progress import Progress
from aeinspect.survey.recording import Block


def _or_else(values: Array, others: Array) -> Array:
    return np.where(np.isnan(values), others, values)


def filled(
    block: Block, threshold_db: float | None, assume: Callable[[str], None], progress: Progress
) -> Block:
    """What the instrument measured always stands; the rest comes from its other values or the waveform."""
    hits, rows = Hits(block.hits.columns), block.waveform_hits
    if "counts" in hits and "duration_s" in hits and np.isnan(hits["average_frequency_hz"]).any():
        frequency_hz = hits["counts"] / np.where(hits["duration_s"] == 0, np.inf, hits["duration_s"])
        hits.columns["average_frequency_hz"] = _or_else(hits["average_frequency_hz"], frequency_hz)
    wanted = [name for name in HIT_PARAMETERS if np.isnan(hits[name][rows]).any()]
    if block.waveforms and wanted:
        from aeinspect.features.hit_parameters import NEED_THRESHOLD, UNKNOWN_THRESHOLD, hit_parameters

        thresholds = _or_else(hits["threshold_db"][rows], np.array(threshold_db, np.float32))
        if NEED_THRESHOLD.intersection(wanted) and np.isnan(thresholds).any():
            assume(UNKNOWN_THRESHOLD)
        unreported = Progress(cancelled=progress.cancelled)
        for name, measured in hit_parameters(block.waveforms, wanted, thresholds, unreported).items():
            column = hits.columns[name] = hits[name].copy()
            column[rows] = _or_else(column[rows], measured)
    return replace(block, hits=hits)
