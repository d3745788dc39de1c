"""Working out again what an edit has made stale, so that nobody has to ask."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer

from aeinspect.survey.progress import Progress
from aeinspect.ui.background import Job
from aeinspect.ui.band_peaks import needs_band_peaks, work_out_band_peaks
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift
from aeinspect.workflow.features import BAND_FILTER
from aeinspect.workflow.locating import EVENTS, LOCATE_SETTINGS, ensure_located, stale_reason
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import HITS, State
from aeinspect.workflow.tank_setup import TANK, setup_problem

# Long enough for a run of edits to the set-up to be located once.
_SETTLE_MS = 500


def _needs_locating(state: State) -> bool:
    located = state.get(EVENTS)
    is_final = located is not None and not located.provisional and not stale_reason(state)
    return len(state.hits) > 0 and not is_final and not setup_problem(state)


_Chore = tuple[set[Any], Callable[[State], bool], Callable[[Project, Progress], object]]
_CHORES: dict[str, _Chore] = {
    "Locating events": ({HITS, TANK, LOCATE_SETTINGS}, _needs_locating, ensure_located),
    "Filtering waveforms": ({HITS, BAND_FILTER}, needs_band_peaks, work_out_band_peaks),
}


class Upkeep(QObject):
    """A chore that the user cancels waits for the next change to what it depends on."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._due = set(_CHORES)
        self._jobs: dict[str, Job] = {}
        self._timer = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._timer.timeout.connect(self._start)
        session.changed.connect(self._note_change)
        self._timer.start()

    @property
    def is_idle(self) -> bool:
        return not self._timer.isActive()

    def _note_change(self, topics: frozenset[Any]) -> None:
        self._due |= {title for title, (watched, *_) in _CHORES.items() if topics & watched}
        if (
            self._due
            and self._session.live is None
            and (Shift.LIVE_SWITCHED in topics or not topics <= set(Shift))
        ):
            self._timer.start()

    def _start(self) -> None:
        if self._session.live:
            return
        for title in self._due:
            if title in self._jobs:
                self._jobs[title].cancelled.set()
            _, is_needed, work = _CHORES[title]
            if is_needed(self._session.state):
                self._jobs[title] = self._session.background.job(title, partial(work, self._session.project))
        self._due = set()
