"""Large DTA files of made-up hits behind the header of the real Express-8 sample.

Run as a program, it writes one in real time: PATH, then pairs of hits a second and seconds.
"""

import sys
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.measure import SAMPLES

_HEADER_BYTES = 82_504
_PEAK_FREQUENCY, _RESERVED = bytes([21, 23, 24]), bytes([21, 23, 14])
_STAMP = [("low", "<u4"), ("high", "<u2"), ("channel", "u1")]
_FEATURES = [("rise", "<u2"), ("counts", "<u2"), ("energy", "<u2"), ("duration", "<u4"), ("amplitude", "u1")]
_HIT = [
    ("length", "<u2"),
    ("id", "u1"),
    *_STAMP,
    *_FEATURES,
    ("true", "<f4"),
    ("mid", "<u2"),
    ("peak", "<u2"),
]


def header(peak_frequency=True):
    data = (SAMPLES / "mistras-dta/210527-CH1-15.DTA").read_bytes()[:_HEADER_BYTES]
    return data if peak_frequency else data.replace(_PEAK_FREQUENCY, _RESERVED)


def records(times_s, samples, random):
    count = len(times_s)
    wave = [("length", "<u2"), ("id", "u1"), ("kind", "u1"), *_STAMP, ("pad", "u1"), ("data", "<i2", samples)]
    pairs = np.zeros(count, [*([("wave", wave)] if samples else []), ("hit", _HIT)])
    ticks, channels = (times_s * 4e6).astype(np.int64), random.integers(1, 16, count)
    for name in pairs.dtype.names:
        part = pairs[name]
        part["length"], part["id"] = part.dtype.itemsize - 2, 1 if name == "hit" else 173
        part["low"], part["high"], part["channel"] = ticks & 0xFFFFFFFF, ticks >> 32, channels
    for name in ("rise", "counts", "energy", "duration", "true", "mid", "peak"):
        pairs["hit"][name] = random.integers(1, 400, count)
    pairs["hit"]["amplitude"] = 50
    if samples:
        pairs["wave"]["kind"] = 1
        pairs["wave"]["data"] = random.integers(-1036, 1036, (16, samples), np.int16)[channels]
    return pairs.tobytes()


def write(path, hits, samples=0, peak_frequency=True):
    random, step = np.random.default_rng(0), 2000 if samples else 200_000
    with path.open("wb") as file:
        file.write(header(peak_frequency))
        for first in range(0, hits, step):
            rows = np.arange(first, min(hits, first + step))
            file.write(records((rows + 3 * random.random(len(rows))) / 720, samples, random))
    return path


def write_live(path, stages):
    """A hit's time is the monotonic clock's as it is written, which all processes share."""
    random = np.random.default_rng(0)
    with path.open("wb", buffering=0) as file:
        file.write(header())
        for rate, seconds in stages:
            began, done = time.monotonic(), 0
            while done < rate * seconds:
                time.sleep(0.02)
                due = int(rate * min(seconds, time.monotonic() - began))
                file.write(records(time.monotonic() + np.arange(done - due, 0) * 1e-6, 4096, random))
                done = due


if __name__ == "__main__":
    numbers = [int(word) for word in sys.argv[2:]]
    write_live(Path(sys.argv[1]), zip(numbers[::2], numbers[1::2], strict=True))
