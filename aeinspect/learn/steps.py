"""Sharing out progress among the steps of a job."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from aeinspect.survey.progress import Progress

T = TypeVar("T")


def steps(items: Sequence[T], progress: Progress) -> Iterator[tuple[T, Progress]]:
    """Each item with an equal part of `progress`."""
    for done, item in enumerate(items):
        yield item, progress.part(done / len(items), (done + 1) / len(items))
