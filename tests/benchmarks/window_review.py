"""An analyst's session on one project, timed: python -m tests.benchmarks.window_review PROJECT"""

import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt

from tests.benchmarks.window_timing import TimedDriver, report
from tests.ui.driver import pause


def review(ui, path):
    def is_drawn():
        page = ui.window.page
        return (
            page
            and page.workspace.docks["Timeline"].panel.timeline.lanes.points
            and ui.session.background.is_idle
        )

    report(start=ui.started_s, open=ui.seconds(lambda: ui.window.opening.open_project(path), is_drawn))
    ui.settle()

    from aeinspect.survey.windows import Window
    from aeinspect.workflow.filtering import change_filter
    from aeinspect.workflow.labelling import add_windows, label_hits
    from aeinspect.workflow.project import Project

    session, hits, table = ui.session, ui.state.hits, ui.panel("Hits").table
    edit, end_s = session.edit, float(hits["time_s"].max())
    windows = [Window(0, end_s * share, end_s * (share + 0.01), 5) for share in (0.5, 0.6, 0.7, 0.8, 0.9)]
    with_waveform = (hits["waveform"] >= 0).nonzero()[0]
    picks = (with_waveform if len(with_waveform) else range(len(hits)))[:: max(1, len(with_waveform) // 5)][
        :5
    ]
    sort = table.horizontalHeader().setSortIndicator
    edits = {
        "filter": [partial(edit, change_filter, amplitude_db=(33 + step, None)) for step in range(5)],
        "undo": [partial(edit, Project.undo)] * 5,
        "label a window": [partial(edit, add_windows, [window]) for window in windows],
        "label 1,000 hits": [
            partial(edit, label_hits, 1000 * step + hits["channel"][:1000].argsort(), 1) for step in range(5)
        ],
        "sort": [partial(sort, column, Qt.SortOrder.DescendingOrder) for column in (5, 6, 7, 8, 9)],
        "select a hit and see its waveform": [partial(session.select, [row]) for row in picks],
    }
    report(edits={name: ui.median_seconds(acts) for name, acts in edits.items()})
    session.select(())
    plots = {"Timeline": lambda p: p.timeline.lanes, "Floor": lambda p: p.maps[True]}
    frames = {
        title: ui.frames_a_second(plots.get(title, lambda p: p.plot)(ui.panel(title)))
        for title in ("Timeline", "Scatter", "Against time", "Hit rate", "Cumulative count", "Floor")
    }
    slide = ui.panel("Floor").slider.view_dragged.emit
    frames["Floor's time slider"] = 1 / ui.median_seconds(
        [partial(slide, 0, end_s * (0.5 + step / 50)) for step in range(15)]
    )
    report(frames=frames)
    edit(add_windows, [Window(0, 0, 1, 5)])
    report(
        pages={
            title: ui.seconds(partial(ui.window.page.show_panel, title))
            for title in ("Clusters", "Summary", "Report")
        }
    )
    report(memory=ui.peak_mb)

    wizard = ui.panel("Train a model")
    cancels = []
    for after_s in (0.3, 1.5, 3.0):
        wizard.go_forward()
        pause(after_s)
        cancels.append(ui.seconds(session.background.cancel, lambda: not session.background.jobs))
        wizard.go_back()
        ui.settle()
    report(cancel=max(cancels), messages=ui.messages())
    for _ in session.project.undo_stack[:]:
        edit(Project.undo)


if __name__ == "__main__":
    driver = TimedDriver()
    try:
        review(driver, Path(sys.argv[1]))
    finally:
        driver.close()
