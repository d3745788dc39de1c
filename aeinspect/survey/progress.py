"""How slow work reports its progress and learns that it was cancelled."""

from collections.abc import Callable, Iterator, Sequence
from threading import Event
from typing import TypeVar

from aeinspect.survey.errors import Cancelled

T = TypeVar("T")


class Progress:
    """Passed to anything slow, which calls `update` or `check` several times a second from any thread."""

    def __init__(
        self, report: Callable[[float, str], None] | None = None, cancelled: Event | None = None
    ) -> None:
        self._report = report
        self.cancelled = cancelled or Event()

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def update(self, fraction: float, text: str = "") -> None:
        """Report 0 to 1 done. Empty text keeps the last text."""
        self.check()
        if self._report:
            self._report(fraction, text)

    def part(self, start: float, end: float, text: str = "") -> "Progress":
        """The progress of one stage, whose 0 to 1 fills start to end of this one."""
        self.update(start, text)
        return Progress(lambda done, said: self.update(start + done * (end - start), said), self.cancelled)

    def over(self, items: Sequence[T], text: str = "") -> Iterator[T]:
        for done, item in enumerate(items):
            self.update(done / len(items), text)
            yield item


SILENT = Progress()
