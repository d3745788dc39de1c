"""The tank and its sensors. x points east and y north, in metres, and heights are above the floor."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from aeinspect.survey.arrays import Floats, Mask


class Role(StrEnum):
    FLOOR = "floor"
    GUARD = "guard"


@dataclass(frozen=True)
class Sensor:
    channel: int
    x_m: float
    y_m: float
    height_m: float = 0.0
    role: Role = Role.FLOOR
    enabled: bool = True


@dataclass(frozen=True)
class Fitting:
    """A nozzle or manway in the wall, at a bearing clockwise from north."""

    name: str
    kind: str
    angle_deg: float


@dataclass(frozen=True)
class Floor:
    """A round floor has its origin at the centre, a rectangular one at the south-west corner."""

    is_round: bool
    width_m: float
    length_m: float

    @staticmethod
    def round(diameter_m: float) -> "Floor":
        return Floor(True, diameter_m, diameter_m)

    @property
    def centre_m(self) -> tuple[float, float]:
        return (0.0, 0.0) if self.is_round else (self.width_m / 2, self.length_m / 2)

    @property
    def span_m(self) -> float:
        """The longest straight line on the floor."""
        return self.width_m if self.is_round else math.hypot(self.width_m, self.length_m)

    @property
    def area_m2(self) -> float:
        return self.width_m * self.length_m * (math.pi / 4 if self.is_round else 1.0)

    def contains(self, x_m: Floats, y_m: Floats) -> Mask:
        if self.is_round:
            return np.hypot(x_m, y_m) <= self.width_m / 2
        return (x_m >= 0) & (x_m <= self.width_m) & (y_m >= 0) & (y_m <= self.length_m)

    def distance_outside_m(self, x_m: float, y_m: float) -> float:
        if self.is_round:
            return max(math.hypot(x_m, y_m) - self.width_m / 2, 0.0)
        return math.hypot(max(-x_m, x_m - self.width_m, 0.0), max(-y_m, y_m - self.length_m, 0.0))

    def wall_point(self, angle_deg: float) -> tuple[float, float]:
        """Where the wall lies at a bearing from the centre, clockwise from north."""
        east, north = math.sin(math.radians(angle_deg)), math.cos(math.radians(angle_deg))
        reach = self.width_m / 2
        if not self.is_round:
            reach = 0.5 / max(abs(east) / self.width_m, abs(north) / self.length_m)
        return self.centre_m[0] + reach * east, self.centre_m[1] + reach * north


@dataclass(frozen=True)
class Tank:
    floor: Floor
    speed_m_per_s: float
    sensors: tuple[Sensor, ...] = ()
    name: str = ""
    speed_origin: str = ""
    product: str = ""
    temperature_c: float | None = None
    level_m: float | None = None
    fittings: tuple[Fitting, ...] = ()

    @property
    def enabled_sensors(self) -> tuple[Sensor, ...]:
        return tuple(sensor for sensor in self.sensors if sensor.enabled)

    @property
    def has_guard(self) -> bool:
        return any(sensor.role == Role.GUARD for sensor in self.enabled_sensors)

    def positions_m(self) -> Floats:
        """x, y and height of the enabled sensors, a row each."""
        return np.array([(s.x_m, s.y_m, s.height_m) for s in self.enabled_sensors], float).reshape(-1, 3)


def ring(
    floor: Floor,
    count: int,
    first_channel: int = 1,
    height_m: float = 0.0,
    role: Role = Role.FLOOR,
    first_angle_deg: float = 0.0,
) -> tuple[Sensor, ...]:
    """Sensors at even bearings on the wall, numbered clockwise."""
    return tuple(
        Sensor(first_channel + step, *floor.wall_point(first_angle_deg + 360 * step / count), height_m, role)
        for step in range(count)
    )
