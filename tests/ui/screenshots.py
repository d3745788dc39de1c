"""Remake the manual's pictures from the simulated demo: python -m tests.ui.screenshots"""

import os
import tempfile

from PySide6.QtCore import QSettings

from aeinspect.survey.bundled import MANUAL
from aeinspect.ui.app import share_interpreter
from aeinspect.workflow.assess.findings import clusters
from aeinspect.workflow.locating import current_events
from aeinspect.workflow.recordings import timeline_span_s
from tests.ui.driver import Driver


def save(ui, name):
    ui.window.statusBar().clearMessage()
    ui.settle()
    assert not ui.messages()
    picture = ui.window.grab().toImage()
    picture.save(str(MANUAL / "images" / f"{name}.png"), quality=0)


def walk_through(ui):
    ui.click(ui.window.start_page, "Demo")
    ui.session.show_time((0, 420))
    ui.session.select([600])
    save(ui, "label")
    ui.session.show_time(None)
    ui.panel("Tank")
    save(ui, "set-up")
    wizard = ui.panel("Train a model")
    ui.click(wizard.forward)
    save(ui, "train")
    ui.click(wizard.forward)
    ui.panel("Floor")
    ui.session.select(current_events(ui.state).hits_of(clusters(ui.state)[0].event_rows[0])[:1])
    save(ui, "floor")
    ui.panel("Report")
    save(ui, "report")

    ui.menu(ui.window, "File", "Follow live")
    ui.choose(ui.dialog().source, "Replay the simulator")
    ui.choose(ui.dialog().speed, "20")
    ui.click(ui.dialog(), "Start", wait=False)
    for moment_s, key in ((120, "4"), (180, "4"), (270, "6")):
        ui.until(lambda moment_s=moment_s: ui.session.live and timeline_span_s(ui.state)[1] > moment_s)
        ui.keys(key)
    ui.until(lambda: timeline_span_s(ui.state)[1] > 300)
    ui.choose(ui.panel("Live").speed, "1")
    save(ui, "monitor")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    (MANUAL / "images").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as settings:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
        driver = Driver()
        share_interpreter(driver.window)
        try:
            walk_through(driver)
        finally:
            driver.close()
