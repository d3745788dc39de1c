"""What all panels have in common: they redraw when their topics change, and only while they are seen."""

import time
from collections.abc import Callable, Collection
from typing import Any, ClassVar, TypeVar

from PySide6.QtCore import QPoint, QPointF, QTimer
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from aeinspect.plots.plot import Plot
from aeinspect.ui.hit_actions import add_selection_actions
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift, View
from aeinspect.ui.widgets import files
from aeinspect.workflow.recordings import is_simulated

T = TypeVar("T")
P = TypeVar("P", bound=Plot)
NO_HITS = "No hits yet. Add a recording or follow one live, from the File menu."


class Panel(QWidget):
    topics: ClassVar[Collection[Any]] = ()
    # While hits stream in, the panel redraws at most this often.
    live_interval_s: ClassVar[float] = 1.0

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._plots: list[Plot] = []
        self._time_plots: list[Plot] = []
        self._is_seen, self._is_stale, self._refreshed_at = False, True, 0.0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._refresh_if_due)
        session.changed.connect(self._note_change)
        session.time_range_changed.connect(self._follow_time)

    def refresh(self) -> None:
        """Show `session.view`. Anything that passes over the hits belongs in `compute`."""

    def compute(self, work: Callable[[View], T], draw: Callable[[T], object], key: str = "") -> None:
        """Run `work` on another thread, then `draw` on this one. `work` touches no widget."""
        view = self.session.view
        self.session.background.latest((self, key), lambda: work(view), draw)

    def set_seen(self, is_seen: bool) -> None:
        self._is_seen = is_seen
        self._follow_time()
        self._refresh_if_due()

    def _note_change(self, topics: frozenset[Any]) -> None:
        if topics.isdisjoint(self.topics) and Shift.REFUSED_EDIT not in topics:
            return
        self._is_stale = True
        wait_s = self._refreshed_at + self.live_interval_s - time.monotonic()
        if wait_s > 0 and self.session.is_streaming(topics):
            if not self._timer.isActive():
                self._timer.start(int(wait_s * 1000))
        else:
            self._refresh_if_due()

    def _refresh_if_due(self) -> None:
        if self._is_seen and self._is_stale:
            self._is_stale, self._refreshed_at = False, time.monotonic()
            for plot in self._plots:
                plot.watermark = "Simulated" if is_simulated(self.session.state) else ""
            self.refresh()

    def adopt(self, plot: P, name: str) -> P:
        """Give a plot the right-click menu and the mark for simulated data."""
        self._plots.append(plot)
        plot.setAccessibleName(name)
        plot.menu_requested.connect(lambda at: self._show_menu(plot, at))
        return plot

    def share_time(self, plot: Plot) -> None:
        """Keep a plot's x range that of every other time plot."""
        self._time_plots.append(plot)
        plot.shares_x = True
        plot.moved_by_user.connect(lambda: self.session.show_time(tuple(plot.viewRange()[0])))
        plot.view_reset.connect(lambda: self.session.show_time(None))

    def _follow_time(self) -> None:
        for plot in self._time_plots if self._is_seen else ():
            plot.setXRange(*self.session.time_range_s, padding=0)

    def extend_menu(self, menu: QMenu, at: QPointF) -> None:
        """Add the panel's own commands to the menu for a right-click at this place in the data."""

    def _show_menu(self, plot: Plot, at: QPoint) -> None:
        menu = QMenu(self)
        self.extend_menu(menu, plot.box.mapSceneToView(plot.mapToScene(plot.viewport().mapFromGlobal(at))))
        menu.addAction("Show everything", plot.show_everything)
        menu.addAction("Copy as an image", lambda: QApplication.clipboard().setImage(plot.to_image()))
        menu.addAction("Save as PNG or SVG…", lambda: self._save_image(plot))
        menu.addSeparator()
        add_selection_actions(menu, self.session, self)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(at)

    def _save_image(self, plot: Plot) -> None:
        if path := files.choose_output(
            self, "Save the plot", "PNG (*.png);;SVG (*.svg)", plot.accessibleName()
        ):
            plot.save_image(path)
            self.session.said.emit(f"Saved {path}.")
