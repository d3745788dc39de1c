"""The one-sided amplitude spectrum."""

import numpy as np
from scipy import fft

from aeinspect.survey.arrays import Floats


def amplitude_spectrum(volts: Floats, sample_rate_hz: float) -> tuple[Floats, Floats]:
    """Frequencies in Hz, and volts along the last axis: a sine on a bin reads its own amplitude."""
    length = volts.shape[-1]
    amplitude = np.abs(fft.rfft(volts, norm="forward"))
    amplitude[..., 1 : (length + 1) // 2] *= 2
    return fft.rfftfreq(length, 1 / sample_rate_hz), amplitude
