"""The timeline on which windows are drawn, moved and resized."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QButtonGroup, QMenu

from aeinspect.plots.groups import Groups
from aeinspect.plots.points import Points
from aeinspect.plots.rates import Counted, Line
from aeinspect.plots.spans import Span
from aeinspect.plots.timeline import Timeline
from aeinspect.survey.arrays import Floats
from aeinspect.survey.windows import Window
from aeinspect.ui.panel import NO_HITS, Panel
from aeinspect.ui.panels.picking import link_selection
from aeinspect.ui.panels.time_marks import SPAN_TOPICS, time_spans
from aeinspect.ui.session import Session
from aeinspect.ui.view import GROUP_TOPICS, Shift, View, channel_name
from aeinspect.ui.widgets.build import Choice, Text, button, check, column, row, shrinkable, toggle
from aeinspect.workflow.labelling import add_windows, change_windows, remove_windows, split_window
from aeinspect.workflow.labels import CLASSES, WINDOWS
from aeinspect.workflow.proposals import REJECTED_PROPOSALS, Proposal, nearest_rate_change, proposals
from aeinspect.workflow.recordings import (
    RECORDINGS,
    channels,
    offsets_s,
    recording_at,
    time_order,
    timeline_s,
    timeline_span_s,
)
from aeinspect.workflow.state import HITS, State, derived

_HINTS = {
    "Draw": "Drag to draw a window. Click one to select it; then drag it or its edges. The wheel zooms.",
    "Pan": "Drag to move along the time axis. Click a hit to see it. The wheel zooms.",
    "Lasso": "Drag round hits in the lanes to select them.",
}


@derived(HITS, RECORDINGS)
def _lane_heights(state: State) -> Floats:
    """Each hit in its channel's lane, higher up the louder it is."""
    numbers, amplitude = channels(state), state.hits["amplitude_db"]
    lane = np.zeros(max(numbers, default=0) + 1, np.float32)
    lane[numbers] = np.arange(len(numbers))
    low, high = np.fmin.reduce(amplitude, initial=np.inf), np.fmax.reduce(amplitude, initial=-np.inf)
    lift = np.nan_to_num((amplitude - low) * np.float32(0.7 / max(high - low, 1)) - 0.35) if high > low else 0
    return lift - lane.take(state.hits["channel"])


class TimelinePanel(Panel):
    topics = (
        *GROUP_TOPICS,
        *SPAN_TOPICS,
        REJECTED_PROPOSALS,
        Shift.DIMMING,
        Shift.CHOSEN_WINDOWS,
        Shift.DRAWING_CLASS,
        Shift.PROPOSALS,
    )
    live_interval_s = 0.3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.timeline = timeline = Timeline()
        self.adopt(timeline.rate, "hit rate")
        self.adopt(timeline.lanes, "timeline")
        for plot in (timeline.rate, timeline.lanes):
            self.share_time(plot)
        link_selection(timeline.lanes, self)
        timeline.snap = self._snapped
        timeline.drawn.connect(self._add)
        timeline.span_dragged.connect(self._move)
        timeline.span_clicked.connect(self._choose)
        timeline.overview.view_dragged.connect(lambda *range_s: session.show_time(range_s))
        timeline.lanes.box.sigXRangeChanged.connect(lambda _, range_s: timeline.overview.frame(*range_s))
        self.class_choice = Choice({}, session.draw_class, "The class of the next window drawn (keys 1 to 9)")
        self.snap = check("Snap", lambda _: self.refresh(), "Edges jump to a nearby change in the hit rate")
        self._snapping_in: State | None = None
        self._hint = shrinkable(Text(kind="muted", wrap=False))
        self.tools, group = (
            {name: toggle(name, self._switch_tool, hint) for name, hint in _HINTS.items()},
            QButtonGroup(self),
        )
        for tool in self.tools.values():
            group.addButton(tool)
        self.tools["Draw"].setChecked(True)
        everything = button("Show all", lambda: session.show_time(None), "The whole survey, up to now (N)")
        tools = row(*self.tools.values(), self.class_choice, self.snap, (self._hint, 1), everything)
        self.setLayout(column(tools, (timeline, 1), margin=3))

    def _switch_tool(self, _: bool) -> None:
        name = next((name for name, tool in self.tools.items() if tool.isChecked()), "Draw")
        self.timeline.drawing, self.timeline.lanes.lasso_on = name == "Draw", name == "Lasso"
        self._hint.setText(_HINTS[name])

    def _snapped(self, time_s: float, within_s: float) -> float:
        if (state := self._snapping_in) is None or not state.get(RECORDINGS):
            return time_s
        recording = recording_at(state, time_s)
        offset_s = float(offsets_s(state)[recording])
        return offset_s + nearest_rate_change(state, recording, time_s - offset_s, within_s)

    def _add(self, start_s: float, end_s: float) -> None:
        state, hit_class = self.session.state, self.session.drawing_class
        windows = [
            Window(
                index,
                round(max(start_s - offset_s, min(0, each.start_s)), 6),
                round(end_s - offset_s, 6),
                hit_class,
            )
            for index, (offset_s, each) in enumerate(
                zip(offsets_s(state).tolist(), state.get(RECORDINGS), strict=True)
            )
            if start_s - offset_s <= each.end_s and end_s - offset_s > each.start_s
        ]
        if windows:
            self.session.edit(add_windows, windows)
            self._choose_once_stored(windows)
        else:
            self.session.said.emit("A window has to lie over a recording.")
            self.refresh()

    def _move(self, window: Window, start_s: float, end_s: float) -> None:
        offset_s = float(offsets_s(self.session.state)[window.recording])
        moved = replace(window, start_s=round(start_s - offset_s, 6), end_s=round(end_s - offset_s, 6))
        self.session.edit(change_windows, [window], [moved])
        self._choose_once_stored([moved])

    def _choose_once_stored(self, windows: list[Window]) -> None:
        def choose(_: None) -> None:
            stored = tuple(each for each in windows if each in self.session.state.get(WINDOWS))
            self.session.shift(Shift.CHOSEN_WINDOWS, chosen_windows=stored)

        self.session.background.edit(lambda: None, choose)

    def extend_menu(self, menu: QMenu, at: QPointF) -> None:
        window = self.timeline.key_at(at.x())
        if isinstance(window, Window):
            at_s = round(at.x() - float(offsets_s(self.session.state)[window.recording]), 3)
            menu.addAction(
                f"Split this window at {at_s:.1f} s", lambda: self.session.edit(split_window, window, at_s)
            )
            menu.addAction("Remove this window", lambda: self.session.edit(remove_windows, [window]))
            menu.addSeparator()

    def _choose(self, key: Window | Proposal | None, time_s: float, adding: bool) -> None:
        self.session.cursor_s = time_s
        kept = self.session.view.chosen_windows if adding else ()
        self.session.choose_windows(dict.fromkeys([*kept, key]) if isinstance(key, Window) else kept)

    def refresh(self) -> None:
        classes, session = self.session.state.get(CLASSES), self.session
        self.class_choice.offer(
            {i: c.name for i, c in enumerate(classes)}, {i: c.colour for i, c in enumerate(classes)}
        )
        session.drawing_class = min(session.drawing_class, len(classes) - 1)
        self.class_choice.show_value(session.drawing_class)
        self.timeline.drawing_colour = classes[session.drawing_class].colour
        snapping, proposing = self.snap.isChecked(), session.shows_proposals

        def build(view: View) -> tuple[State, Groups, Points, Counted, list[Span]]:
            state, groups = view.state, view.groups
            spans, offsets = time_spans(view), offsets_s(state)
            # Snapping needs the rate changes too, and they must be ready before a drag begins.
            for each in proposals(state) if snapping or proposing else ():
                start_s, end_s = offsets[each.recording] + (each.start_s, each.end_s)
                spans += [Span(start_s, end_s, "", "proposed", tentative=True)] * proposing
            points = Points(timeline_s(state), _lane_heights(state), *groups.layered(view.selection))
            everything = Line("", "", tuple(range(len(groups.names))))
            return (
                state,
                groups,
                points,
                Counted(timeline_s(state), time_order(state), groups, [everything], timeline_span_s(state)),
                spans,
            )

        self.compute(build, lambda built: self._show(*built))

    def _show(
        self, state: State, groups: Groups, points: Points, counted: Counted, spans: list[Span]
    ) -> None:
        self._snapping_in = state if self.snap.isChecked() else None
        lanes = self.timeline.lanes
        lanes.set_message("" if len(points.x) else NO_HITS)
        lanes.set_lanes([channel_name(channel) for channel in channels(state)])
        lanes.show_points(points)
        self.timeline.rate.set_legend(groups.legend)
        self.timeline.show_counts(counted)
        self.timeline.show_spans(spans)
