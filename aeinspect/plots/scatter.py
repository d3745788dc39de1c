"""A scatter plot in which points are clicked or lassoed."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from aeinspect.plots.layer import Layer
from aeinspect.plots.plot import Drag, Plot
from aeinspect.plots.points import Points

_CLICK_REACH_PX = 10


class ScatterPlot(Plot):
    """Dragging draws a lasso with Shift held or while `lasso_on`. With Ctrl, the selection is added to."""

    picked = Signal(object, bool)
    lassoed = Signal(object, object, bool)

    def __init__(self, x_title: str = "", y_title: str = "") -> None:
        super().__init__(x_title, y_title)
        self.lasso_on = False
        self.points: Points | None = None
        self._ringed: int | None = None
        self._cloud = Layer(self, self._draw_points)
        self._lasso = pg.PlotCurveItem()
        self._lasso.setZValue(100)
        self.addItem(self._lasso, ignoreBounds=True)

    def show_points(self, points: Points | None) -> None:
        self.points = points
        self._cloud.update()
        if not self.is_moved:
            self.fit()

    def ring(self, index: int | None) -> None:
        self._ringed = index
        self._cloud.update()

    def _draw_points(self, painter: QPainter, view: QRectF, to_pixels: QTransform) -> None:
        if (points := self.points) is None:
            return
        points.paint(painter, view, to_pixels)
        if (
            (ringed := self._ringed) is not None
            and ringed < len(points.x)
            and np.isfinite(points.x[ringed] + points.y[ringed])
        ):
            painter.setPen(QPen(QColor(self.look.ink), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(to_pixels.map(QPointF(points.x[ringed], points.y[ringed])), 8, 8)

    def fit(self) -> None:
        if self.points and (box := self.points.box) is not None:
            x_range = None if self.shares_x else (box.left(), box.right())
            self.setRange(xRange=x_range, yRange=(box.top(), box.bottom()), padding=0.04)

    def click(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        if self.points:
            index = self.points.nearest(at, *(_CLICK_REACH_PX * size for size in self.box.viewPixelSize()))
            self.picked.emit(index, bool(modifiers & Qt.KeyboardModifier.ControlModifier))

    def begin_drag(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> Drag | None:
        if not (self.lasso_on or modifiers & Qt.KeyboardModifier.ShiftModifier):
            return None
        corners = [(at.x(), at.y())]
        self._lasso.setPen(self.look.ink, width=2)

        def extend(to: QPointF, finished: bool) -> None:
            corners.append((to.x(), to.y()))
            self._lasso.setData(*np.transpose([*corners, corners[0]]))
            if finished:
                self._lasso.clear()
                self._lasso.update()
                if self.points:
                    adding = bool(modifiers & Qt.KeyboardModifier.ControlModifier)
                    self.lassoed.emit(self.points, np.array(corners), adding)

        return extend
