"""Following a recording in the window, and leaving in the middle of work."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from aeinspect.assess.alarms import Alarm, AlarmKind
from aeinspect.simulate import dta
from aeinspect.simulate.scenario import Period, Scenario, ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.store.container import Container
from aeinspect.ui import messages
from aeinspect.ui.layouts import PANELS
from aeinspect.ui.manual import Manual
from aeinspect.workflow.assess.monitoring import Monitor
from aeinspect.workflow.classifying import classify
from aeinspect.workflow.labelling import RUNNING_WINDOWS, remove_windows
from aeinspect.workflow.labels import WINDOWS, predicted
from aeinspect.workflow.locating import EVENTS, current_events
from aeinspect.workflow.models import MODELS, copy_model
from aeinspect.workflow.project import Project
from tests.ui.driver import Driver, cells


def test_a_growing_file_is_followed_classified_and_labelled_on_its_own_clock(ui, surveyed, tmp_path):
    simulation = Simulation(Scenario(ring_tank(20, 8), [Period(60, {"corrosion": 1.0})], rates={}, seed=3))
    with Project.create(tmp_path / "live.h5") as project:
        copy_model(project, surveyed, "auto")
    ui.open(tmp_path / "live.h5")
    ui.menu(ui.window, "File", "Follow live")
    ui.dialog().path.field.setText(str(tmp_path / "growing.DTA"))
    ui.click(ui.dialog(), "Start")
    live = ui.panel("Live")
    with (tmp_path / "growing.DTA").open("wb", buffering=0) as file:
        file.write(dta.header(simulation))
        for start_s in (0, 20, 40):
            block = simulation.block(*np.searchsorted(simulation.hits["time_s"], [start_s, start_s + 20]))
            expected = len(ui.state.hits) + len(block.hits)
            file.write(dta.encode(block))
            ui.until(lambda expected=expected: len(ui.state.hits) == expected)
            ui.until(lambda start_s=start_s: (ui.session.live.feed.now_s() or 0) > start_s + 15)
            if start_s == 0:
                ui.keys("6")
                ui.session.show_time((0, 5))
            elif start_s == 20:
                assert live.class_buttons[5].isChecked()
                ui.click(live.class_buttons[5])
    assert ui.panel("Hit rate").plot.viewRange()[0] == [0, 5]
    (window,) = ui.state.get(WINDOWS)
    assert (window.hit_class, window.start_s, window.end_s) == (
        5,
        pytest.approx(20, abs=5),
        pytest.approx(40, abs=5),
    )
    ui.until(lambda: not ui.session.live.unclassified and ui.session.live.monitor)
    assert "Not yet" in live.pack_up.text()
    ui.keys("2")
    ui.click(live, "Stop")
    assert ui.session.live is None and not ui.state.get(RUNNING_WINDOWS) and len(ui.state.get(WINDOWS)) == 2
    as_they_came = predicted(ui.state)
    classify(ui.session.project, ui.state.get(MODELS)[0])
    assert np.array_equal(predicted(ui.session.project.state), as_they_came)


def test_the_simulator_is_replayed_with_the_map_filling_in(ui):
    ui.click(ui.window.start_page, "Follow live")
    dialog = ui.dialog()
    ui.choose(dialog.source, "Replay the simulator")
    ui.choose(dialog.speed, "100")
    ui.click(dialog, "Start", wait=False)
    ui.until(lambda: ui.session and ui.session.live)
    ui.until(lambda: ui.panel("Live").status.text().startswith("Now: "))
    leak = Alarm(AlarmKind.LEAK, (), "Hits are being classed as leak.")
    ui.session.live._take(Monitor((), (leak,), 0, 0, False, ""))
    ui.until(lambda: ui.session.live is None)
    ui.settle()
    assert "A leak was suspected" in ui.panel("Live").alarm.text()
    assert leak.sentence in [row[1] for row in cells(ui.panel("Alarms").table)]
    assert not ui.state.get(EVENTS).provisional and len(current_events(ui.state)) > 100
    assert len(ui.panel("Map").maps[False].points.x) == len(current_events(ui.state))
    assert len(ui.panel("Channel health").tiles) == 8


@pytest.mark.parametrize("leave", ["Close project", "Quit"])
def test_leaving_in_the_middle_of_a_job_keeps_the_last_edit(opened, survey, leave):
    ui, wizard = opened, opened.panel("Train a model")
    ui.choose(wizard.page.method, "BES-SVM")
    ui.click(wizard.forward, wait=False)
    ui.until(lambda: ui.session.background.jobs[0].fraction > 0)
    ui.session.edit(remove_windows, ui.state.get(WINDOWS)[1:])
    ui.window.close() if leave == "Quit" else ui.menu(ui.window, "File", leave)
    with Project(survey) as project:
        assert (
            not project.read_only_reason
            and len(project.state.get(WINDOWS)) == len(project.state.get(MODELS)) == 1
        )


def test_cancel_stops_a_study_and_a_finished_one_is_shown(opened):
    ui, studies = opened, opened.panel("Compare methods")
    ui.click(studies, "Run", wait=False)
    ui.click(ui.window.statusBar(), "Cancel")
    assert not cells(studies.table)
    ui.choose(studies.kind, "The CRF")
    ui.choose(studies.size_choice, "Quick")
    ui.click(studies, "Run")
    assert len(cells(studies.table)) == 4
    ui.choose(studies.part, "Curves")
    assert len(studies.plot.curves) >= 4


def test_the_windows_own_thread_never_waits_for_the_file(ui, survey, monkeypatch):
    threads = set()
    for name in ("read", "write", "close"):
        method = getattr(Container, name)

        def noting(*arguments, original=method):
            threads.add(threading.current_thread())
            return original(*arguments)

        monkeypatch.setattr(Container, name, noting)
    ui.open(survey)
    ui.session.select([4000])
    for title in PANELS:
        ui.panel(title)
    ui.type(ui.panel("Tank").name, "T-101")
    ui.menu(ui.window, "File", "Close project")
    assert threads and threading.main_thread() not in threads


def test_theme_and_layout_are_remembered(opened, survey):
    ui = opened
    workspace = ui.window.page.workspace
    first_width = workspace.docks["Waveform"].width()
    workspace.resizeDocks([workspace.docks["Waveform"]], [first_width + 100], Qt.Orientation.Horizontal)
    ui.menu(ui.window, "View", "Dark theme")
    wider = workspace.docks["Waveform"].width()
    assert wider > first_width + 30
    assert ui.panel("Scatter").plot.look.paper == "#14181d"
    ui.window.close()
    again = Driver()
    again.open(survey)
    assert again.window.page.workspace.docks["Waveform"].width() == pytest.approx(wider, abs=10)
    assert QApplication.palette().base().color().name() == "#14181d"
    again.close()


def test_an_unexpected_error_is_logged_and_the_project_stays_whole(opened, survey):
    def faulty(project):
        with project.transaction("Half done") as change:
            change.set(WINDOWS, ())
            raise ZeroDivisionError("deep inside")

    opened.session.edit(faulty)
    opened.settle()
    assert (
        "Your project is whole" in opened.messages()[0] and "deep inside" in messages.log_path().read_text()
    )
    with Project(survey, read_only=True) as project:
        assert project.state.get(WINDOWS) == opened.state.get(WINDOWS) != ()


def test_f1_opens_every_page_of_the_manual(ui):
    ui.keys("F1")
    manual = ui.window.findChild(Manual)
    for number in range(len(manual.pages)):
        manual.contents.setCurrentRow(number)
        assert len(manual.page.toPlainText()) > 300
