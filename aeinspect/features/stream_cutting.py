"""Cutting a continuous signal into hits, as an instrument does."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from aeinspect.features.hit_parameters import in_physical_units, volts_of
from aeinspect.survey.arrays import Array, Floats, Ints
from aeinspect.survey.compiled import kernel
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Block
from aeinspect.survey.waveforms import Waveforms

# A leak never falls under the threshold, so it must give hit after hit rather than one without end.
LONGEST_HIT_S = 0.1
_SAMPLES_A_BLOCK = 1 << 22
_STRIDE = 128


@dataclass(frozen=True)
class Cutting:
    """A hit begins at the threshold and ends after `hdt_s` below it; its channel is then deaf for `hlt_s`.

    Its rise time runs to the first peak that nothing exceeds within `pdt_s`. Its waveform is `waveform_s`
    long and begins `pretrigger_s` before it.
    """

    threshold_db: float
    pdt_s: float
    hdt_s: float
    hlt_s: float
    pretrigger_s: float
    waveform_s: float


def cut_stream(
    chunks: Iterable[Array],
    channels: Sequence[int],
    rate_hz: float,
    volts_per_count: float,
    cutting: Cutting,
    start_s: float = 0.0,
) -> Iterator[Block]:
    """Hits by time and then channel, the same however the stream is divided into chunks.

    A chunk has a row for each moment and a column for each channel, as int16 or float32. Parameters are
    measured on the whole hit, also where it outlasts its waveform.
    """
    pdt, hdt, hlt, before, length, longest = (
        round(rate_hz * span_s)
        for span_s in (
            cutting.pdt_s,
            cutting.hdt_s,
            cutting.hlt_s,
            cutting.pretrigger_s,
            cutting.waveform_s,
            LONGEST_HIT_S,
        )
    )
    length, longest = max(length, before + 1), max(longest, length - before, 1)
    level = np.float32(volts_of(cutting.threshold_db) / volts_per_count)
    # The first sample at which each channel can begin a hit.
    armed = np.zeros(len(channels), np.int64)
    for signal, first, horizon in _overlapping(chunks, before, longest + 1):
        armed -= first
        found = [
            _hits(row, armed[index:], horizon, level, pdt, max(hdt, 1), hlt, longest)
            for index, row in enumerate(signal)
        ]
        armed += first
        rows = np.repeat(np.arange(len(found)), [len(each) for each in found])
        measures = np.concatenate(found)
        order = np.lexsort((rows, measures[:, 0]))
        step = max(1, _SAMPLES_A_BLOCK // length)
        for some in (order[at : at + step] for at in range(0, len(order), step)):
            starts = measures[some, 0].astype(np.int64)
            columns = in_physical_units(measures[some, 1:], volts_per_count, rate_hz)
            columns["time_s"] = start_s + (first + starts) / rate_hz
            columns["channel"] = np.asarray(channels)[rows[some]]
            columns["threshold_db"] = np.full(len(some), cutting.threshold_db)
            waveforms = Waveforms.of(
                _cut(signal, rows[some], starts - before, length), volts_per_count, rate_hz, before
            )
            yield Block(Hits(columns), waveforms, np.arange(len(some)))


def _overlapping(chunks: Iterable[Array], before: int, after: int) -> Iterator[tuple[Array, int, int]]:
    """Stretches of signal, a row a channel, each with its first sample's index and a horizon within it.

    A hit that begins before the horizon lies wholly in the stretch, so no hit is ever measured in parts.
    """
    pending: list[Array] = []
    first = count = 0
    for chunk in chunks:
        pending.append(chunk.T)
        count += len(chunk)
        if count >= 2 * (before + after):
            signal = _joined(pending, count)
            yield signal, first, count - after
            kept = before + after
            pending, first, count = [signal[:, -kept:]], first + count - kept, kept
    if count:
        yield _joined(pending, count), first, count


def _joined(parts: list[Array], count: int) -> Array:
    return np.concatenate(parts, axis=1, out=np.empty((len(parts[0]), count), parts[0].dtype))


def _cut(signal: Array, rows: Ints, starts: Ints, length: int) -> Array:
    """What lies beyond either end of the stream is silence."""
    waveforms = np.zeros((len(rows), length), signal.dtype)
    for waveform, row, start in zip(waveforms, rows.tolist(), starts.tolist(), strict=True):
        part = signal[row, max(0, start) : start + length]
        waveform[max(0, -start) :][: len(part)] = part
    return waveforms


@kernel()
def _next_crossing(values: Array, at: int, end: int, level: np.float32) -> int:
    while at + _STRIDE <= end:
        stride, count = values[at : at + _STRIDE], np.int32(0)
        for i in range(len(stride)):
            count = np.int32(count + (abs(np.float32(stride[i])) >= level))
        if count:
            break
        at += _STRIDE
    while at < end and abs(np.float32(values[at])) < level:
        at += 1
    return at


@kernel()
def _hits(
    values: Array, armed: Ints, horizon: int, level: np.float32, pdt: int, hdt: int, hlt: int, longest: int
) -> Floats:
    """Rows of first sample, peak, counts, duration, rise time and sum of squares. Moves `armed[0]` on."""
    found = np.empty((horizon // (min(hdt, longest) + hlt) + 1, 6))
    count = 0
    start = _next_crossing(values, armed[0], horizon, level)
    while start < horizon:
        hit = values[start : start + longest]
        last = peak_at = rise = counts = 0
        peak = previous = np.float32(0)
        squares = squares_so_far = 0.0
        for i in range(len(hit)):
            if i - last > hdt:
                break
            value = np.float32(hit[i])
            squares_so_far += np.float64(value) * np.float64(value)
            counts += int((previous < level) & (value >= level))
            previous, size = value, abs(value)
            last, squares = (i, squares_so_far) if size >= level else (last, squares)
            if size > peak:
                rise = i if rise == peak_at and i - peak_at <= pdt else rise
                peak, peak_at = size, i
        row = found[count]
        row[0], row[1], row[2], row[3], row[4], row[5] = start, peak, counts, last, rise, squares
        count += 1
        start = _next_crossing(values, start + min(last + hdt + 1, longest) + hlt, horizon, level)
    armed[0] = start
    return found[:count]
