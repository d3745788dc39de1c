"""What all readers of hits in rows of text do with the numbers that they find."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from aeinspect.formats.options import ImportOptions
from aeinspect.formats.reader import Reader
from aeinspect.formats.tables.entries import HIGHEST_CHANNEL
from aeinspect.formats.tables.hit_fields import start_of
from aeinspect.survey.arrays import Floats, Ints, Mask
from aeinspect.survey.hits import NO_CHANNEL, Hits

LATEST_S = 1e10
LARGEST = float(np.finfo(np.float32).max)


class HitRowReader(Reader):
    def __init__(self, paths: Sequence[Path], options: ImportOptions) -> None:
        super().__init__(paths, options)
        self.path = self.paths[0]
        self._earliest_s, self._latest_s = math.inf, -math.inf

    @property
    def span_s(self) -> tuple[float, float]:
        return start_of(self._earliest_s), max(self._latest_s, start_of(self._earliest_s))

    @property
    def found_hits(self) -> bool:
        return self._earliest_s < math.inf

    def lasted_until(self, times_s: Floats) -> None:
        self._earliest_s = float(times_s.min(initial=self._earliest_s))
        self._latest_s = float(times_s.max(initial=self._latest_s))

    def skip_rows(self, faulty: Mask, rows: Ints, place: Callable[[int], str], reason: str) -> None:
        if faulty.any():
            self.skip(self.path, reason, place(int(rows[faulty.argmax()])), int(faulty.sum()))

    def checked_hits(self, columns: dict[str, Floats], rows: Ints, place: Callable[[int], str]) -> Hits:
        """A hit is kept as long as its time can be read. Its other faulty cells become unknown."""
        timed = np.abs(columns["time_s"]) < LATEST_S
        if not timed.all():
            self.skip_rows(~timed, rows, place, "rows without a time that can be read")
            columns, rows = {name: values[timed] for name, values in columns.items()}, rows[timed]
        self.lasted_until(columns["time_s"])
        for name, values in columns.items():
            faulty = np.abs(values) > LARGEST
            if name == "channel":
                faulty |= (values < 0) | (values > HIGHEST_CHANNEL) | (values > np.floor(values))
            self.skip_rows(faulty, rows, place, "cells that cannot be read, whose hits are kept without them")
            values[faulty] = np.nan
        if "channel" not in columns:
            self.assume("The file names no channels, so its hits cannot be located.")
        channel = np.fmax(columns.get("channel", np.full(len(rows), np.nan)), NO_CHANNEL)
        return Hits(columns | {"channel": channel})
