"""One open project in the window: the only thing that panels share."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal

from aeinspect.survey.arrays import Ints, mask_of
from aeinspect.survey.progress import Progress
from aeinspect.survey.windows import Window
from aeinspect.ui import settings
from aeinspect.ui.background import Background
from aeinspect.ui.view import Colouring, Shift, View
from aeinspect.workflow.labels import WINDOWS, window_of_hits
from aeinspect.workflow.locating import EVENTS
from aeinspect.workflow.project import Change, Project
from aeinspect.workflow.recordings import RECORDINGS, timeline_span_s
from aeinspect.workflow.state import HITS, PREDICTIONS, State

if TYPE_CHECKING:
    from aeinspect.assess.alarms import Alarm
    from aeinspect.ui.live import Live

P = ParamSpec("P")
T = TypeVar("T")


class Session(QObject):
    # A frozenset of the project's topics and of `Shift`s.
    changed = Signal(object)
    time_range_changed = Signal()
    # A line for the status bar.
    said = Signal(str)
    # The title of a panel to bring forward.
    panel_wanted = Signal(str)
    live_wanted = Signal()
    # The selection is a set of hits to go through one by one.
    hits_offered = Signal()

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.project = project
        project.user = settings.recall("user") or project.user
        self.background = Background(self)
        self.view = View(project.state)
        self.live: Live | None = None
        # Newest first, each with the moment on the timeline at which it was raised. They outlast `live`.
        self.alarms: list[tuple[float, Alarm]] = []
        # The class that a window drawn on the timeline gets.
        self.drawing_class = 0
        # Where the timeline was last clicked.
        self.cursor_s = 0.0
        self.shows_proposals = False
        self._time_range_s: tuple[float, float] | None = None
        project.listeners.append(lambda change: self.background.post(lambda: self._take(change)))

    @property
    def state(self) -> State:
        return self.view.state

    def _take(self, change: Change) -> None:
        windows = change.state.get(WINDOWS)
        chosen = tuple(window for window in self.view.chosen_windows if window in windows)
        self.view = replace(self.view, state=change.state, chosen_windows=chosen)
        self.changed.emit(change.topics)
        if self.shows_all_time:
            self.time_range_changed.emit()

    def is_streaming(self, topics: frozenset[Any]) -> bool:
        """Whether a change is one that a live recording makes several times a second."""
        return self.live is not None and not topics.isdisjoint({HITS, RECORDINGS, PREDICTIONS, EVENTS})

    def draw_class(self, hit_class: int) -> None:
        self.drawing_class = hit_class
        self.shift(Shift.DRAWING_CLASS)

    def shift(self, *shifts: Shift, **fields: Any) -> None:
        self.view = replace(self.view, **fields)
        self.changed.emit(frozenset(shifts))

    def edit(
        self, change: Callable[Concatenate[Project, P], object], /, *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Run a workflow edit. If it is refused, panels redraw, so that none goes on showing it."""
        succeeded: list[object] = []
        self.background.edit(
            lambda: change(self.project, *args, **kwargs),
            succeeded.append,
            lambda: None if succeeded else self.shift(Shift.REFUSED_EDIT),
        )

    def write(self, what: str, path: Path, work: Callable[[Progress], object]) -> None:
        """Write a file as a job, and say so in the status bar."""
        self.background.job(f"Writing {what}", work, lambda _: self.said.emit(f"Wrote {what} to {path}."))

    def offer_hits(self, rows: Ints) -> None:
        self.select(rows)
        self.panel_wanted.emit("Hits")
        self.hits_offered.emit()

    def select(self, rows: Iterable[int] | Ints, adding: bool = False, current: int | None = None) -> None:
        """The current hit, whose waveform is shown, is the first unless given."""
        chosen = np.asarray(rows, np.int64)
        if current is None and len(chosen):
            current = int(chosen[0])
        if adding:
            chosen = np.flatnonzero(mask_of(np.r_[self.view.selection, chosen], len(self.state.hits)))
        dimming = [Shift.DIMMING] * (max(len(chosen), len(self.view.selection)) > 1)
        self.shift(Shift.SELECTION, Shift.CURRENT_HIT, *dimming, selection=chosen, current_hit=current)

    def select_computed(self, find: Callable[[State], Ints], adding: bool = False) -> None:
        state = self.state
        self.background.latest("selection", lambda: find(state), lambda rows: self.select(rows, adding))

    def choose_windows(self, windows: Iterable[Window]) -> None:
        """Also selects their hits."""
        chosen = tuple(windows)
        self.shift(Shift.CHOSEN_WINDOWS, chosen_windows=chosen)

        def hits_inside(state: State) -> Ints:
            is_chosen = np.array([*(window in chosen for window in state.get(WINDOWS)), False])
            return np.flatnonzero(is_chosen[window_of_hits(state)])

        self.select_computed(hits_inside)

    def colour_by(self, colouring: Colouring) -> None:
        self.shift(Shift.COLOURING, colouring=colouring)

    @property
    def shows_all_time(self) -> bool:
        """Then the time plots grow with a live recording."""
        return self._time_range_s is None

    @property
    def time_range_s(self) -> tuple[float, float]:
        """What every time plot shows, on the timeline."""
        start_s, end_s = timeline_span_s(self.state)
        margin_s = max(end_s - start_s, 0.1) * 0.005
        return self._time_range_s or (start_s - margin_s, end_s + margin_s)

    def show_time(self, range_s: tuple[float, float] | None) -> None:
        """None shows everything, up to now."""
        self._time_range_s = range_s
        self.time_range_changed.emit()

    def restyle(self) -> None:
        self.shift(Shift.THEME)

    def stop(self) -> None:
        if self.live:
            self.live.stop()
        self.background.stop()

    def finish(self) -> None:
        """After `stop`, and off the window's thread: store what is pending and close the file."""
        if self.live:
            self.live.wait()
        self.background.wait()
        self.project.close()
