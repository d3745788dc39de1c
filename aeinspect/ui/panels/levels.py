"""RMS and average signal levels, parametric inputs and self-test records, against time."""

from aeinspect.plots.curves import Curve, CurvePlot
from aeinspect.plots.style import series_colour
from aeinspect.survey.hits import quantity
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift, View
from aeinspect.ui.widgets.build import Choice, column, row
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.series import SeriesKey, SeriesTrace, series_titles, series_traces


class LevelsPanel(Panel):
    topics = (RECORDINGS, Shift.THEME)
    live_interval_s = 5.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = self.adopt(CurvePlot("Time (s)"), "levels")
        self.share_time(self.plot)
        self.plot.setMouseEnabled(y=False)
        self.choice = Choice({}, lambda _: self.refresh())
        self.setLayout(column(row(self.choice, None), (self.plot, 1), margin=3))

    def refresh(self) -> None:
        project, chosen = self.session.project, self.choice.value

        def read(_: View) -> tuple[dict[SeriesKey, str], list[SeriesTrace]]:
            titles = series_titles(project)
            return titles, series_traces(project, chosen or next(iter(titles))) if titles else []

        self.compute(read, lambda found: self._show(*found))

    def _show(self, titles: dict[SeriesKey, str], traces: list[SeriesTrace]) -> None:
        self.choice.offer(titles)
        self.choice.setVisible(bool(titles))
        self.plot.set_message(
            "" if titles else "These recordings hold no timed levels, parametrics or self-test records."
        )
        if titles:
            self.plot.set_titles("Time (s)", quantity(self.choice.value[1]).heading)
            self.plot.is_moved = False
            self.plot.show_curves(
                [
                    Curve(t.timeline_s, t.values, str(t.channel or ""), series_colour(t.channel - 1))
                    for t in traces
                ]
            )
