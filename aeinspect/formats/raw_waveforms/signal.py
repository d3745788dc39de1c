"""What every file of raw samples is read as."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from aeinspect.formats.options import RawLayout
from aeinspect.survey.arrays import Array
from aeinspect.survey.errors import InputError

MOST_CHANNELS = 64
# The longest waveform that AEwin records for a hit has 15,360 samples.
LONGEST_HIT_SAMPLES = 16384
LONGEST_WAVEFORM = 1 << 22
SAMPLES_A_CHUNK = 1 << 22
Chunks = Iterator[tuple[Array, float]]


@dataclass(frozen=True)
class Signal:
    """`chunks` yields arrays with the share of the file read so far.

    Where `waveform_rows` is set, a chunk has a row for each event, then a row for each channel, then the
    samples. Otherwise it has a row for each moment and a column for each channel. A chunk's value times
    `unit` is what the file calls a value of 1, or volts where `in_volts` is set.
    """

    path: Path
    chunks: Callable[[], Chunks]
    channels: tuple[int, ...]
    samples: int
    waveform_rows: bool = False
    unit: float = 1.0
    in_volts: bool = False
    rate_hz: float | None = None
    gain_db: float | None = None
    start_s: float = 0.0
    started: datetime | None = None
    name: str = ""

    @property
    def likely_layout(self) -> RawLayout:
        is_long = self.samples > LONGEST_HIT_SAMPLES and not self.waveform_rows
        return RawLayout.STREAM if is_long else RawLayout.HITS


def numbered(count: int) -> tuple[int, ...]:
    return tuple(range(1, count + 1))


def as_samples(values: Array) -> Array:
    """int16 where the type fits in it, or else float32."""
    with np.errstate(over="ignore", invalid="ignore"):
        return values.astype(np.int16 if np.can_cast(values.dtype, np.int16) else np.float32, copy=False)


def require_numbers(chunk: Array, path: Path, place: Callable[[int], str]) -> None:
    """`place` names a row of the chunk."""
    if chunk.dtype.kind == "f" and chunk.size and not np.abs(chunk).max() < 1e15:
        row = int((np.abs(chunk) < 1e15).reshape(len(chunk), -1).all(axis=1).argmin())
        raise InputError("a sample here is missing or is not a number.", path, place(row))


def sample_place(before: int, row: int) -> str:
    return f"sample {before + row + 1:,}"


def events_of(signal: Signal, chunks: Iterator[Array]) -> Iterator[Array]:
    """The signal taken as single hits: for each event, a row for each channel."""
    if signal.samples > LONGEST_WAVEFORM:
        raise InputError(
            f"a hit may have up to {LONGEST_WAVEFORM:,} samples. Import it as a stream.", signal.path
        )
    if signal.waveform_rows:
        yield from itertools.chain.from_iterable(chunks)
    elif sum(map(len, whole := list(chunks))):
        yield np.concatenate(whole).T
    else:
        raise InputError("it holds no samples.", signal.path)
