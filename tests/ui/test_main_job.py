"""From a recording to a saved classifier and a classified survey, and back into the project."""

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from aeinspect.simulate.dta import write_dta
from aeinspect.simulate.scenario import Period, Scenario, ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.ui.layouts import PANELS
from aeinspect.workflow.labels import CLASSES, WINDOWS, predicted
from aeinspect.workflow.models import MODELS
from tests.ui.driver import LEFT, PLAIN, cells

KINDS = ("corrosion", "impact", "vibration")


def drop(ui, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    ui.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
    ui.settle()


def import_into(ui, project):
    dialog = ui.dialog()
    dialog.project.field.setText(str(project))
    ui.click(dialog, "Import")
    return ui.messages()


def draw_window(ui, kind, start_s, end_s):
    timeline = ui.panel("Timeline")
    ui.choose(timeline.class_choice, kind)
    ui.drag(timeline.timeline.lanes, (start_s, 0), (end_s, 0))


def train(ui, method, advanced=False):
    wizard = ui.panel("Train a model")
    ui.choose(wizard.page.method, method)
    if advanced:
        ui.click(wizard, "Advanced")
    while wizard.forward.text() != "Save":
        ui.click(wizard.forward)
    return wizard


def test_from_a_recording_to_a_reopened_project_with_its_model_and_predictions(ui, answers, tmp_path):
    periods = [Period(20, {kind: 0.9}, label=kind) for kind in KINDS * 2] + [
        Period(30, dict.fromkeys(KINDS, 0.3))
    ]
    simulation = Simulation(Scenario(ring_tank(10, 4), periods, rates={}, seed=5))
    write_dta(tmp_path / "罐 #1.DTA", simulation)

    answers.append(tmp_path / "罐 #1.DTA")
    ui.click(ui.window.start_page, "Open recording")
    assert f"{len(simulation.hits):,} hits" in import_into(ui, tmp_path / "survey")[0]
    for start_s, end_s, kind in simulation.scenario.windows():
        draw_window(ui, kind, start_s + 1.5, end_s - 0.5)
    names = [each.name for each in ui.state.get(CLASSES)]
    drawn = [
        (round(w.start_s - 1.5), round(w.end_s + 0.5), names[w.hit_class]) for w in ui.state.get(WINDOWS)
    ]
    assert drawn == list(simulation.scenario.windows())

    wizard = train(ui, "BES-SVM", advanced=True)
    assert len(wizard.pages[3].plot.curves[0].y) == 30
    assert [row[0] for row in cells(wizard.page.view.confusion)] == ["corrosion", "vibration", "impact"]
    ui.click_cell(wizard.page.view.confusion, 0, 1)
    assert len(cells(ui.panel("Hits").table)) == int(cells(wizard.page.view.confusion)[0][1])
    ui.type(wizard.page.name, "first <b>&", enter=False)
    ui.click(wizard.forward)
    shown = predicted(ui.state).copy()
    later = ui.state.hits["time_s"] > 120
    assert np.mean(shown[later] == simulation.kind[later]) > 0.7

    ui.menu(ui.window, "File", "Close project")
    (tmp_path / "罐 #1.DTA").unlink()
    ui.window.start_page.recent.itemClicked.emit(ui.window.start_page.recent.item(0))
    ui.settle()
    assert ui.session.project.path == tmp_path / "survey.h5" and not ui.session.project.read_only_reason
    assert [model.name for model in ui.state.get(MODELS)] == ["first <b>&"]
    assert np.array_equal(predicted(ui.state), shown)
    ui.click(ui.panel("Models"), "Classify this survey")
    assert np.array_equal(predicted(ui.state), shown)


def test_a_real_recording_is_dropped_labelled_and_classified(ui, samples, tmp_path):
    drop(ui, samples / "vallen" / "bearing.pridb")
    assert "490 hits and 490 waveforms" in import_into(ui, tmp_path / "bearing.h5")[0]
    first_s, middle_s, last_s = np.quantile(ui.state.hits["time_s"], [0.02, 0.45, 0.98])
    draw_window(ui, "vibration", first_s, middle_s)
    draw_window(ui, "friction", (middle_s + last_s) / 2, last_s)
    ui.click(train(ui, "Automatic").forward)
    assert (predicted(ui.state) != -1).all()
    ui.click_cell(ui.panel("Hits").table, 3)
    waveform = ui.panel("Waveform")
    assert (waveform.shown_hit, len(waveform.signal.curves[0].y)) == (3, 5000)
    ui.click(waveform, "Modes")
    assert len(waveform.modes.curves) == 10


def test_every_panel_copes_with_the_real_listing_and_with_an_empty_project(ui, samples, answers, tmp_path):
    answers.append(tmp_path / "empty.h5")
    ui.menu(ui.window, "File", "New empty project")
    for title in PANELS:
        ui.panel(title)
    drop(ui, samples / "aewin-text" / "mistras-tank-sample-1.txt")
    assert "21,501 hits" in ui.messages()[0]
    for title in PANELS:
        ui.panel(title)
        needed = ui.window.page.layout().minimumSize()
        assert needed.width() <= 1366 and needed.height() <= 650, title
    assert len(cells(ui.panel("Channels").table)) == 18


def test_a_file_that_is_no_recording_gets_a_message_and_changes_nothing(ui, tmp_path):
    (tmp_path / "notes.DTA").write_text("Dear diary")
    drop(ui, tmp_path / "notes.DTA")
    (message,) = ui.messages()
    assert "notes.DTA" in message and "recording" in message
    assert ui.session is None and not list(tmp_path.glob("*.h5"))


def test_a_tables_columns_are_previewed_and_corrected(ui, tmp_path):
    (tmp_path / "hits.csv").write_text("Time,Sensor,Amplitude,Mystery\n1.5,1,40,100\n2.5,2,50,200\n")
    drop(ui, tmp_path / "hits.csv")
    dialog = ui.dialog()
    for line, title in enumerate(("Duration", "ms")):
        table = dialog.table
        ui.choose(table.cellWidget(line, 3), title)
        ui.until(lambda table=table: dialog.table is not table)
    import_into(ui, tmp_path / "table.h5")
    assert np.allclose(ui.state.hits["duration_s"], [0.1, 0.2])


def test_too_few_labels_stop_the_wizard_and_say_what_to_do(ui, samples, tmp_path):
    drop(ui, samples / "mistras-dta" / "210527-CH1-15.DTA")
    import_into(ui, tmp_path / "few.h5")
    wizard = ui.panel("Train a model")
    assert not wizard.forward.isEnabled() and "Label a quiet window" in wizard.page.problem.text()
