"""Concentrations of events that an even scatter over the floor would not produce."""

import math
from dataclasses import dataclass

import numpy as np

from aeinspect.assess.density import Grid
from aeinspect.survey.arrays import Floats, Ints, Mask

FEWEST_EVENTS = 5
# Set so that fewer than one evenly scattered survey in a hundred shows a cluster.
_CHANCE_A_CIRCLE = 0.002
# With very many events, the array's own uneven hearing would pass any test of chance.
_LEAST_CONTRAST = 2.0
_SADDLE_SHARE = 0.7
_SADDLE_DEVIATIONS = 3.0
# A noise is sounding within this many of its usual gaps from any of its events.
_SOUNDING_GAPS = 4


@dataclass(frozen=True)
class Concentration:
    """`members` index the events given. `radius_m` holds nine in ten of them."""

    x_m: float
    y_m: float
    radius_m: float
    members: Ints


def _crowded(grid: Grid, counts: Ints) -> Mask:
    """Cells whose circle holds too many events for chance, by the Poisson likelihood ratio."""
    found, cells = grid.in_circles(counts), np.maximum(grid.in_circles(grid.on_floor), 1)
    crowded = np.zeros(grid.shape, bool)
    # The background is what is left outside the crowded cells, so a strong cluster cannot mask a weak one.
    for _ in range(4):
        rest = grid.on_floor & ~crowded
        if not rest.any():
            break
        expected = cells * (counts[~crowded].sum() + 1) / rest.sum()
        surprise = found * np.log(np.maximum(found, 1) / expected) - found + expected
        crowded = (surprise > math.log(grid.circles / _CHANCE_A_CIRCLE)) & (
            found >= _LEAST_CONTRAST * expected
        )
        crowded &= found >= FEWEST_EVENTS
    return crowded


def _hills(height: Floats, region: Mask) -> Ints:
    """The summit of each cell in the region, or -1. A summit with a shallow saddle joins the higher one."""
    padded = np.pad(height, 1)
    level, width = padded.ravel().tolist(), padded.shape[1]
    cells = np.flatnonzero(np.pad(region, 1))
    cells = cells[np.argsort(-padded.ravel()[cells], kind="stable")].tolist()
    steps = (-1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1)
    above: dict[int, int] = {}

    def summit(cell: int) -> int:
        while above[cell] != cell:
            above[cell] = above[above[cell]]
            cell = above[cell]
        return cell

    for cell in cells:
        flooded = [cell + step for step in steps if cell + step in above]
        above[cell] = summit(max(flooded, key=level.__getitem__)) if flooded else cell
        summits = {summit(neighbour) for neighbour in flooded}
        if len(summits) > 1:
            highest, saddle = max(summits, key=level.__getitem__), level[cell]
            for other in summits:
                scatter = _SADDLE_DEVIATIONS * math.sqrt((level[other] + saddle) / 2)
                if saddle > _SADDLE_SHARE * level[other] or level[other] - saddle < scatter:
                    above[other] = highest
    hills = np.full(padded.size, -1)
    hills[cells] = [summit(cell) for cell in cells]
    return hills.reshape(padded.shape)[1:-1, 1:-1]


def find_clusters(grid: Grid, x_m: Floats, y_m: Floats) -> list[Concentration]:
    """The largest first."""
    counts = grid.counts(x_m, y_m)
    crowded = _crowded(grid, counts)
    if not crowded.any():
        return []
    height = grid.blurred(counts)
    hills = _hills(height, grid.in_circles(crowded) > 0)
    cell = grid.cells_of(x_m, y_m)
    hill, found = hills.ravel()[cell], []
    order = np.argsort(hill, kind="stable")
    names = np.unique(hills[crowded])
    for first, last in np.searchsorted(hill[order], [names, names + 1]).T:
        rows = order[first:last]
        if len(rows) < FEWEST_EVENTS:
            continue
        top = rows[height.ravel()[cell[rows]].argmax()]
        by_the_top = np.hypot(x_m[rows] - x_m[top], y_m[rows] - y_m[top]) <= grid.radius_m
        rows = rows[crowded.ravel()[cell[rows]] | by_the_top]
        if len(rows) >= FEWEST_EVENTS:
            found.append(concentration_of(x_m, y_m, rows))
    return sorted(found, key=lambda cluster: -len(cluster.members))


def concentration_of(x_m: Floats, y_m: Floats, members: Ints) -> Concentration:
    east, north = float(np.median(x_m[members])), float(np.median(y_m[members]))
    radius_m = np.quantile(np.hypot(x_m[members] - east, y_m[members] - north), 0.9)
    return Concentration(east, north, float(radius_m), members)


def keeps_time_with(own_s: Floats, noise_s: Floats, valid_s: float) -> bool:
    """Whether events at `own_s` would be no cluster at the rate that they have while a noise is silent.

    Times are in valid seconds gone by. The noise must have been silent for half of them to tell.
    """
    noise_s = np.sort(noise_s)
    if len(noise_s) < 2:
        return False
    reach_s = _SOUNDING_GAPS * float(np.median(np.diff(noise_s)))
    starts_s, ends_s = np.r_[0, noise_s + reach_s], np.r_[noise_s - reach_s, valid_s]
    silent_s, pause = np.maximum(ends_s - starts_s, 0).sum(), np.searchsorted(noise_s, own_s)
    in_silence = np.count_nonzero((own_s >= starts_s[pause]) & (own_s <= ends_s[pause]))
    return bool(silent_s >= valid_s / 2 and in_silence * valid_s / silent_s < FEWEST_EVENTS)
