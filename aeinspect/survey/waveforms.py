"""Waveforms of any lengths, kept as the instrument's own numbers with their scales."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from aeinspect.survey.arrays import Array, Floats, Ints, starts_of

# What is known of each waveform besides its samples.
WAVEFORM_FIELDS = {
    "length": np.int32,
    "volts_per_count": np.float64,
    "sample_rate_hz": np.float64,
    "pretrigger_samples": np.int32,
}


@dataclass(frozen=True)
class Waveforms:
    """`samples` holds the waveforms end to end: int16, or float32 for a source finer than that.

    The other fields have one value a waveform. A sample times `volts_per_count` is volts at the sensor,
    and sample `pretrigger_samples` lies at the hit's time.
    """

    samples: Array
    length: Ints
    volts_per_count: Floats
    sample_rate_hz: Floats
    pretrigger_samples: Ints

    @staticmethod
    def of(
        rows: Array | Sequence[Array],
        volts_per_count: ArrayLike,
        sample_rate_hz: ArrayLike,
        pretrigger_samples: ArrayLike = 0,
    ) -> "Waveforms":
        """From a matrix or a list of waveforms, with one setting for all or one for each."""
        if isinstance(rows, np.ndarray):
            samples, length = rows.reshape(-1), np.full(len(rows), rows.shape[1])
        else:
            samples = np.concatenate(rows) if len(rows) else np.empty(0, np.int16)
            length = np.array([len(row) for row in rows])
        settings = (length, volts_per_count, sample_rate_hz, pretrigger_samples)
        return Waveforms(
            samples if samples.dtype == np.int16 else samples.astype(np.float32, copy=False),
            *(
                np.broadcast_to(values, len(rows)).astype(dtype)
                for values, dtype in zip(settings, WAVEFORM_FIELDS.values(), strict=True)
            ),
        )

    def __len__(self) -> int:
        return len(self.length)

    def raw(self) -> list[Array]:
        return np.split(self.samples, np.cumsum(self.length, dtype=np.int64))[:-1]

    def volts(self, index: int) -> Floats:
        start = int(self.length[:index].sum())
        return self.samples[start : start + self.length[index]] * self.volts_per_count[index]

    def times_s(self, index: int) -> Floats:
        """Seconds from the hit's time."""
        return (np.arange(self.length[index]) - self.pretrigger_samples[index]) / self.sample_rate_hz[index]

    def take(self, indexes: Ints) -> "Waveforms":
        raw = self.raw()
        return Waveforms.of(
            [raw[index] for index in indexes],
            self.volts_per_count[indexes],
            self.sample_rate_hz[indexes],
            self.pretrigger_samples[indexes],
        )

    def matrices(self) -> Iterator[tuple[Ints, Floats, float]]:
        """For each length and rate: the indexes, their float32 sensor volts a row each, and the rate."""
        starts = starts_of(self.length)
        for length, rate in dict.fromkeys(
            zip(self.length.tolist(), self.sample_rate_hz.tolist(), strict=True)
        ):
            indexes = np.flatnonzero((self.length == length) & (self.sample_rate_hz == rate))
            counts = np.lib.stride_tricks.sliding_window_view(self.samples, length)[starts[indexes]]
            yield indexes, counts * self.volts_per_count[indexes, None].astype(np.float32), rate
