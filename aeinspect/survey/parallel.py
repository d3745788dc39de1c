"""Work on all cores, for functions that release the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from aeinspect.survey.progress import SILENT, Progress

T = TypeVar("T")
R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(work: Callable[[T], R], items: Sequence[T], progress: Progress = SILENT) -> list[R]:
    """Results in the order of `items`. Cancel waits for the items under way, so keep each short."""
    if len(items) < 2 or CORES == 1:
        return [work(item) for item in progress.over(items)]
    pool = ThreadPoolExecutor(CORES)
    try:
        return [task.result() for task in progress.over([pool.submit(work, item) for item in items])]
    finally:
        pool.shutdown(cancel_futures=True)
