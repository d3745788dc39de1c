"""A list of sensors, by position or by bearing on the wall."""

from pathlib import Path

from aeinspect.formats.tables.entries import Entry, channel_number, read_entries
from aeinspect.formats.tables.headings import ANGLE, CHANNEL, LENGTH, Field, Vocabulary, plain
from aeinspect.survey.errors import InputError
from aeinspect.survey.tank import Floor, Role, Sensor

_VOCABULARY = Vocabulary(
    [
        CHANNEL,
        Field("x_m", "x east easting xpos xposition positionx xcoordinate", LENGTH),
        Field("y_m", "y north northing ypos yposition positiony ycoordinate", LENGTH),
        Field("angle_deg", "angle bearing azimuth winkel 角度", ANGLE),
        Field("height_m", "height z elevation heightabovefloor höhe 高度", LENGTH),
        Field("role", "role"),
        Field("enabled", "enabled active inuse"),
    ]
)
_LAYOUT = "A sensor list has channel with x_m and y_m, or with angle_deg, and optionally height_m and role."
_ROLES = dict.fromkeys(("", "floor", "main", "lower", "bottom"), Role.FLOOR) | dict.fromkeys(
    ("guard", "upper", "top"), Role.GUARD
)
_ENABLED = dict.fromkeys(("", "yes", "y", "true", "on", "1"), True) | dict.fromkeys(
    ("no", "n", "false", "off", "0"), False
)


def read_sensors(path: Path, floor: Floor) -> tuple[Sensor, ...]:
    """In the order of their channels. Whether they suit the tank is for its set-up to judge."""
    entries = read_entries(path, _VOCABULARY, _LAYOUT, {"channel", "x_m", "y_m"}, {"channel", "angle_deg"})
    if not entries:
        raise InputError(f"it lists no sensors. {_LAYOUT}", path)
    sensors: dict[int, Sensor] = {}
    rows: dict[int, int] = {}
    for entry in entries:
        sensor = _sensor(entry, floor)
        if sensor.channel in sensors:
            raise entry.error(
                f"duplicate channel: {sensor.channel} is also in row {rows[sensor.channel]}. List each once.",
                "channel",
            )
        sensors[sensor.channel], rows[sensor.channel] = sensor, entry.row
    return tuple(sensors[channel] for channel in sorted(sensors))


def _sensor(entry: Entry, floor: Floor) -> Sensor:
    with entry.reading("channel") as text:
        channel = channel_number(text)
    if entry.has("x_m") or entry.has("y_m") or "angle_deg" not in entry.columns:
        x_m, y_m = entry.number("x_m"), entry.number("y_m")
    elif abs(angle_deg := entry.number("angle_deg")) > 720:
        raise entry.error(f"{angle_deg:g}° is not a bearing. Give degrees clockwise from north.", "angle_deg")
    else:
        x_m, y_m = floor.wall_point(angle_deg)
    role, enabled = _ROLES.get(plain(entry.text("role"))), _ENABLED.get(plain(entry.text("enabled")))
    if role is None:
        raise entry.error(f'"{entry.text("role")}" is not a role. Write floor or guard.', "role")
    if enabled is None:
        raise entry.error(f'write yes or no, not "{entry.text("enabled")}".', "enabled")
    return Sensor(
        channel, x_m, y_m, entry.number("height_m") if entry.has("height_m") else 0.0, role, enabled
    )
