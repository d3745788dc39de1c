"""The seven hit parameters, measured on waveforms."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from aeinspect.survey.arrays import Array, Floats, Ints, starts_of
from aeinspect.survey.compiled import kernel
from aeinspect.survey.hits import HIT_PARAMETERS
from aeinspect.survey.parallel import parallel_map
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.waveforms import Waveforms

REFERENCE_V = 1e-6
LOAD_OHM = 1e4
NEED_THRESHOLD = frozenset(HIT_PARAMETERS) - {"amplitude_db", "peak_frequency_hz"}
UNKNOWN_THRESHOLD = (
    "The threshold is not known, so hit parameters that depend on it use a tenth of each waveform's peak."
)
_SAMPLES_A_TASK = 1 << 21
# Small enough that a batch and its spectra stay in the processor's cache.
_SAMPLES_A_TRANSFORM = 1 << 16
_STRIDE = 64


def volts_of(level_db: ArrayLike) -> Floats:
    return REFERENCE_V * 10 ** (np.asarray(level_db, np.float64) / 20)


def hit_parameters(
    waveforms: Waveforms,
    wanted: Collection[str] = HIT_PARAMETERS,
    threshold_db: ArrayLike | None = None,
    progress: Progress = SILENT,
) -> dict[str, Array]:
    """The `wanted` columns, a row a waveform. An empty or silent waveform has NaN throughout.

    `threshold_db` is one value or one a waveform. Where it is None or NaN, see `UNKNOWN_THRESHOLD`.
    """
    if not wanted:
        return {}
    starts, lengths = starts_of(waveforms.length), waveforms.length.astype(np.int64)
    scale = np.abs(waveforms.volts_per_count)
    levels = volts_of(np.nan if threshold_db is None else threshold_db) / scale
    levels = np.nan_to_num(levels, nan=0.0).astype(np.float32)
    measures = np.full((len(waveforms), 5), np.nan)
    cycles_a_sample = np.full(len(waveforms), np.nan)

    def measure(rows: slice) -> None:
        _measure(waveforms.samples, starts[rows], lengths[rows], levels[rows], measures[rows])
        if "peak_frequency_hz" in wanted:
            cycles_a_sample[rows] = _peak_frequencies(waveforms.samples, starts[rows], lengths[rows])

    firsts = np.unique(starts // _SAMPLES_A_TASK, return_index=True)[1].tolist()
    tasks = [slice(first, last) for first, last in zip(firsts, [*firsts[1:], None], strict=False)]
    parallel_map(measure, tasks, progress)
    columns = in_physical_units(measures, scale, waveforms.sample_rate_hz)
    columns["peak_frequency_hz"] = cycles_a_sample * waveforms.sample_rate_hz
    return {name: columns[name].astype(np.float32) for name in wanted}


def in_physical_units(measures: Floats, volts_per_count: ArrayLike, rate_hz: ArrayLike) -> dict[str, Floats]:
    """From rows of peak, counts, duration, rise time and sum of squares, all in samples and their values."""
    peak, counts, duration, rise, squares = measures.T
    scale, rate = np.asarray(volts_per_count), np.asarray(rate_hz)
    return {
        "amplitude_db": 20 * np.log10(peak * scale / REFERENCE_V),
        "counts": counts,
        "duration_s": duration / rate,
        "rise_time_s": rise / rate,
        "energy_j": squares * scale**2 / (rate * LOAD_OHM),
        # A hit of one sample has no duration, and instruments give it no frequency.
        "average_frequency_hz": counts * rate / np.where(duration == 0, np.inf, duration),
    }


def _peak_frequencies(samples: Array, starts: Ints, lengths: Ints) -> Floats:
    from scipy import fft

    distinct, which = np.unique(lengths, return_inverse=True)
    sizes = np.array([fft.next_fast_len(max(int(length), 2), real=True) for length in distinct])[which]
    result = np.empty(len(starts))
    for size in np.unique(sizes).tolist():
        rows = np.flatnonzero(sizes == size)
        batch = np.empty((max(4, _SAMPLES_A_TRANSFORM // size) if size < 1 << 20 else 1, size), np.float32)
        for first in range(0, len(rows), len(batch)):
            some = rows[first : first + len(batch)]
            _centre(samples, starts[some], lengths[some], batch)
            result[some] = _strongest_bins(fft.rfft(batch[: len(some)]).view(np.float32)) / size
    return result


@kernel(fastmath={"reassoc", "contract"})
def _centre(samples: Array, starts: Ints, lengths: Ints, batch: Array) -> None:
    """Copy waveforms into rows without their offset, which padding would spread over the low bins."""
    for row in range(len(starts)):
        values, out = samples[starts[row] : starts[row] + lengths[row]], batch[row]
        total = np.float32(0)
        for i in range(len(values)):
            out[i] = np.float32(values[i]) - np.float32(values[0])
            total += out[i]
        mean = total / np.float32(len(values))
        for i in range(len(values)):
            out[i] -= mean
        for i in range(len(values), len(out)):
            out[i] = 0


@kernel()
def _strongest_bins(spectra: Array) -> Floats:
    """`spectra` has real and imaginary parts in turn."""
    result = np.empty(len(spectra))
    power = np.empty(spectra.shape[1] // 2, np.float32)
    # Floats that are not negative order as their bits do, and integer maxima vectorise.
    bits = power.view(np.int32)
    for row in range(len(spectra)):
        parts = spectra[row]
        for i in range(len(power)):
            power[i] = parts[2 * i] * parts[2 * i] + parts[2 * i + 1] * parts[2 * i + 1]
        power[0] = 0
        most = np.int32(0)
        for i in range(len(bits)):
            most = max(most, bits[i])
        strongest = 0
        while bits[strongest] != most:
            strongest += 1
        result[row] = strongest if most else np.nan
    return result


@kernel(fastmath=True, inline="always")
def _reaching(values: Array, level: np.float32) -> int:
    count = np.int32(0)
    for i in range(len(values)):
        count = np.int32(count + (abs(np.float32(values[i])) >= level))
    return int(count)


@kernel(fastmath=True)
def _first_reaching(values: Array, level: np.float32) -> int:
    at = 0
    while at + _STRIDE < len(values) and not _reaching(values[at : at + _STRIDE], level):
        at += _STRIDE
    while at < len(values) - 1 and abs(np.float32(values[at])) < level:
        at += 1
    return at


@kernel(fastmath=True)
def _measure(samples: Array, starts: Ints, lengths: Ints, levels: Array, out: Floats) -> None:
    for row in range(len(starts)):
        values = samples[starts[row] : starts[row] + lengths[row]]
        peak = np.float32(0)
        for i in range(len(values)):
            size = abs(np.float32(values[i]))
            peak = size if size > peak else peak
        if peak == 0:
            continue
        # A waveform that stays under the threshold is a hit of one sample, its peak.
        level = min(levels[row], peak) if levels[row] > 0 else peak / np.float32(10)
        end = len(values)
        while end > _STRIDE and not _reaching(values[end - _STRIDE : end], level):
            end -= _STRIDE
        while end > 1 and abs(np.float32(values[end - 1])) < level:
            end -= 1
        hit = values[_first_reaching(values, level) : end]
        earlier, later = hit[:-1], hit[1:]
        counts = np.int32(np.float32(hit[0]) >= level)
        for i in range(len(later)):
            counts = np.int32(counts + ((np.float32(earlier[i]) < level) & (np.float32(later[i]) >= level)))
        squares = np.float32(0)
        for i in range(len(hit)):
            squares += np.float32(hit[i]) * np.float32(hit[i])
        out[row, 0] = peak
        out[row, 1] = counts if levels[row] <= peak else 0
        out[row, 2] = len(hit) - 1
        out[row, 3] = _first_reaching(hit, peak)
        out[row, 4] = squares
