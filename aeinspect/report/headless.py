"""Qt without a display, for the commands."""

import os
import sys

from PySide6.QtWidgets import QApplication


def ensure_application() -> None:
    # Only Linux can lack a display, and on Windows the offscreen platform would find no fonts.
    if QApplication.instance() is None:
        if sys.platform == "linux":
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        QApplication(["aeinspect"])
