"""The menu bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from aeinspect.survey.version import VERSION
from aeinspect.ui import messages, settings
from aeinspect.ui.theme import THEMES, apply_theme
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import literal, refilled

if TYPE_CHECKING:
    from aeinspect.ui.main_window import MainWindow
    from aeinspect.ui.project_page import ProjectPage

_Key = QKeySequence.StandardKey
_ABOUT = (
    f"aeinspect {VERSION}\nAcoustic emission inspection of storage-tank floors.\n\n"
    "It uses Qt and PySide6 under the GNU LGPL version 3, and other open-source libraries. "
    "The packaged program lists them, with their licences, in THIRD-PARTY-NOTICES.txt."
)


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._for_project: list[QAction] = []
        opening, bar = window.opening, window.menuBar()
        file = bar.addMenu("&File")
        self._add(file, "&Open recording…", opening.choose_recordings, _Key.Open)
        self._add(file, "Open a &folder of recordings…", opening.choose_folder)
        self._add(file, "Open &project…", opening.choose_project, "Ctrl+Shift+O")
        self._add(file, "Open project read-only…", lambda: opening.choose_project(read_only=True))
        refilled(file.addMenu("&Recent"), self._fill_recent)
        self._add(file, "&New empty project…", opening.choose_new_project, _Key.New)
        self._add(file, "&Demo (simulated)", opening.open_demo)
        file.addSeparator()
        self._add_for_project(
            file, "&Add recordings…", lambda _: opening.choose_recordings(adding=True), "Ctrl+I"
        )
        self._add_for_project(file, "Add a folder…", lambda _: opening.choose_folder(adding=True))
        self._add(file, "Follow &live or replay…", opening.choose_live, "Ctrl+L")
        file.addSeparator()
        self._for_project.append(refilled(file.addMenu("&Export"), self._fill_export).menuAction())
        self._add_for_project(file, "Save a &copy…", self._save_copy, "Ctrl+Shift+S")
        self._add_for_project(file, "Close project", lambda _: window.close_project(), "Ctrl+W")
        self._add(file, "&Quit", window.close, "Ctrl+Q")
        edit = bar.addMenu("&Edit")
        self.undo = self._add_for_project(
            edit, "Undo", lambda page: page.session.edit(type(page.session.project).undo), _Key.Undo
        )
        self.redo = self._add_for_project(
            edit, "Redo", lambda page: page.session.edit(type(page.session.project).redo)
        )
        self.redo.setShortcuts([QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z")])
        edit.addSeparator()
        self._for_project.append(refilled(edit.addMenu("Selected &hits"), self._fill_selection).menuAction())
        self._add_for_project(edit, "&Classes", lambda page: page.show_panel("Classes"))
        refilled(bar.addMenu("&View"), self._fill_view)
        help_menu = bar.addMenu("&Help")
        self._add(help_menu, "&Manual", self.show_manual, "F1")
        self._add(help_menu, "Show the &log folder", self._show_log)
        self._add(help_menu, "&About", lambda: messages.tell(window, "About aeinspect", _ABOUT))
        self.refresh()

    def _add(self, menu: QMenu, text: str, act: Callable[[], object], keys: str | _Key = "") -> QAction:
        action = menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: act())
        return action

    def _add_for_project(
        self, menu: QMenu, text: str, act: Callable[["ProjectPage"], object], keys: str | _Key = ""
    ) -> QAction:
        self._for_project.append(
            self._add(menu, text, lambda: self._window.page and act(self._window.page), keys)
        )
        return self._for_project[-1]

    def refresh(self) -> None:
        session = self._window.session
        for action in self._for_project:
            action.setEnabled(session is not None)
        stacks = (session.project.undo_stack, session.project.redo_stack) if session else ([], [])
        for action, verb, stack in zip((self.undo, self.redo), ("Undo", "Redo"), stacks, strict=True):
            action.setText(": ".join([verb, *(literal(edit.description) for edit in stack[-1:])]))
            action.setEnabled(bool(stack))

    def _fill_recent(self, menu: QMenu) -> None:
        for path in settings.recent_projects():
            menu.addAction(literal(str(path)), partial(self._window.opening.open_paths, [path]))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _fill_export(self, menu: QMenu) -> None:
        from aeinspect.ui.hit_actions import export_selected_waveforms
        from aeinspect.workflow.export import TABLES

        if session := self._window.session:
            for table in TABLES:
                menu.addAction(f"{table.capitalize()} as CSV or xlsx…", partial(self._export, table))
            waveforms = menu.addAction(
                "Selected waveforms…", lambda: export_selected_waveforms(session, self._window)
            )
            waveforms.setEnabled(len(session.view.selection) > 0)
            menu.addAction("Report as PDF…", lambda: session.panel_wanted.emit("Report"))

    def _export(self, table: str) -> None:
        from aeinspect.workflow.export import export_table

        if session := self._window.session:
            name = f"{session.project.path.stem} {table}"
            if path := files.choose_output(self._window, f"Export {table}", files.TABLE_OUTPUT, name):
                session.write(f"the {table}", path, partial(export_table, session.project, table, path))

    def _save_copy(self, page: "ProjectPage") -> None:
        project = page.session.project
        if path := files.choose_output(
            self._window, "Save a copy", files.PROJECTS, f"{project.path.stem} copy"
        ):
            page.session.write("a copy of the project", path, partial(project.copy_to, path))
            settings.note_recent(path)

    def _fill_selection(self, menu: QMenu) -> None:
        from aeinspect.ui.hit_actions import add_selection_actions

        if session := self._window.session:
            add_selection_actions(menu, session, self._window)

    def _fill_view(self, menu: QMenu) -> None:
        for theme in THEMES:
            action = menu.addAction(f"{theme.capitalize()} theme", partial(self.use_theme, theme))
            action.setCheckable(True)
            action.setChecked(theme == settings.recall("theme", THEMES[0]))
        if page := self._window.page:
            menu.addSeparator()
            for title in page.workspace.docks:
                menu.addAction(title, partial(page.show_panel, title))
            menu.addSeparator()
            unlocking = menu.addAction("Let panels be rearranged", lambda: page.unlock(not page.is_unlocked))
            unlocking.setCheckable(True)
            unlocking.setChecked(page.is_unlocked)
            menu.addAction("Reset this workspace", page.workspace.reset)

    def use_theme(self, theme: str) -> None:
        settings.remember("theme", theme)
        if isinstance(application := QApplication.instance(), QApplication):
            apply_theme(application, theme)
        if session := self._window.session:
            session.restyle()

    def show_manual(self) -> None:
        from aeinspect.ui.manual import Manual

        manual = self._window.findChild(Manual) or Manual(self._window)
        manual.show()
        manual.raise_()

    def _show_log(self) -> None:
        messages.log_path().parent.mkdir(parents=True, exist_ok=True)
        QDesktopServices.openUrl(QUrl.fromLocalFile(messages.log_path().parent))
