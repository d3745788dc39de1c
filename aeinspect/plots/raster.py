"""Loops over every hit that are quick enough to run for each frame."""

import numpy as np

from aeinspect.survey.arrays import Array
from aeinspect.survey.compiled import kernel


@kernel()
def top_layers(x: Array, y: Array, layer: Array, view: Array, grid: Array) -> int:
    """Put in `grid` each pixel's highest layer, for a `view` of left, bottom, right, top; count points."""
    height, width = grid.shape
    x_scale, y_scale = width / (view[2] - view[0]), height / (view[3] - view[1])
    shown = 0
    for index in range(len(x)):
        column = (x[index] - view[0]) * x_scale
        row = (view[3] - y[index]) * y_scale
        if layer[index] >= 0 and 0 <= column < width and 0 <= row < height:
            grid[int(row), int(column)] = max(grid[int(row), int(column)], layer[index])
            shown += 1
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
def count_in_bins(time_s: Array, group: Array, start_s: float, bin_s: float, counts: Array) -> None:
    """`counts` has a row a group. Its first column takes all that came before `start_s`."""
    bins = counts.shape[1]
    for index in range(len(time_s)):
        position = (time_s[index] - start_s) / bin_s + 1
        if group[index] >= 0 and position < bins:
            counts[group[index], max(0, int(position))] += 1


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
    for index in range(len(x)):
        if layer[index] >= 0 and np.isfinite(x[index]) and np.isfinite(y[index]):
            box[0], box[2] = min(box[0], x[index]), max(box[2], x[index])
            box[1], box[3] = min(box[1], y[index]), max(box[3], y[index])
