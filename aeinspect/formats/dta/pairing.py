"""Giving each waveform of a DTA file to the hit with the same time and channel, at the right scale."""

from dataclasses import dataclass, field, replace

import numpy as np

from aeinspect.formats.dta.messages import TICKS_PER_S
from aeinspect.formats.dta.setup import LOW_VOLTAGE_RANGE
from aeinspect.formats.reader import WaveformsOnly
from aeinspect.survey.arrays import Array, Ints, Mask
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Block
from aeinspect.survey.waveforms import Waveforms

_MOST_WAITING_SAMPLES = 1 << 23
_REMEMBERED_HITS = 1 << 16
_SCALE_WITNESSES = 32
_SCALE_TOLERANCE_DB = 2.5


def keys_of(ticks: Ints, channels: Array) -> Ints:
    return ticks << 8 | channels


class Scale:
    """The share of its stated range that the instrument digitises, checked against its own amplitudes."""

    def __init__(self) -> None:
        self.expected = 1.0
        self._excess_db: list[float] = []

    def witness(self, hits: Hits, rows: Ints, waveforms: Waveforms) -> None:
        for index, row in enumerate(rows[: 10 * _SCALE_WITNESSES].tolist() if "amplitude_db" in hits else ()):
            if len(self._excess_db) == _SCALE_WITNESSES:
                return
            peak_v = np.abs(waveforms.volts(index)).max()
            if peak_v and not hits["rise_time_s"][row] > waveforms.times_s(index)[-1]:
                self._excess_db.append(20 * np.log10(peak_v * 1e6) - float(hits["amplitude_db"][row]))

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


@dataclass(frozen=True)
class Keyed:
    """Waveforms at the scale that the setup states, each with the key of its hit."""

    keys: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    waveforms: Waveforms = field(default_factory=lambda: Waveforms.of([], 1.0, 1.0))

    def __len__(self) -> int:
        return len(self.keys)

    def where(self, chosen: Mask) -> "Keyed":
        if chosen.all():
            return self
        return (
            Keyed(self.keys[chosen], self.waveforms.take(np.flatnonzero(chosen))) if chosen.any() else Keyed()
        )

    def then(self, later: "Keyed") -> "Keyed":
        if not self or not later:
            return self or later
        pairs = zip(vars(self.waveforms).values(), vars(later.waveforms).values(), strict=True)
        return Keyed(np.r_[self.keys, later.keys], Waveforms(*map(np.concatenate, pairs)))


def _rows_of(wanted: Ints, keys: Ints) -> Ints:
    """Where each is in `keys`, or -1. Equal keys pair off in their order."""
    order, asking = np.argsort(keys, kind="stable"), np.argsort(wanted, kind="stable")
    keys, wanted = keys[order], wanted[asking]
    places = np.searchsorted(keys, wanted) + np.arange(len(wanted)) - np.searchsorted(wanted, wanted)
    found = places < np.searchsorted(keys, wanted, "right")
    rows = np.full(len(wanted), -1)
    rows[asking[found]] = order[places[found]]
    return rows


class Pairing:
    """A waveform usually comes just before its hit, but a block or a file may end between the two."""

    def __init__(self) -> None:
        self.scale = Scale()
        self.hits_come_first = False
        self.waiting = Keyed()
        self._bare_hits: Ints = np.empty(0, np.int64)

    def pair(self, hits: Hits, keys: Ints, fresh: Keyed) -> Block:
        rows = _rows_of(np.r_[self.waiting.keys, fresh.keys], keys) if self.waiting or fresh else keys[:0]
        had_waited, is_paired = np.split(rows >= 0, [len(self.waiting)])
        found, rows = self.waiting.where(had_waited).then(fresh.where(is_paired)), rows[rows >= 0]
        self.waiting = self.waiting.where(~had_waited).then(fresh.where(~is_paired))
        self._bare_hits = np.r_[self._bare_hits, np.delete(keys, rows)][-_REMEMBERED_HITS:]
        if not found:
            return Block(hits)
        self.scale.witness(hits, rows, found.waveforms)
        return Block(hits, self._scaled(found), rows)

    def late(self) -> WaveformsOnly | None:
        """Those whose hits were given without them."""
        rows = _rows_of(self.waiting.keys, self._bare_hits)
        self._bare_hits = np.delete(self._bare_hits, rows[rows >= 0])
        self.hits_come_first |= bool((rows >= 0).any())
        return self._release(rows >= 0)

    def unclaimed(self, keep_samples: int = _MOST_WAITING_SAMPLES) -> WaveformsOnly | None:
        """Give up on the oldest waveforms that have no hit."""
        return self._release(np.cumsum(self.waiting.waveforms.length[::-1])[::-1] > keep_samples)

    def _release(self, chosen: Mask) -> WaveformsOnly | None:
        if not chosen.any():
            return None
        found, self.waiting = self.waiting.where(chosen), self.waiting.where(~chosen)
        hits = Hits({"time_s": (found.keys >> 8) / TICKS_PER_S, "channel": found.keys & 0xFF})
        return WaveformsOnly(hits, self._scaled(found), np.arange(len(found)))

    def _scaled(self, found: Keyed) -> Waveforms:
        return replace(found.waveforms, volts_per_count=found.waveforms.volts_per_count * self.scale.factor)
