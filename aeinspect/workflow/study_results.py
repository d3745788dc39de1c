"""What a study gives: sentences, titled tables and titled sets of curves, which one page can show."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from aeinspect.survey.arrays import Floats


@dataclass(frozen=True)
class Estimate:
    """The mean and standard deviation over the repeats. One repeat has no deviation."""

    mean: float
    deviation: float | None
    decimals: int = 1

    @staticmethod
    def of(values: ArrayLike, decimals: int = 1) -> "Estimate":
        found = np.asarray(values, float)
        return Estimate(float(found.mean()), float(found.std(ddof=1)) if len(found) > 1 else None, decimals)

    def __str__(self) -> str:
        numbers = [self.mean] if self.deviation is None else [self.mean, self.deviation]
        return " ± ".join(f"{number:.{self.decimals}f}" for number in numbers)


Cell = str | int | Estimate


@dataclass(frozen=True)
class StudyTable:
    """A cell is shown as `str(cell)`."""

    title: str
    headings: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]

    def columns(self) -> dict[str, Sequence[Any]]:
        """For a spreadsheet, with each mean and each deviation a number of its own."""
        columns: dict[str, Sequence[Any]] = {}
        for heading, cells in zip(self.headings, zip(*self.rows, strict=True), strict=True):
            if estimates := [cell for cell in cells if isinstance(cell, Estimate)]:
                columns[f"{heading}, mean"] = [each.mean for each in estimates]
                columns[f"{heading}, deviation"] = [each.deviation for each in estimates]
            else:
                columns[heading] = cells
        return columns

    def lines(self) -> list[str]:
        texts = [self.headings, *([str(cell) for cell in row] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
        sides = ["<" if isinstance(cell, str) else ">" for cell in self.rows[0]]
        return [
            "  ".join(f"{text:{side}{width}}" for text, side, width in zip(row, sides, widths, strict=True))
            for row in texts
        ]


@dataclass(frozen=True)
class Curve:
    """`y` is the mean over the repeats, and `deviation` their standard deviation: 0 for a single one."""

    name: str
    x: Floats
    y: Floats
    deviation: Floats

    @staticmethod
    def of(name: str, x: ArrayLike, repeats: ArrayLike) -> "Curve":
        y = np.asarray(repeats, float)
        return Curve(name, np.asarray(x, float), y.mean(axis=0), y.std(axis=0, ddof=int(len(y) > 1)))


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    curves: tuple[Curve, ...]

    def columns(self) -> dict[str, Sequence[Any]]:
        points = [
            (each.name, *p) for each in self.curves for p in zip(each.x, each.y, each.deviation, strict=True)
        ]
        headings = ("Curve", self.x_label, f"{self.y_label}, mean", f"{self.y_label}, deviation")
        return dict(zip(headings, zip(*points, strict=True), strict=True))


@dataclass(frozen=True)
class Study:
    """`findings` say what came out, and `notes` on what data and how it was scored."""

    title: str
    created: datetime
    findings: tuple[str, ...]
    notes: tuple[str, ...]
    tables: tuple[StudyTable, ...]
    charts: tuple[Chart, ...]
    simulated: bool
