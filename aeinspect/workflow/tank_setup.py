"""Editing the tank and its sensors. Every edit is checked, durable and can be undone."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from aeinspect.locate.products import LISTED_SPEED, PRODUCTS, find_product, product_speed
from aeinspect.locate.validation import check_ring_size, check_tank, layout_problem
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import NO_CHANNEL
from aeinspect.survey.tank import Fitting, Floor, Role, Sensor, Tank, ring
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import channels
from aeinspect.workflow.state import Slot, State

TANK: Slot[Tank | None] = Slot("tank", Tank | None, None)
PRODUCT_NAMES = tuple(PRODUCTS)
FITTING_KINDS = ("nozzle", "manway")
TYPED_SPEED = "entered by the user"
NO_TANK = "The tank is not set up yet. Give its size, the speed of sound and the sensors' positions."


def required_tank(state: State) -> Tank:
    tank = state.get(TANK)
    if tank is None:
        raise InputError(NO_TANK)
    return tank


def set_tank(project: Project, tank: Tank, description: str = "Set up the tank") -> None:
    """A set-up still short of sensors is kept, so that it can be built in steps: see `setup_problem`."""
    check_tank(tank)
    project.edit(description, {TANK: tank})


def change_tank(project: Project, description: str, **fields: Any) -> None:
    """Set fields of the tank, such as `name` or `level_m`."""
    with project.lock:
        set_tank(project, replace(required_tank(project.state), **fields), description)


def set_floor(project: Project, floor: Floor) -> None:
    """Start a set-up, as a tank of water, or resize it. Sensors keep their places in proportion."""
    with project.lock:
        tank = project.state.get(TANK)
        if tank is None:
            speed, origin = product_speed("water", None)
            set_tank(project, Tank(floor, speed, speed_origin=origin, product="water"))
            return
        check_tank(Tank(floor, tank.speed_m_per_s))
        sensors = tuple(_carried(sensor, tank.floor, floor) for sensor in tank.sensors)
        change_tank(project, "Resize the tank", floor=floor, sensors=sensors)


def _carried(sensor: Sensor, old: Floor, new: Floor) -> Sensor:
    east = (sensor.x_m - old.centre_m[0]) / old.width_m
    north = (sensor.y_m - old.centre_m[1]) / old.length_m
    if old.is_round != new.is_round and (east or north):
        to_square = math.hypot(east, north) / max(abs(east), abs(north))
        stretch = to_square if old.is_round else 1 / to_square
        east, north = east * stretch, north * stretch
    return replace(
        sensor, x_m=new.centre_m[0] + east * new.width_m, y_m=new.centre_m[1] + north * new.length_m
    )


def set_speed(project: Project, speed_m_per_s: float, origin: str = TYPED_SPEED) -> None:
    change_tank(project, "Set the speed of sound", speed_m_per_s=speed_m_per_s, speed_origin=origin)


def set_product(project: Project, product: str, temperature_c: float | None) -> None:
    """A listed product gives the speed as well, unless that was measured or typed. Any other name is kept."""
    with project.lock:
        tank = required_tank(project.state)
        fields: dict[str, Any] = {"product": product, "temperature_c": temperature_c}
        if find_product(product) and tank.speed_origin.startswith(LISTED_SPEED):
            fields["speed_m_per_s"], fields["speed_origin"] = product_speed(product, temperature_c)
        change_tank(project, "Set the product", **fields)


def use_product_speed(project: Project) -> None:
    """Replace a measured or typed speed with that of the tank's product and temperature."""
    with project.lock:
        tank = required_tank(project.state)
        set_speed(project, *product_speed(tank.product, tank.temperature_c))


def set_sensors(project: Project, sensors: Sequence[Sensor], description: str = "Place the sensors") -> None:
    change_tank(project, description, sensors=tuple(sorted(sensors, key=lambda sensor: sensor.channel)))


def place_ring(
    project: Project,
    count: int,
    height_m: float = 0.0,
    role: Role = Role.FLOOR,
    first_channel: int | None = None,
    first_angle_deg: float = 0.0,
) -> None:
    """Replace the sensors of this role with an even ring. A guard ring is numbered on from the others."""
    with project.lock:
        tank = required_tank(project.state)
        kept = [sensor for sensor in tank.sensors if sensor.role != role]
        if first_channel is None:
            first_channel = 1 + max((s.channel for s in kept if role == Role.GUARD), default=0)
        check_ring_size(count)
        placed = ring(tank.floor, count, first_channel, height_m, role, first_angle_deg)
        set_sensors(project, [*kept, *placed], f"Place a ring of {count} {role} sensors")


def add_sensor(project: Project, x_m: float, y_m: float, height_m: float = 0.0) -> int:
    """Add one at a free position, on the lowest unused channel, which is returned."""
    with project.lock:
        sensors = required_tank(project.state).sensors
        channel = min(set(range(1, len(sensors) + 2)) - {sensor.channel for sensor in sensors})
        set_sensors(project, [*sensors, Sensor(channel, x_m, y_m, height_m)], f"Add sensor {channel}")
        return channel


def change_sensor(project: Project, channel: int, /, **fields: Any) -> None:
    """Move, disable or renumber one: the fields are those of `Sensor`."""
    with project.lock:
        sensors = required_tank(project.state).sensors
        changed = [replace(sensor, **fields) if sensor.channel == channel else sensor for sensor in sensors]
        set_sensors(project, changed, f"Change sensor {channel}")


def remove_sensors(project: Project, removed: Sequence[int]) -> None:
    with project.lock:
        kept = [sensor for sensor in required_tank(project.state).sensors if sensor.channel not in removed]
        set_sensors(project, kept, "Remove sensors")


def set_fittings(project: Project, fittings: Sequence[Fitting]) -> None:
    change_tank(project, "Change the nozzles and manways", fittings=tuple(fittings))


def reuse_setup(project: Project, earlier: Path) -> None:
    with Project(earlier, read_only=True) as other:
        tank = other.state.get(TANK)
    if tank is None:
        raise InputError("this project has no tank set-up to reuse.", earlier)
    set_tank(project, tank, f"Reuse the set-up of {earlier.name}")


def setup_problem(state: State) -> str:
    """Why nothing can be located with the set-up as it stands, or "" if it is ready."""
    tank = state.get(TANK)
    return NO_TANK if tank is None else layout_problem(tank)


def setup_notes(state: State) -> list[str]:
    """What is odd about the set-up but does not stop locating."""
    tank = state.get(TANK)
    if tank is None:
        return []
    heard = set(channels(state)) - {NO_CHANNEL}
    unplaced = heard - {sensor.channel for sensor in tank.sensors}
    silent = {sensor.channel for sensor in tank.sensors if sensor.enabled} - heard if heard else set()
    notes = {
        "Channels with hits but no sensor, whose hits are not located": unplaced,
        "Sensors with no hits": silent,
    }
    return [f"{what}: {', '.join(map(str, sorted(found)))}." for what, found in notes.items() if found]
