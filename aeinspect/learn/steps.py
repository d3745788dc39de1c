"""Sharing out progress among the steps of a job."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from aeinspect.survey.arrays import Ints
from aeinspect.survey.progress import Progress

T = TypeVar("T")
_ROWS_A_BATCH = 4_096


def steps(items: Sequence[T], progress: Progress) -> Iterator[tuple[T, Progress]]:
    """Each item with an equal part of `progress`."""
    for done, item in enumerate(items):
        yield item, progress.part(done / len(items), (done + 1) / len(items))


def batches(rows: Ints, progress: Progress) -> Iterator[Ints]:
    """Few enough rows at a time for Cancel to act between them."""
    for start in range(0, len(rows), _ROWS_A_BATCH):
        progress.check()
        yield rows[start : start + _ROWS_A_BATCH]
