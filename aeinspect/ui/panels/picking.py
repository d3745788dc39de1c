"""Selecting hits in a plot by a click or a lasso."""

from PySide6.QtWidgets import QToolButton

from aeinspect.plots.points import Points
from aeinspect.plots.scatter import ScatterPlot
from aeinspect.survey.arrays import Floats
from aeinspect.ui.panel import Panel
from aeinspect.ui.view import Shift
from aeinspect.ui.widgets.build import toggle


def link_selection(plot: ScatterPlot, panel: Panel) -> None:
    """For a plot whose points are the hits, row for row."""
    session = panel.session
    plot.ring(session.view.current_hit)
    session.changed.connect(
        lambda topics: plot.ring(session.view.current_hit) if Shift.CURRENT_HIT in topics else None
    )

    def lassoed(points: Points, corners: Floats, adding: bool) -> None:
        session.select_computed(lambda _: points.inside(corners), adding)

    plot.picked.connect(lambda hit, adding: session.select(() if hit is None else [hit], adding))
    plot.lassoed.connect(lassoed)


def lasso_button(*plots: ScatterPlot) -> QToolButton:
    def switch(on: bool) -> None:
        for plot in plots:
            plot.lasso_on = on

    return toggle("Lasso", switch, "Drag round points to select them. Holding Shift does the same.")
