"""Hit rate or cumulative count against time, counted afresh for each view."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aeinspect.plots import raster
from aeinspect.plots.curves import Curve, CurvePlot
from aeinspect.plots.groups import Groups
from aeinspect.survey.arrays import Floats, Ints, starts_of

_BINS_IN_VIEW = 110


@dataclass(frozen=True)
class Line:
    """A curve that sums these groups."""

    name: str
    colour: str
    groups: tuple[int, ...]


class Counted:
    """The times of each group in order, so that counting for a view is a search and not a pass over them.

    `order` sorts the times. Build it off the window's thread.
    """

    def __init__(
        self, time_s: Floats, order: Ints, groups: Groups, lines: Sequence[Line], span_s: tuple[float, float]
    ) -> None:
        starts, sorted_s = starts_of(groups.counts), np.empty(groups.counts.sum())
        raster.sort_by_group(
            np.require(time_s, np.float64, ("C", "W")), order, groups.of_point, starts.copy(), sorted_s
        )
        self._times_s = np.split(sorted_s, starts[1:])
        self.span_s = span_s
        self.lines = [line for line in lines if groups.counts[list(line.groups)].any()]

    def curves(self, start_s: float, end_s: float, cumulative: bool) -> list[Curve]:
        # Bins of a round width on a fixed grid, so that panning moves the curve without changing it.
        bin_s = 2.0 ** np.round(np.log2(max(end_s - start_s, 1e-6) / _BINS_IN_VIEW))
        first = np.floor(max(start_s, self.span_s[0]) / bin_s)
        bins = max(0, int(np.floor(min(end_s, self.span_s[1]) / bin_s) + 1 - first))
        grid_s = (first + np.arange(bins + 1)) * bin_s
        edges, curves = np.clip(grid_s, *self.span_s), []
        for line in self.lines:
            so_far = np.sum([np.searchsorted(self._times_s[group], grid_s) for group in line.groups], axis=0)
            if cumulative:
                curves.append(Curve(edges, so_far, line.name, line.colour))
            else:
                rate = np.diff(so_far) / np.maximum(np.diff(edges), bin_s / 2)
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
            top = 1.08 * float(highest) or 1
            # With no axis below, the label of 0 needs room of its own.
            self.setYRange(-0.14 * top * (not self.getAxis("bottom").isVisible()), top, padding=0)

    def fit(self) -> None:
        if self._counted and not self.shares_x:
            self.setXRange(*self._counted.span_s, padding=0.005)
