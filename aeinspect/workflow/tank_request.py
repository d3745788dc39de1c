"""A whole set-up in one step, which is stored only if it can locate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aeinspect.locate.layout import resized, with_ring
from aeinspect.locate.products import TYPED_SPEED, with_product, with_product_speed
from aeinspect.locate.validation import check_tank, layout_problem
from aeinspect.survey.errors import InputError
from aeinspect.survey.tank import Floor, Role, Tank
from aeinspect.workflow.project import Project
from aeinspect.workflow.tank_setup import TANK, set_tank, setup_of, with_sensor_table


@dataclass(frozen=True)
class TankRequest:
    """What is None stays as in the project, or in the `earlier` one. A ring or table replaces all sensors."""

    earlier: Path | None = None
    floor: Floor | None = None
    speed_m_per_s: float | None = None
    product: str | None = None
    temperature_c: float | None = None
    level_m: float | None = None
    name: str | None = None
    ring: int | None = None
    ring_height_m: float | None = None
    sensor_table: Path | None = None
    guard_ring: int | None = None
    guard_height_m: float | None = None
    disabled: Sequence[int] | None = None


def set_up(project: Project, request: TankRequest) -> None:
    with project.lock:
        base = setup_of(request.earlier) if request.earlier else project.state.get(TANK)
        tank = _with_sensors(_with_contents(base, request), request)
        check_tank(tank)
        if problem := layout_problem(tank):
            raise InputError(problem, request.sensor_table)
        set_tank(project, tank)


def _with_contents(tank: Tank | None, request: TankRequest) -> Tank:
    if tank is None:
        if request.floor is None:
            raise InputError("Give the floor's size: a diameter, or the width and length of a rectangle.")
        if request.speed_m_per_s is None and request.product is None:
            raise InputError("Give the speed of sound, or the product that it follows from.")
        tank = Tank(request.floor, 0.0)
    tank = resized(tank, request.floor or tank.floor)
    if request.speed_m_per_s is not None:
        tank = replace(tank, speed_m_per_s=request.speed_m_per_s, speed_origin=TYPED_SPEED)
    product = tank.product if request.product is None else request.product
    tank = with_product(
        tank, product, tank.temperature_c if request.temperature_c is None else request.temperature_c
    )
    if request.speed_m_per_s is None and request.product is not None:
        tank = with_product_speed(tank)
    return replace(
        tank,
        level_m=tank.level_m if request.level_m is None else request.level_m,
        name=tank.name if request.name is None else request.name,
    )


def _with_sensors(tank: Tank, request: TankRequest) -> Tank:
    if request.ring is not None:
        tank = with_ring(replace(tank, sensors=()), request.ring, request.ring_height_m or 0.0)
    elif request.ring_height_m is not None:
        raise InputError("A height is that of a ring: give the ring's number of sensors as well.")
    elif request.sensor_table:
        tank = with_sensor_table(tank, request.sensor_table)
    if request.guard_ring is not None and request.guard_height_m is not None:
        tank = with_ring(tank, request.guard_ring, request.guard_height_m, Role.GUARD)
    elif request.guard_ring is not None or request.guard_height_m is not None:
        raise InputError("A guard ring needs both its number of sensors and its height.")
    if request.disabled is None:
        return tank
    if unknown := set(request.disabled) - {sensor.channel for sensor in tank.sensors}:
        raise InputError(f"There is no sensor on channel {min(unknown)} to disable.")
    return replace(
        tank, sensors=tuple(replace(s, enabled=s.channel not in request.disabled) for s in tank.sensors)
    )
