"""One hit parameter against another, or against time."""

import numpy as np

from aeinspect.plots.groups import Groups
from aeinspect.plots.points import Points
from aeinspect.plots.scatter import ScatterPlot
from aeinspect.survey.arrays import Array
from aeinspect.survey.hits import QUANTITIES, quantity
from aeinspect.ui.band_peaks import BAND_PEAKS, band_peaks
from aeinspect.ui.panel import NO_HITS, Panel
from aeinspect.ui.panels.picking import lasso_button, link_selection
from aeinspect.ui.session import Session
from aeinspect.ui.view import GROUP_TOPICS, Shift, View
from aeinspect.ui.widgets.build import Choice, column, row
from aeinspect.workflow.features import BAND_FILTER
from aeinspect.workflow.recordings import timeline_s
from aeinspect.workflow.state import State

_PREFERRED_X = ("peak_frequency_hz", "average_frequency_hz", "centroid_frequency_hz", "duration_s", "counts")


def _shown_values(state: State, name: str) -> tuple[Array, str]:
    if name == "time_s":
        return timeline_s(state), quantity(name).heading
    filtered, shown = band_peaks(state).get(name), quantity(name)
    values = state.hits[name] if filtered is None else filtered
    return values * np.float32(shown.scale), shown.heading + ", filtered" * (filtered is not None)


class ScatterPanel(Panel):
    """Amplitude against peak frequency, until others are chosen."""

    topics = (*GROUP_TOPICS, BAND_FILTER, BAND_PEAKS, Shift.DIMMING)
    against_time = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = self.adopt(ScatterPlot(), "hits")
        self.y_choice, self.x_choice = (Choice({}, self._change_axes) for _ in "yx")
        self._x_was_chosen = False
        link_selection(self.plot, self)
        if self.against_time:
            self.share_time(self.plot)
            self.x_choice.hide()
        for choice in (self.y_choice, self.x_choice):
            choice.setMinimumWidth(70)
        against = "against time" if self.against_time else "against"
        tools = row(self.y_choice, against, self.x_choice, None, lasso_button(self.plot))
        self.setLayout(column(tools, self.plot, margin=3))

    def _change_axes(self, _: str) -> None:
        self._x_was_chosen, self.plot.is_moved = True, False
        self.refresh()

    def refresh(self) -> None:
        hits = self.session.state.hits
        names = [name for name in dict.fromkeys([*QUANTITIES, *hits.columns]) if name in hits]
        titles = {name: quantity(name).title for name in names if hits[name].dtype == np.float32}
        for choice in (self.y_choice, self.x_choice):
            choice.offer(titles | {"channel": "Channel"})
        if not self._x_was_chosen:
            self.y_choice.show_value("amplitude_db")
            self.x_choice.show_value(next((name for name in _PREFERRED_X if name in hits), "channel"))
        x_name, y_name = "time_s" if self.against_time else self.x_choice.value, self.y_choice.value

        def build(view: View) -> tuple[Points, Groups, str, str]:
            (x, x_title), (y, y_title) = _shown_values(view.state, x_name), _shown_values(view.state, y_name)
            return Points(x, y, *view.groups.layered(view.selection)), view.groups, x_title, y_title

        self.compute(build, lambda built: self._show(*built))

    def _show(self, points: Points, groups: Groups, x_title: str, y_title: str) -> None:
        nothing = "No hit that passes the filter has both of these values." if len(points.x) else NO_HITS
        self.plot.set_message(nothing if points.box is None else "")
        self.plot.set_titles(x_title, y_title)
        self.plot.set_legend(groups.legend)
        self.plot.show_points(points)


class TimeScatterPanel(ScatterPanel):
    against_time = True
