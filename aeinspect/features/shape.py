"""Cheap features of a waveform's envelope and spectrum that do not change with gain or offset.

Nearly all are natural logarithms of shares of the energy, so a change of 1 is about 4 dB in any of them.
"""

import numpy as np

from aeinspect.features.bands import Band
from aeinspect.features.families import Family, by_matrix
from aeinspect.survey.arrays import Floats

_SEGMENTS = 16
_FINE_SEGMENTS = 64
# Shares of the record after the onset, each stretch half as long again as the one before.
_ONSET_EDGES = np.r_[0.0, 0.75 * 1.5 ** np.arange(-11.0, 1.0)]
_ENERGY_SHARES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9])
# The envelope's own spectrum, in cycles a record, shows echoes and throbbing wherever they fall.
_MODULATION_EDGES = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64])
_LEVEL_RANKS = [3, 16, 32, 48, 56, 61]
_BANDS = 32
_BROAD_BANDS = 8
# Shares are floored at -40 dB: what lies lower tells of the amplifier, not the source.
_FLOOR = 1e-4
_LEAST_SAMPLES = 128

_BAND_NAMES = (
    *(f"band_{index + 1}" for index in range(_BANDS)),
    *("below_bands", "above_bands"),
    *(f"broad_band_{index + 1}" for index in range(_BROAD_BANDS)),
)
NAMES = (
    *(f"envelope_segment_{index + 1}" for index in range(_SEGMENTS)),
    *(f"envelope_after_onset_{index + 1}" for index in range(len(_ONSET_EDGES) - 1)),
    *(f"envelope_level_{index + 1}" for index in range(len(_LEVEL_RANKS))),
    *(f"envelope_modulation_{index + 1}" for index in range(len(_MODULATION_EDGES) - 1)),
    *(f"time_to_{round(100 * share)}_percent_energy" for share in _ENERGY_SHARES[1:]),
    *("time_to_peak", "peak_over_rms", "peakedness", "envelope_flatness", "envelope_roughness"),
    *_BAND_NAMES,
    *(f"early_over_whole_band_{index + 1}" for index in range(_BROAD_BANDS)),
    *("band_centre", "band_spread", "band_flatness", "tonality", "early_centre_shift"),
)
# Those that a sensor's own response leaves much as they are.
UNCOLOURED_NAMES = tuple(name for name in NAMES if name not in (*_BAND_NAMES, "band_centre"))


def shape_family(band_hz: Band) -> Family:
    """Its bands are spaced evenly in pitch across `band_hz`."""
    return by_matrix(
        f"shape-1 {band_hz}", "shape", NAMES, lambda volts, rate, _: shape_features(volts, rate, band_hz)
    )


def shape_features(volts: Floats, sample_rate_hz: float, band_hz: Band) -> Floats:
    signal = _normalised(volts)
    envelope, onset = _envelope_features(signal)
    return np.column_stack(
        [*envelope, *_spectrum_features(signal, onset, np.divide(band_hz, sample_rate_hz))]
    )


def signal_band_hz(volts: Floats, sample_rate_hz: float) -> Band:
    """The half-octaves that hold nearly all that these waveforms have above their noise."""
    power = _power_spectrum(_normalised(volts)).mean(axis=0)
    excess = np.cumsum(np.maximum(power - 2 * np.quantile(power, 0.25), 0) + 1e-12)
    low, high = np.maximum(np.searchsorted(excess, excess[-1] * np.array([0.003, 0.995])), 2)
    bin_hz = sample_rate_hz / 2 / (len(power) - 1)
    high_hz = min(2 ** (np.ceil(2 * np.log2(high * bin_hz)) / 2), sample_rate_hz / 2)
    low_hz = np.clip(2 ** (np.floor(2 * np.log2(low * bin_hz)) / 2), high_hz / 128, high_hz / 4)
    return float(low_hz), float(high_hz)


def _normalised(volts: Floats) -> Floats:
    """Without offset, and with an energy of 1 unless silent."""
    signal = volts - volts.mean(axis=1, keepdims=True, dtype=np.float64).astype(np.float32)
    signal /= np.maximum(np.abs(signal).max(axis=1, keepdims=True), 1e-30)
    signal /= np.sqrt(np.maximum(np.square(signal).sum(axis=1, keepdims=True), 1e-30))
    return np.pad(signal, ((0, 0), (0, max(0, _LEAST_SAMPLES - signal.shape[1]))))


def _power_spectrum(signal: Floats) -> Floats:
    from scipy import fft

    power = np.square(np.abs(fft.rfft(signal)))
    return power / np.maximum(power.sum(axis=1, keepdims=True), 1e-30)


def _running_sum(values: Floats) -> Floats:
    total = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, axis=1, dtype=np.float64, out=total[:, 1:])
    return total


def _between(total: Floats, edges: Floats) -> Floats:
    """Sums between edges, which may fall inside a sample, and differ from row to row."""
    last = total.shape[1] - 1
    edges = np.clip(edges, 0, last)
    whole = np.minimum(edges.astype(np.int64), last - 1)
    rows = np.arange(len(total))[:, None]
    below = total[rows, whole]
    return np.diff(below + (edges - whole) * (total[rows, whole + 1] - below), axis=1)


def _log(share: Floats) -> Floats:
    return np.log(share + _FLOOR)


def _envelope_features(signal: Floats) -> tuple[list[Floats], np.ndarray]:
    length = signal.shape[1]
    power = np.square(signal)
    energy, peak = _running_sum(power), power.max(axis=1)
    fine = _between(energy, np.linspace(0, length, _FINE_SEGMENTS + 1))
    ranked = np.sort(fine, axis=1)
    noise = ranked[:, 1] * _FINE_SEGMENTS / length
    # The instrument's trigger moves with gain and distance, so the onset is found from the waveform itself.
    level = np.clip(25 * noise, 0.01 * peak, 0.4 * peak).astype(np.float32)
    onset = (power >= level[:, None]).argmax(axis=1)
    after_onset = _between(energy, onset[:, None] + length * _ONSET_EDGES) / np.diff(_ONSET_EDGES)
    reached = np.array([np.searchsorted(row, _ENERGY_SHARES) for row in energy])
    moments = np.column_stack([reached[:, 1:] - reached[:, :1], power.argmax(axis=1) - onset])
    log_fine = _log(fine)
    modulation = _power_spectrum(np.sqrt(_between(energy, np.linspace(0, length, 2 * _FINE_SEGMENTS + 1))))
    return [
        _log(fine.reshape(len(signal), _SEGMENTS, -1).sum(axis=2)),
        np.log(after_onset + 100 * _FLOOR),
        _log(ranked[:, _LEVEL_RANKS]),
        _log(np.add.reduceat(modulation, _MODULATION_EDGES, axis=1)[:, :-1]),
        np.log(moments / length + 1 / 512),
        _log(peak * length),
        _log(np.square(power).sum(axis=1) * length),
        -(fine * log_fine).sum(axis=1),
        np.log((np.abs(np.diff(log_fine, axis=1)) * (fine[:, 1:] + fine[:, :-1])).sum(axis=1) + 0.01),
    ], onset


def _spectrum_features(signal: Floats, onset: np.ndarray, band: Floats) -> list[Floats]:
    """`band` is in cycles a sample."""
    count, length = signal.shape
    edges = np.geomspace(band[0], band[1], _BANDS + 1)
    power = _power_spectrum(signal)
    shares = _between(_running_sum(power), np.r_[0, edges * length + 0.5, length])
    bands = shares[:, 1:-1]
    broad = bands.reshape(count, _BROAD_BANDS, -1).sum(axis=2)

    # A sensor colours the start and the whole alike, so their ratio survives another mounting.
    short = length // 8
    first = np.clip(onset - short // 8, 0, length - short)
    start = np.lib.stride_tricks.sliding_window_view(signal, short, axis=1)[np.arange(count), first]
    taper = np.minimum(1, np.minimum(np.arange(short) * 8, np.arange(short)[::-1] * 2) / short)
    early_power = _power_spectrum(start * taper.astype(np.float32))
    early = _between(_running_sum(early_power), edges[:: _BANDS // _BROAD_BANDS] * short + 0.5)

    pitch = np.linspace(-4, 4, _BANDS)
    centre = (bands * pitch).sum(axis=1)
    return [
        _log(bands),
        np.log(shares[:, [0, -1]] + 100 * _FLOOR),
        _log(broad),
        np.log((early + 10 * _FLOOR) / (broad + 10 * _FLOOR)),
        centre,
        _log((bands * np.square(pitch - centre[:, None])).sum(axis=1)),
        -(bands * _log(bands)).sum(axis=1),
        _log(np.square(power).sum(axis=1)),
        ((early - broad) * np.linspace(-4, 4, _BROAD_BANDS)).sum(axis=1),
    ]
