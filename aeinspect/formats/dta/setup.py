"""The instrument's settings as they stand at one point of a DTA file."""

import struct
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple, TypeVar

import numpy as np

from aeinspect.formats.dta.messages import Id, WaveformKind, messages
from aeinspect.survey.arrays import Floats
from aeinspect.survey.recording import Acquisition

T = TypeVar("T", bound=Hashable)

ALL_CHANNELS = 0
FULL_SCALE_COUNTS = 32768
# A Micro-SHM, which feeds its preamplifiers 5 V, digitises 2 V although its setup says 10 V.
LOW_VOLTAGE_RANGE = 0.2
_LOW_SUPPLY_V = 5
_FLOATING_THRESHOLD = 0x80

# The message that sets it: its title, how it is packed after the ID and the channel, its step and its unit.
_PER_CHANNEL: dict[int, tuple[str, str, int, str]] = {
    Id.PREAMP_GAIN: ("Preamplifier gain", "B", 1, "dB"),
    Id.GAIN: ("Gain", "B", 1, "dB"),
    Id.THRESHOLD: ("Threshold", "B", 1, "dB"),
    Id.HDT: ("Hit definition time", "<H", 2, "µs"),
    Id.HLT: ("Hit lockout time", "<H", 2, "µs"),
    Id.PDT: ("Peak definition time", "<H", 1, "µs"),
}
SETUP_IDS = frozenset({*_PER_CHANNEL, Id.HIT_LAYOUT, Id.SAMPLE_LAYOUT, Id.PARTIAL_POWERS, Id.HARDWARE})


class Digitiser(NamedTuple):
    samples: int
    rate_hz: float
    pretrigger_samples: int
    range_v: float


def _usual(values: Iterable[T]) -> T | None:
    return next((value for value, _ in Counter(values).most_common(1)), None)


class Setup:
    def __init__(self) -> None:
        self.hit_features: bytes | None = None
        self.hit_parametrics = 0
        self.sample_features = b""
        self.sample_parametrics = b""
        self.partial_powers: int | None = None
        self.range_factor = 1.0
        self._digitisers: dict[int, Digitiser] = {}
        self._values: dict[int, dict[int, int]] = {setting: {} for setting in _PER_CHANNEL}

    def apply(self, body: bytes) -> str:
        """Take in a setup message. Returns the change in words where it is one of a channel's settings."""
        if body[0] == Id.HARDWARE:
            for part in messages(body[4:]):
                if part[0] != Id.HARDWARE:
                    self.apply(part)
        elif body[0] in _PER_CHANNEL:
            title, packing, step, unit = _PER_CHANNEL[body[0]]
            channel, value = body[1], step * struct.unpack_from(packing, body, 2)[0]
            if body[0] == Id.THRESHOLD:
                value &= ~_FLOATING_THRESHOLD
            values = self._values[body[0]]
            values |= dict.fromkeys([channel] if channel else [ALL_CHANNELS, *values], value)
            return f"{title} of {f'channel {channel}' if channel else 'all channels'} set to {value} {unit}"
        elif body[0] in (Id.HIT_LAYOUT, Id.SAMPLE_LAYOUT):
            (features,) = struct.unpack_from(f"{body[1]}s", body, 2)
            parametrics = body[2 + len(features) :] or b"\0"
            if body[0] == Id.HIT_LAYOUT:
                self.hit_features, self.hit_parametrics = features, parametrics[0]
            else:
                self.sample_features, self.sample_parametrics = features, parametrics[1:][: parametrics[0]]
        elif body[0] == Id.PARTIAL_POWERS:
            (self.partial_powers,) = struct.unpack_from("<H", body, 2)
        elif body[0] == Id.PREAMP and len(body) >= 10:
            self.range_factor = LOW_VOLTAGE_RANGE if body[8] == _LOW_SUPPLY_V else 1.0
        elif body[:2] == bytes([Id.WAVEFORM, WaveformKind.SETUP]):
            count, size = struct.unpack_from("<HH", body, 5)
            for start in range(9, len(body) - 14, max(size, 15))[: max(count, 1)]:
                channel, length, rate_khz, delay, range_v = struct.unpack_from("<BH2xH4xhH", body, start)
                if channel == ALL_CHANNELS:
                    self._digitisers.clear()
                if rate_khz:
                    self._digitisers[channel] = Digitiser(
                        length * 1024, rate_khz * 1e3, -delay, range_v or 10
                    )
        return ""

    @property
    def knows_preamp_gain(self) -> bool:
        return bool(self._values[Id.PREAMP_GAIN])

    def digitiser(self, channel: int) -> Digitiser | None:
        return self._digitisers.get(channel) or self._digitisers.get(ALL_CHANNELS)

    def amplification(self) -> Floats:
        """From the sensor to the digitiser, by channel number."""
        gain_db = np.zeros(256)
        for values in (self._values[Id.PREAMP_GAIN], self._values[Id.GAIN]):
            gain_db += [values.get(channel, values.get(ALL_CHANNELS, 0)) for channel in range(256)]
        return 10 ** (gain_db / 20)

    def acquisition(self) -> Acquisition:
        usual = {setting: _usual(values.values()) for setting, values in self._values.items()}
        pdt_s, hdt_s, hlt_s = (
            None if (value := usual[setting]) is None else value / 1e6 for setting in (Id.PDT, Id.HDT, Id.HLT)
        )
        threshold_db, preamp_db = usual[Id.THRESHOLD], usual[Id.PREAMP_GAIN]
        digitiser = _usual(self._digitisers.values())
        range_v = (digitiser.range_v if digitiser else 10) * self.range_factor
        return Acquisition(
            channels=tuple(sorted(set().union(*self._values.values(), self._digitisers) - {ALL_CHANNELS})),
            sample_rate_hz=digitiser.rate_hz if digitiser else None,
            samples=digitiser.samples if digitiser else None,
            pretrigger_s=digitiser.pretrigger_samples / digitiser.rate_hz if digitiser else None,
            threshold_db=None if threshold_db is None else float(threshold_db),
            preamp_gain_db=None if preamp_db is None else float(preamp_db),
            full_scale_db=None
            if preamp_db is None
            else float(20 * np.log10(range_v * 1e6)) - preamp_db - (usual[Id.GAIN] or 0),
            pdt_s=pdt_s,
            hdt_s=hdt_s,
            hlt_s=hlt_s,
        )
