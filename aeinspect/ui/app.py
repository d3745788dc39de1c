"""Starting the window."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from aeinspect.survey.errors import InputError
from aeinspect.ui import messages, settings
from aeinspect.ui.main_window import MainWindow
from aeinspect.ui.theme import THEMES, apply_theme, icon

_COLLECT_EVERY_MS = 1000
_COLLECTIONS_A_FULL_ONE = 60


def application() -> QApplication:
    if isinstance(running := QApplication.instance(), QApplication):
        made = running
    else:
        made = QApplication(["aeinspect"])
    made.setApplicationName("aeinspect")
    made.setStyle("Fusion")
    made.setWindowIcon(icon("aeinspect"))
    theme = settings.recall("theme")
    apply_theme(made, theme if theme in THEMES else THEMES[0])
    return made


def share_interpreter(window: MainWindow) -> None:
    """Keep the window quick and safe while other threads run Python."""
    # Painting gives up the GIL many times a frame, and each time waits this long to get it back.
    sys.setswitchinterval(0.0005)
    # A collection on a worker thread would destroy widgets there, which Qt does not survive.
    gc.disable()
    ticks = iter(range(1, sys.maxsize))

    def collect() -> None:
        # Until the warm-up has frozen what it loads, a collection would only slow it down.
        if gc.get_freeze_count():
            gc.collect(1 if next(ticks) % _COLLECTIONS_A_FULL_ONE or window.is_live else 2)

    timer = QTimer(window, interval=_COLLECT_EVERY_MS)
    timer.timeout.connect(collect)
    timer.start()


def run_window(paths: Sequence[Path] = (), demo: bool = False) -> None:
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise InputError(
            "the window needs a display, and there is none. `aeinspect --help` lists the commands."
        )
    app = application()
    window = MainWindow()
    sys.excepthook = lambda _, error, __: messages.show_error(window, error)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    share_interpreter(window)
    window.show() if settings.recall("geometry") else window.showMaximized()
    QTimer.singleShot(0, window.opening.open_demo if demo else lambda: window.opening.open_paths(paths))
    app.exec()
