"""The report's figures, drawn as vectors."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from aeinspect.plots.floor_drawing import FloorDrawing, FloorScene
from aeinspect.plots.style import PRINT
from aeinspect.report.pages import CELL, CELL_HEADING, SMALL, Style, rule
from aeinspect.survey.arrays import Array

_LABEL = Style(10)


def _round_step(about: float) -> float:
    """1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(about))
    return power * max(factor for factor in (1, 2, 5) if factor * power <= about * 1.0001)


def draw_maps(painter: QPainter, area: QRectF, maps: Sequence[tuple[str, FloorScene]]) -> None:
    """Titled maps side by side, over one legend."""
    legend = list(dict.fromkeys(entry for _, scene in maps for entry in scene.legend))
    legend_height = _draw_legend(painter, area, legend)
    width = area.width() / len(maps)
    for index, (title, scene) in enumerate(maps):
        left = area.left() + index * width
        CELL_HEADING.write(painter, left + (width - CELL_HEADING.width(title)) / 2, area.top(), title)
        top = area.top() + CELL.line * bool(title)
        place = QRectF(left, top, width, area.bottom() - legend_height - top)
        # No wider than the floor needs, which keeps the scale bar and the north arrow beside it.
        floor = scene.tank.floor
        inset = max(20.0, width - 80 - place.height() * max(1, floor.width_m / floor.length_m)) / 2
        _draw_map(painter, place.adjusted(inset, 0, -inset, 0), scene)


def _draw_map(painter: QPainter, area: QRectF, scene: FloorScene) -> None:
    view = scene.view_for(area.width(), area.height(), _LABEL.line)
    scale = area.width() / view.width()
    to_pixels = QTransform(
        scale, 0, 0, -scale, area.left() - scale * view.left(), area.top() + scale * view.bottom()
    )
    painter.setFont(_LABEL.font)
    drawing = FloorDrawing(scene, PRINT, painter, view, to_pixels)
    drawing.draw_floor()
    if scene.points:
        scene.points.paint(painter, view, to_pixels, size=0.7)
    drawing.draw_marks()
    bar_m = _round_step(scene.tank.floor.width_m / 5)
    rule(painter, area.left() + 4, area.left() + 4 + bar_m * scale, area.top() + _LABEL.line + 3, PRINT.ink)
    _LABEL.write(painter, area.left() + 4, area.top() + 2, f"{bar_m:g} m")


def _draw_legend(painter: QPainter, area: QRectF, legend: Sequence[tuple[str, str]]) -> float:
    """Along the foot of the area. Returns the height that it takes."""
    rows: list[list[tuple[str, str, float]]] = [[]]
    for name, colour in legend:
        width = _LABEL.width(name) + 24
        if rows[-1] and sum(entry[2] for entry in rows[-1]) + width > area.width():
            rows.append([])
        rows[-1].append((name, colour, width))
    for number, row in enumerate(rows):
        left = area.center().x() - sum(entry[2] for entry in row) / 2
        top = area.bottom() - (len(rows) - number) * _LABEL.line
        for name, colour, width in row:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QPointF(left + 4, top + 6.5), 4, 4)
            _LABEL.write(painter, left + 11, top, name)
            left += width
    return len(rows) * _LABEL.line * bool(legend)


def _draw_axes(
    painter: QPainter, area: QRectF, x_title: str, y_title: str, top: float
) -> tuple[QRectF, float]:
    """Returns where the data goes, and the value at its top."""
    plot, step = area.adjusted(58, 22, -8, -32), _round_step(max(top, 3) / 3)
    top = step * max(1, math.ceil(top / step))
    for value in np.arange(0, top + step / 2, step):
        y, text = plot.bottom() - plot.height() * value / top, f"{value:,.10g}"
        rule(painter, plot.left(), plot.right(), y, *[PRINT.ink] * (not value))
        SMALL.write(painter, plot.left() - 5 - SMALL.width(text), y - 7, text)
    _LABEL.write(painter, area.left(), area.top(), y_title)
    _LABEL.write(painter, plot.center().x() - _LABEL.width(x_title) / 2, area.bottom() - _LABEL.line, x_title)
    return plot, top


def draw_curve(painter: QPainter, area: QRectF, x: Array, y: Array, x_title: str, y_title: str) -> None:
    """Both axes start at zero."""
    plot, top = _draw_axes(painter, area, x_title, y_title, float(y.max()))
    for value in np.arange(0, x[-1] * 1.0001, _round_step(x[-1] / 5)):
        text = f"{value:,.6g}"
        SMALL.write(
            painter,
            plot.left() + plot.width() * value / x[-1] - SMALL.width(text) / 2,
            plot.bottom() + 2,
            text,
        )
    across, up = plot.left() + plot.width() * x / x[-1], plot.bottom() - plot.height() * y / top
    painter.setPen(QPen(QColor(PRINT.accent), 1.5))
    painter.drawPolyline(QPolygonF([QPointF(*point) for point in zip(across, up, strict=True)]))


def draw_bars(painter: QPainter, area: QRectF, bars: dict[str, float], x_title: str, y_title: str) -> None:
    plot, top = _draw_axes(painter, area, x_title, y_title, max(bars.values()))
    slot = plot.width() / len(bars)
    for index, (name, value) in enumerate(bars.items()):
        middle, height, width = (
            plot.left() + (index + 0.5) * slot,
            plot.height() * value / top,
            min(40, 0.7 * slot),
        )
        painter.fillRect(
            QRectF(middle - width / 2, plot.bottom() - height, width, height), QColor(PRINT.accent)
        )
        if index % math.ceil(16 / slot) == 0:
            SMALL.write(painter, middle - SMALL.width(name) / 2, plot.bottom() + 2, name)
