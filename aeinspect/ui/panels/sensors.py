"""The sensors as a table that can be typed into or read from a file."""

import math
from typing import Any

from aeinspect.survey.errors import InputError
from aeinspect.survey.tank import Role, Sensor
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import button, column, row
from aeinspect.ui.widgets.number import required_number
from aeinspect.ui.widgets.tables import Cell, Table
from aeinspect.workflow import tank_setup
from aeinspect.workflow.tank_setup import TANK, required_tank

_FIELDS = {
    "On": "enabled",
    "Channel": "channel",
    "East (m)": "x_m",
    "North (m)": "y_m",
    "Bearing (°)": "",
    "Height (m)": "height_m",
    "Guard": "role",
}


class SensorsPanel(Panel):
    topics = (TANK,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._sensors: tuple[Sensor, ...] = ()
        self.table = Table(
            "No sensors yet. Place a ring, add them one by one, or read a table.", range(len(_FIELDS))
        )
        self.table.edited.connect(self._edit)
        self.table.delete_pressed.connect(self._remove)
        read = button(
            "Read a table…",
            self._read,
            "Columns channel, x_m, y_m or channel, angle_deg; height_m and role if wanted",
        )
        self.setLayout(
            column(
                row(button("Add", self._add), button("Remove", self._remove), None, read),
                self.table,
                margin=3,
            )
        )

    def refresh(self) -> None:
        tank = self.session.state.get(TANK)
        self._sensors, (east, north) = (tank.sensors, tank.floor.centre_m) if tank else ((), (0, 0))
        rows = [
            (
                Cell(ticked=sensor.enabled),
                str(sensor.channel),
                f"{sensor.x_m:z.3f}",
                f"{sensor.y_m:z.3f}",
                f"{round(math.degrees(math.atan2(sensor.x_m - east, sensor.y_m - north)), 1) % 360:.1f}",
                f"{sensor.height_m:.2f}",
                Cell(ticked=sensor.role == Role.GUARD),
            )
            for sensor in self._sensors
        ]
        self.table.show_rows(list(_FIELDS), rows)

    def _edit(self, index: int, position: int, entry: Any) -> None:
        heading, field = list(_FIELDS.items())[position]
        value = entry if isinstance(entry, bool) else required_number(entry, heading)
        fields: dict[str, Any] = {field: value}
        if field == "role":
            fields[field] = Role.GUARD if value else Role.FLOOR
        elif field == "channel":
            if value != int(value):
                raise InputError("Channel: type a whole number.")
            fields[field] = int(value)
        elif not field:
            fields = dict(
                zip(("x_m", "y_m"), required_tank(self.session.state).floor.wall_point(value), strict=True)
            )
        self.session.edit(tank_setup.change_sensor, self._sensors[index].channel, **fields)

    def _add(self) -> None:
        floor = required_tank(self.session.state).floor
        # A spiral, so that sensors added one after another do not lie on top of each other.
        (east, north), (x_m, y_m) = floor.centre_m, floor.wall_point(137.5 * len(self._sensors))
        self.session.edit(tank_setup.add_sensor, round((east + x_m) / 2, 3), round((north + y_m) / 2, 3))

    def _remove(self) -> None:
        if chosen := [self._sensors[index].channel for index in self.table.chosen_rows()]:
            self.session.edit(tank_setup.remove_sensors, chosen)

    def _read(self) -> None:
        required_tank(self.session.state)
        if path := files.choose_file(self, "Read the sensors", files.TABLES):
            self.session.edit(tank_setup.read_sensors, path)
