import gc
import shutil
import sys

import pytest
from PySide6.QtCore import QSettings

from aeinspect.ui import messages
from aeinspect.ui.widgets import files
from tests.ui.driver import Driver


@pytest.fixture
def answers(monkeypatch):
    """What the next file dialogs will be given."""
    queue = []
    monkeypatch.setattr(files, "_ask", lambda *_: [queue.pop(0)])
    return queue


@pytest.fixture
def ui(qtbot, tmp_path, monkeypatch):
    """The window, which must end with no message that the test has not read."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(messages, "log_path", lambda: tmp_path / "log" / "aeinspect.log")
    gc.disable()
    driver = Driver()
    monkeypatch.setattr(sys, "excepthook", lambda _, error, __: messages.show_error(driver.window, error))
    yield driver
    unread = driver.messages()
    driver.close()
    gc.collect()
    gc.enable()
    assert not unread


@pytest.fixture
def survey(surveyed, tmp_path):
    return shutil.copy(surveyed, tmp_path / "survey.h5")


@pytest.fixture
def opened(ui, survey):
    """The window on a copy of the simulated demo, located and classified."""
    ui.open(survey)
    assert not ui.session.project.read_only_reason
    return ui
