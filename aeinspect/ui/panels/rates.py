"""Hit rate and cumulative count, by class or by channel, or raw beside corrosion alone."""

from typing import ClassVar

import numpy as np
from PySide6.QtWidgets import QMenu

from aeinspect.plots.curves import Curve
from aeinspect.plots.groups import Groups
from aeinspect.plots.rates import Counted, Line, RatePlot
from aeinspect.plots.spans import Span, SpanLayer
from aeinspect.survey.classes import CORROSION, UNKNOWN, UNLABELLED, with_special
from aeinspect.survey.wording import rate_text
from aeinspect.ui.panel import NO_HITS, Panel
from aeinspect.ui.panels.time_marks import SPAN_TOPICS, time_spans
from aeinspect.ui.session import Session
from aeinspect.ui.view import GROUP_TOPICS, View, by_channel, by_class
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import Choice, check, column, menu_button, row
from aeinspect.workflow.assess.activity import (
    ACTIVITY_TOPICS,
    REFERENCE_RUN,
    activity,
    reference_on_timeline,
    set_reference_run,
)
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.recordings import time_order, timeline_s, timeline_span_s

BY_CLASS, BY_CHANNEL, RAW_AND_CORROSION, CORROSION_BY_CHANNEL = SPLITS = (
    "By class",
    "By channel",
    "Raw and corrosion",
    "Corrosion by channel",
)
_REFERENCE_COLOUR = "#7B6FD0"


def _counted(view: View, split: str) -> Counted:
    state = view.state
    groups, classes = by_class(state), with_special(state.get(CLASSES))
    corrosion = next(each for each in classes if each.key == CORROSION)
    # What no model has seen, or a model does not recognise, may be corrosion.
    possible = tuple(
        groups.names.index(each.name) for each in (corrosion, classes[UNKNOWN], classes[UNLABELLED])
    )
    if split == BY_CHANNEL:
        groups = by_channel(state)
    elif split == CORROSION_BY_CHANNEL:
        is_possible, groups = np.isin(groups.of_point, possible), by_channel(state)
        groups = Groups.of(
            groups.of_point, range(len(groups.names)), is_possible, groups.names, groups.colours
        )
    lines = [Line(groups.names[group], groups.colours[group], (group,)) for group in groups.present]
    if split == RAW_AND_CORROSION:
        everything = Line("all hits", classes[UNLABELLED].colour, tuple(range(len(groups.names))))
        lines = [everything, Line(f"possible {corrosion.name}", corrosion.colour, possible)]
    return Counted(timeline_s(state), time_order(state), groups, lines, timeline_span_s(state))


class RatePanel(Panel):
    topics: ClassVar[tuple[object, ...]] = (*GROUP_TOPICS, *SPAN_TOPICS)
    live_interval_s = 0.15
    is_cumulative = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = self.adopt(
            RatePlot(self.is_cumulative), "cumulative count" if self.is_cumulative else "hit rate"
        )
        self.share_time(self.plot)
        self.spans = SpanLayer(self.plot)
        self.split = Choice({each: each for each in SPLITS}, lambda _: self.refresh())
        self.drawn_hits = 0
        self._tools = row(self.split)
        self.setLayout(column(row(self._tools, None), (self.plot, 1), margin=3))

    def refresh(self) -> None:
        split = self.split.value
        self.compute(
            lambda view: (len(view.state.hits), _counted(view, split), time_spans(view)),
            lambda found: self._show(*found),
        )

    def _show(self, hits: int, counted: Counted, spans: list[Span]) -> None:
        self.drawn_hits = hits
        self.plot.set_message("" if hits else "Waiting for the first hits." if self.session.live else NO_HITS)
        self.plot.show_counts(counted)
        self.spans.show_spans(spans)


class CumulativePanel(RatePanel):
    topics = (*RatePanel.topics, *ACTIVITY_TOPICS)
    live_interval_s = 1.0
    is_cumulative = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.split.show_value(RAW_AND_CORROSION)
        self.stages = check(
            "Stages", lambda _: self.refresh(), "The counted hits, split where their pace changes"
        )
        self._tools.addWidget(self.stages)
        self._tools.addWidget(
            menu_button(
                "Reference run", self._fill_reference_menu, "Lay another project's curve over this one"
            )
        )

    def _fill_reference_menu(self, menu: QMenu) -> None:
        menu.addAction("From a project…", self._choose_reference)
        removing = menu.addAction("Remove", lambda: self.session.edit(set_reference_run, None))
        removing.setEnabled(self.session.state.get(REFERENCE_RUN) is not None)

    def _choose_reference(self) -> None:
        if path := files.choose_file(self, "Choose the reference run", files.PROJECTS):
            self.stages.setChecked(True)
            self.session.background.job(
                "Reading the reference run", lambda _: set_reference_run(self.session.project, path)
            )

    def refresh(self) -> None:
        split, with_stages = self.split.value, self.stages.isChecked()
        self.split.setEnabled(not with_stages)

        def build(view: View) -> tuple[list[Curve], int, Counted, list[Span]]:
            state, curves, spans = view.state, [], time_spans(view)
            counted = _counted(view, split)
            if with_stages:
                found, counted.lines = activity(state), []
                curves.append(
                    Curve(found.timeline_s, found.curve.hits, "counted hits", state.get(CLASSES)[0].colour)
                )
                spans = [
                    Span(
                        each.start_s,
                        each.end_s,
                        "",
                        f"{each.number}: {rate_text(each.hits_per_hour)}/h"
                        + f" ({each.trend})" * bool(each.trend),
                        tentative=True,
                    )
                    for each in found.stages
                ]
            if (reference := state.get(REFERENCE_RUN)) and (laid := reference_on_timeline(state)):
                curves.append(Curve(*laid, reference.name, _REFERENCE_COLOUR, dashed=True))
            return curves, len(state.hits), counted, spans

        def show(built: tuple[list[Curve], int, Counted, list[Span]]) -> None:
            self.plot.overlays = built[0]
            self._show(*built[1:])

        self.compute(build, show)
