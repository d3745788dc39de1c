"""How well a layout of sensors can place a source, over the whole floor."""

from dataclasses import dataclass

import numpy as np

from aeinspect.locate.noise import radius_95
from aeinspect.survey.arrays import Floats
from aeinspect.survey.tank import Role, Tank

CELLS = 80


@dataclass(frozen=True)
class ErrorMap:
    """`radius_m[i, j]` is the 95% radius at `x_m[i]`, `y_m[j]`, the cells' centres. NaN off the floor."""

    x_m: Floats
    y_m: Floats
    radius_m: Floats
    summary: str


def error_map(tank: Tank, noise_s: float) -> ErrorMap:
    """For a weak source, which only the nearer half of the floor sensors hear, though at least four."""
    floor = tank.floor
    places = tank.positions_m()[[sensor.role == Role.FLOOR for sensor in tank.enabled_sensors]]
    steps = (np.arange(CELLS) + 0.5) / CELLS - 0.5
    x_m, y_m = floor.centre_m[0] + steps * floor.width_m, floor.centre_m[1] + steps * floor.length_m
    grid = np.stack(np.broadcast_arrays(x_m[:, None], y_m, 0.0), axis=-1)
    rays = grid[:, :, None] - places
    distance = np.linalg.norm(rays, axis=-1) + 1e-12
    hearing = min(len(places), max(4, len(places) // 2))
    nearest = np.argpartition(distance, hearing - 1, axis=-1)[..., :hearing]
    east, north = (np.take_along_axis(rays[..., axis] / distance, nearest, -1) for axis in (0, 1))
    east, north = east - east.mean(-1, keepdims=True), north - north.mean(-1, keepdims=True)
    ee, en, nn = (east * east).sum(-1) + 1e-12, (east * north).sum(-1), (north * north).sum(-1) + 1e-12
    scale = (noise_s * tank.speed_m_per_s) ** 2 / np.maximum(ee * nn - en * en, 1e-24)
    radius_m = np.minimum(radius_95(nn * scale, -en * scale, ee * scale), floor.span_m)
    radius_m[~floor.contains(grid[..., 0], grid[..., 1])] = np.nan
    summary = (
        f"A source heard by its {hearing} nearest sensors, with {noise_s * 1e6:.3g} µs of timing noise, is "
        f"placed within {np.nanmedian(radius_m):.2g} m on half of the floor and within "
        f"{np.nanmax(radius_m):.2g} m at the worst spot."
    )
    return ErrorMap(x_m, y_m, radius_m, summary)
