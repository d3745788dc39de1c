"""Editing the tank and its sensors. Every edit is checked, durable and can be undone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from aeinspect.locate.layout import resized, with_ring, with_sensors
from aeinspect.locate.products import PRODUCTS, TYPED_SPEED, with_product, with_product_speed
from aeinspect.locate.validation import check_tank, layout_problem, speed_doubt
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import NO_CHANNEL
from aeinspect.survey.tank import Fitting, Floor, Role, Sensor, Tank
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import channels
from aeinspect.workflow.state import Slot, State

TANK: Slot[Tank | None] = Slot("tank", Tank | None, None)
PRODUCT_NAMES = tuple(PRODUCTS)
FITTING_KINDS = ("nozzle", "manway")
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


def change_tank(project: Project, description: str, /, **fields: Any) -> None:
    """Set fields of the tank, such as `name` or `level_m`."""
    with project.lock:
        set_tank(project, replace(required_tank(project.state), **fields), description)


def set_floor(project: Project, floor: Floor) -> None:
    """Start a set-up, as a tank of water, or resize it. Sensors keep their places in proportion."""
    with project.lock:
        if tank := project.state.get(TANK):
            set_tank(project, resized(tank, floor), "Resize the tank")
        else:
            set_tank(project, with_product_speed(Tank(floor, 0.0, product="water")))


def set_speed(project: Project, speed_m_per_s: float, origin: str = TYPED_SPEED) -> None:
    change_tank(project, "Set the speed of sound", speed_m_per_s=speed_m_per_s, speed_origin=origin)


def set_product(project: Project, product: str, temperature_c: float | None) -> None:
    """A listed product gives the speed as well, unless that was measured or typed."""
    with project.lock:
        tank = with_product(required_tank(project.state), product, temperature_c)
        set_tank(project, tank, "Set the product")


def use_product_speed(project: Project) -> None:
    """Replace a measured or typed speed with that of the tank's product and temperature."""
    with project.lock:
        set_tank(project, with_product_speed(required_tank(project.state)), "Use the product's speed")


def set_sensors(project: Project, sensors: Sequence[Sensor], description: str = "Place the sensors") -> None:
    with project.lock:
        set_tank(project, with_sensors(required_tank(project.state), sensors), description)


def with_sensor_table(tank: Tank, path: Path) -> Tank:
    from aeinspect.formats import sensor_table

    check_tank(with_sensors(tank, ()))
    tank = with_sensors(tank, sensor_table.read_sensors(path, tank.floor))
    try:
        check_tank(tank)
    except InputError as error:
        raise InputError(error.cause, path) from error
    return tank


def read_sensors(project: Project, path: Path) -> None:
    """Replace all the sensors with those of a table."""
    with project.lock:
        tank = with_sensor_table(required_tank(project.state), path)
        set_tank(project, tank, f"Read the sensors from {path.name}")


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
        tank = with_ring(required_tank(project.state), count, height_m, role, first_channel, first_angle_deg)
        set_tank(project, tank, f"Place a ring of {count} {role} sensors")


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


def setup_of(earlier: Path) -> Tank:
    with Project(earlier, read_only=True) as other:
        tank = other.state.get(TANK)
    if tank is None:
        raise InputError("this project has no tank set-up to reuse.", earlier)
    return tank


def reuse_setup(project: Project, earlier: Path) -> None:
    set_tank(project, setup_of(earlier), f"Reuse the set-up of {earlier.name}")


def setup_summary(state: State) -> str:
    tank = state.get(TANK)
    if tank is None:
        return NO_TANK
    floor, used = tank.floor, tank.enabled_sensors
    shape = f"Round floor, {floor.width_m:g} m across"
    if not floor.is_round:
        shape = f"Rectangular floor, {floor.width_m:g} × {floor.length_m:g} m"
    guards = sum(sensor.role == Role.GUARD for sensor in used)
    counts = {"floor": len(used) - guards, "guard": guards, "disabled": len(tank.sensors) - len(used)}
    sensors = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count) or "none"
    speed = ", ".join(filter(None, [f"{tank.speed_m_per_s:,g} m/s", tank.speed_origin]))
    return f"{shape}. Sensors: {sensors}. Speed of sound: {speed}."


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
    listed = [f"{what}: {', '.join(map(str, sorted(found)))}." for what, found in notes.items() if found]
    if NO_CHANNEL in channels(state):
        listed.append("Hits with no channel number cannot be located.")
    return [note for note in (speed_doubt(tank), *listed) if note]
