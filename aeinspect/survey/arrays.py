"""Names for the array types used in annotations, and two operations on index arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def starts_of(lengths: Ints) -> Ints:
    """Where each run begins when runs of these lengths lie end to end."""
    return np.cumsum(lengths, dtype=np.int64) - lengths


def mask_of(rows: Ints, size: int) -> Mask:
    mask = np.zeros(size, bool)
    mask[rows] = True
    return mask
