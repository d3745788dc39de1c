"""The arithmetic of the 40 features. Each function takes float32 volts, a waveform a row."""

import numpy as np

from aeinspect.features.entropy import dispersion_entropy
from aeinspect.features.spectrum import amplitude_spectrum
from aeinspect.features.vmd import decompose
from aeinspect.survey.arrays import Floats
from aeinspect.survey.compiled import kernel


def _ratio(top: Floats, bottom: Floats) -> Floats:
    """0 where the ratio has no meaning, as for a silent waveform."""
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)


@kernel(fastmath={"reassoc", "contract", "nsz"})
def _means(volts: Floats, result: Floats) -> None:
    """Of x, |x| and the root of |x|, then the central moments 2 to 4."""
    for row in range(len(volts)):
        signal = volts[row]
        mean = absolute = root = second = third = fourth = 0.0
        for i in range(len(signal)):
            mean += signal[i]
            absolute += abs(signal[i])
            root += np.sqrt(abs(signal[i]))
        centre = mean / len(signal)
        for i in range(len(signal)):
            offset = signal[i] - centre
            second += offset * offset
            third += offset * offset * offset
            fourth += offset * offset * offset * offset
        for column, total in enumerate((mean, absolute, root, second, third, fourth)):
            result[column, row] = total / len(signal)


def time_features(volts: Floats) -> Floats:
    means = np.empty((6, len(volts)))
    _means(volts, means)
    mean, absolute, root, variance, third, fourth = means
    highest, lowest = volts.max(axis=1).astype(float), volts.min(axis=1).astype(float)
    span = highest - lowest
    rms = np.sqrt(variance + mean**2)
    return np.column_stack(
        [
            *(highest, lowest, mean, span, absolute, variance, np.sqrt(variance)),
            *(_ratio(fourth, variance**2), _ratio(third, variance**1.5), rms),
            *(_ratio(rms, absolute), _ratio(span, rms), _ratio(span, absolute), _ratio(span, root**2)),
        ]
    )


def frequency_features(volts: Floats, sample_rate_hz: float) -> Floats:
    frequency_hz, amplitude = amplitude_spectrum(volts, sample_rate_hz)
    total, first, second = np.einsum("wf,pf->pw", amplitude.astype(float), frequency_hz ** np.c_[:3])
    centroid, mean_square = _ratio(first, total), _ratio(second, total)
    variance = np.maximum(mean_square - centroid**2, 0)
    return np.column_stack(
        [centroid, mean_square, np.sqrt(mean_square), variance, np.sqrt(variance), total / len(frequency_hz)]
    )


def mode_features(volts: Floats, modes: int) -> Floats:
    shapes, _ = decompose(volts, modes)
    energy = np.einsum("wms,wms->wm", shapes, shapes)
    # What a mode of a constant waveform holds besides the constant is rounding, whose entropy means nothing.
    varies = np.ptp(volts, axis=1, keepdims=True) > 0
    return np.hstack([energy, dispersion_entropy(shapes) * varies])


def peak_features(volts: Floats, sample_rate_hz: float) -> Floats:
    """Amplitude in dB above 1 µV, and the frequency of the spectrum's highest line but the offset."""
    frequency_hz, amplitude = amplitude_spectrum(volts, sample_rate_hz)
    amplitude[:, 0] = 0
    peak_v = np.maximum(np.abs(volts).max(axis=1), 1e-6)
    return np.column_stack([20 * np.log10(peak_v / 1e-6), frequency_hz[amplitude.argmax(axis=1)]])
