"""Any number of coloured points, drawn as an image so that panning takes the same time at a million."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QTransform

from aeinspect.plots import raster
from aeinspect.survey.arrays import Array, Floats, Ints

HIDDEN = -1
# More than this many in view go into a PDF or SVG as an image too.
_MOST_AS_VECTORS = 20_000
_LASSO_CORNERS = 64


class Points:
    """A point's `layer` picks its colour, and higher ones cover lower. Build it off the window's thread."""

    def __init__(self, x: Array, y: Array, layer: Ints, colours: Sequence[QColor]) -> None:
        self.x, self.y = np.require(x, np.float64, ("C", "W")), np.require(y, np.float32, ("C", "W"))
        self.layer = np.require(layer, np.int16, ("C", "W"))
        self.colours = colours
        self._drawn: tuple[tuple[QRectF, int, int], QImage] | None = None
        box = np.array([np.inf, np.inf, -np.inf, -np.inf])
        raster.bounds(self.x, self.y, self.layer, box)
        self.box = QRectF(QPointF(*box[:2]), QPointF(*box[2:])) if np.isfinite(box).all() else None
        # Compiles or loads the kernels here, and not in the first paint.
        self.image(QRectF(0, 0, 1, 1), 1, 1, 1.0, slice(0))

    def image(self, view: QRectF, width: int, height: int, scale: float, part: slice = slice(None)) -> QImage:
        grid = np.full(height * width + 1, HIDDEN, np.int16)
        edges = np.array([view.left(), view.top(), view.right(), view.bottom()])
        radius = (
            radius_for(raster.top_layers(self.x[part], self.y[part], self.layer[part], edges, width, grid))
            * scale
        )
        steps = np.arange(-int(radius + 0.4), int(radius + 0.4) + 1)
        disc = (np.clip(radius + 0.5 - np.hypot(steps, steps[:, None]), 0, 1) * 256).astype(np.uint16)
        argb = np.array([_premultiplied(colour) for colour in self.colours] or [0], np.uint32)
        image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
        raster.stamp(
            grid[:-1].reshape(height, width),
            argb,
            disc,
            np.frombuffer(image.bits(), np.uint32).reshape(height, width),
        )
        return image

    def paint(self, painter: QPainter, view: QRectF, to_pixels: QTransform, size: float = 1.0) -> None:
        is_vector = painter.paintEngine().type() != QPaintEngine.Type.Raster
        if is_vector and len(rows := self.within(view)) <= _MOST_AS_VECTORS:
            painter.setPen(Qt.PenStyle.NoPen)
            radius = size * radius_for(len(rows))
            for row in rows[np.argsort(self.layer[rows], kind="stable")]:
                painter.setBrush(self.colours[self.layer[row]])
                painter.drawEllipse(to_pixels.map(QPointF(self.x[row], self.y[row])), radius, radius)
            return
        target, density = to_pixels.mapRect(view), 3.0 if is_vector else painter.deviceTransform().m11()
        key = (view, max(1, round(target.width() * density)), max(1, round(target.height() * density)))
        if self._drawn is None or self._drawn[0] != key:
            self._drawn = key, self.image(*key, size * density)
        painter.drawImage(target, self._drawn[1])

    def within(self, box: QRectF) -> Ints:
        rows = np.flatnonzero((self.x >= box.left()) & (self.x <= box.right()))
        return rows[(self.y[rows] >= box.top()) & (self.y[rows] <= box.bottom()) & (self.layer[rows] >= 0)]

    def nearest(self, at: QPointF, reach_x: float, reach_y: float) -> int | None:
        rows = self.within(QRectF(at.x() - reach_x, at.y() - reach_y, 2 * reach_x, 2 * reach_y))
        distances = np.hypot((self.x[rows] - at.x()) / reach_x, (self.y[rows] - at.y()) / reach_y)
        return int(rows[distances.argmin()]) if len(rows) else None

    def inside(self, corners: Floats) -> Ints:
        rows = self.within(QRectF(QPointF(*corners.min(axis=0)), QPointF(*corners.max(axis=0))))
        inside = np.ones(len(rows), bool)
        fewer = np.ascontiguousarray(corners[:: len(corners) // _LASSO_CORNERS + 1])
        raster.inside_polygon(self.x[rows], self.y[rows], fewer, inside)
        return rows[inside]


def radius_for(count: int) -> float:
    """In screen points: the fewer there are, the larger."""
    return (
        4.0
        if count < 200
        else 2.8
        if count < 2500
        else 1.9
        if count < 15_000
        else 1.2
        if count < 80_000
        else 0.5
    )


def _premultiplied(colour: QColor) -> int:
    alpha = colour.alpha()
    red, green, blue = (part * alpha // 255 for part in (colour.red(), colour.green(), colour.blue()))
    return alpha << 24 | red << 16 | green << 8 | blue
