"""Recordings of decaying bursts that owe nothing to the simulator, written as a user's files would be."""

import struct
from dataclasses import dataclass

import numpy as np

STEP_V = 10 / 32768
PRETRIGGER_S = 128e-6
THRESHOLD_V = 50e-6
# Frequency in kHz, rise and decay in µs, peak in dB, and the share that is hiss rather than tone.
KINDS = {
    "corrosion": (70, 25, 130, 52, 0.1),
    "friction": (42, 250, 450, 56, 0.5),
    "rain": (95, 12, 60, 55, 0.1),
    "impact": (28, 15, 380, 68, 0.1),
    "drop-back": (55, 60, 200, 55, 0.1),
    "leak": (60, 10, 1e6, 48, 1.0),
    "hum": (24, 10, 1e6, 52, 0.0),
    "whistle": (160, 25, 130, 52, 0.1),
    "swell": (70, 900, 300, 54, 0.1),
}


@dataclass
class Bursts:
    times_s: np.ndarray
    channels: np.ndarray
    kinds: np.ndarray
    volts: np.ndarray
    rate_hz: float
    windows: list

    def parameters(self):
        """Rise in µs, counts, duration in µs, amplitude in dB, energy in aJ, and two frequencies in kHz."""
        above, sample_us = self.volts > THRESHOLD_V, 1e6 / self.rate_hz
        first, last = above.argmax(axis=1), above.shape[1] - above[:, ::-1].argmax(axis=1)
        counts, duration = (above[:, 1:] & ~above[:, :-1]).sum(axis=1), (last - first) * sample_us
        peak_bin = np.abs(np.fft.rfft(self.volts)).argmax(axis=1)
        return np.rint(
            [
                np.maximum(np.abs(self.volts).argmax(axis=1) - first, 1) * sample_us,
                counts,
                duration,
                20 * np.log10(np.abs(self.volts).max(axis=1) * 1e6),
                np.square(self.volts).sum(axis=1) / self.rate_hz * 1e14,
                1e3 * counts / duration,
                peak_bin * self.rate_hz / self.volts.shape[1] / 1e3,
            ]
        ).T.astype(int)

    def write_table(self, path):
        header = "time_s,channel,rise_time_us,counts,duration_us,amplitude_db,energy_aj,"
        header += "average_frequency_khz,peak_frequency_khz"
        table = np.column_stack([self.times_s, self.channels, self.parameters()])
        np.savetxt(path, table, ["%.7f", *["%d"] * 8], ",", header=header, comments="")
        return path

    def write_log(self, path):
        path.write_text("start,end,label\n" + "".join(f"{a},{b},{label}\n" for a, b, label in self.windows))
        return path

    def write_dta(self, path, gain_db=40):
        def message(*parts):
            body = b"".join(map(bytes, parts))
            return struct.pack("<H", len(body)) + body

        sampling = (self.volts.shape[1] // 1024, 0, round(self.rate_hz / 1e3), 0, 0)
        delay = -round(PRETRIGGER_S * self.rate_hz)
        setup = [message([5, 7, 1, 3, 5, 6, 21, 13, 24, 0])]
        setup += [message([20, channel, gain_db]) for channel in np.unique(self.channels)]
        setup.append(
            message([173, 42], struct.pack("<HBHHBHHHHHhHH", 100, 2, 1, 17, 0, *sampling, delay, 10, 34))
        )
        parts = [
            message([41, 0, 200, 0], b"Express-8\n\rVersion 5\x1a\0"),
            message([99], b"Fri Mar 22 09:00:00 2019\n\0"),
            message([42, 0, 103, 0], *setup),
        ]
        samples = np.rint(self.volts * 10 ** (gain_db / 20) / STEP_V).clip(-32767, 32767).astype("<i2")
        for time_s, channel, wave, row in zip(
            self.times_s, self.channels, samples, self.parameters().tolist(), strict=True
        ):
            stamp = round(time_s * 4e6).to_bytes(6, "little") + bytes([channel])
            row[4] /= 0.000931
            parts += [message([173, 1], stamp, [0], wave), message([1], stamp, struct.pack("<HHIBfHH", *row))]
        path.write_bytes(b"".join(parts))
        return path


def _burst(kind, random, source, rate_hz, samples):
    khz, rise_us, decay_us, peak_db, hiss = np.array(KINDS[kind]) * source * random.lognormal(0, 0.02, 5)
    after_us = np.maximum(np.arange(samples) / rate_hz - PRETRIGGER_S, 0) * 1e6
    envelope = np.minimum(after_us / rise_us, 1) * np.exp(-np.maximum(after_us - rise_us, 0) / decay_us)
    band = np.exp(-np.square((np.fft.rfftfreq(samples, 1e3 / rate_hz) / khz - 1) / 0.3))
    rush = np.fft.irfft(band * np.fft.rfft(random.normal(size=samples)))
    tone = np.sin(2e-3 * np.pi * khz * after_us + random.uniform(0, 7))
    wave = envelope * ((1 - hiss) * tone + hiss * rush / rush.std())
    return wave / np.abs(wave).max() * 10 ** (peak_db / 20 - 6) + random.normal(0, 6e-6, samples)


def bursts(periods, seed, channels=4, together=True, scatter=1.0, rate_hz=500e3, samples=1024):
    """A period is its label and the number of events of each kind. Each event reaches all channels or one."""
    random, hits, windows = np.random.default_rng(seed), [], []
    for label, events in periods:
        start_s = windows[-1][1] + 1 if windows else 1
        windows.append((start_s, start_s + max(60, max(events.values())), label))
        for kind, count in events.items():
            for time_s in random.uniform(start_s, windows[-1][1] - 0.1, count):
                source = random.lognormal(0, scatter * np.array([0.07, 0.25, 0.2, 0.07, 0]))
                for channel in range(channels) if together else [random.integers(channels)]:
                    volts = _burst(kind, random, source, rate_hz, samples)
                    hits.append((time_s + random.uniform(0, 0.01), channel + 1, kind, volts))
    hits.sort(key=lambda hit: hit[0])
    return Bursts(*map(np.array, zip(*hits, strict=True)), rate_hz, windows)


def noise_run(kinds, events, repeats=2, impure=False):
    """With `impure`, corrosion goes on in every noise window as often as the noise."""
    return [(kind, {"corrosion": events * impure, kind: events}) for kind in kinds * repeats]
