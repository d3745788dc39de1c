"""A recording being followed. Storing has its own thread, so that nothing else can make it fall behind."""

import time
from collections.abc import Callable
from functools import partial
from threading import Event, Thread

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from aeinspect.survey.errors import Cancelled, InputError
from aeinspect.survey.progress import Progress
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift
from aeinspect.workflow.assess.monitoring import Monitor, monitor
from aeinspect.workflow.classifying import CLASSIFICATION, classify_new, classifying_model
from aeinspect.workflow.feed import POLL_INTERVAL_S, Feed, Phase
from aeinspect.workflow.labelling import RUNNING_WINDOWS, end_running_windows, toggle_running_window
from aeinspect.workflow.live_locating import LiveLocator
from aeinspect.workflow.models import MODELS, Model
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS, timeline_span_s
from aeinspect.workflow.sensor_checks import CheckPeriod, Stage, add_check_period

_STATUS_EVERY_MS = 1000
_LOCATE_EVERY_S = 1.5
_CLASSIFY_EVERY_S = 0.5
_NO_CLOCK = "The recording's clock is not known yet. Wait for its first hits."


class Live:
    def __init__(self, session: Session, feed: Feed) -> None:
        self._session, self.feed = session, feed
        models = session.state.get(MODELS)
        model = classifying_model(session.state) or (models[-1] if models else None)
        self.model_identity = model.identity if model else ""
        self.monitor: Monitor | None = None
        # The sensor check that is being made, and when it began.
        self.check: tuple[Stage, float] | None = None
        self._stopping = Event()
        self._timer = QTimer(session, interval=_STATUS_EVERY_MS)
        self._timer.timeout.connect(self._watch)
        locate = partial(LiveLocator(session.project).update, Progress(cancelled=self._stopping))
        loops = (
            (self._store, POLL_INTERVAL_S),
            (self._classify, _CLASSIFY_EVERY_S),
            (locate, _LOCATE_EVERY_S),
        )
        self._threads = [Thread(target=self._repeat, args=loop) for loop in loops]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()
        self._timer.start()

    def _repeat(self, step: Callable[[], bool | None], interval_s: float) -> None:
        """A step returns true when there is more to do at once."""
        try:
            while not self._stopping.is_set():
                began = time.monotonic()
                if not step():
                    self._stopping.wait(max(0.02, began + interval_s - time.monotonic()))
        except Cancelled:
            return
        except Exception as error:
            self._report(error)

    def _report(self, error: Exception) -> None:
        background = self._session.background
        background.post(lambda: background.failed.emit(error))

    def _store(self) -> bool:
        self.feed.poll()
        return self.feed.status.phase == Phase.CATCHING_UP

    @property
    def model(self) -> Model | None:
        return next(
            (each for each in self._session.state.get(MODELS) if each.identity == self.model_identity), None
        )

    def _classify(self) -> bool:
        model, limit = self.model, 4000
        if model is None:
            return False
        try:
            return (
                classify_new(self._session.project, model, Progress(cancelled=self._stopping), limit)
                > limit // 2
            )
        except InputError as error:
            # A model that does not suit this recording is dropped, and another can be chosen.
            self.model_identity = ""
            self._report(error)
            return False

    @property
    def unclassified(self) -> int:
        state, model = self._session.state, self.model
        done = state.get(CLASSIFICATION)
        return 0 if model is None else len(state.hits) - (done.hits if done and done.is_by(model) else 0)

    @property
    def badge(self) -> tuple[str, str]:
        """A few words for the top of the window, with their kind."""
        if self.monitor and self.monitor.alarms:
            return (
                f"Live. Alarm: {', '.join(dict.fromkeys(alarm.kind for alarm in self.monitor.alarms))}",
                "bad",
            )
        phase = self.feed.status.phase
        return ("Live", "good") if phase == Phase.LIVE else (f"Live: {phase}", "warning")

    def _watch(self) -> None:
        state, status, now_s = self._session.state, self.feed.status, self.feed.now_s()
        if status.is_over:
            self.finish()
        elif status.recording is not None and status.recording < len(state.get(RECORDINGS)):
            self._session.background.latest(self, lambda: monitor(state, now_s, status.recording), self._take)
        else:
            self._session.shift(Shift.LIVE_STATUS)

    def _take(self, now: Monitor) -> None:
        standing = {(alarm.kind, alarm.channels) for alarm in self.monitor.alarms} if self.monitor else set()
        if new := [alarm for alarm in now.alarms if (alarm.kind, alarm.channels) not in standing]:
            self._session.alarms[:0] = [(timeline_span_s(self._session.state)[1], alarm) for alarm in new]
            QApplication.beep()
        self.monitor = now
        self._session.shift(Shift.LIVE_STATUS)

    def toggle_check(self, stage: Stage) -> None:
        """Start or end a period of pencil-lead breaks at this instant."""
        recording, now_s = self.feed.status.recording, self.feed.now_s()
        if recording is None or now_s is None:
            self._session.said.emit(_NO_CLOCK)
        else:
            running, self.check = (
                self.check,
                None if self.check and self.check[0] == stage else (stage, now_s),
            )
            if running:
                self._session.edit(add_check_period, CheckPeriod(recording, running[1], now_s, running[0]))
        self._session.shift(Shift.LIVE_STATUS)

    def stop(self) -> None:
        if self.check:
            self.toggle_check(self.check[0])
        self._timer.stop()
        self._stopping.set()

    def wait(self) -> None:
        for thread in self._threads:
            thread.join()

    def finish(self) -> None:
        """Read to the end, close any running window, and classify what is left."""
        if self._stopping.is_set():
            return
        session, model = self._session, self.model
        self.stop()

        def wind_up(progress: Progress) -> str:
            self.wait()
            self.feed.finish(progress)
            end_running_windows(session.project)
            while model and classify_new(session.project, model, progress, len(session.project.state.hits)):
                pass
            return self.feed.status.message

        def end() -> None:
            session.live = None
            session.shift(Shift.LIVE_SWITCHED)

        session.background.job("Finishing the recording", wind_up, session.said.emit, end)


def start_live(session: Session, make_feed: Callable[[Project], Feed]) -> None:
    def begin(feed: Feed) -> None:
        session.live = Live(session, feed)
        session.live.start()
        session.show_time(None)
        session.shift(Shift.LIVE_SWITCHED)

    session.background.job("Starting", lambda _: make_feed(session.project), begin)


def toggle_window(session: Session, hit_class: int) -> None:
    """Start or end a window at this instant of the recording's clock."""
    feed = session.live.feed if session.live else None
    running = [each for each in session.state.get(RUNNING_WINDOWS) if each.hit_class == hit_class]
    if feed and feed.status.recording is not None and (now_s := feed.now_s()) is not None:
        session.edit(toggle_running_window, hit_class, feed.status.recording, now_s)
    elif running:
        end_s = session.state.get(RECORDINGS)[running[0].recording].end_s
        session.edit(toggle_running_window, hit_class, running[0].recording, end_s)
    else:
        session.said.emit(_NO_CLOCK)
        session.shift(Shift.LIVE_STATUS)
