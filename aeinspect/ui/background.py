"""Work off the window's thread, with results delivered back on it."""

from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from aeinspect.survey.errors import Cancelled
from aeinspect.survey.progress import Progress

T = TypeVar("T")
_VIEW_THREADS = 4


@dataclass(eq=False)
class Job:
    """Its worker writes `fraction` and `text`, and the window reads them on a timer."""

    title: str
    fraction: float = 0.0
    text: str = ""
    cancelled: Event = field(default_factory=Event)

    def report(self, fraction: float, text: str) -> None:
        self.fraction, self.text = fraction, text or self.text


class Background(QObject):
    """Three lanes, so that neither edits nor drawing wait behind a long job."""

    failed = Signal(object)
    jobs_changed = Signal()
    _deliver = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs: list[Job] = []
        self._edits, self._jobs = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._views = ThreadPoolExecutor(_VIEW_THREADS)
        self._next_request: dict[Hashable, Callable[[], None] | None] = {}
        self._unfinished = 0
        self._stopped = False
        self._arrived: deque[Callable[[], object]] = deque()
        self._turn = QTimer(self, singleShot=True, interval=0)
        self._turn.timeout.connect(self._call_next)
        self._deliver.connect(self._take, Qt.ConnectionType.QueuedConnection)

    @property
    def is_idle(self) -> bool:
        return not self._unfinished and not self._arrived

    def post(self, call: Callable[[], object]) -> None:
        """From any thread, have `call` run on the window's."""
        self._deliver.emit(call)

    def _take(self, call: Callable[[], object]) -> None:
        self._arrived.append(call)
        if not self._turn.isActive():
            self._turn.start()

    def _call_next(self) -> None:
        # One a turn, so that keys and clicks get in between the panels' redrawing.
        call = self._arrived.popleft()
        if self._arrived:
            self._turn.start()
        if not self._stopped:
            call()

    def _submit(
        self,
        lane: ThreadPoolExecutor,
        work: Callable[[], T],
        then: Callable[[T], object] | None,
        always: Callable[[], object] | None,
    ) -> None:
        def finish(result: Any, error: Exception | None) -> None:
            self._unfinished -= 1
            try:
                if error is None and then:
                    then(result)
                elif error is not None and not isinstance(error, Cancelled):
                    self.failed.emit(error)
            finally:
                if always:
                    always()

        def run() -> None:
            try:
                result, failure = work(), None
            except Exception as error:
                result, failure = None, error
            self.post(lambda: finish(result, failure))

        if not self._stopped:
            self._unfinished += 1
            lane.submit(run)

    def edit(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] | None = None,
        always: Callable[[], object] | None = None,
    ) -> None:
        """Short changes, stored in the order asked and never dropped, not even on closing."""
        self._submit(self._edits, work, then, always)

    def job(
        self,
        title: str,
        work: Callable[[Progress], T],
        then: Callable[[T], object] | None = None,
        always: Callable[[], object] | None = None,
    ) -> Job:
        """Long work with progress and Cancel, one at a time. `then` follows success only."""
        job = Job(title)

        def run() -> T:
            progress = Progress(job.report, job.cancelled)
            progress.check()
            # The job sees every edit that was asked for before it.
            edits_done.wait()
            return work(progress)

        def end() -> None:
            self.jobs.remove(job)
            self.jobs_changed.emit()
            if always:
                always()

        edits_done = Event()
        self.edit(edits_done.set)
        self.jobs.append(job)
        self._submit(self._jobs, run, then, end)
        self.jobs_changed.emit()
        return job

    def latest(self, key: Hashable, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """Work for a view. While one with this key runs, only the newest request waits."""

        def start() -> None:
            self._next_request[key] = None
            self._submit(self._views, work, then, start_next)

        def start_next() -> None:
            if waiting := self._next_request.pop(key):
                waiting()

        if key in self._next_request:
            self._next_request[key] = start
        else:
            start()

    def cancel(self) -> None:
        for job in self.jobs:
            job.cancelled.set()

    def stop(self) -> None:
        """Cancel jobs, take no more work, and deliver nothing more."""
        self.cancel()
        self._stopped = True
        self._views.shutdown(wait=False, cancel_futures=True)

    def wait(self) -> None:
        """After `stop`, and not on the window's thread unless it is leaving: wait for all that writes."""
        self._edits.shutdown()
        self._jobs.shutdown()
