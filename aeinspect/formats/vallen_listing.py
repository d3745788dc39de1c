"""The listings that Vallen's VisualAE saves as text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from aeinspect.formats.hit_table import HitTableReader
from aeinspect.formats.options import ImportOptions
from aeinspect.formats.tables.cells import DAY_S, over_midnight
from aeinspect.formats.tables.headings import Field, Vocabulary, plain
from aeinspect.formats.tables.hit_fields import HIT_FIELDS
from aeinspect.formats.tables.hit_rows import LATEST_S
from aeinspect.formats.tables.sources import decoded
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.recording import Marker, MarkerKind, Recording

if TYPE_CHECKING:
    from aeinspect.formats.tables.grid import Grid

_SHORT_NAMES = {
    "time_s": "hhmmss",
    "amplitude_db": "a",
    "rise_time_s": "r",
    "duration_s": "d",
    "energy_j": "e",
    "signal_strength_vs": "ss",
}
# How each month begins in English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTHS = (
    "jan|ene|gen", "feb|f[eé]v", "m[aä]r|mrz|maa|mrt", "a[pvb]r", "ma[yig]|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|ao[uû]|ago", "se[pt]", "o[cktu]t", "nov", "d[eéi][cz]",
)  # fmt: skip
_DATE = re.compile(r"(\d{1,2})\.?(?: de)? +(\w+)\.?(?: de)? +(\d{4})")
_HOST_TIME = re.compile(r"(\d{1,2}):(\d\d):(\d\d)")
_LABELS = {"resume": MarkerKind.START, "suspend": MarkerKind.PAUSE, "pause": MarkerKind.PAUSE}
_MOST_MARKERS = 10_000


def _date_in(text: str) -> datetime | None:
    if parts := _DATE.search(text):
        for month, pattern in enumerate(_MONTHS, 1):
            if re.match(pattern, parts[2].casefold()):
                try:
                    return datetime(int(parts[3]), month, int(parts[1]))
                except ValueError:
                    return None
    return None


class VallenListingReader(HitTableReader):
    """Its clock reads 0 at the host time of its first date row."""

    FORMAT = "Vallen listing"
    VOCABULARY = Vocabulary(
        [
            *(
                replace(each, aliases=f"{_SHORT_NAMES.get(each.name, '')} {each.aliases}")
                for each in HIT_FIELDS
            ),
            Field("milliseconds", "msec"),
            Field("day", "day"),
        ]
    )

    def __init__(self, paths: Sequence[Path], options: ImportOptions) -> None:
        super().__init__(paths, options)
        self._first_date: datetime | None = None
        # In seconds from the first midnight: the first date row's time, and the latest time met.
        self._zero_s: float | None = None
        self._now_s = 0.0
        self._is_elapsed: bool | None = None
        self._notes: Ints = np.empty(0, np.int64)

    @staticmethod
    def recognises(path: Path, head: bytes) -> bool:
        return bool(re.search(r"HHMMSS\"? *[\t;,] *\"?MSEC", decoded(head)))

    def recording(self) -> Recording:
        started = None
        if self._first_date and self._zero_s is not None:
            started = self._first_date + timedelta(seconds=self._zero_s)
        return replace(super().recording(), started=started)

    def hit_rows(self, grid: "Grid", rows: Ints) -> Ints:
        from aeinspect.formats.tables.grid import code_of

        if plain("".join(self.table.headings[:1])) == "id":
            kinds = grid.column(0, rows)
            is_hit = np.isin(kinds, [code_of(kind) for kind in ("Ht", "Ev", "LE")])
            is_note = np.isin(kinds, [code_of("La"), code_of("Dt")])
            self._notes = rows[is_note]
            others = ~(is_hit | is_note | np.isnan(kinds) | (kinds == code_of("Id")))
            self.skip_rows(others, rows, partial(self.place, grid), "rows that are not hits, labels or dates")
            rows = rows[is_hit]
        return super().hit_rows(grid, rows)

    def times_s(self, grid: "Grid", rows: Ints, columns: dict[str, Floats]) -> Floats:
        times_s = columns["time_s"] + columns.pop("milliseconds", 0.0) / 1000
        days = np.nan_to_num(columns.pop("day", np.zeros(len(rows))))
        timed = np.flatnonzero((times_s >= 0) & (times_s < LATEST_S) & (np.abs(days) < LATEST_S / DAY_S))
        result = np.full(len(rows), np.nan)
        stretches = np.split(timed, np.searchsorted(rows[timed], self._notes))
        for note, stretch in zip([None, *self._notes.tolist()], stretches, strict=True):
            if note is not None:
                self._read_note(grid.cells(note))
            if len(stretch):
                result[stretch] = self._on_the_clock(times_s[stretch], days[stretch])
                self.lasted_until(result[stretch])
        return result

    def _on_the_clock(self, times_s: Floats, days: Floats) -> Floats:
        first_s = float(times_s[0])
        if self._is_elapsed is None:
            # VisualAE lists either the time of day or the time since the start.
            self._is_elapsed = self._zero_s is None or (first_s - self._zero_s + 60) % DAY_S > max(
                first_s, 600
            )
            self._now_s = first_s if self._is_elapsed else self._now_s
        if self._is_elapsed and (days.any() or times_s.max() >= DAY_S):
            return times_s + days * DAY_S
        times_s = over_midnight(times_s, self._now_s)
        self._now_s = float(times_s[-1])
        return times_s if self._is_elapsed else times_s - (self._zero_s or 0)

    def _read_note(self, cells: list[str]) -> None:
        text = " ".join(" ".join(cells[1:]).split())[:500]
        if cells[:1] == ["La"]:
            kind = _LABELS.get(plain(text.rpartition(" ")[2]), MarkerKind.COMMENT)
            if len(self.markers) < _MOST_MARKERS:
                self.markers.append(Marker(self.span_s[1], kind, text))
        elif (host := _HOST_TIME.search(text)) and not self._is_elapsed:
            day, host_s = _date_in(text), int(host[1]) * 3600.0 + int(host[2]) * 60 + int(host[3])
            if self._zero_s is None:
                self._first_date, self._zero_s, self._now_s = day, host_s, host_s
                if day is None:
                    self.assume(
                        f'The date in "{text}" is not understood, so windows must be given in seconds.'
                    )
            elif day and self._first_date:
                self._now_s = (day - self._first_date).days * DAY_S + host_s
                if self.markers and self.markers[-1].kind == MarkerKind.START:
                    self.markers[-1] = replace(self.markers[-1], time_s=self._now_s - self._zero_s)


READER = VallenListingReader
