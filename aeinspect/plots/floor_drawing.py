"""The floor to scale with north, sensors and fittings, drawn with any painter, on screen or on paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QLinearGradient, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from aeinspect.plots.points import Points
from aeinspect.plots.style import Look
from aeinspect.survey.arrays import Floats
from aeinspect.survey.tank import Role, Sensor, Tank

# Scales that keep their order in grey and under colour blindness.
RISING = ("#FFF7DB", "#FDC863", "#F07E26", "#B8321A", "#4A0D22")
DIVERGING = ("#1B5FA6", "#8DBBDD", "#F4F4F2", "#F0A574", "#B3360F")
_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
_ON_GRID = "#111111"


@dataclass(frozen=True)
class Ring:
    """A circle on the floor, such as a cluster or an event's 95% radius."""

    x_m: float
    y_m: float
    radius_m: float
    text: str = ""
    colour: str = ""
    dashed: bool = False
    least_px: float = 7.0


@dataclass(frozen=True)
class Grid:
    """`values[row, column]` fills `area` from its south-west corner. NaN is not drawn."""

    values: Floats
    area: QRectF
    title: str
    low: float
    high: float
    scale: Sequence[str] = RISING

    @cached_property
    def image(self) -> QImage:
        values = self.values
        # Cells just outside take a neighbour's value, so that the colour reaches the wall without steps.
        for shift, axis in ((1, 0), (-1, 0), (1, 1), (-1, 1)):
            values = np.where(np.isnan(values), np.roll(values, shift, axis), values)
        stops = np.array([(each.red(), each.green(), each.blue()) for each in map(QColor, self.scale)])
        share = np.nan_to_num((values - self.low) / ((self.high - self.low) or 1))
        parts = [np.interp(share, np.linspace(0, 1, len(stops)), part) for part in stops.T]
        pixels = np.ascontiguousarray(np.dstack([*parts, 255 * ~np.isnan(values)])[::-1], np.uint8)
        return QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888).copy()


@dataclass(frozen=True)
class FloorScene:
    tank: Tank
    points: Points | None = None
    legend: Sequence[tuple[str, str]] = ()
    grid: Grid | None = None
    rings: Sequence[Ring] = ()

    @property
    def outline(self) -> QRectF:
        outline = QRectF(0, 0, self.tank.floor.width_m, self.tank.floor.length_m)
        outline.moveCenter(QPointF(*self.tank.floor.centre_m))
        return outline

    def view_for(self, width_px: float, height_px: float, line_px: float) -> QRectF:
        """What to show in an area of this size, with room for the sensors' numbers and the colour scale."""
        outline, around, below = self.outline, 1.7 * line_px, 2.2 * line_px * bool(self.grid)
        pixel_m = max(
            outline.width() / max(20, width_px - 2 * around),
            outline.height() / max(20, height_px - 2 * around - below),
        )
        view = QRectF(0, 0, width_px * pixel_m, height_px * pixel_m)
        view.moveCenter(outline.center() - QPointF(0, below * pixel_m / 2))
        return view


class FloorDrawing:
    def __init__(
        self, scene: FloorScene, look: Look, painter: QPainter, view: QRectF, to_pixels: QTransform
    ) -> None:
        self._scene, self._look, self._painter = scene, look, painter
        self._to_pixels, self._area = to_pixels, to_pixels.mapRect(view)
        self._line = painter.fontMetrics().height()

    def _place(self, x_m: float, y_m: float) -> QPointF:
        return self._to_pixels.map(QPointF(x_m, y_m))

    def draw_floor(self) -> None:
        """What lies under the events."""
        painter, wall, grid = self._painter, QPainterPath(), self._scene.grid
        outline = self._to_pixels.mapRect(self._scene.outline)
        if self._scene.tank.floor.is_round:
            wall.addEllipse(outline)
        else:
            wall.addRect(outline)
        painter.fillPath(wall, self._look.faint(0.04))
        if grid:
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setClipPath(
                wall,
                Qt.ClipOperation.IntersectClip if painter.hasClipping() else Qt.ClipOperation.ReplaceClip,
            )
            painter.drawImage(self._to_pixels.mapRect(grid.area), grid.image)
            painter.restore()
        painter.strokePath(wall, QPen(QColor(self._look.ink), 1.5))

    def draw_marks(self) -> None:
        """What lies over them."""
        painter, tank = self._painter, self._scene.tank
        for ring in self._scene.rings:
            self._draw_ring(ring)
        for fitting in tank.fittings:
            at, radius = (
                self._place(*tank.floor.wall_point(fitting.angle_deg)),
                6.5 if fitting.kind == "manway" else 4.0,
            )
            painter.setPen(QPen(self._look.faint(0.75, _ON_GRID * bool(self._scene.grid)), 1.2))
            painter.setBrush(QColor(self._look.paper))
            painter.drawEllipse(at, radius, radius)
            self._write(fitting.name, at, -8)
        for sensor in sorted(tank.sensors, key=lambda each: each.role == Role.FLOOR):
            self._draw_sensor(sensor)
        painter.setPen(QPen(QColor(self._look.ink), 1.2))
        painter.setBrush(QColor(self._look.ink))
        tip = self._area.topRight() + QPointF(-12, self._line + 2)
        painter.drawPolygon(
            QPolygonF([tip + QPointF(*corner) for corner in ((0, 0), (5, 18), (0, 13), (-5, 18))])
        )
        painter.drawText(QRectF(tip.x(), tip.y() - self._line, 0, self._line), _CENTRED, "N")
        if self._scene.grid:
            self._draw_scale(self._scene.grid)

    def _write(self, text: str, beside: QPointF, outward_px: float) -> None:
        away = beside - self._place(*self._scene.tank.floor.centre_m)
        length = float(np.hypot(away.x(), away.y()))
        way = away / length if length > 1 else QPointF(0, -1)
        half = (
            QPointF(way.x() * self._painter.fontMetrics().horizontalAdvance(text), way.y() * self._line) / 2
        )
        centre = beside + way * outward_px + half * float(np.sign(outward_px))
        self._painter.drawText(QRectF(centre, centre), _CENTRED, text)

    def _draw_ring(self, ring: Ring) -> None:
        style = Qt.PenStyle.DashLine if ring.dashed else Qt.PenStyle.SolidLine
        ink = QColor(_ON_GRID if self._scene.grid else self._look.ink)
        self._painter.setPen(QPen(QColor(ring.colour or ink), 1.4, style))
        self._painter.setBrush(Qt.BrushStyle.NoBrush)
        at, radius = (
            self._place(ring.x_m, ring.y_m),
            max(ring.least_px, ring.radius_m * abs(self._to_pixels.m11())),
        )
        self._painter.drawEllipse(at, radius, radius)
        self._painter.setPen(ink)
        self._painter.drawText(at + QPointF(0.75 * radius + 2, -0.75 * radius - 2), ring.text)

    def _draw_sensor(self, sensor: Sensor) -> None:
        painter, at, is_guard = self._painter, self._place(sensor.x_m, sensor.y_m), sensor.role == Role.GUARD
        colour = QColor(self._look.accent) if sensor.enabled else self._look.faint(0.45)
        painter.setPen(QPen(colour, 1.4))
        painter.setBrush(colour if sensor.enabled and not is_guard else QColor(self._look.paper))
        if is_guard:
            painter.drawPolygon(
                QPolygonF([at + QPointF(*corner) for corner in ((0, -8), (8, 0), (0, 8), (-8, 0))])
            )
        else:
            painter.drawRect(QRectF(at.x() - 3.5, at.y() - 3.5, 7, 7))
        self._write(f"{sensor.channel}{'' if sensor.enabled else ' off'}", at, -9 if is_guard else 8)

    def _draw_scale(self, grid: Grid) -> None:
        area, line, width = self._area, self._line, min(220.0, self._area.width() - 110)
        bar = QRectF(area.center().x() - width / 2, area.bottom() - line + 1, width, line - 6)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for index, colour in enumerate(grid.scale):
            gradient.setColorAt(index / (len(grid.scale) - 1), QColor(colour))
        self._painter.fillRect(bar, gradient)
        self._painter.drawText(bar.translated(0, 1 - line), _CENTRED, grid.title)
        for value, side in ((grid.low, -1), (grid.high, 1)):
            self._painter.drawText(
                bar.translated(side * (width / 2 + 24), 0), _CENTRED, f"{float(f'{value:.3g}'):g}"
            )
