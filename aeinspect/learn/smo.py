"""Sequential minimal optimisation of a support vector machine, on a kernel matrix that is already known.

The pair of multipliers to move is chosen by second-order gain (Fan, Chen and Lin, 2005). Multipliers carry
the sign of their class.
"""

import numpy as np

from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.compiled import kernel

_TOLERANCE = 1e-3


@kernel(fastmath=True)
def solve(
    similarity: Floats, bounds: Floats, multipliers: Floats, residuals: Floats, steps: int
) -> tuple[float, bool]:
    """Improve `multipliers` in place; return the bias and whether they are final.

    Each lies between 0 and its signed bound. Start them at 0 and `residuals` at the signs of the bounds.
    """
    size = len(bounds)
    highest = lowest = 0.0
    for _ in range(steps):
        up, highest = 0, -1e30
        for row in range(size):
            value = residuals[row] if multipliers[row] < max(bounds[row], 0.0) else -1e30
            if value > highest:
                up, highest = row, value
        down, best_gain, lowest = 0, 0.0, 1e30
        for row in range(size):
            value = residuals[row] if multipliers[row] > min(bounds[row], 0.0) else 1e30
            lowest = min(lowest, value)
            gap = max(highest - value, 0.0)
            distance = max(1.0 - similarity[up, row], 1e-9)
            if gap * gap > best_gain * distance:
                down, best_gain = row, gap * gap / distance
        if highest - lowest < _TOLERANCE:
            return (highest + lowest) / 2, True
        top, bottom = max(bounds[up], 0.0), min(bounds[down], 0.0)
        room_up, room_down = top - multipliers[up], multipliers[down] - bottom
        free_step = (highest - residuals[down]) / max(2.0 - 2.0 * similarity[up, down], 1e-9)
        step = min(free_step, min(room_up, room_down))
        multipliers[up] = top if step == room_up else multipliers[up] + step
        multipliers[down] = bottom if step == room_down else multipliers[down] - step
        for row in range(size):
            residuals[row] -= step * (similarity[up, row] - similarity[down, row])
    return (highest + lowest) / 2, False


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
            bias, _ = solve(pair, signed, multipliers, residuals, 30 * size)
            for place in range(len(held)):
                source, decision = similarity[held[place]], bias
                for index in range(size):
                    decision += multipliers[index] * source[np.uint64(rows[index])]
                votes[first if decision > 0 else second, place] += 1
