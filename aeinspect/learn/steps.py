"""Sharing out progress among the steps of a job."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from aeinspect.survey.arrays import Ints
from aeinspect.survey.parallel import parallel_map
from aeinspect.survey.progress import Progress

T = TypeVar("T")
_ROWS_A_BATCH = 2_048


def steps(items: Sequence[T], progress: Progress) -> Iterator[tuple[T, Progress]]:
    """Each item with an equal part of `progress`."""
    for done, item in enumerate(items):
        yield item, progress.part(done / len(items), (done + 1) / len(items))


def in_batches(work: Callable[[Ints], T], rows: Ints, progress: Progress) -> list[T]:
    """On all cores, with few enough rows at a time for Cancel to act between them."""
    return parallel_map(work, np.split(rows, range(_ROWS_A_BATCH, len(rows), _ROWS_A_BATCH)), progress)
