"""The records that the compiled loops work on. Times are ranges: seconds times the speed, in metres."""

import math

import numpy as np

from aeinspect.survey.arrays import Array, Floats, Ints
from aeinspect.survey.events import NO_EVENT
from aeinspect.survey.tank import Role, Tank

# `clutter` is the log of the unexplained hits a metre on the hit's sensor, and `activity` that of all hits.
# `hope` is the evidence of an event that the hit is waiting to join.
ARRIVAL = np.dtype(
    [(name, "f8") for name in ("x", "y", "z", "range", "clutter", "activity", "hope", "gain")]
    + [(name, "i4") for name in ("sensor", "event", "row")]
    + [(name, "?") for name in ("member", "kept")],
    align=True,
)

# A source's `place` is x, y, height and slowness, the last as a multiple of the stated one. It lies between
# `low` and `high`, within `radius` of the origin, and has `unknowns` in all, counting its `start`.
SOURCE = np.dtype(
    [(name, "f8", 4) for name in ("place", "low", "high", "damping", "slope", "mean", "pull", "step", "last")]
    + [(name, "f8", (4, 4)) for name in ("covariance", "bounded")]
    + [
        (name, "f8")
        for name in ("radius", "noise", "usual_height", "start", "squares", "shrinkage", "support")
    ]
    + [(name, "i8") for name in ("unknowns", "members")],
    align=True,
)

# `rival` is the distance to another place that explains the same hits about as well.
FOUND = np.dtype(
    [(name, "f8") for name in ("x", "y", "z", "start", "evidence", "rival", "squares")]
    + [("members", "i8"), ("unknowns", "i8")],
    align=True,
)

FITTED = np.dtype(
    [(name, "f8") for name in ("x", "y", "z", "slowness", "start", "squares", "xx", "xy", "yy")],
    align=True,
)

TALLEST_LIQUID_M = 30.0


def arrival_records(places_m: Floats, sensor: Ints, range_m: Floats) -> Array:
    by_sensor = np.zeros(len(places_m), ARRIVAL)
    by_sensor["x"], by_sensor["y"], by_sensor["z"] = places_m.T
    by_sensor["sensor"], by_sensor["event"] = np.arange(len(places_m)), NO_EVENT
    by_sensor["hope"], by_sensor["member"] = np.inf, True
    arrivals = by_sensor.take(sensor)
    arrivals["range"] = range_m
    return arrivals


def surface_heights_m(tank: Tank) -> tuple[float, float, float]:
    """The lowest, likeliest and highest that a drip may land."""
    if tank.level_m is not None:
        return 0.8 * tank.level_m, tank.level_m, 1.2 * tank.level_m
    guard_m = max(sensor.height_m for sensor in tank.enabled_sensors if sensor.role == Role.GUARD)
    return guard_m, 2 * guard_m, 2 * guard_m + min(TALLEST_LIQUID_M, 3 * tank.floor.span_m)


def source_model(
    tank: Tank, noise_m: float, on_surface: bool = False, slowness: tuple[float, float] = (1.0, 1.0)
) -> Array:
    """One SOURCE record, bounded to the floor or to the liquid's surface."""
    floor = tank.floor
    lowest_m, usual_m, highest_m = surface_heights_m(tank) if on_surface else (0.0, 0.0, 0.0)
    half = np.array([floor.width_m, floor.length_m]) / 2
    low = np.r_[floor.centre_m - half, lowest_m, slowness[0]]
    high = np.r_[floor.centre_m + half, highest_m, slowness[1]]
    model = np.zeros(1, SOURCE)
    model["low"], model["high"], model["usual_height"] = low, high, usual_m
    # As if each unknown had a normal prior as wide as its bounds, which all but fixes one that has no room.
    model["damping"] = 2 * math.pi * (noise_m / np.maximum(high - low, 1e-12 * noise_m)) ** 2
    model["radius"] = half[0] if floor.is_round else np.inf
    model["noise"], model["unknowns"] = noise_m, 1 + np.count_nonzero(high > low)
    return model
