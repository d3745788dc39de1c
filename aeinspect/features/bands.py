"""Band-pass and band-stop filters for waveforms."""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from aeinspect.survey.arrays import Floats, Ints, starts_of
from aeinspect.survey.errors import InputError
from aeinspect.survey.waveforms import Waveforms

Band = tuple[float, float]
_PASS, _STOP = "band-pass", "band-stop"
_ORDER = 4
_LONGEST_RINGING = 1 << 14


@dataclass(frozen=True)
class BandFilter:
    """Butterworth filters run forward and back, so that no arrival moves. Each edge is 6 dB down."""

    pass_hz: Band | None = None
    stops_hz: tuple[Band, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.pass_hz or self.stops_hz)

    def bands(self) -> list[tuple[str, Band]]:
        passed = [(_PASS, self.pass_hz)] if self.pass_hz else []
        return passed + [(_STOP, band) for band in sorted(self.stops_hz)]

    def describe(self) -> str:
        parts = [f"{kind} {low / 1e3:.10g} to {high / 1e3:.10g} kHz" for kind, (low, high) in self.bands()]
        return ", ".join(parts) or "no band filter"

    def check(self, sample_rate_hz: float = math.inf) -> None:
        """Refuse bands that make no sense, or that would silence waveforms sampled at this rate."""
        for kind, (low, high) in self.bands():
            if not 0 <= low < high < math.inf:
                raise InputError(f"A {kind} needs a lower edge of 0 or more, and an upper edge above it.")
        reached, top = self.pass_hz or (0.0, math.inf)
        for low, high in sorted(self.stops_hz):
            if low <= reached:
                reached = max(reached, high)
        if reached >= min(top, sample_rate_hz / 2):
            raise InputError(
                f"The filter ({self.describe()}) would leave nothing of the waveforms"
                + (f", which reach {sample_rate_hz / 2e3:g} kHz" if sample_rate_hz < math.inf else "")
                + ". Widen the band-pass or narrow the band-stop."
            )


NO_FILTER = BandFilter()


def _design(kind: str, band: Band, sample_rate_hz: float) -> Floats:
    """Second-order sections. An edge outside what the samples can hold leaves one edge, or no filter."""
    from scipy import signal

    edges = [edge for edge in band if 0 < edge < sample_rate_hz / 2]
    passes = kind == _PASS
    if len(edges) == 2:
        return signal.butter(_ORDER, edges, kind.replace("-", ""), output="sos", fs=sample_rate_hz)
    if edges:
        side = "highpass" if (edges[0] == band[0]) == passes else "lowpass"
        return signal.butter(_ORDER, edges[0], side, output="sos", fs=sample_rate_hz)
    return np.empty((0, 6))


@functools.lru_cache(64)
def _sections(band_filter: BandFilter, sample_rate_hz: float, kind: str) -> Floats:
    band_filter.check(sample_rate_hz)
    designs = [_design(kind, band, sample_rate_hz) for each, band in band_filter.bands() if each == kind]
    return np.vstack([np.empty((0, 6)), *designs])


@functools.lru_cache(16)
def _ringing(band_filter: BandFilter, sample_rate_hz: float, length: int) -> tuple[Ints, Floats]:
    """The samples at both ends where the band-stops settle, and an orthonormal basis of their ringing."""
    from scipy import linalg

    sections = _sections(band_filter, sample_rate_hz, _STOP)
    poles = np.array([np.roots(section[3:])[0] for section in sections], complex)
    if length < 16 * len(poles):
        return np.empty(0, np.int64), np.empty((0, 0))
    reach = min(length, _LONGEST_RINGING, math.ceil(10 / max(1 - np.abs(poles).max(), 1e-9)))
    ends = np.union1d(np.arange(reach), np.arange(length - reach, length))
    rings = np.hstack([poles ** ends[:, None], poles ** (length - 1 - ends[:, None])])
    return ends, linalg.orth(np.hstack([rings.real, rings.imag]))


def _apply(volts: Floats, band_filter: BandFilter, sample_rate_hz: float) -> Floats:
    from scipy import signal

    length = volts.shape[1]
    if len(stops := _sections(band_filter, sample_rate_hz, _STOP)):
        volts = signal.sosfiltfilt(stops, volts, padlen=0)
        # Interference runs through the whole record, so a band-stop rings as loud as it at each end.
        ends, basis = _ringing(band_filter, sample_rate_hz, length)
        volts[:, ends] -= volts[:, ends] @ basis @ basis.T
    if len(passes := _sections(band_filter, sample_rate_hz, _PASS)):
        volts = signal.sosfiltfilt(passes, volts, padlen=min(length - 1, 256))
    return volts


def filtered(waveforms: Waveforms, band_filter: BandFilter) -> Waveforms:
    if not band_filter:
        return waveforms
    samples, starts = np.empty(len(waveforms.samples), np.float32), starts_of(waveforms.length)
    for indexes, volts, sample_rate_hz in waveforms.matrices():
        if volts.size:
            for start, row in zip(starts[indexes], _apply(volts, band_filter, sample_rate_hz), strict=True):
                samples[start : start + len(row)] = row
    return replace(waveforms, samples=samples, volts_per_count=np.ones(len(waveforms)))
