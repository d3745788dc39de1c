"""A layer of a plot that is drawn by a plain function, in screen pixels."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QTransform

# Given the painter, the part of the data in view, and the transform from data to the painter's pixels.
Draw = Callable[[QPainter, QRectF, QTransform], None]


class Layer(pg.GraphicsObject):
    def __init__(self, plot: pg.PlotWidget, draw: Draw, z: int = 0) -> None:
        super().__init__()
        self._draw, self._plot = draw, plot
        self.setZValue(z)
        plot.addItem(self, ignoreBounds=True)

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        box, to_device = self.getViewBox(), painter.transform()
        if box.width() < 1 or box.height() < 1:
            return
        # An exported image is larger than the screen's, and everything in it grows alike.
        zoom = to_device.mapRect(box.viewRect()).width() / box.width()
        painter.setTransform(QTransform.fromScale(zoom, zoom))
        painter.setFont(self._plot.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw(painter, box.viewRect(), to_device * QTransform.fromScale(1 / zoom, 1 / zoom))
