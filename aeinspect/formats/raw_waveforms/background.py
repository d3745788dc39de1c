"""What the start of a stream shows of its channels when nothing is happening."""

from functools import partial
from statistics import median_low

import numpy as np

from aeinspect.formats.raw_waveforms.signal import Signal, require_numbers, sample_place
from aeinspect.survey.arrays import Array, Floats
from aeinspect.survey.errors import InputError

_SAMPLES = 1 << 16
_MEDIAN_SWING_A_DEVIATION = 0.6745


def _centres_and_swings(signal: Signal) -> tuple[Floats, Floats]:
    """Each channel's median, which hits hardly move, and each sample's distance from it."""
    chunks: list[Array] = []
    for chunk, _ in signal.chunks():
        chunks.append(chunk[:_SAMPLES])
        if sum(map(len, chunks)) >= _SAMPLES:
            break
    if not sum(map(len, chunks)):
        raise InputError("it holds no samples.", signal.path)
    sample = np.concatenate(chunks)[:_SAMPLES]
    require_numbers(sample, signal.path, partial(sample_place, 0))
    centres = np.median(sample, axis=0)
    return centres, np.abs(sample - centres)


def resting_values(signal: Signal) -> Floats:
    """Zero for a channel whose offset is lost in its noise."""
    centres, swings = _centres_and_swings(signal)
    return np.where(np.abs(centres) > np.median(swings, axis=0), centres, 0)


def above_the_noise(signal: Signal) -> float:
    """Six deviations of the middling channel, so that a leak beside one sensor cannot deafen the others."""
    _, swings = _centres_and_swings(signal)
    noisy = [swing for swing in np.median(swings, axis=0).tolist() if swing]
    if not noisy:
        return float(swings.max()) / 100 or 1e-3 / signal.unit
    return 6 * median_low(noisy) / _MEDIAN_SWING_A_DEVIATION
