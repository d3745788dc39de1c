"""DTA files put together message by message, from the format's description and not from the reader."""

import struct

import numpy as np

from aeinspect.formats.options import ImportOptions
from aeinspect.formats.registry import find_recordings
from aeinspect.survey.hits import Hits

STARTED = "Tue Mar  3 09:15:00 2026"
# Rise time, counts, duration, amplitude, absolute energy, peak frequency.
LAYOUT = (1, 3, 5, 6, 21, 24)


def message(identifier, body=b""):
    return struct.pack("<HB", len(body) + 1, identifier) + body


def clock(time_s):
    return round(time_s * 4e6).to_bytes(6, "little")


def timed(identifier, time_s, body=b""):
    return message(identifier, clock(time_s) + body)


def header(layout=LAYOUT, parametrics=0, setup=b"", started=STARTED, channels=(1, 2, 3), product="Test rig"):
    parts = message(100) + message(5, bytes([len(layout), *layout, parametrics]))
    for channel in channels:
        digitiser = struct.pack("<BHBHHBHHHHHhHH", 42, 100, 2, 1, 17, channel, 1, 0, 1000, 0, 0, -16, 10, 40)
        parts += message(20, bytes([channel, 40])) + message(23, bytes([channel, 0, 20]))
        parts += message(22, bytes([channel, 35, 6])) + message(173, digitiser)
    return (
        message(41, b"\0\xc8\0" + product.encode() + b"\n\rVersion 1\n\r\x1a\0")
        + message(7, b"Tank 7\0")
        + message(99, started.encode() + b"\n\0")
        + message(42, b"\0\x67\0" + parts + setup + message(101))
        + message(11)
    )


def hit(time_s, channel, amplitude_db=60, tail=b""):
    features = struct.pack("<HHIBfH", 10, 20, 400, amplitude_db, 5000.0, 150)
    return timed(1, time_s, bytes([channel]) + features + tail)


def waveform(time_s, channel, samples):
    return message(173, b"\1" + clock(time_s) + bytes([channel, 0]) + np.asarray(samples, "<i2").tobytes())


def burst(amplitude_db=60, length=128, cycles=0.15):
    """Peaks at the amplitude when read at 10 V full scale behind 40 dB."""
    shape = np.cos(2 * np.pi * cycles * np.arange(length)) * np.exp(-np.arange(length) / 30)
    return np.rint(shape * 10 ** (amplitude_db / 20) * 1e-4 * 3276.8)


def records(count, seed=0, start_s=1.0, waveform_share=0.7):
    """The bytes of each hit, after those of its waveform if it has one, and the hits' times."""
    random = np.random.default_rng(seed)
    times_s = np.round((start_s + np.cumsum(random.exponential(0.01, count) + 1e-5)) * 4e6) / 4e6
    pieces = []
    for time_s in times_s:
        channel, amplitude_db = int(random.integers(1, 4)), int(random.integers(45, 90))
        samples = burst(amplitude_db, int(random.choice([64, 128])), random.uniform(0.05, 0.3))
        before = waveform(time_s, channel, samples) if random.random() < waveform_share else b""
        pieces.append(before + hit(time_s, channel, amplitude_db))
    return pieces, times_s


def survey(count, seed=0, **options):
    pieces, times_s = records(count, seed, **options)
    return header() + timed(128, 0) + b"".join(pieces) + timed(129, times_s[-1] + 1)


def continued(pieces, cuts):
    """The files of a test that is continued after each of these numbers of pieces."""
    files, opening = [], header() + timed(128, 0)
    for number, (first, last) in enumerate(zip((0, *cuts), (*cuts, None), strict=True)):
        stamp = struct.pack("<BBBBHBB", number, 9, 0, 0, 2026, 3, 3)
        files.append(opening + b"".join(pieces[first:last]) + (message(8, stamp) if last else b""))
        opening = message(8, stamp + header())
    return files


def written(path, data):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return path


class Read:
    """Everything that the reader of a file gives."""

    def __init__(self, path):
        found = find_recordings([path])[0][0]
        self.reader = found.reader_type(found.paths, ImportOptions())
        self.blocks = list(self.reader.blocks())
        self.recording = self.reader.recording()
        self.hits = Hits.concatenate([block.hits for block in self.blocks])
        self.volts = [b.waveforms.volts(i) for b in self.blocks for i in range(len(b.waveform_hits))]
        self.said = " ".join([*map(str, self.reader.skipped), *self.reader.assumptions])

    def series(self, name):
        return Hits.concatenate([Hits(block.series[name]) for block in self.blocks if name in block.series])

    def with_waveforms(self, column):
        return np.concatenate([block.hits[column][block.waveform_hits] for block in self.blocks])
