"""Changes to where the sensors are."""

import math
from collections.abc import Iterable
from dataclasses import replace

from aeinspect.locate.validation import check_floor, check_ring_size
from aeinspect.survey.tank import Floor, Role, Sensor, Tank, ring


def with_sensors(tank: Tank, sensors: Iterable[Sensor]) -> Tank:
    return replace(tank, sensors=tuple(sorted(sensors, key=lambda sensor: sensor.channel)))


def with_ring(
    tank: Tank,
    count: int,
    height_m: float,
    role: Role = Role.FLOOR,
    first_channel: int | None = None,
    first_angle_deg: float = 0.0,
) -> Tank:
    """An even ring in place of the sensors of this role. A guard ring is numbered on from the others."""
    check_ring_size(count)
    kept = [sensor for sensor in tank.sensors if sensor.role != role]
    if first_channel is None:
        first_channel = 1 + max((sensor.channel for sensor in kept if role == Role.GUARD), default=0)
    return with_sensors(
        tank, [*kept, *ring(tank.floor, count, first_channel, height_m, role, first_angle_deg)]
    )


def resized(tank: Tank, floor: Floor) -> Tank:
    """Sensors keep their places in proportion, so those on the wall stay on it."""
    check_floor(floor)
    if floor == tank.floor:
        return tank
    return replace(
        tank, floor=floor, sensors=tuple(_carried(each, tank.floor, floor) for each in tank.sensors)
    )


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
