"""How waveforms might have come out through another sensor mounting, or from another distance."""

import numpy as np

from aeinspect.features.bands import Band
from aeinspect.survey.arrays import Floats

_COLOURING_DB = 4.0
# Radians an octave of the swells in a sensor's response.
_RIPPLES = np.array([0.7, 1.5, 3.0, 6.0])
# Delays are shares of the record.
_DISPERSION = 0.03
_LATEST_ECHO = 0.3
_ECHOES = 3
_ECHO_STRENGTH = 0.2


def remounted(volts: Floats, sample_rate_hz: float, band_hz: Band, random: np.random.Generator) -> Floats:
    """Each row with its own smooth colouring, dispersion across `band_hz`, and weak echoes."""
    from scipy import fft

    count, length = volts.shape
    cycles = fft.rfftfreq(2 * length) * length
    octaves = np.log2(np.clip(cycles * sample_rate_hz / length, *band_hz) / band_hz[0])
    swells = np.vstack([np.cos(_RIPPLES[:, None] * octaves), np.sin(_RIPPLES[:, None] * octaves)])
    gain_db = random.normal(0, _COLOURING_DB / np.sqrt(len(_RIPPLES)), (count, len(swells))) @ swells
    # Folding the cepstrum gives the phase of a sensor that never answers before it is struck.
    cepstrum = fft.irfft(gain_db * np.log(10) / 20)
    cepstrum[:, 1:length] *= 2
    cepstrum[:, length + 1 :] = 0
    delays = random.normal(0, _DISPERSION, (count, 1)) * (1 - octaves / octaves[-1])
    response = np.exp(fft.rfft(cepstrum) - 1j * np.pi * np.cumsum(delays, axis=1))
    echoes = np.zeros((count, 2 * length))
    places = random.integers(1, 2 + int(_LATEST_ECHO * length), (count, _ECHOES))
    np.put_along_axis(echoes, places % (2 * length), random.normal(0, _ECHO_STRENGTH, places.shape), axis=1)
    spectrum = fft.rfft(volts - volts.mean(axis=1, keepdims=True), 2 * length)
    return fft.irfft(spectrum * response * (1 + fft.rfft(echoes)))[:, :length].astype(np.float32)
