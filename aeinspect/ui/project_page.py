"""What the window shows while a project is open: the workspaces under their tabs and the filter bar."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from aeinspect.ui.filter_bar import FilterBar
from aeinspect.ui.hit_actions import label_selection
from aeinspect.ui.layouts import WORKSPACES, titles_in
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.theme import icon
from aeinspect.ui.upkeep import Upkeep
from aeinspect.ui.view import Shift
from aeinspect.ui.widgets.build import Text, column, row
from aeinspect.ui.workspace import Workspace
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.recordings import is_simulated

_NAMES = list(WORKSPACES)
_LEAST_SIZE = QSize(1200, 590)


class ProjectPage(QWidget):
    def __init__(self, session: Session, first_workspace: str) -> None:
        super().__init__()
        self.session = session
        self.workspaces: dict[str, Workspace] = {}
        self._is_unlocked = False
        self._stack = QStackedWidget()
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setObjectName("workspaces")
        self.tabs.setIconSize(QSize(20, 20))
        for number, (name, (picture, _)) in enumerate(WORKSPACES.items(), 1):
            self.tabs.setTabToolTip(self.tabs.addTab(icon(picture), name), f"Alt+{number}")
            self._bind(f"Alt+{number}", partial(self.show_workspace, name))
        for index in range(9):
            self._bind(f"{index + 1}", partial(self._press_class_key, index, False))
            self._bind(f"Ctrl+{index + 1}", partial(self._press_class_key, index, True))
        self._bind("N", self._return_to_now)
        self._bind("Esc", lambda: session.choose_windows(()))
        self._simulated, self._read_only = (Text(kind="warning", wrap=False) for _ in range(2))
        self._live = Text(kind="good", wrap=False)
        reason = session.project.read_only_reason
        self._read_only.say(f"Read-only: {reason}" * bool(reason))
        self.filter_bar = FilterBar(session)
        header = row(self.tabs, None, self._live, self._read_only, self._simulated)
        header.setContentsMargins(0, 0, 5, 0)
        for badge in (self._live, self._read_only, self._simulated):
            header.setAlignment(badge, Qt.AlignmentFlag.AlignVCenter)
        layout = column(header, self.filter_bar, (self._stack, 1))
        layout.setSpacing(0)
        self.setLayout(layout)
        self.setMinimumSize(_LEAST_SIZE)
        self.upkeep = Upkeep(session, self)
        session.panel_wanted.connect(self.show_panel)
        session.changed.connect(self._refresh)
        self.tabs.currentChanged.connect(lambda index: self.show_workspace(_NAMES[index]))
        self.show_workspace(first_workspace)
        self._refresh(frozenset())

    def _bind(self, keys: str, act: Any) -> None:
        QShortcut(QKeySequence(keys), self, act, autoRepeat=False)

    def _press_class_key(self, hit_class: int, for_hits: bool) -> None:
        if hit_class >= len(self.session.state.get(CLASSES)):
            return
        if for_hits:
            label_selection(self.session, hit_class)
        elif self.session.live:
            from aeinspect.ui.live import toggle_window

            toggle_window(self.session, hit_class)
        else:
            self.session.draw_class(hit_class)

    def _return_to_now(self) -> None:
        self.session.show_time(None)
        if self.session.live:
            self.session.choose_windows(())

    def _refresh(self, topics: frozenset[Any]) -> None:
        self._simulated.say("Simulated data" * is_simulated(self.session.state))
        if not topics or topics & {Shift.LIVE_SWITCHED, Shift.LIVE_STATUS}:
            live = self.session.live
            self._live.say(*live.badge if live else ("",))

    @property
    def workspace_name(self) -> str:
        return _NAMES[self.tabs.currentIndex()]

    @property
    def workspace(self) -> Workspace:
        return self.workspaces[self.workspace_name]

    def show_workspace(self, name: str) -> None:
        if name not in self.workspaces:
            self.workspaces[name] = Workspace(name, self.session)
            self._stack.addWidget(self.workspaces[name])
        self.tabs.setCurrentIndex(_NAMES.index(name))
        self.workspaces[name].unlock(self._is_unlocked)
        self._stack.setCurrentWidget(self.workspaces[name])

    def show_panel(self, title: str) -> Panel:
        """In the workspace at hand if it has the panel, or else in the first that does."""
        if title not in self.workspace.docks:
            self.show_workspace(
                next(name for name, (_, layout) in WORKSPACES.items() if title in titles_in(layout))
            )
        return self.workspace.bring_forward(title)

    @property
    def is_unlocked(self) -> bool:
        return self._is_unlocked

    def unlock(self, is_unlocked: bool) -> None:
        self._is_unlocked = is_unlocked
        self.workspace.unlock(is_unlocked)
