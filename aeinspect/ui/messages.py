"""Telling the user that something went wrong, or how it went."""

import logging
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from aeinspect.survey.errors import InputError, describe
from aeinspect.survey.version import VERSION

_MOST_LINES = 14


def log_path() -> Path:
    return platformdirs.user_log_path("aeinspect", appauthor=False) / "aeinspect.log"


def _log(error: BaseException) -> str:
    try:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), maxBytes=1 << 20, backupCount=1, encoding="utf-8")
    except OSError as failure:
        return f"No log could be written ({describe(failure)})."
    handler.setFormatter(logging.Formatter(f"%(asctime)s aeinspect {VERSION}"))
    handler.emit(logging.makeLogRecord({"exc_info": (type(error), error, error.__traceback__)}))
    handler.close()
    return f"The details are in {log_path()}."


def tell(
    parent: QWidget, title: str, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Information
) -> QMessageBox:
    """Shown without waiting. The same text is not shown twice at once."""
    lines = text.split("\n")
    shown = "\n".join([*lines[:_MOST_LINES], "…"]) if len(lines) > _MOST_LINES else text
    for box in parent.findChildren(QMessageBox):
        if box.isVisible() and box.text() == shown:
            return box
    box = QMessageBox(icon, title, shown, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if shown != text:
        box.setDetailedText(text)
    box.open()
    return box


def show_error(parent: QWidget, error: BaseException) -> None:
    if isinstance(error, InputError | OSError):
        tell(parent, "That could not be done", describe(error), QMessageBox.Icon.Warning)
        return
    # A fault in drawing recurs with every live update, and must not keep the user from the recording.
    place = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)][-1:]
    shown = parent.property("faults") or []
    if str(place) in shown:
        return
    parent.setProperty("faults", [*shown, str(place)])
    text = f"aeinspect met a fault of its own and stopped that step. Your project is whole.\n\n{_log(error)}"
    box = tell(parent, "Unexpected error", text, QMessageBox.Icon.Critical)
    box.setDetailedText("".join(traceback.format_exception(error)))
