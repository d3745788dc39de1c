"""Setting up a tank, reading the floor, reviewing it and issuing the report."""

import shutil

import numpy as np
import pypdfium2
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QLineEdit

from aeinspect.workflow.assess.assessment import assessment
from aeinspect.workflow.assess.findings import clusters
from aeinspect.workflow.locating import current_events
from aeinspect.workflow.models import MODELS
from aeinspect.workflow.sensor_checks import SENSOR_CHECKS
from aeinspect.workflow.tank_setup import TANK
from tests.ui.driver import cells


def test_a_tank_is_set_up_from_nothing_and_an_impossible_speed_refused(ui, answers, tmp_path):
    answers.append(tmp_path / "new.h5")
    ui.menu(ui.window, "File", "New empty project")
    editor = ui.panel("Tank")
    ui.type(editor.width_m, "30")
    ui.type(editor.temperature, "30")
    ui.type(editor.ring_count, "8", enter=False)
    ui.click(editor, "Place the ring")
    ui.choose(editor.ring_role, "Guard")
    ui.click(editor, "Place the ring")
    tank = ui.state.get(TANK)
    assert tank.speed_m_per_s == pytest.approx(1509, abs=1)
    assert [(s.channel, s.role) for s in tank.sensors][7:9] == [(8, "floor"), (9, "guard")]
    ui.type(editor.speed, "1.48")
    assert "m/s" in ui.messages()[0] and float(editor.speed.text()) == pytest.approx(tank.speed_m_per_s)
    ui.type(editor.product.lineEdit(), "coal tar")
    assert 'No speed of sound is listed for "coal tar"' in editor._origin.text()

    drawing = ui.panel("Drawing")
    assert drawing.plot.floor_scene.grid is not None
    ui.drag(drawing.plot, (15, 0), (5, -5))
    moved = ui.state.get(TANK).sensors[2]
    assert (moved.x_m, moved.y_m) == pytest.approx((5, -5), abs=0.2)
    ui.edit_cell(ui.panel("Sensors").table, 2, 4, "120")
    assert ui.state.get(TANK).sensors[2].y_m == pytest.approx(-7.5)
    ui.edit_cell(ui.panel("Sensors").table, 2, 1, "1")
    assert "hannel 1" in ui.messages()[0]
    ui.click(ui.panel("Nozzles"), "Add a manway")
    assert [each.kind for each in ui.state.get(TANK).fittings] == ["manway"]


def test_frictions_false_cluster_goes_with_the_model_and_stale_events_are_located_again(opened):
    ui = opened
    classified = {row[0]: int(row[4]) for row in cells(ui.panel("Clusters").table)}
    sentence = assessment(ui.state).activity_sentence
    ui.click(ui.panel("Models"), "Remove predictions")
    patch, friction, other_patch = (int(row[4]) for row in cells(ui.panel("Clusters").table))
    assert classified.pop("C1") > 0.9 * patch and classified.pop("C2") > 0.9 * other_patch
    assert friction > 100 and not classified and "friction events removed there" in sentence
    assert "not classified" in ui.panel("Floor").notice.text()
    before = current_events(ui.state).x_m
    ui.type(ui.panel("Tank").speed, "1400")
    assert not np.array_equal(ui.panel("Floor").maps[True].points.x, before)
    assert np.array_equal(ui.panel("Floor").maps[True].points.x, current_events(ui.state).x_m)


def test_the_map_selects_events_and_shows_their_waveforms(opened):
    ui, floor = opened, opened.panel("Floor")
    events, first, plot = current_events(ui.state), clusters(ui.state)[0], floor.maps[False]
    ui.click(floor, "Lasso")
    ui.drag(plot, *((first.x_m + dx, first.y_m + dy) for dx, dy in ((-2, -2), (2, -2), (2, 2), (-2, 2))))
    assert set(first.event_rows) <= set(events.hit_event[ui.session.view.selection])
    ui.click_plot(plot, first.x_m, first.y_m)
    (event,) = set(events.hit_event[ui.session.view.selection])
    assert len(ui.panel("Event").plot.curves) == 3 * events.sensors[event]
    whole = floor.captions[False].text()
    floor.slider.view_dragged.emit(900, 1200)
    ui.choose(floor.style_choice, "Density")
    assert int(floor.captions[False].text().split()[2]) < int(whole.split()[2]) / 3
    assert np.nanmax(plot.floor_scene.grid.values) > 0


def test_a_profile_typed_in_gives_a_grade(opened):
    ui, grade = opened, opened.panel("Grade")
    assert "Not graded" in grade.grade.text()
    ui.menu(grade, "Grade limits", "Type")
    for field, text in zip(
        ui.dialog().findChildren(QLineEdit), ("Owner", "", "A, B, C", "10; 5000"), strict=False
    ):
        ui.type(field, text, enter=False)
    ui.click(ui.dialog(), "Save")
    assert "B" in grade.grade.text() and {row[1] for row in cells(grade.table)} == {"B"}


def test_pencil_breaks_are_marked_from_the_timelines_view(opened):
    ui, checks = opened, opened.panel("Sensor checks")
    before = ui.state.get(SENSOR_CHECKS).periods[0]
    ui.menu(checks, "Unmark", "Check before")
    assert "before" not in checks.summary.text()
    ui.session.show_time((before.start_s, before.end_s))
    ui.menu(checks, "Mark breaks", "Check before")
    ui.click(ui.dialog(), "Mark")
    assert before in ui.state.get(SENSOR_CHECKS).periods and len(cells(checks.table)) == 8


def test_review_by_keyboard_reaches_the_history_and_the_report(opened, answers, tmp_path):
    ui, review = opened, opened.panel("Review")
    assert "1 leak indication" in ui.panel("Summary").headline.text()
    ui.panel("Review")
    ui.keys("O")
    ui.type(review.note, "Made on purpose, 泄漏")
    ui.keys("A")
    decisions = [row[1] for row in cells(review.table)]
    assert decisions[0].startswith("overruled") and decisions[1].startswith("accepted")
    assert "leak indication" not in ui.panel("Summary").headline.text()
    assert "Made on purpose" in cells(ui.panel("History").table)[1][2]

    report = ui.panel("Report")
    ui.type(report.fields["client"], "<b>中石化</b> & Co")
    assert not report.page.pixmap().isNull()
    answers.append(tmp_path / "out.pdf")
    ui.click(report, "Save as PDF…")
    pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(tmp_path / "out.pdf")]
    assert len(pages) == len(report.report) and "<b>中石化</b>" in pages[0] and "泄漏" in "".join(pages)


def test_leaving_the_review_drops_only_the_selection_that_it_made_unasked(opened):
    ui = opened
    ui.panel("Review")
    assert len(ui.session.view.selection)
    ui.panel("Floor")
    assert not len(ui.session.view.selection)
    ui.panel("Review").table.selectRow(1)
    ui.panel("Floor")
    assert len(ui.session.view.selection)


def test_a_read_only_project_is_reviewed_reported_and_left_alone(ui, survey, answers, tmp_path):
    before = survey.read_bytes()
    ui.open(survey, read_only=True)
    ui.type(ui.window.page.filter_bar.limits["amplitude_db"][0], "35")
    ui.type(ui.panel("Report").fields["author"], "analyst")
    answers.append(tmp_path / "out.pdf")
    ui.click(ui.panel("Report"), "Save as PDF…")
    assert ui.panel("Review").item and not any(
        each.isEnabled() for each in ui.panel("Review").buttons.values()
    )
    assert (tmp_path / "out.pdf").stat().st_size > 10_000 and survey.read_bytes() == before


def test_another_survey_is_compared_and_lends_its_model_and_curve(opened, surveyed, answers, tmp_path):
    ui, other = opened, shutil.copy(surveyed, tmp_path / "earlier.h5")
    answers += [other] * 3
    comparison = ui.panel("Compare surveys")
    ui.click(comparison, "Choose the other survey…")
    assert "comparable" in comparison.check.text()
    assert np.nanmax(np.abs(comparison.maps[2].floor_scene.grid.values)) == 0
    models = ui.panel("Models")
    ui.click(models, "Rename…")
    ui.type(ui.dialog().findChild(QLineEdit), "mine")
    ui.click(models, "Delete")
    assert not ui.state.get(MODELS) and "not in this project" in models.status.text()
    ui.click(models, "From another project…")
    ui.click(ui.dialog(), "Copy")
    ui.type(models.view.limit, "0")
    assert ui.state.get(MODELS)[0].corrosion_lost == 0 and "out of date" in models.status.text()
    cumulative = ui.panel("Cumulative count")
    ui.menu(cumulative, "Reference run", "From a project")
    own, reference = cumulative.plot.curves
    assert own.y[-1] == reference.y[-1] > 0


def test_a_plot_is_saved_as_png_or_svg_and_copied(opened, tmp_path):
    ui, floor = opened, opened.panel("Floor")
    plot = floor.maps[True]
    for suffix in ("png", "svg"):
        plot.save_image(tmp_path / f"map.{suffix}")
        image = QImage(str(tmp_path / f"map.{suffix}"))
        colours = {
            image.pixelColor(x, y).name()
            for x in range(0, image.width(), 3)
            for y in range(0, image.height(), 3)
        }
        assert {"#d55e00", "#e69f00"} <= colours
    assert "Simulated" in (tmp_path / "map.svg").read_text()
    plot.menu_requested.emit(plot.pos())
    menu = QApplication.activePopupWidget()
    next(action for action in menu.actions() if action.text().startswith("Copy")).trigger()
    menu.close()
    ui.settle()
    assert QApplication.clipboard().image().size() == plot.viewport().size() * 2
    QApplication.clipboard().clear()
