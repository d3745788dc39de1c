"""Events counted on a grid over the floor: the density map and the busiest circle."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aeinspect.assess.valid_time import per_hour
from aeinspect.survey.arrays import Array, Floats, Ints, Mask
from aeinspect.survey.tank import Floor

CELLS_A_RADIUS = 5
_CANDIDATES = 12


@dataclass(frozen=True)
class DensityMap:
    """`values[row, column]` is events per m² per valid hour, NaN off the floor.

    Rows run north and columns east, in squares of `cell_m` from the corner `origin_m`.
    """

    values: Floats
    origin_m: tuple[float, float]
    cell_m: float
    events: int
    seconds: float


@dataclass(frozen=True)
class Circle:
    x_m: float
    y_m: float
    radius_m: float
    events: int


class Grid:
    """Square cells over a floor, fine enough for circles whose diameter is `share` of its span."""

    def __init__(self, floor: Floor, share: float) -> None:
        self.floor = floor
        self.radius_m = share * floor.span_m / 2
        self.cell_m = self.radius_m / CELLS_A_RADIUS
        self.shape = (self._cells_over(floor.length_m), self._cells_over(floor.width_m))
        self.origin_m = (
            floor.centre_m[0] - self.shape[1] * self.cell_m / 2,
            floor.centre_m[1] - self.shape[0] * self.cell_m / 2,
        )

    @property
    def circles(self) -> float:
        """How many would cover the floor, which is how many chances a fluke has."""
        return max(self.floor.area_m2 / (math.pi * self.radius_m**2), 1.0)

    def _cells_over(self, extent_m: float) -> int:
        return max(1, math.ceil(round(extent_m / self.cell_m, 6)))

    def centres_m(self, cells: Ints) -> tuple[Floats, Floats]:
        row, column = np.divmod(cells, self.shape[1])
        return self.origin_m[0] + (column + 0.5) * self.cell_m, self.origin_m[1] + (row + 0.5) * self.cell_m

    @cached_property
    def on_floor(self) -> Mask:
        return self.floor.contains(*self.centres_m(np.arange(math.prod(self.shape)))).reshape(self.shape)

    def cells_of(self, x_m: Floats, y_m: Floats) -> Ints:
        row = ((y_m - self.origin_m[1]) / self.cell_m).astype(np.int64).clip(0, self.shape[0] - 1)
        column = ((x_m - self.origin_m[0]) / self.cell_m).astype(np.int64).clip(0, self.shape[1] - 1)
        return row * self.shape[1] + column

    def counts(self, x_m: Floats, y_m: Floats) -> Ints:
        return np.bincount(self.cells_of(x_m, y_m), minlength=math.prod(self.shape)).reshape(self.shape)

    def in_circles(self, values: Ints | Mask) -> Ints:
        """The sum over the circle about each cell."""
        reach, (rows, columns) = CELLS_A_RADIUS, self.shape
        running = np.pad(values, (reach + 1, reach)).cumsum(axis=1)
        total = np.zeros(self.shape, np.int64)
        for north in range(-reach, reach + 1):
            half = math.isqrt(reach**2 - north**2)
            band = running[reach + 1 + north :][:rows]
            total += band[:, reach + 1 + half :][:, :columns] - band[:, reach - half :][:, :columns]
        return total

    def blurred(self, values: Array) -> Floats:
        """A Gaussian sum of half the radius in deviation, in which the middle cell weighs 1."""
        north, east = (
            np.exp(-0.5 * np.minimum((np.subtract.outer(steps, steps) / (CELLS_A_RADIUS / 2)) ** 2, 200))
            for steps in map(np.arange, self.shape)
        )
        return north @ values @ east


def density_map(grid: Grid, x_m: Floats, y_m: Floats, seconds: float) -> DensityMap:
    """Each event is spread over the floor alone, so the map adds up to the events an hour."""
    spread = grid.blurred(grid.counts(x_m, y_m) / np.maximum(grid.blurred(grid.on_floor), 1e-9))
    values = np.where(grid.on_floor, spread * per_hour(1, seconds) / grid.cell_m**2, np.nan)
    return DensityMap(values, grid.origin_m, grid.cell_m, len(x_m), seconds)


def settled_circle(x_m: Floats, y_m: Floats, start_m: tuple[float, float], radius_m: float) -> Circle:
    """The fullest circle met while moving from a start to the mean of the events inside, later ones first."""
    near = (np.abs(x_m - start_m[0]) <= 2 * radius_m) & (np.abs(y_m - start_m[1]) <= 2 * radius_m)
    x_m, y_m, (east, north) = x_m[near], y_m[near], start_m
    best = Circle(east, north, radius_m, 0)
    for _ in range(3):
        inside = (x_m - east) ** 2 + (y_m - north) ** 2 <= radius_m**2
        if not (count := int(inside.sum())):
            break
        if count >= best.events:
            best = Circle(east, north, radius_m, count)
        east, north = float(x_m[inside].mean()), float(y_m[inside].mean())
    return best


def busiest_circle(grid: Grid, x_m: Floats, y_m: Floats) -> Circle:
    """The grid proposes places, and the events about each are then counted exactly."""
    counts = grid.counts(x_m, y_m)
    # The blur breaks ties in favour of circles that have their events in the middle.
    promise = grid.in_circles(counts) + grid.blurred(counts) / (len(x_m) + 1)
    east, north = grid.centres_m(np.argsort(promise, axis=None)[: -_CANDIDATES - 1 : -1])
    starts_m = zip(east.tolist(), north.tolist(), strict=True)
    return max((settled_circle(x_m, y_m, start, grid.radius_m) for start in starts_m), key=lambda c: c.events)
