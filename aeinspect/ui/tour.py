"""Opening a project in the window and visiting every panel, for the self-test."""

import sys
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QMessageBox

from aeinspect.survey.errors import InputError
from aeinspect.ui.app import application, share_interpreter
from aeinspect.ui.layouts import PANELS
from aeinspect.ui.main_window import MainWindow

_QUIET_ROUNDS = 5


def settle(window: MainWindow, timeout_s: float = 300.0) -> None:
    """Run the window until it has nothing left to work out."""
    deadline, quiet = time.monotonic() + timeout_s, 0
    while quiet < _QUIET_ROUNDS:
        loop = QEventLoop()
        QTimer.singleShot(2, loop.quit)
        loop.exec()
        quiet = quiet + 1 if window.is_idle else 0
        if time.monotonic() > deadline:
            raise TimeoutError("The window did not finish its work.")


def visit_every_panel(project: Path) -> None:
    """With settings of its own beside the project, so that the user's are left alone."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(project.parent))
    application()
    window, faults = MainWindow(), []
    sys.excepthook, usual_hook = (lambda _, error, __: faults.append(error)), sys.excepthook
    share_interpreter(window)
    try:
        window.show()
        window.opening.open_project(project)
        settle(window)
        for title in PANELS if window.page else ():
            assert window.page is not None
            window.page.show_panel(title)
            settle(window)
        window.menus.show_manual()
        if window.windowIcon().pixmap(32).isNull():
            faults.append(InputError("The window's icon cannot be drawn."))
        faults += [
            InputError(f"{box.text()}\n{box.detailedText()}") for box in window.findChildren(QMessageBox)
        ]
    finally:
        window.close()
        sys.excepthook = usual_hook
    if faults:
        raise faults[0]
