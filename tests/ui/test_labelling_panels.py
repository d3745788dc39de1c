"""The timeline, the tables and the filter bar, which one selection links."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit

from aeinspect.workflow.features import BAND_FILTER
from aeinspect.workflow.filtering import visible
from aeinspect.workflow.labels import CLASSES, WINDOWS, labels
from aeinspect.workflow.project import Project
from tests.ui.driver import cells

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def late_windows(ui):
    return [(window.start_s, window.end_s) for window in ui.state.get(WINDOWS) if window.start_s > 900]


def about(*spans):
    return [pytest.approx(span, abs=3) for span in spans]


def test_a_window_is_drawn_resized_moved_typed_split_merged_and_undone(opened):
    ui, lanes = opened, opened.panel("Timeline").timeline.lanes
    ui.keys("6")
    ui.drag(lanes, (1000, -2), (1200, -2))
    assert late_windows(ui) == about((1000, 1200)) and ui.state.get(WINDOWS)[-1].hit_class == 5
    ui.drag(lanes, (1197, -2), (1300, -2))
    assert late_windows(ui) == about((1000, 1300))
    ui.drag(lanes, (1100, -2), (1200, -2))
    assert late_windows(ui) == about((1100, 1400))

    windows = ui.panel("Windows")
    last = len(ui.state.get(WINDOWS)) - 1
    for column, text in ((1, "09:20:00"), (2, "1400,5"), (4, "2-3, 7"), (5, "shower")):
        ui.edit_cell(windows.table, last, column, text)
    window, hits = ui.state.get(WINDOWS)[-1], ui.state.hits
    assert (window.start_s, window.end_s, window.channels, window.note) == (1200, 1400.5, (2, 3, 7), "shower")
    inside = (hits["time_s"] >= 1200) & (hits["time_s"] < 1400.5) & np.isin(hits["channel"], [2, 3, 7])
    assert np.array_equal((labels(ui.state) == 5) & (hits["time_s"] > 900), inside)
    ui.edit_cell(windows.table, last, 2, "5")
    assert ui.messages() == ["A window must end after it starts."]

    ui.click_cell(windows.table, last)
    assert np.array_equal(ui.session.view.selection, np.flatnonzero(inside))
    ui.menu(windows, "Change", "Split")
    ui.type(ui.dialog().findChild(QLineEdit), "1250")
    assert late_windows(ui) == [(1200, 1250), (1250, 1400.5)]
    ui.click_cell(windows.table, last)
    ui.click_cell(windows.table, last + 1, modifier=CONTROL)
    ui.menu(windows, "Change", "Merge")
    assert late_windows(ui) == [(1200, 1400.5)]
    ui.keys("Ctrl+Z")
    with Project(ui.session.project.path, read_only=True) as on_disk:
        assert on_disk.state.get(WINDOWS) == ui.state.get(WINDOWS) and len(late_windows(ui)) == 2
    ui.keys("Ctrl+Y")
    assert late_windows(ui) == [(1200, 1400.5)]


def test_a_lasso_selects_everywhere_and_labels_over_the_windows(opened):
    ui, plot = opened, opened.panel("Scatter").plot
    ui.drag(plot, (30, 60), (60, 60), (60, 80), (30, 80), modifier=SHIFT)
    khz, amplitude = ui.state.hits["peak_frequency_hz"] / 1e3, ui.state.hits["amplitude_db"]
    selection = ui.session.view.selection
    assert set(np.flatnonzero((khz > 31) & (khz < 59) & (amplitude > 61) & (amplitude < 79))) <= set(
        selection
    )
    assert (amplitude[selection] > 59).all() and (khz[selection] < 61).all() and len(selection) > 50
    assert ui.panel("Waveform").shown_hit == selection[0]
    before = labels(ui.state)
    ui.keys("Ctrl+2")
    assert (labels(ui.state)[selection] == 1).all()
    ui.menu(ui.window, "Edit", "Selected hits", "Label the selected", "Back to the window")
    assert np.array_equal(labels(ui.state), before)


def test_the_hit_table_sorts_and_the_filter_narrows_it(opened):
    ui, table = opened, opened.panel("Hits").table
    column, amplitude = table.cells.headings.index("Amplitude (dB)"), ui.state.hits["amplitude_db"]
    table.horizontalHeader().setSortIndicator(column, Qt.SortOrder.DescendingOrder)
    ui.settle()
    ui.click_cell(table, 0)
    assert amplitude[ui.session.view.current_hit] == amplitude.max()
    bar = ui.window.page.filter_bar
    ui.type(bar.limits["amplitude_db"][0], "70")
    assert [float(row[column]) for row in cells(table)] == pytest.approx(
        np.sort(amplitude[amplitude >= 70])[::-1], abs=0.06
    )
    ui.type(bar.limits["amplitude_db"][1], "seventy")
    assert ui.messages() == ['Amplitude (dB): "seventy" is not a number.']
    ui.click(bar, "Clear")
    ui.menu(bar, "Classes", "Show findings only")
    assert 0 < table.cells.row_count == visible(ui.state).sum() < len(amplitude)


def test_a_band_stop_empties_that_band_of_the_scatter_plot(opened):
    ui, plot = opened, opened.panel("Scatter").plot
    assert ((plot.points.x > 42) & (plot.points.x < 48)).sum() > 500
    ui.click(ui.window.page.filter_bar, "Bands…")
    for field, text in zip(ui.dialog().findChildren(QLineEdit)[2:4], ("40", "50"), strict=True):
        ui.type(field, text, enter=False)
    ui.click(ui.dialog(), "Apply")
    assert ui.state.get(BAND_FILTER).stops_hz == ((40e3, 50e3),)
    assert ((plot.points.x > 42) & (plot.points.x < 48)).sum() < 5


def test_a_class_is_added_and_a_proposed_window_accepted_as_it(opened):
    ui = opened
    ui.click(ui.panel("Classes"), "Add…")
    ui.choose(ui.dialog().findChild(QComboBox), "Noise")
    ui.type(ui.dialog().findChild(QLineEdit), "pump")
    assert (ui.state.get(CLASSES)[-1].name, ui.state.get(CLASSES)[-1].meaning) == ("pump", "noise")
    proposed = ui.panel("Proposed")
    before = cells(proposed.table)
    ui.menu(proposed, "Accept as", "pump")
    (accepted,) = (window for window in ui.state.get(WINDOWS) if window.hit_class == 9)
    assert accepted.start_s == pytest.approx(float(before[0][0]), abs=0.1)
    ui.click(proposed, "Reject")
    assert cells(proposed.table) == before[2:]


def test_panning_one_time_plot_pans_the_others_and_a_key_shows_all_again(opened):
    ui, timeline = opened, opened.panel("Timeline")
    whole = timeline.timeline.lanes.viewRange()[0]
    ui.click(timeline, "Pan")
    ui.drag(timeline.timeline.lanes, (1500, -2), (1000, -2))
    for plot in (timeline.timeline.rate, ui.panel("Against time").plot):
        assert plot.viewRange()[0] == pytest.approx(np.add(whole, 500), abs=5)
    ui.keys("N")
    assert timeline.timeline.rate.viewRange()[0] == pytest.approx(whole)


def test_groups_are_found_and_selected(opened):
    groups = opened.panel("Groups")
    opened.click(groups, "Find groups")
    opened.choose(groups.group, "Group 2")
    assert np.array_equal(opened.session.view.selection, groups.grouping.groups[1].rows)
