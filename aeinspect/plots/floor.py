"""The floor as a plot, on which events are picked and sensors are dragged."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QTransform

from aeinspect.plots.floor_drawing import FloorDrawing, FloorScene
from aeinspect.plots.layer import Layer
from aeinspect.plots.plot import Drag
from aeinspect.plots.scatter import ScatterPlot
from aeinspect.survey.tank import Sensor

_SENSOR_REACH_PX = 12


class FloorPlot(ScatterPlot):
    sensor_dragged = Signal(int, float, float)

    def __init__(self) -> None:
        super().__init__("East (m)", "North (m)")
        self.setAspectLocked(True)
        self.sensors_movable = False
        self.floor_scene: FloorScene | None = None
        self._layers = [Layer(self, self._draw_floor, z=-10), Layer(self, self._draw_marks, z=10)]
        self.box.sigResized.connect(lambda: None if self.is_moved else self.fit())

    def show_scene(self, scene: FloorScene | None, when_empty: str = "") -> None:
        if (scene and scene.tank.floor) != (self.floor_scene and self.floor_scene.tank.floor):
            self.is_moved = False
        self.floor_scene = scene
        self.set_message("" if scene else when_empty)
        self.set_legend(scene.legend if scene else ())
        self.show_points(scene.points if scene else None)
        for layer in self._layers:
            layer.update()

    def fit(self) -> None:
        if self.floor_scene:
            size = max(1, self.box.width()), max(1, self.box.height())
            self.setRange(self.floor_scene.view_for(*size, self.fontMetrics().height()), padding=0)

    def _draw_floor(self, painter: QPainter, view: QRectF, to_pixels: QTransform) -> None:
        if self.floor_scene:
            FloorDrawing(self.floor_scene, self.look, painter, view, to_pixels).draw_floor()

    def _draw_marks(self, painter: QPainter, view: QRectF, to_pixels: QTransform) -> None:
        if self.floor_scene:
            FloorDrawing(self.floor_scene, self.look, painter, view, to_pixels).draw_marks()

    def begin_drag(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> Drag | None:
        def distance_m(sensor: Sensor) -> float:
            return float(np.hypot(sensor.x_m - at.x(), sensor.y_m - at.y()))

        scene = self.floor_scene
        held = (
            min(scene.tank.sensors, key=distance_m, default=None) if scene and self.sensors_movable else None
        )
        if scene is None or held is None or distance_m(held) > _SENSOR_REACH_PX * self.box.viewPixelSize()[0]:
            return super().begin_drag(at, modifiers)

        def follow(to: QPointF, finished: bool) -> None:
            moved = replace(held, x_m=to.x(), y_m=to.y())
            sensors = tuple(moved if sensor is held else sensor for sensor in scene.tank.sensors)
            self.show_scene(replace(scene, tank=replace(scene.tank, sensors=sensors)))
            if finished:
                self.sensor_dragged.emit(held.channel, to.x(), to.y())

        return follow
