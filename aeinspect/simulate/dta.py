"""Writes a simulation as a Mistras .DTA file. It shares no code with the reader, so each checks the other."""

import struct
from pathlib import Path

import numpy as np

from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.arrays import Array
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Block

_TICKS_PER_S = 4e6
_HIT = 1
_TITLE = 7
_CLOCK_RESET = 11
_PRODUCT = 41
_SETUP = 42
_LOCATION_SETUP = 44
_STARTED = 99
_START = 128
_STOP = 129
_WAVEFORM = 173
# Column: feature id, stored type, and stored units in one SI unit.
_FEATURES = {
    "rise_time_s": (1, "<u2", 1e6),
    "counts": (3, "<u2", 1.0),
    "duration_s": (5, "<u4", 1e6),
    "amplitude_db": (6, "u1", 1.0),
    "average_frequency_hz": (13, "<u2", 1e-3),
    "energy_j": (21, "<f4", 1e18 / 0.000931),
    "peak_frequency_hz": (24, "<u2", 1e-3),
}
_STAMP = [("ticks_low", "<u4"), ("ticks_high", "<u2"), ("channel", "u1")]
_HIT_RECORD = np.dtype(
    [("length", "<u2"), ("id", "u1"), *_STAMP, *((name, kind) for name, (_, kind, _) in _FEATURES.items())]
)
_LONGEST_WAVEFORM = 31 * 1024


def _message(identifier: int, body: bytes = b"") -> bytes:
    return struct.pack("<HB", len(body) + 1, identifier) + body


def _timed(identifier: int, time_s: float) -> bytes:
    return _message(identifier, round(time_s * _TICKS_PER_S).to_bytes(6, "little"))


def _setup(simulation: Simulation) -> bytes:
    instrument = simulation.scenario.instrument
    if instrument.samples % 1024 or instrument.samples > _LONGEST_WAVEFORM or instrument.sample_rate_hz % 1e3:
        raise ValueError("a .DTA file needs a rate in whole kHz and a length of 1 to 31 times 1,024 samples")
    threshold_db, rate_khz = round(instrument.threshold_db), round(instrument.sample_rate_hz / 1e3)
    layout = bytes([len(_FEATURES), *(feature for feature, _, _ in _FEATURES.values()), 0])
    parts = [_message(100), _message(5, layout)]
    for channel in simulation.recording.acquisition.channels:
        waveform = (channel, instrument.samples // 1024, 1, rate_khz, 0, 0, -instrument.pretrigger_samples)
        parts += [
            _message(20, bytes([channel, instrument.preamp_gain_db])),
            _message(22, bytes([channel, threshold_db, 0])),
            _message(23, bytes([channel, 0, 20])),
            _message(24, struct.pack("<BH", channel, round(instrument.hdt_s / 2e-6))),
            _message(25, struct.pack("<BH", channel, round(instrument.hlt_s / 2e-6))),
            _message(26, struct.pack("<BH", channel, round(instrument.pdt_s / 1e-6))),
            _message(
                _WAVEFORM, struct.pack("<BHBHHBHHHHHhHH", 42, 100, 2, 1, 17, *waveform, 10, threshold_db)
            ),
        ]
    return _message(_SETUP, struct.pack("<BH", 0, 103) + b"".join(parts) + _message(101))


def header(simulation: Simulation) -> bytes:
    """All that comes before the first hit."""
    recording = simulation.recording
    assert recording.started
    product = struct.pack("<BH", 0, 200) + f"{recording.instrument}\n\rVersion 1\x1a\0".encode()
    return b"".join(
        [
            _message(_PRODUCT, product),
            _message(_TITLE, f"{recording.name}\0".encode()),
            _message(_STARTED, f"{recording.started.ctime()}\n\0".encode()),
            _setup(simulation),
            # Blank. AEwin writes one here, and readers that overrun the setup message depend on it.
            _message(_LOCATION_SETUP, bytes(4096)),
            _message(_CLOCK_RESET),
            _timed(_START, 0.0),
        ]
    )


def footer(simulation: Simulation) -> bytes:
    return _timed(_STOP, simulation.scenario.duration_s)


def _hit_records(block: Block) -> Array:
    hits = block.hits
    records = np.zeros(len(hits), _HIT_RECORD)
    ticks = np.rint(hits["time_s"] * _TICKS_PER_S).astype(np.int64)
    records["length"], records["id"], records["channel"] = _HIT_RECORD.itemsize - 2, _HIT, hits["channel"]
    records["ticks_low"], records["ticks_high"] = ticks & 0xFFFFFFFF, ticks >> 32
    for name, (_, kind, scale) in _FEATURES.items():
        values = hits[name] * np.float64(scale)
        records[name] = values if kind == "<f4" else np.rint(values).clip(0, np.iinfo(np.dtype(kind)).max)
    return records


def encode(block: Block) -> bytes:
    """A simulated block's messages, each waveform before its hit, to append after `header`."""
    records = _hit_records(block)
    if not block.waveforms:
        return records.tobytes()
    samples = block.waveforms.samples.reshape(len(block.waveforms), -1)
    head = [("length", "<u2"), ("id", "u1"), ("sub_id", "u1"), *_STAMP, ("pad", "u1")]
    waveforms = np.zeros(len(samples), [*head, ("samples", "<i2", samples.shape[1])])
    waveforms["length"], waveforms["id"], waveforms["sub_id"] = waveforms.itemsize - 2, _WAVEFORM, 1
    waveforms["samples"] = samples
    for name, _ in _STAMP:
        waveforms[name] = records[name][block.waveform_hits]
    first, *runs = np.split(records, block.waveform_hits)
    pairs = zip(waveforms, runs, strict=True)
    return b"".join([first.tobytes(), *(part.tobytes() for pair in pairs for part in pair)])


def write_dta(
    path: Path, simulation: Simulation, waveform_share: float = 1.0, progress: Progress = SILENT
) -> None:
    with path.open("wb") as file:
        file.write(header(simulation))
        for block in simulation.blocks(waveform_share, progress):
            file.write(encode(block))
        file.write(footer(simulation))
