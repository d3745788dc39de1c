"""Loops over every hit that are quick enough to run for each frame."""

import numpy as np

from aeinspect.survey.arrays import Array
from aeinspect.survey.compiled import kernel

_BATCH = 2048


@kernel()
def top_layers(x: Array, y: Array, layer: Array, view: Array, width: int, grid: Array) -> int:
    """Put in the flat `grid` each pixel's highest layer, and return how many points are in view.

    `view` is left, bottom, right, top. The grid has one more cell, which takes the points outside.
    """
    outside = len(grid) - 1
    height = outside // width
    left, top = view[0], view[3]
    x_scale, y_scale = width / (view[2] - left), height / (top - view[1])
    cells, shown = np.empty(_BATCH, np.uint32), 0
    for start in range(0, len(x), _BATCH):
        xs, ys, layers = x[start : start + _BATCH], y[start : start + _BATCH], layer[start : start + _BATCH]
        # Apart from the scattered writes below, this loop runs on several points at once.
        for index in range(len(xs)):
            column, row = (xs[index] - left) * x_scale, (top - ys[index]) * y_scale
            is_in = (layers[index] >= 0) & (column >= 0) & (column < width) & (row >= 0) & (row < height)
            cells[index] = np.int32(np.floor(row) * width + np.floor(column) if is_in else outside)
            shown += is_in
        for index in range(len(xs)):
            grid[cells[index]] = max(grid[cells[index]], layers[index])
    return shown


@kernel()
def stamp(grid: Array, colours: Array, disc: Array, image: Array) -> None:
    """Draw a disc, given as opacities out of 256, at each filled pixel. `image` is premultiplied ARGB."""
    height, width = grid.shape
    reach = len(disc) // 2
    top = np.full((height, width), -1, np.int16)
    cover = np.zeros((height, width), np.uint16)
    for row in range(height):
        for column in range(width):
            layer = grid[row, column]
            if layer < 0:
                continue
            for near_row in range(max(0, row - reach), min(height, row + reach + 1)):
                for near in range(max(0, column - reach), min(width, column + reach + 1)):
                    opacity = disc[near_row - row + reach, near - column + reach]
                    if cover[near_row, near] == 0 or (opacity > 100 and layer > top[near_row, near]):
                        top[near_row, near] = layer
                    cover[near_row, near] = max(cover[near_row, near], opacity)
    for row in range(height):
        for column in range(width):
            colour, opacity = np.int64(colours[max(0, top[row, column])]), np.int64(cover[row, column])
            even, odd = (colour & 0xFF00FF) * opacity >> 8, (colour >> 8 & 0xFF00FF) * opacity
            image[row, column] = (even & 0xFF00FF) | (odd & 0xFF00FF00)


@kernel()
def regroup(keys: Array, group_of_key: Array, shown: Array, group: Array, counts: Array) -> None:
    """Look up each key's group, or -1 where it is not shown, and count the groups. A key may be negative."""
    for index in range(len(keys)):
        found = group_of_key[keys[index]] if shown[index] else -1
        group[index] = found
        counts[found] += 1


@kernel()
def sort_by_group(time_s: Array, order: Array, group: Array, places: Array, sorted_s: Array) -> None:
    """Deal the times out in `order`, each group's from its entry in `places`. Group -1 is left out."""
    for row in order:
        own = group[row]
        if own >= 0:
            sorted_s[places[own]] = time_s[row]
            places[own] += 1


@kernel()
def inside_polygon(x: Array, y: Array, corners: Array, inside: Array) -> None:
    """Clear `inside` for the points outside, by the even-odd rule."""
    for index in range(len(x)):
        if inside[index]:
            crossings = 0
            for corner in range(len(corners)):
                x0, y0 = corners[corner - 1, 0], corners[corner - 1, 1]
                x1, y1 = corners[corner, 0], corners[corner, 1]
                if (y0 > y[index]) != (y1 > y[index]):
                    crossings += x[index] < x0 + (y[index] - y0) * (x1 - x0) / (y1 - y0)
            inside[index] = crossings % 2 == 1


@kernel()
def bounds(x: Array, y: Array, layer: Array, box: Array) -> None:
    """Widen `box` (left, bottom, right, top) to hold the points that are shown."""
    left, bottom, right, top = box
    for index in range(len(x)):
        if layer[index] >= 0 and np.isfinite(x[index] + y[index]):
            left, right = min(left, x[index]), max(right, x[index])
            bottom, top = min(bottom, y[index]), max(top, y[index])
    box[0], box[1], box[2], box[3] = left, bottom, right, top
