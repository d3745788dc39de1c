"""Time-driven samples: parametrics on a record's own row, then a row in brackets for each channel."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from aeinspect.formats.listing.layout import fields_of, names_in
from aeinspect.formats.reader import LEVELS, PARAMETRICS
from aeinspect.formats.tables.headings import Field
from aeinspect.formats.tables.hit_rows import LARGEST, LATEST_S
from aeinspect.survey.arrays import Floats, Ints, Mask
from aeinspect.survey.hits import Columns, Hits

if TYPE_CHECKING:
    from aeinspect.formats.tables.grid import Grid

_BRACKETED = re.compile(r"\s*(CH|\d{1,4}) *:? *\[(.*)\]\s*")


def in_brackets(grid: "Grid", rows: Ints) -> Mask:
    if b"[" not in grid.data:
        return np.zeros(len(rows), bool)
    return np.array([bool(_BRACKETED.fullmatch(grid.line(row))) for row in rows.tolist()], bool)


def _sound_rows(columns: dict[str, Floats]) -> Hits:
    sound = np.all([np.abs(values) < LARGEST for values in columns.values()], axis=0)
    sound &= (np.abs(columns["time_s"]) < LATEST_S) & (np.abs(columns.get("channel", 0)) < 1e4)
    return Hits({name: values[sound] for name, values in columns.items()})


class TimeDriven:
    """Remembers the latest record's time and the names in brackets from one piece of the file to the next."""

    def __init__(
        self, in_si: Callable[[Field, Floats], Floats], misfit: Callable[["Grid", int], None]
    ) -> None:
        self._in_si, self._misfit = in_si, misfit
        self._time_s = np.nan
        self._names: tuple[str, ...] = ()

    def series(
        self, grid: "Grid", records: list[tuple[dict[str, Floats], Ints]], bracketed: Ints
    ) -> dict[str, Columns]:
        """`records` has the columns and the rows of the records under each header."""
        tables = {
            PARAMETRICS: [_sound_rows(columns) for columns, _ in records if columns.keys() - {"time_s"}],
            LEVELS: self._levels(grid, records, bracketed),
        }
        return {name: Hits.concatenate(parts).columns for name, parts in tables.items() if any(parts)}

    def _levels(
        self, grid: "Grid", records: list[tuple[dict[str, Floats], Ints]], bracketed: Ints
    ) -> list[Hits]:
        time_of_row: dict[int, float] = {}
        for columns, rows in records:
            time_of_row.update(zip(rows.tolist(), columns["time_s"].tolist(), strict=True))
        found: dict[tuple[str, ...], list[list[float]]] = {}
        for row in sorted([*time_of_row, *bracketed.tolist()]):
            if row in time_of_row or not (parts := _BRACKETED.fullmatch(grid.line(row))):
                self._time_s = time_of_row[row]
            elif parts[1] == "CH":
                self._names = tuple(names_in(parts[2]))
            else:
                try:
                    values = [float(cell) for _, cell in zip(self._names, parts[2].split(), strict=True)]
                    found.setdefault(self._names, []).append([*values, int(parts[1]), self._time_s])
                except ValueError:
                    self._misfit(grid, row)
        tables = []
        for names, listed in found.items():
            *levels, channel, time_s = np.array(listed).T
            columns = {field.name: self._in_si(field, levels[at]) for at, field in fields_of(names).items()}
            tables.append(_sound_rows(columns | {"channel": channel, "time_s": time_s}))
        return tables
