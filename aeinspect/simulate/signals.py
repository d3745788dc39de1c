"""What the instrument records of an arrival: its hit parameters and its waveform."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from aeinspect.simulate.arrivals import Arrivals, sensor_rng
from aeinspect.simulate.scenario import Scenario
from aeinspect.survey.arrays import Array, Floats, Ints

_RESONANCE_HZ = 42e3
_RESONANCE_SCATTER = 0.06
_RESONANCE_OCTAVES = 0.6
# The liquid takes more of the high frequencies.
_DULLING_OCTAVES_PER_M = 0.004
_LOAD_OHM = 10e3
_POOL = 1 << 20


def _volts(level_db: Array | float) -> Floats:
    return np.asarray(1e-6 * 10 ** (level_db / 20))


class Signals:
    """Its methods take arrivals joined with their sources' columns, and each arrival's `row` in the survey.

    Chance is looked up by row in a pool of random numbers, so a hit is the same in whatever block it falls.
    """

    def __init__(self, scenario: Scenario) -> None:
        self._instrument = instrument = scenario.instrument
        rng = np.random.default_rng([scenario.seed, 5])
        self._pool = rng.standard_normal(_POOL + 2 * instrument.samples + 2, np.float32)
        self._resonance = np.zeros(max(sensor.channel for sensor in scenario.tank.sensors) + 1, np.float32)
        for sensor in scenario.tank.sensors:
            mounting = sensor_rng(scenario, sensor.channel, 1).lognormal(0, _RESONANCE_SCATTER)
            self._resonance[sensor.channel] = np.log2(_RESONANCE_HZ * instrument.pitch * mounting)

    @staticmethod
    def _places(row: Ints, purpose: int) -> Ints:
        return (row * 648_055 + purpose * 104_729) % _POOL

    def _spectrum(self, heard: Arrivals) -> tuple[Floats, Floats]:
        """Centre and width in octaves of the source's hump times the sensor's resonance."""
        source = np.log2(heard["frequency_hz"])
        source -= _DULLING_OCTAVES_PER_M * heard["distance_m"]
        pull = heard["octaves"] ** 2 / (heard["octaves"] ** 2 + _RESONANCE_OCTAVES**2)
        centre = source + pull * (self._resonance[heard["channel"]] - source)
        return centre, _RESONANCE_OCTAVES * np.sqrt(pull)

    def parameters(self, heard: Arrivals) -> dict[str, Array]:
        """From the envelope and the spectrum, with the scatter that a real waveform would add."""
        chance = [self._pool[self._places(heard["row"], purpose)] for purpose in range(4)]
        centre, width = self._spectrum(heard)
        duration_s = np.maximum(heard["duration_s"] * np.exp(0.15 * chance[0]), 1e-6)
        # The carrier's own swings leave a weak hit under the threshold for much of its length.
        margin_db = heard["amplitude_db"] - self._instrument.threshold_db
        counts = np.ceil(duration_s * np.exp2(centre) * (margin_db + 1) / (margin_db + 9))
        rise_s = (heard["rise_s"] - heard["delay_s"]) * np.exp(0.35 * chance[1])
        effective_s = np.minimum(heard["rise_s"] / 3 + heard["decay_s"] / 2, duration_s)
        power_w = _volts(heard["amplitude_db"]) ** 2 / 5 / _LOAD_OHM
        peak_hz = np.exp2(centre + 0.4 * width * chance[3])
        return {
            "time_s": heard["time_s"],
            "channel": heard["channel"],
            "amplitude_db": heard["amplitude_db"],
            "counts": counts,
            "duration_s": duration_s,
            "rise_time_s": np.minimum(rise_s, duration_s),
            "energy_j": power_w * effective_s * np.exp(0.25 * chance[2]),
            "average_frequency_hz": counts / duration_s,
            "peak_frequency_hz": np.clip(peak_hz, *self._instrument.band_hz),
        }

    @cached_property
    def _band(self) -> tuple[Floats, Floats]:
        """Each bin's octave and the filter's gain there, as far up as the filter passes anything."""
        instrument = self._instrument
        low_hz, high_hz = instrument.band_hz
        bins_hz = np.fft.rfftfreq(instrument.samples, 1 / instrument.sample_rate_hz).clip(low_hz / 100)
        bins_hz = bins_hz[bins_hz < 1.6 * high_hz]
        gain = ((1 + (low_hz / bins_hz) ** 12) * (1 + (bins_hz / high_hz) ** 12)) ** -0.5
        return np.log2(bins_hz).astype(np.float32), gain.astype(np.float32)

    @cached_property
    def _background(self) -> Floats:
        """A long stretch of the band's noise, in counts."""
        instrument, (octave, gain) = self._instrument, self._band
        bins_hz = np.fft.rfftfreq(2 * _POOL, 1 / instrument.sample_rate_hz)
        spectrum = np.interp(bins_hz, np.exp2(octave), gain, 0, 0).astype(np.float32)
        noise = np.fft.irfft(spectrum * np.exp(1j * np.float32(100) * self._pool[: _POOL + 1]))
        return noise * float(_volts(instrument.noise_db) / instrument.volts_per_count / noise.std())

    def _carriers(self, heard: Arrivals) -> Floats:
        octave, gain = self._band
        centre, width = (values[:, None] for values in self._spectrum(heard))
        # A tone narrower than a bin would fall between two.
        width = np.maximum(
            width, self._instrument.sample_rate_hz / self._instrument.samples / np.exp2(centre)
        )
        shape = gain * np.exp(-0.5 * np.minimum(((octave - centre) / width) ** 2, 60))
        chance = sliding_window_view(self._pool, 2 * len(octave))[self._places(heard["row"], 4)]
        return np.fft.irfft(shape * chance.view(np.complex64), self._instrument.samples)

    def _envelopes(self, heard: Arrivals) -> Floats:
        instrument = self._instrument
        each = {name: values[:, None] for name, values in heard.items()}
        steps = np.arange(instrument.samples, dtype=np.float32) - instrument.pretrigger_samples
        since_s = steps / instrument.sample_rate_hz + each["delay_s"]

        def burst(time_s: Floats) -> Floats:
            fall = np.exp(np.clip((each["rise_s"] - time_s) / each["decay_s"], -30, 0))
            return np.clip(time_s / each["rise_s"], 0, fall)

        envelope = burst(since_s) + each["echo"] * burst(since_s - each["echo_delay_s"])
        # The steady sound stays under the threshold, or the channel would have triggered sooner.
        under = 0.7 * 10 ** ((instrument.threshold_db - each["amplitude_db"]) / 20)
        np.maximum(envelope, np.minimum(each["steady"], under), out=envelope)
        phase = 2 * np.pi * each["throb_hz"] * (since_s - each["rise_s"])
        return envelope * (1 + each["throb"] * np.cos(phase))

    def waveforms(self, heard: Arrivals) -> Array:
        """A row of counts for each arrival, whose peak is its amplitude."""
        instrument = self._instrument
        peak = (_volts(heard["amplitude_db"]) / instrument.volts_per_count)[:, None]
        signal = self._carriers(heard) * self._envelopes(heard)
        signal *= peak / np.abs(signal).max(axis=1, keepdims=True)
        signal += sliding_window_view(self._background, instrument.samples)[self._places(heard["row"], 5)]
        signal *= np.minimum(peak, 32767) / np.abs(signal).max(axis=1, keepdims=True)
        return np.rint(signal).astype(np.int16)
