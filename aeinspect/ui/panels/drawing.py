"""The set-up as a live drawing, over the error that the sensors can be expected to locate with."""

import math
from dataclasses import replace

import numpy as np

from aeinspect.plots.floor import FloorPlot
from aeinspect.plots.floor_drawing import FloorScene, Grid
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift, View
from aeinspect.ui.widgets.build import Text, check, column
from aeinspect.workflow.event_views import expected_error
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.tank_setup import TANK, change_sensor, setup_notes, setup_problem

# A sensor dropped this near the wall, as a share of the floor's span, goes onto it.
_WALL_PULL = 0.03
# The scale reaches at least this share of the span, so that a good array does not look alarming.
_POOR_SHARE = 0.04


class DrawingPanel(Panel):
    topics = (TANK, RECORDINGS, Shift.THEME)
    live_interval_s = 10.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = self.adopt(FloorPlot(), "set-up")
        self.plot.sensors_movable = True
        self.plot.setToolTip("Drag a sensor to move it.")
        self.plot.sensor_dragged.connect(self._move)
        self.errors = check("Show the expected location error", lambda _: self.refresh(), on=True)
        self.notes, self._summary = Text(kind="warning"), Text(kind="muted")
        self.setLayout(column(self.errors, (self.plot, 1), self._summary, self.notes, margin=3))

    def _move(self, channel: int, x_m: float, y_m: float) -> None:
        if tank := self.session.state.get(TANK):
            floor, (east, north) = tank.floor, tank.floor.centre_m
            wall = floor.wall_point(round(math.degrees(math.atan2(x_m - east, y_m - north)), 1))
            if math.dist(wall, (x_m, y_m)) < _WALL_PULL * floor.span_m or not floor.contains(
                np.array(x_m), np.array(y_m)
            ):
                x_m, y_m = wall
            self.session.edit(change_sensor, channel, x_m=round(x_m, 4), y_m=round(y_m, 4))

    def refresh(self) -> None:
        with_errors = self.errors.isChecked()

        def build(view: View) -> tuple[FloorScene | None, str, str]:
            if (tank := view.state.get(TANK)) is None:
                return None, "", ""
            scene, errors = FloorScene(tank), expected_error(view.state) if with_errors else None
            if errors:
                # Near-blind spots would otherwise take the whole scale.
                high = float(np.nanquantile(np.minimum(errors.radius_m, tank.floor.span_m), 0.99))
                high = max(high, _POOR_SHARE * tank.floor.span_m)
                scene = replace(
                    scene, grid=Grid(errors.radius_m.T, scene.outline, "Expected 95% radius (m)", 0.0, high)
                )
            return (
                scene,
                errors.summary if errors else "",
                setup_problem(view.state) or " ".join(setup_notes(view.state)),
            )

        self.compute(build, lambda built: self._show(*built))

    def _show(self, scene: FloorScene | None, summary: str, notes: str) -> None:
        self.plot.show_scene(scene, "Type the tank's size on the left, then place a ring of sensors.")
        self._summary.say(summary)
        self.notes.say(notes)
