"""The tank's size, product and speed of sound, and its rings of sensors."""

from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QLayout, QLineEdit, QWidget

from aeinspect.locate.products import borrowed_speed_note
from aeinspect.survey.tank import Floor, Role
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import (
    Choice,
    Text,
    align_forms,
    button,
    check,
    column,
    form,
    row,
    scrolling,
)
from aeinspect.ui.widgets.number import Number, on_edit
from aeinspect.workflow import tank_setup
from aeinspect.workflow.locating import (
    EVENT_TOPICS,
    LOCATE_SETTINGS,
    current_events,
    locating_summary,
    set_locate_settings,
)
from aeinspect.workflow.recordings import channels
from aeinspect.workflow.state import WAVEFORMS
from aeinspect.workflow.tank_setup import TANK

_USUAL_RING = 12
_RING_HEIGHT_M = {Role.FLOOR: 1.0, Role.GUARD: 5.0}


class TankPanel(Panel):
    topics = EVENT_TOPICS
    live_interval_s = 5.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        edit = session.edit
        self.shape = Choice({True: "Round", False: "Rectangular"}, self._change_shape)
        self.width_m = Number("Size", hint="start here", on_change=self._change_floor)
        self.length_m = Number("Length", on_change=self._change_floor)
        self._floor = form(
            {"Floor": self.shape, "Diameter (m)": self.width_m, "South to north (m)": self.length_m}
        )
        self.name = QLineEdit()
        on_edit(
            self.name, lambda: edit(tank_setup.change_tank, "Name the tank", name=self.name.text().strip())
        )
        self.product, typed_product = QComboBox(editable=True), QLineEdit()
        self.product.setLineEdit(typed_product)
        self.product.addItems(tank_setup.PRODUCT_NAMES)
        self.product.activated.connect(self._change_product)
        on_edit(typed_product, self._change_product)
        self.temperature = Number("Temperature", on_change=self._change_product)
        self.level = Number(
            "Level", on_change=lambda: edit(tank_setup.change_tank, "Set the level", level_m=self.level.value)
        )
        self.speed = Number("Speed", on_change=lambda: edit(tank_setup.set_speed, self.speed.required))
        self._origin = Text(kind="muted")
        self._located = Text(kind="muted")
        listed = button(
            "From product",
            lambda: edit(tank_setup.use_product_speed),
            "The listed speed for this product and temperature",
        )
        self.ring_role = Choice(
            {Role.FLOOR: "Floor ring", Role.GUARD: "Guard ring, for drips"}, self._change_role
        )
        self.ring_count, self.ring_height = (
            Number("Sensors", _USUAL_RING),
            Number("Height", _RING_HEIGHT_M[Role.FLOOR]),
        )
        self._suggested = 0
        self.ring_channel = Number("First channel", hint="the next free")
        self.ring_bearing = Number("Bearing", 0)
        self.place = button(
            "Place the ring",
            self._place_ring,
            "Evenly and clockwise, in place of this ring's sensors",
            "primary",
        )
        self.repick = check(
            "Pick arrivals from waveforms", self._change_repick, "Rather than from the threshold crossing"
        )
        about: dict[str, QWidget | QLayout] = {
            "Name": self.name,
            "Product": self.product,
            "Temperature (°C)": self.temperature,
            "Level (m)": self.level,
            "Speed (m/s)": row(self.speed, listed),
        }
        ring = {
            "Number": self.ring_count,
            "Height (m)": self.ring_height,
            "First channel": self.ring_channel,
            "First bearing (°)": self.ring_bearing,
        }
        forms = [self._floor, form(about), form({"Ring": self.ring_role, **ring})]
        align_forms(*forms)
        sensors = (Text("Sensors", "strong"), forms[2], self.place)
        locating = (Text("Locating", "strong"), self.repick, self._located)
        rest = column(forms[1], self._origin, *sensors, *locating)
        reuse = button("Reuse an earlier survey's set-up…", self._reuse)
        self.setLayout(column(scrolling(column(self._floor, rest, reuse, None, margin=6))))

    def refresh(self) -> None:
        state = self.session.state
        tank = state.get(TANK)
        self.repick.setEnabled(bool(state.table(WAVEFORMS)))
        self.repick.setChecked(state.get(LOCATE_SETTINGS).repick)
        if tank and (note := borrowed_speed_note(tank)):
            self._origin.say(f"{note} Measure the speed under Sensor checks, or type it.", "warning")
        else:
            self._origin.say(f"Speed: {tank.speed_origin}." if tank and tank.speed_origin else "", "muted")
        self.compute(
            lambda view: locating_summary(view.state) if current_events(view.state) else "",
            self._located.say,
            "events",
        )
        self.width_m.show_value(tank.floor.width_m if tank else None)
        if tank:
            self.shape.show_value(tank.floor.is_round)
            if not self.name.isModified():
                self.name.setText(tank.name)
            if not self.product.hasFocus():
                self.product.setCurrentText(tank.product)
            for field, value in (
                (self.length_m, tank.floor.length_m),
                (self.temperature, tank.temperature_c),
                (self.level, tank.level_m),
                (self.speed, tank.speed_m_per_s),
            ):
                field.show_value(value)
        placed = sum(sensor.role == Role.FLOOR for sensor in tank.sensors) if tank else 0
        self.compute(lambda view: placed or max(channels(view.state), default=0), self._suggest_ring)
        self._show_shape()

    def _suggest_ring(self, count: int) -> None:
        if count != self._suggested and count > 2:
            self.ring_count.show_value(count)
        self._suggested = count

    def _show_shape(self) -> None:
        self._floor.setRowVisible(self.length_m, not self.shape.value)
        if isinstance(title := self._floor.labelForField(self.width_m), Text):
            title.setText("Diameter (m)" if self.shape.value else "West to east (m)")

    def _change_shape(self, _: bool) -> None:
        self._show_shape()
        self._change_floor()

    def _change_floor(self) -> None:
        width_m, length_m = (
            self.width_m.value,
            self.width_m.value if self.shape.value else self.length_m.value,
        )
        if width_m is not None and length_m is not None:
            self.session.edit(tank_setup.set_floor, Floor(self.shape.value, width_m, length_m))

    def _change_product(self, _: int = 0) -> None:
        self.session.edit(tank_setup.set_product, self.product.currentText().strip(), self.temperature.value)

    def _change_role(self, role: Role) -> None:
        self.ring_height.show_value(_RING_HEIGHT_M[role])

    def _place_ring(self) -> None:
        count, height_m, bearing = (
            self.ring_count.whole,
            self.ring_height.required,
            self.ring_bearing.required,
        )
        first = None if self.ring_channel.value is None else self.ring_channel.whole
        self.session.edit(tank_setup.place_ring, count, height_m, self.ring_role.value, first, bearing)

    def _change_repick(self, repick: bool) -> None:
        self.session.edit(
            set_locate_settings, replace(self.session.state.get(LOCATE_SETTINGS), repick=repick)
        )

    def _reuse(self) -> None:
        if path := files.choose_file(self, "Reuse the set-up of", files.PROJECTS):
            self.session.edit(tank_setup.reuse_setup, path)
