"""Sequential minimal optimisation of a support vector machine, on a kernel matrix that is already known.

The pair of multipliers to move is chosen by second-order gain (Fan, Chen and Lin, 2005). Multipliers carry
the sign of their class.
"""

import numpy as np

from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.compiled import kernel

MOST_ROWS = 1 << 12
# Residuals are compared as whole numbers of this part, since the compiler vectorises only integer maxima.
_PARTS = 1 << 16
_SHUT = 1 << 29
_SEARCH_TOLERANCE = 2e-2


@kernel(fastmath=True)
def solve(
    similarity: Floats, bounds: Floats, multipliers: Floats, residuals: Floats, steps: int, tolerance: float
) -> tuple[float, bool]:
    """Improve `multipliers` in place; return the bias and whether they are final.

    Each lies between 0 and its signed bound. Start them at 0 and `residuals` at the signs of the bounds.
    """
    size = len(bounds)
    levels, gains = np.empty(size, np.int32), np.empty(size, np.float32)
    gain_bits = gains.view(np.int32)
    cannot_rise, cannot_fall = np.empty(size, np.int32), np.empty(size, np.int32)
    for row in range(size):
        cannot_rise[row] = _SHUT * (multipliers[row] >= max(bounds[row], 0.0))
        cannot_fall[row] = _SHUT * (multipliers[row] <= min(bounds[row], 0.0))
    up, down, step = 0, 0, 0.0
    while True:
        highest, lowest = np.int32(-_SHUT), np.int32(_SHUT)
        of_up, of_down = similarity[up], similarity[down]
        for row in range(size):
            residuals[row] -= step * (of_up[row] - of_down[row])
            levels[row] = np.int32(min(max(residuals[row], -2e3), 2e3) * _PARTS)
        for row in range(size):
            highest = max(highest, np.int32(levels[row] - cannot_rise[row]))
            lowest = min(lowest, np.int32(levels[row] + cannot_fall[row]))
        is_final = highest - lowest < tolerance * _PARTS
        if is_final or steps == 0:
            return float(highest + lowest) / (2 * _PARTS), bool(is_final)
        steps -= 1

        found = np.int32(0)
        for row in range(size):
            is_highest = np.int32(levels[row] - cannot_rise[row]) == highest
            found = max(found, np.int32(row) if is_highest else np.int32(0))
        up = int(found)
        of_up = similarity[up]
        for row in range(size):
            gap = np.float32(max(np.int32(highest - levels[row] - cannot_fall[row]), np.int32(0)))
            gains[row] = gap * gap / (np.float32(1.000001) - of_up[row])
        # Positive floats sort as their bits do, and the last bits can be spared for the row.
        found = np.int32(0)
        for row in range(size):
            found = max(found, np.int32(gain_bits[row] & -MOST_ROWS | row))
        down = int(found) & (MOST_ROWS - 1)

        top, bottom = max(bounds[up], 0.0), min(bounds[down], 0.0)
        room_up, room_down = top - multipliers[up], multipliers[down] - bottom
        free_step = (residuals[up] - residuals[down]) / max(2.0 - 2.0 * of_up[down], 1e-9)
        step = min(free_step, min(room_up, room_down))
        multipliers[up] = top if step == room_up else multipliers[up] + step
        multipliers[down] = bottom if step == room_down else multipliers[down] - step
        cannot_rise[up], cannot_fall[up] = _SHUT * (step == room_up), 0
        cannot_rise[down], cannot_fall[down] = 0, _SHUT * (step == room_down)


@kernel(fastmath=True)
def vote(similarity: Floats, training: Ints, starts: Ints, bounds: Floats, held: Ints, votes: Floats) -> None:
    """Train a machine for each pair of classes, and add its votes on the `held` rows to `votes[class]`.

    Class c has the rows `training[starts[c]:starts[c + 1]]` and the bound `bounds[c]`.
    """
    for first in range(len(bounds)):
        for second in range(first + 1, len(bounds)):
            positives = starts[first + 1] - starts[first]
            size = positives + starts[second + 1] - starts[second]
            if positives == 0 or positives == size:
                continue
            rows, pair = np.empty(size, np.int64), np.empty((size, size), np.float32)
            signed, multipliers, residuals = np.empty(size), np.empty(size), np.empty(size)
            for index in range(size):
                is_first = index < positives
                rows[index] = training[
                    starts[first] + index if is_first else starts[second] + index - positives
                ]
                signed[index] = bounds[first] if is_first else -bounds[second]
                multipliers[index], residuals[index] = 0.0, 1.0 if is_first else -1.0
            for index in range(size):
                source, target = similarity[rows[index]], pair[index]
                for other in range(size):
                    target[other] = source[np.uint64(rows[other])]
            bias, _ = solve(pair, signed, multipliers, residuals, 30 * size, _SEARCH_TOLERANCE)
            for place in range(len(held)):
                source, decision = similarity[held[place]], bias
                for index in range(size):
                    decision += multipliers[index] * source[np.uint64(rows[index])]
                votes[first if decision > 0 else second, place] += 1
