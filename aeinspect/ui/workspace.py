"""A set of docked panels whose arrangement is remembered."""

import importlib

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from aeinspect.ui import settings
from aeinspect.ui.layouts import PANELS, WORKSPACES, Split, Tabs, titles_in
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session

_Features = QDockWidget.DockWidgetFeature


class _Dock(QDockWidget):
    def __init__(self, title: str, session: Session) -> None:
        super().__init__(title)
        self.setObjectName(title)
        self._session = session
        self._panel: Panel | None = None
        self._is_in_front = False
        self.setWidget(QWidget())
        self.visibilityChanged.connect(self._note_visibility)

    @property
    def panel(self) -> Panel:
        if self._panel is None:
            module, name = PANELS[self.objectName()].split(":")
            self._panel = getattr(importlib.import_module(f"aeinspect.ui.panels.{module}"), name)(
                self._session
            )
            self.setWidget(self._panel)
        return self._panel

    def _note_visibility(self, is_in_front: bool) -> None:
        # Qt shows every tab for a moment while it lays them out, so wait for the last word.
        self._is_in_front = is_in_front
        QTimer.singleShot(0, self, self._tell_panel)

    def _tell_panel(self) -> None:
        if self._is_in_front or self._panel:
            self.panel.set_seen(self._is_in_front and self.isVisible())


class Workspace(QMainWindow):
    def __init__(self, name: str, session: Session) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(QMainWindow.DockOption.AllowNestedDocks | QMainWindow.DockOption.AllowTabbedDocks)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._key, self._arrangement = f"layout/{name}", WORKSPACES[name][1]
        self.docks = {title: _Dock(title, session) for title in titles_in(self._arrangement)}
        self._is_unlocked = False
        self._arrange()
        self._needs_sizes = not (self.restoreState(saved) if (saved := settings.recall(self._key)) else False)
        # Which tabs were in front belongs to the last project, not to this one.
        self._raise_first_tabs(self._arrangement)
        self.unlock(False)

    def _first(self, part: Split | Tabs) -> _Dock:
        return self.docks[titles_in(part)[0]]

    def _arrange(self) -> None:
        self.addDockWidget(Qt.DockWidgetArea.TopDockWidgetArea, self._first(self._arrangement))
        self._place(self._arrangement)

    def _place(self, part: Split | Tabs) -> None:
        if isinstance(part, Split):
            direction = Qt.Orientation.Horizontal if part.side_by_side else Qt.Orientation.Vertical
            for (_, before), (_, after) in zip(part.parts, part.parts[1:], strict=False):
                self.splitDockWidget(self._first(before), self._first(after), direction)
            for _, inner in part.parts:
                self._place(inner)
            return
        for title in part[1:]:
            self.tabifyDockWidget(self._first(part), self.docks[title])
        self._first(part).raise_()

    def _resize(self, part: Split | Tabs, width: float, height: float) -> None:
        if isinstance(part, Split):
            whole = (width if part.side_by_side else height) / sum(share for share, _ in part.parts)
            direction = Qt.Orientation.Horizontal if part.side_by_side else Qt.Orientation.Vertical
            sizes = [round(share * whole) for share, _ in part.parts]
            self.resizeDocks([self._first(inner) for _, inner in part.parts], sizes, direction)
            for size, (_, inner) in zip(sizes, part.parts, strict=True):
                self._resize(inner, *((size, height) if part.side_by_side else (width, size)))

    def _take_first_sizes(self) -> None:
        self._needs_sizes = False
        self._resize(self._arrangement, self.width(), self.height())

    def reset(self) -> None:
        for dock in self.docks.values():
            dock.setFloating(False)
            self.removeDockWidget(dock)
        self._arrange()
        for dock in self.docks.values():
            dock.show()
        self._raise_first_tabs(self._arrangement)
        self.unlock(self._is_unlocked)
        QTimer.singleShot(0, self, self._take_first_sizes)

    def _raise_first_tabs(self, part: Split | Tabs) -> None:
        self._first(part).raise_()
        for _, inner in part.parts if isinstance(part, Split) else ():
            self._raise_first_tabs(inner)

    def unlock(self, is_unlocked: bool) -> None:
        """Locked, panels cannot be dragged off by accident, and a tab is not repeated as a title."""
        self._is_unlocked = is_unlocked
        movable = _Features.DockWidgetMovable | _Features.DockWidgetFloatable | _Features.DockWidgetClosable
        for dock in self.docks.values():
            dock.setFeatures(movable if is_unlocked or dock.isFloating() else _Features.NoDockWidgetFeatures)
            has_tab = bool(self.tabifiedDockWidgets(dock))
            dock.setTitleBarWidget(QWidget() if has_tab and not is_unlocked else None)  # type: ignore[arg-type]

    def bring_forward(self, title: str) -> Panel:
        self.docks[title].show()
        self.docks[title].raise_()
        return self.docks[title].panel

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.unlock(self._is_unlocked)
        if self._needs_sizes:
            QTimer.singleShot(0, self, self._take_first_sizes)

    def hideEvent(self, event: QHideEvent) -> None:
        if not self._needs_sizes:
            settings.remember(self._key, self.saveState())
        super().hideEvent(event)
