"""Line plots, traces stacked in rows, and bars."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from aeinspect.plots.plot import Plot
from aeinspect.survey.arrays import Array

_THICK_UP_TO = 600
_DOTTED_UP_TO = 12


@dataclass(frozen=True)
class Curve:
    """No colour means the theme's accent; no name keeps it out of the legend."""

    x: Array
    y: Array
    name: str = ""
    colour: str = ""
    dashed: bool = False


class CurvePlot(Plot):
    def __init__(self, x_title: str = "", y_title: str = "") -> None:
        super().__init__(x_title, y_title)
        self.curves: Sequence[Curve] = ()
        self.legend_from_curves = True
        self._items: list[pg.PlotDataItem] = []

    def show_curves(self, curves: Sequence[Curve]) -> None:
        self.draw_curves(curves)
        if not self.is_moved:
            self.fit()

    def draw_curves(self, curves: Sequence[Curve]) -> None:
        self.curves = curves
        while len(self._items) < len(curves):
            item = pg.PlotDataItem(dynamicRangeLimit=None)
            self.addItem(item)
            self._items.append(item)
        for item in self._items[len(curves) :]:
            item.hide()
        for item, curve in zip(self._items, curves, strict=False):
            colour, is_short = curve.colour or self.look.accent, len(curve.x) <= _THICK_UP_TO
            style = Qt.PenStyle.DashLine if curve.dashed else Qt.PenStyle.SolidLine
            item.setData(
                curve.x,
                curve.y,
                pen=pg.mkPen(colour, width=2 if is_short else 1, style=style),
                symbol="o" if 0 < len(curve.x) <= _DOTTED_UP_TO and not curve.dashed and curve.name else None,
                symbolSize=6,
                symbolBrush=colour,
                symbolPen=None,
                connect="finite",
            )
            item.setDownsampling(auto=len(curve.x) > 20_000, method="peak")
            item.show()
        if self.legend_from_curves:
            self.set_legend(
                list(dict.fromkeys((c.name, c.colour or self.look.accent) for c in curves if c.name))
            )

    def fit(self) -> None:
        drawn = [curve for curve in self.curves if np.isfinite(curve.y).any()]
        if drawn:
            x_range = min(np.nanmin(curve.x) for curve in drawn), max(np.nanmax(curve.x) for curve in drawn)
            y_range = min(np.nanmin(curve.y) for curve in drawn), max(np.nanmax(curve.y) for curve in drawn)
            if not self.shares_x:
                self.setXRange(*map(float, x_range), padding=0.01)
            self.setYRange(*map(float, y_range), padding=0.06)

    def show_stacked(self, traces: Sequence[Curve], marks: Sequence[Curve] = ()) -> None:
        """One row a trace, from the top down, each scaled to its own peak and named on the axis.

        In `marks`, y counts rows from 0.
        """
        rows = [
            Curve(trace.x, 0.47 * trace.y / (np.abs(trace.y).max(initial=0) or 1) - row, colour=trace.colour)
            for row, trace in enumerate(traces)
        ]
        self.getAxis("left").setTicks([[(-row, trace.name) for row, trace in enumerate(traces)]])
        self.show_curves([*rows, *(Curve(m.x, -m.y, m.name, m.colour, m.dashed) for m in marks)])


class BarPlot(Plot):
    """Named bars that run to the right, the first at the top."""

    def __init__(self, x_title: str = "") -> None:
        super().__init__(x_title)
        self._bars = pg.BarGraphItem(x0=[], y=[], width=[], height=0.7, pen=pg.mkPen(None))
        self.addItem(self._bars)
        self.setMouseEnabled(x=False)
        self._values = np.zeros(1)

    def show_bars(self, names: Sequence[str], values: Array, colours: Sequence[str]) -> None:
        self._values = np.nan_to_num(values)
        self._bars.setOpts(x0=0, y=-np.arange(len(names)), width=self._values, brushes=list(colours))
        self.getAxis("left").setTicks([[(-row, name) for row, name in enumerate(names)]])
        self.reset_view()

    def fit(self) -> None:
        rows = min(len(self._values), max(10, self.height() // self.fontMetrics().height() - 3))
        self.setXRange(self._values.min(initial=0), self._values.max(initial=0) or 1, padding=0.02)
        self.setYRange(0.4 - rows, 0.6, padding=0)
