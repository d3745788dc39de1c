"""Dispersion entropy: how evenly a signal uses the patterns of a few amplitude classes."""

import math
from statistics import NormalDist

import numpy as np

from aeinspect.survey.arrays import Floats
from aeinspect.survey.compiled import kernel


@kernel(fastmath={"reassoc", "contract", "nsz"})
def _entropies(signals: Floats, quantiles: Floats, dimension: int, delay: int, result: Floats) -> None:
    length, classes = signals.shape[1], len(quantiles) + 1
    count = length - (dimension - 1) * delay
    level = np.empty(length, np.uint8)
    pattern = np.empty(count, np.uint32)
    tally = np.empty(classes**dimension, np.int32)
    for row in range(len(signals)):
        signal = signals[row]
        mean = squares = 0.0
        for i in range(length):
            mean += signal[i]
        mean /= length
        for i in range(length):
            squares += (signal[i] - mean) ** 2
        deviation = math.sqrt(squares / (length - 1))
        # Comparing with the normal quantiles gives the classes of the normal CDF without working it out.
        level[:] = 0
        for quantile in quantiles:
            bound = np.float32(mean + quantile * deviation)
            for i in range(length):
                level[i] += signal[i] >= bound
        pattern[:] = 0
        for place in range(dimension):
            shifted = level[place * delay :]
            for i in range(count):
                pattern[i] = pattern[i] * np.uint32(classes) + shifted[i]
        tally[:] = 0
        for i in range(count):
            tally[pattern[i]] += 1
        for seen in tally:
            if 0 < seen < count:
                result[row] -= seen / count * math.log(seen / count)


def dispersion_entropy(signals: Floats, dimension: int = 3, classes: int = 6, delay: int = 1) -> Floats:
    """Along the last axis, from 0 to 1. A constant signal, or one too short for two patterns, gives 0."""
    result = np.zeros(signals.shape[:-1])
    if signals.shape[-1] > (dimension - 1) * delay + 1:
        quantiles = np.array([NormalDist().inv_cdf(step / classes) for step in range(1, classes)])
        rows = np.ascontiguousarray(signals, np.float32).reshape(-1, signals.shape[-1])
        _entropies(rows, quantiles, dimension, delay, result.reshape(-1))
    return result / (dimension * math.log(classes))
