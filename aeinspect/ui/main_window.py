"""The window: the start page or one open project."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QScrollArea, QStackedWidget

from aeinspect.ui import messages, settings
from aeinspect.ui.background import Background
from aeinspect.ui.job_bar import JobBar
from aeinspect.ui.menus import Menus
from aeinspect.ui.opening import Opening
from aeinspect.ui.start_page import StartPage
from aeinspect.ui.warm_up import load_panels, warm_up
from aeinspect.ui.widgets.build import Text
from aeinspect.ui.widgets.prompt import Prompt

if TYPE_CHECKING:
    from aeinspect.ui.project_page import ProjectPage
    from aeinspect.ui.session import Session
    from aeinspect.workflow.project import Project

_MESSAGE_MS = 12_000


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.page: ProjectPage | None = None
        # For opening and closing projects. An open project's work runs in its session.
        self.background = Background(self)
        self.background.failed.connect(self._show_error)
        self.opening = Opening(self)
        self.start_page = StartPage(self.opening)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        # On a screen too small for a workspace, scrolling is better than plots and labels crushed together.
        area = QScrollArea(widgetResizable=True)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(self._pages)
        self.setCentralWidget(area)
        self.menus = Menus(self)
        self._counts = Text(wrap=False)
        self._session_jobs: JobBar | None = None
        self.statusBar().addPermanentWidget(JobBar(self.background))
        self.statusBar().addPermanentWidget(self._counts)
        self.statusBar().setSizeGripEnabled(False)
        self.setAcceptDrops(True)
        self.setWindowTitle("aeinspect")
        self.setMinimumSize(640, 360)
        QTimer.singleShot(
            50, self, lambda: self.background.latest("warm up", warm_up, lambda _: load_panels())
        )
        if not ((saved := settings.recall("geometry")) and self.restoreGeometry(saved)):
            self.resize(self.screen().availableSize().boundedTo(QSize(1600, 960)))

    @property
    def session(self) -> "Session | None":
        return self.page.session if self.page else None

    @property
    def is_live(self) -> bool:
        return bool(self.session and self.session.live)

    @property
    def is_idle(self) -> bool:
        """Whether nothing is being worked out, apart from a live recording."""
        return self.background.is_idle and (
            not self.page or (self.page.session.background.is_idle and self.page.upkeep.is_idle)
        )

    def say(self, text: str) -> None:
        self.statusBar().showMessage(text, _MESSAGE_MS)

    def _show_error(self, error: Exception) -> None:
        messages.show_error(self, error)

    def show_project(self, project: "Project", workspace: str) -> "Session":
        from aeinspect.ui.project_page import ProjectPage
        from aeinspect.ui.session import Session

        load_panels()
        self.close_project()
        session = Session(project)
        session.background.failed.connect(self._show_error)
        session.said.connect(self.say)
        session.live_wanted.connect(self.opening.choose_live)
        session.changed.connect(self._count_hits)
        self.page = ProjectPage(session, workspace)
        self._pages.addWidget(self.page)
        self._pages.setCurrentWidget(self.page)
        self._session_jobs = JobBar(session.background)
        self.statusBar().insertPermanentWidget(0, self._session_jobs)
        self._session_jobs.hide()
        self.setWindowTitle(f"{project.path.name} – aeinspect")
        self.menus.refresh()
        self._count_hits()
        return session

    def _count_hits(self, _: Any = None) -> None:
        from aeinspect.workflow.filtering import visible

        if session := self.session:
            state, selected = session.state, len(session.view.selection)

            def show(shown: int) -> None:
                hidden = len(state.hits) - shown
                parts = [
                    f"{len(state.hits):,} hits",
                    f"{hidden:,} hidden by the filter" * (hidden > 0),
                    f"{selected:,} selected" * (selected > 0),
                ]
                self._counts.setText(", ".join(filter(None, parts)))

            session.background.latest("count", lambda: int(visible(state).sum()), show)
            self.menus.refresh()

    def close_project(self) -> None:
        """Jobs are cancelled, and every edit that was asked for is stored."""
        page, self.page = self.page, None
        if page is None:
            return
        if typing_in := QApplication.focusWidget():
            typing_in.clearFocus()
        settings.remember("workspace", page.workspace_name)
        page.session.stop()
        self._pages.removeWidget(page)
        for widget in (page, self._session_jobs):
            if widget:
                widget.hide()
                widget.deleteLater()
        self.background.edit(page.session.finish)
        self.start_page.refresh()
        self._counts.clear()
        self.setWindowTitle("aeinspect")
        self.menus.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.is_live and event.spontaneous():
            event.ignore()
            question = Text("A recording is being followed. All that has been read is kept.")
            Prompt(
                self, "Quit aeinspect?", "Stop and quit", lambda: QTimer.singleShot(0, self.close), question
            )
            return
        settings.remember("geometry", self.saveGeometry())
        self.close_project()
        self.hide()
        self.background.stop()
        self.background.wait()
        self.opening.clean_up()
        event.accept()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.opening.open_paths(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()], adding=True
        )
