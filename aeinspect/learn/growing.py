"""Growing one extremely randomised tree (Geurts, Ernst and Wehenkel, 2006), with classes counting alike."""

from dataclasses import dataclass

import numpy as np

from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.compiled import kernel


@dataclass(frozen=True)
class Tree:
    """A node's first child follows it, and `second` is its other. At a leaf `feature` is negative.

    `shares` has a row for each leaf, in the order of the nodes, and a column for each class.
    """

    feature: Ints
    threshold: Floats
    second: Ints
    shares: Floats


def grow(columns: Floats, sizes: Ints, least_leaf_hits: int, tries: int, seed: int) -> Tree:
    """`columns` is float32 with a row a feature, and its hits lie class by class, `sizes` of each.

    A split is the best of one random cut in each of `tries` features.
    """
    features, hits = columns.shape
    nodes = 2 * hits // least_leaf_hits + 1
    feature, second, threshold = np.full(nodes, -1), np.zeros(nodes, np.int64), np.zeros(nodes, np.float32)
    counts = np.zeros((nodes, len(sizes)), np.int64)
    waiting, weights = np.zeros((nodes, len(sizes) + 2), np.int64), 1 / np.maximum(sizes, 1)
    waiting[0, :-2] = sizes
    scratch = np.arange(hits, dtype=np.uint32), np.empty(hits, np.uint32), np.empty(hits, np.float32)
    used = _grow(
        columns, weights, least_leaf_hits, tries, seed, np.arange(features),
        *scratch, waiting, counts, feature, threshold, second,
    )  # fmt: skip
    leaves = counts[:used][feature[:used] < 0] * weights
    return Tree(feature[:used], threshold[:used], second[:used], leaves / leaves.sum(axis=1, keepdims=True))


@kernel(fastmath=True, _nrt=False, no_cfunc_wrapper=True)
def _grow(
    columns: Floats, weights: Floats, least: int, tries: int, state: int, order: Ints,
    rows: Ints, spare: Ints, values: Floats, waiting: Ints, counts: Ints,
    feature: Ints, threshold: Floats, second: Ints,
) -> int:  # fmt: skip
    """A row of `waiting` is a node to make: its hits by class, its first place in `rows`, and its parent.

    Splits keep the order of `rows`, so a node's hits stay class by class and are counted without a look-up.
    """
    classes, depth, node = len(weights), 1, -1
    while depth:
        depth, node = depth - 1, node + 1
        begin, size, present = waiting[depth, classes], 0, 0
        # The first child writes this too, and the second then replaces it.
        second[waiting[depth, classes + 1]] = node
        for label in range(classes):
            counts[node, label] = waiting[depth, label]
            size, present = size + counts[node, label], present + (counts[node, label] > 0)
        own, best, tried = rows[begin : begin + size], 0.0, 0
        for drawn in range(len(order) if present > 1 and size >= 2 * least else 0):
            state = (state * 1103515245 + 12345) & 0x7FFFFFFF
            place = drawn + (state * (len(order) - drawn) >> 31)
            order[drawn], order[place] = order[place], order[drawn]
            column = columns[order[drawn]]
            low = high = column[own[0]]
            for index in range(size):
                value = values[index] = column[own[index]]
                low, high = (value if value < low else low), (value if value > high else high)
            if high - low < 1e-7:
                continue
            state = (state * 1103515245 + 12345) & 0x7FFFFFFF
            cut = np.float32(low + (high - low) * (state / 2**31))
            start, below, left, right, left_squares, right_squares = 0, 0, 0.0, 0.0, 0.0, 0.0
            for label in range(classes):
                count = 0
                for index in range(start, start + counts[node, label]):
                    count += values[np.uint64(index)] <= cut
                start, below = start + counts[node, label], below + count
                first, rest = count * weights[label], (counts[node, label] - count) * weights[label]
                left, left_squares = left + first, left_squares + first * first
                right, right_squares = right + rest, right_squares + rest * rest
            if least <= below <= size - least and left_squares / left + right_squares / right > best:
                best = left_squares / left + right_squares / right
                feature[node], threshold[node] = order[drawn], cut
            tried += 1
            if tried == tries:
                break
        if feature[node] < 0:
            continue
        column, start, below = columns[feature[node]], 0, 0
        for label in range(classes):
            before = below
            for index in range(start, start + counts[node, label]):
                own[below] = spare[index - below] = own[index]
                below += column[own[below]] <= threshold[node]
            start += counts[node, label]
            waiting[depth + 1, label] = below - before
            waiting[depth, label] = counts[node, label] - (below - before)
        for index in range(size - below):
            own[below + index] = spare[index]
        waiting[depth + 1, classes], waiting[depth, classes] = begin, begin + below
        waiting[depth + 1, classes + 1] = waiting[depth, classes + 1] = node
        depth += 2
    return node + 1
