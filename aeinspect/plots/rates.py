"""Hit rate or cumulative count against time, counted afresh for each view."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aeinspect.plots import raster
from aeinspect.plots.curves import Curve, CurvePlot
from aeinspect.survey.arrays import Array, Floats, Ints

_BINS_IN_VIEW = 110


@dataclass(frozen=True)
class Line:
    """A curve that sums these groups."""

    name: str
    colour: str
    groups: tuple[int, ...]


class Counted:
    """Hits' times and groups, where a negative group is left out. Build it off the window's thread."""

    def __init__(
        self, time_s: Floats, group: Ints, lines: Sequence[Line], span_s: tuple[float, float]
    ) -> None:
        self._time_s, self._group = np.require(time_s, np.float64, "CW"), np.require(group, np.int16, "CW")
        self._group_count = 1 + max(
            [int(self._group.max(initial=0)), *(max(line.groups, default=0) for line in lines)]
        )
        self.span_s = span_s
        totals = self.in_bins(np.inf, 1.0, 0)[:, 0]
        self.lines = [line for line in lines if totals[list(line.groups)].any()]

    def in_bins(self, start_s: float, bin_s: float, bins: int) -> Array:
        counts = np.zeros((self._group_count, bins + 1), np.int64)
        raster.count_in_bins(self._time_s, self._group, min(start_s, 1e15), bin_s, counts)
        return counts

    def curves(self, start_s: float, end_s: float, cumulative: bool) -> list[Curve]:
        # Bins of a round width on a fixed grid, so that panning moves the curve without changing it.
        bin_s = 2.0 ** np.round(np.log2(max(end_s - start_s, 1e-6) / _BINS_IN_VIEW))
        first = np.floor(max(start_s, self.span_s[0]) / bin_s)
        bins = max(0, int(np.floor(min(end_s, self.span_s[1]) / bin_s) + 1 - first))
        counts = self.in_bins(float(first * bin_s), float(bin_s), bins)
        edges = np.clip((first + np.arange(bins + 1)) * bin_s, *self.span_s)
        curves = []
        for line in self.lines:
            summed = counts[list(line.groups)].sum(axis=0)
            if cumulative:
                curves.append(Curve(edges, np.cumsum(summed), line.name, line.colour))
            else:
                rate = summed[1:] / np.maximum(np.diff(edges), bin_s / 2)
                steps = np.repeat(np.where(rate > 0, rate, np.nan if len(self.lines) > 2 else 0), 2)
                curves.append(Curve(np.repeat(edges, 2)[1:-1], _grounded(steps), line.name, line.colour))
        return curves


def _grounded(steps: Floats) -> Floats:
    """Gaps that begin and end on the axis: many classes at zero would otherwise hide each other there."""
    gap = np.isnan(steps)
    beside = np.r_[False, ~gap[:-1]] | np.r_[~gap[1:], False]
    return np.where(gap & beside, 0, steps)


class RatePlot(CurvePlot):
    def __init__(self, cumulative: bool = False) -> None:
        super().__init__("Time (s)", "Hits so far" if cumulative else "Hits/s")
        self.cumulative = cumulative
        self.overlays: Sequence[Curve] = ()
        self._counted: Counted | None = None
        self.setMouseEnabled(y=False)
        self.box.sigXRangeChanged.connect(self._recount)

    def show_counts(self, counted: Counted) -> None:
        self._counted = counted
        self._recount()

    def _recount(self) -> None:
        if self._counted:
            start_s, end_s = self.viewRange()[0]
            curves = [*self._counted.curves(start_s, end_s, self.cumulative), *self.overlays]
            self.draw_curves(curves)
            highest = max((np.nan_to_num(curve.y).max(initial=0) for curve in curves), default=0)
            self.setYRange(0, 1.08 * float(highest) or 1, padding=0)

    def fit(self) -> None:
        if self._counted and not self.shares_x:
            self.setXRange(*self._counted.span_s, padding=0.005)
