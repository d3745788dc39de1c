"""Giving each waveform of a DTA file to the hit with the same time and channel, at the right scale."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aeinspect.formats.dta.messages import TICKS_PER_S
from aeinspect.formats.dta.setup import LOW_VOLTAGE_RANGE
from aeinspect.formats.reader import WaveformsOnly
from aeinspect.survey.arrays import Array, Ints
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Block
from aeinspect.survey.waveforms import Waveforms

_MOST_WAITING_BYTES = 64 << 20
_REMEMBERED_HITS = 1 << 16
_SCALE_WITNESSES = 32
_SCALE_TOLERANCE_DB = 2.5


class Recorded(NamedTuple):
    """`volts_per_count` is for the range that the setup states."""

    samples: Array
    volts_per_count: float
    rate_hz: float
    pretrigger_samples: int


def keys_of(ticks: Ints, channels: Array) -> Ints:
    return ticks << 8 | channels


class Scale:
    """The share of its stated range that the instrument digitises, checked against its own amplitudes."""

    def __init__(self) -> None:
        self.expected = 1.0
        self._excess_db: list[float] = []

    def witness(self, hits: Hits, rows: Sequence[int], waveforms: Sequence[Recorded]) -> None:
        for row, (samples, volts, rate_hz, pretrigger) in zip(rows, waveforms, strict=True):
            if len(self._excess_db) == _SCALE_WITNESSES or "amplitude_db" not in hits:
                return
            peak = max(int(samples.max()), -int(samples.min()))
            if peak and not hits["rise_time_s"][row] * rate_hz > len(samples) - pretrigger:
                self._excess_db.append(20 * np.log10(peak * volts * 1e6) - float(hits["amplitude_db"][row]))

    def _fits(self, factor: float) -> bool:
        errors_db = np.abs(np.array(self._excess_db) + 20 * np.log10(factor))
        return len(errors_db) >= 3 and bool(np.mean(errors_db < _SCALE_TOLERANCE_DB) >= 0.75)

    @property
    def factor(self) -> float:
        return next((factor for factor in (1.0, LOW_VOLTAGE_RANGE) if self._fits(factor)), self.expected)

    def remarks(self) -> list[str]:
        said = []
        if self.factor != 1 and self._excess_db:
            said.append("Waveforms are scaled to a fifth of the stated range, as on a Micro-SHM.")
        if len(self._excess_db) >= 3:
            error_db = np.median(self._excess_db) + 20 * np.log10(self.factor)
            if abs(error_db) > _SCALE_TOLERANCE_DB:
                said.append(
                    f"Waveform peaks differ from the recorded amplitudes by {error_db:+.0f} dB at the gain "
                    "that the file states. Check the preamplifier gain."
                )
        return said


class Pairing:
    """A waveform usually comes just before its hit, but a block or a file may end between the two."""

    def __init__(self) -> None:
        self.scale = Scale()
        self.hits_come_first = False
        self._waiting: dict[int, deque[Recorded]] = {}
        self._bare_hits: Ints = np.empty(0, np.int64)

    @property
    def waiting(self) -> int:
        return sum(map(len, self._waiting.values()))

    def add(self, key: int, waveform: Recorded) -> None:
        self._waiting.setdefault(key, deque()).append(waveform)

    def _take(self, key: int) -> Recorded:
        waveform = self._waiting[key].popleft()
        if not self._waiting[key]:
            del self._waiting[key]
        return waveform

    def pair(self, hits: Hits, keys: Ints) -> Block:
        rows, found = [], []
        if self._waiting:
            candidates = np.flatnonzero(np.isin(keys, list(self._waiting)))
            for row, key in zip(candidates.tolist(), keys[candidates].tolist(), strict=True):
                if key in self._waiting:
                    rows.append(row)
                    found.append(self._take(key))
        self._bare_hits = np.r_[self._bare_hits, np.delete(keys, rows)][-_REMEMBERED_HITS:]
        if not found:
            return Block(hits)
        self.scale.witness(hits, rows, found)
        return Block(hits, self._waveforms(found), np.array(rows))

    def late(self) -> WaveformsOnly | None:
        """Those whose hits were given without them."""
        arrived = np.isin(self._bare_hits, list(self._waiting))
        keys, self._bare_hits = np.unique(self._bare_hits[arrived]), self._bare_hits[~arrived]
        self.hits_come_first |= bool(len(keys))
        return self._alone(keys.tolist())

    def unclaimed(self, keep_bytes: int = _MOST_WAITING_BYTES) -> WaveformsOnly | None:
        """Give up on the oldest waveforms that have no hit. The rest let go of the bytes they came in."""
        expired = []
        for key, queue in reversed(self._waiting.items()):
            for place, waveform in enumerate(list(queue)):
                keep_bytes -= waveform.samples.nbytes + 1024
                if keep_bytes < 0:
                    expired.append(key)
                elif waveform.samples.base is not None:
                    queue[place] = waveform._replace(samples=waveform.samples.copy())
        return self._alone(expired[::-1])

    def _alone(self, keys: list[int]) -> WaveformsOnly | None:
        if not keys:
            return None
        hits = Hits({"time_s": (np.array(keys) >> 8) / TICKS_PER_S, "channel": np.array(keys) & 0xFF})
        return WaveformsOnly(hits, self._waveforms([self._take(key) for key in keys]), np.arange(len(keys)))

    def _waveforms(self, found: list[Recorded]) -> Waveforms:
        samples, volts, rate_hz, pretrigger = zip(*found, strict=True)
        return Waveforms.of(samples, np.array(volts) * self.scale.factor, rate_hz, pretrigger)
