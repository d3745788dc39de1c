"""What makes a set-up impossible, in words that say how to mend it."""

import math
from collections import Counter

import numpy as np

from aeinspect.survey.errors import InputError
from aeinspect.survey.tank import Floor, Role, Sensor, Tank

SIZE_M = (0.02, 250.0)
# From the slow flexural wave of a thin sheet to the pressure wave in beryllium or alumina.
SPEED_M_PER_S = (200.0, 13_000.0)
MOST_SENSORS = 256
HIGHEST_CHANNEL = 32_767
HIGHEST_M = 60.0
FASTEST_LIQUID_M_PER_S = 2_500.0
LARGEST_PLATE_M = 5.0


def check_tank(tank: Tank) -> None:
    """Raise InputError for what could not exist. Too few sensors is for `layout_problem`."""
    check_floor(tank.floor)
    _check_speed(tank.speed_m_per_s)
    if tank.level_m is not None and not 0 < tank.level_m <= HIGHEST_M:
        raise InputError(f"A level of {tank.level_m:g} m is not above 0 and within {HIGHEST_M:g} m.")
    if tank.temperature_c is not None and not -200 <= tank.temperature_c <= 400:
        raise InputError(f"A temperature of {tank.temperature_c:g} °C is not between -200 and 400 °C.")
    for fitting in tank.fittings:
        if not math.isfinite(fitting.angle_deg):
            raise InputError(f'The {fitting.kind} "{fitting.name}" needs a bearing in degrees.')
    if len(tank.sensors) > MOST_SENSORS:
        raise InputError(f"A set-up takes at most {MOST_SENSORS} sensors, not {len(tank.sensors)}.")
    for channel, count in Counter(sensor.channel for sensor in tank.sensors).items():
        if count > 1:
            raise InputError(f"Duplicate channel: channel {channel} is given to {count} sensors.")
    for sensor in tank.sensors:
        _check_sensor(sensor, tank)
    _check_spacing(tank)


def check_ring_size(count: int) -> None:
    if not 1 <= count <= MOST_SENSORS:
        raise InputError(f"A ring takes 1 to {MOST_SENSORS} sensors, not {count}.")


def check_floor(floor: Floor) -> None:
    sizes = (
        {"diameter": floor.width_m} if floor.is_round else {"width": floor.width_m, "length": floor.length_m}
    )
    for name, size in sizes.items():
        if not SIZE_M[0] <= size <= SIZE_M[1]:
            raise InputError(
                f"A {name} of {size:g} m is not between {SIZE_M[0]:g} and {SIZE_M[1]:g} m. Give it in metres."
            )


def _check_speed(speed: float) -> None:
    low, high = SPEED_M_PER_S
    if low <= speed <= high:
        return
    units = {"km/s or mm/µs": 1e3, "cm/s": 1e-2, "mm/s": 1e-3}
    guesses = [
        f" If it is in {unit}, give {speed * k:g}." for unit, k in units.items() if 900 <= speed * k <= 7e3
    ]
    raise InputError(
        f"A speed of sound of {speed:g} m/s is not between {low:g} and {high:,.0f} m/s. "
        f"The unit is metres a second: about 1,480 in water.{''.join(guesses)}"
    )


def speed_doubt(tank: Tank) -> str:
    """Water in feet a second reads like steel in metres a second, so it can be doubted but not refused."""
    speed = tank.speed_m_per_s
    if speed <= FASTEST_LIQUID_M_PER_S or tank.floor.span_m <= LARGEST_PLATE_M:
        return ""
    return (
        f"{speed:,g} m/s is a speed in metal, but a tank's sensors hear through the liquid. "
        f"If it is in feet a second, give {speed * 0.3048:.0f}."
    )


def check_on_tank(name: str, place_m: tuple[float, float, float], floor: Floor) -> None:
    x_m, y_m, height_m = place_m
    if not all(map(math.isfinite, place_m)):
        raise InputError(f"{name} has a position that is not a number.")
    # Room for the wall, a waveguide and a tape measure's error.
    outside_m = floor.distance_outside_m(x_m, y_m)
    if outside_m > max(0.1 * floor.span_m, 0.02):
        origin = "centre" if floor.is_round else "south-west corner"
        raise InputError(
            f"{name}, at ({x_m:g}, {y_m:g}), is {outside_m:,.2f} m outside the tank. "
            f"Positions are in metres from the floor's {origin}."
        )
    if not -0.1 * floor.span_m <= height_m <= min(HIGHEST_M, 10 * floor.span_m):
        raise InputError(
            f"{name} is {height_m:g} m up, far off the tank. Heights are in metres above the floor."
        )


def _check_sensor(sensor: Sensor, tank: Tank) -> None:
    name = f"The sensor on channel {sensor.channel}"
    if not 1 <= sensor.channel <= HIGHEST_CHANNEL:
        raise InputError(f"Channel {sensor.channel} is not between 1 and {HIGHEST_CHANNEL}.")
    check_on_tank(name, (sensor.x_m, sensor.y_m, sensor.height_m), tank.floor)
    if sensor.enabled and tank.level_m is not None and sensor.height_m > tank.level_m:
        raise InputError(
            f"{name}, {sensor.height_m:g} m up, is above the level of {tank.level_m:g} m and would not hear "
            "through the liquid. Correct one of them, or disable the sensor."
        )


def _check_spacing(tank: Tank) -> None:
    used = tank.enabled_sensors
    places = tank.positions_m()
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    for first, second in np.argwhere(np.triu(apart < 1e-4 * tank.floor.span_m, 1)):
        raise InputError(
            f"Channels {used[first].channel} and {used[second].channel} have sensors at the same position."
        )
    lowest_m = min((sensor.height_m for sensor in used if sensor.role == Role.FLOOR), default=-math.inf)
    for sensor in used:
        if sensor.role == Role.GUARD and sensor.height_m <= lowest_m:
            raise InputError(
                f"The guard sensor on channel {sensor.channel} is no higher than the floor sensors, so it "
                "cannot tell a drip from the floor. Give its height."
            )


def layout_problem(tank: Tank) -> str:
    """Why these sensors cannot locate anything, or ""."""
    count = sum(sensor.role == Role.FLOOR for sensor in tank.enabled_sensors)
    if count < 3:
        return f"Too few sensors: locating needs at least 3 enabled floor sensors, and there are {count}."
    plan = tank.positions_m()[:, :2]
    along, across = np.linalg.svd(plan - plan.mean(axis=0), compute_uv=False) / math.sqrt(len(plan))
    if along < 1e-3 * tank.floor.span_m:
        return "The sensors are all in one spot. Check that their positions are in metres."
    if across < 0.01 * along:
        return (
            "The sensors lie on one straight line (they are collinear), so a source cannot be told from its "
            "mirror image. Move one off the line."
        )
    return ""
