"""The events on the floor: raw beside noise removed, as points or as density."""

from dataclasses import replace

import numpy as np

from aeinspect.assess.valid_time import WHOLE_TIMELINE, Span
from aeinspect.plots.floor import FloorPlot
from aeinspect.plots.floor_drawing import FloorScene, Ring
from aeinspect.plots.floor_scenes import (
    density_grid,
    event_scene,
    finding_rings,
    highest_density,
    leak_events,
    shown_events,
)
from aeinspect.plots.groups import Groups
from aeinspect.plots.points import Points
from aeinspect.plots.rates import Counted, Line
from aeinspect.plots.timeline import Overview
from aeinspect.survey.arrays import Floats, Ints, mask_of
from aeinspect.survey.events import NO_EVENT
from aeinspect.survey.wording import count_of
from aeinspect.ui.panel import Panel
from aeinspect.ui.panels.picking import lasso_button
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift, View
from aeinspect.ui.widgets.build import Choice, Text, button, column, holding, row, shrinkable
from aeinspect.workflow.assess.assessment import ASSESSMENT_TOPICS
from aeinspect.workflow.assess.counting import counted, hits_in
from aeinspect.workflow.assess.findings import density
from aeinspect.workflow.classifying import prediction_status
from aeinspect.workflow.filtering import FILTER, visible
from aeinspect.workflow.locating import current_events, ensure_located, event_timeline_s, stale_reason
from aeinspect.workflow.models import MODELS
from aeinspect.workflow.recordings import timeline_span_s
from aeinspect.workflow.state import State
from aeinspect.workflow.tank_setup import TANK, setup_problem

_SELECTED_COLOUR = "#2F7FD0"
_TITLES = {True: "Raw", False: "Noise removed"}
_SIDES = {(True, False): "Side by side", (False,): _TITLES[False], (True,): _TITLES[True]}
# Scenes by whether they are raw, each with its caption.
_Scenes = dict[bool, tuple[FloorScene | None, str]]


def hits_of_events(state: State, rows: Ints) -> Ints:
    events = current_events(state)
    return (
        np.flatnonzero(hits_in(state, mask_of(rows[rows < len(events)], len(events)))) if events else rows[:0]
    )


def _scenes(
    view: View, sides: tuple[bool, ...], as_density: bool, within: Span, with_findings: bool
) -> _Scenes:
    state, tank, events = view.state, view.state.get(TANK), current_events(view.state)
    if tank is None or events is None:
        return dict.fromkeys(sides, (FloorScene(tank) if tank else None, ""))
    selected = np.flatnonzero(np.bincount(events.hit_event[view.selection] + 1, minlength=1)[1:])
    current = (
        NO_EVENT if view.current_hit is None or len(selected) > 1 else events.hit_event[view.current_hit]
    )
    radius = []
    if current != NO_EVENT:
        exact = Ring(
            events.x_m[current],
            events.y_m[current],
            events.uncertainty_m[current],
            "",
            _SELECTED_COLOUR,
            least_px=0,
        )
        # The 95% radius is often smaller than the event's dot, so a dashed ring shows where to look.
        radius = [exact, replace(exact, radius_m=0, dashed=True, least_px=13)]
    maps = {raw: found for raw in sides if as_density and (found := density(state, raw, within))}
    limits = state.get(FILTER)
    # The other limits are part of the count already; these two only change what is drawn.
    is_narrowed = bool(limits.hidden_classes) or limits.confidence != (None, None)
    passing = (
        np.bincount(events.hit_event[visible(state)] + 1, minlength=len(events) + 1)[1:] > 0
        if is_narrowed
        else True
    )
    scenes: _Scenes = {}
    for raw in sides:
        shown, rings = (
            shown_events(state, raw, within),
            [*(finding_rings(state) if with_findings and not raw else ()), *radius],
        )
        if len(selected) == 1:
            shown[selected] = True
        if with_findings and not raw:
            shown |= leak_events(state, within)
        scene = event_scene(state, events, shown & passing, rings, selected, raw)
        is_counted = counted(state).raw if raw else counted(state).events
        count = maps[raw].events if maps else int((shown & passing & is_counted).sum())
        if maps:
            grid = density_grid(maps[raw], highest_density(*maps.values()))
            unseen = scene.points and Points(events.x_m, events.y_m, np.where(shown, 0, -1), ())
            scene = replace(scene, points=unseen, legend=(), grid=grid)
        scenes[raw] = scene, f"{_TITLES[raw]}: {count_of(count, 'event')}"
    return scenes


class MapPanel(Panel):
    """One map, to sit beside other work."""

    topics = (*ASSESSMENT_TOPICS, Shift.SELECTION, Shift.THEME, Shift.LIVE_SWITCHED)
    live_interval_s = 2.0
    names_the_model = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.maps = {
            raw: self.adopt(FloorPlot(), f"floor, {title.lower()}") for raw, title in _TITLES.items()
        }
        self.captions = {raw: shrinkable(Text(kind="strong", wrap=False)) for raw in _TITLES}
        self._sides = {raw: holding(column(self.captions[raw], (self.maps[raw], 1))) for raw in _TITLES}
        self.within: Span = WHOLE_TIMELINE
        self.sides, self.style_choice = (
            Choice(_SIDES, lambda _: self.refresh()),
            Choice({False: "Events", True: "Density"}, lambda _: self.refresh()),
        )
        self.notice = Text(kind="warning")
        self._locate = button(
            "Locate now",
            lambda: session.background.job("Locating events", lambda p: ensure_located(session.project, p)),
        )
        self._train = button(
            "Go to Train",
            lambda: session.panel_wanted.emit("Models" if session.state.get(MODELS) else "Train a model"),
        )
        self._notices = row((self.notice, 1), self._locate, self._train)
        for plot in self.maps.values():
            plot.picked.connect(self._pick)
            plot.lassoed.connect(self._lasso)
        self._lay_out()

    def _lay_out(self) -> None:
        self.sides.offer({sides: title for sides, title in _SIDES.items() if len(sides) == 1})
        tools = row(self.sides, self.style_choice, None, lasso_button(*self.maps.values()))
        self.setLayout(column(tools, self._notices, (row(*self._sides.values()), 1), margin=3))

    def _pick(self, event: int | None, adding: bool) -> None:
        rows = np.array([] if event is None else [event], np.int64)
        self.session.select_computed(lambda state: hits_of_events(state, rows), adding)

    def _lasso(self, points: Points, corners: Floats, adding: bool) -> None:
        self.session.select_computed(lambda state: hits_of_events(state, points.inside(corners)), adding)

    def refresh(self) -> None:
        # Finding clusters and leaks afresh every moment would take the time that classifying needs.
        options = self.sides.value, self.style_choice.value, self.within, self.session.live is None
        self.compute(
            lambda view: (view.state, _scenes(view, *options), stale_reason(view.state)),
            lambda found: self._show(*found),
        )

    def _show(self, state: State, scenes: _Scenes, stale: str) -> None:
        # Friction stays on the map until a model removes it, so the lack of one is said beside it.
        unclassified = (
            "" if stale or self.session.live or not self.names_the_model else prediction_status(state)
        )
        self.notice.say(stale or unclassified if state.get(TANK) and len(state.hits) else "")
        self._train.setVisible(bool(unclassified and self.notice.text()))
        self._locate.setVisible(
            bool(stale and len(state.hits) and not setup_problem(state) and not self.session.live)
        )
        for raw, side in self._sides.items():
            side.setVisible(raw in scenes)
            scene, caption = scenes.get(raw, (None, ""))
            self.captions[raw].say(caption)
            self.maps[raw].show_scene(
                scene, "To see the floor, give the tank's size and its sensors under Set up."
            )


class FloorPanel(MapPanel):
    """Both maps, with a time slider."""

    names_the_model = True

    def _lay_out(self) -> None:
        self.slider = Overview("Drag the frame, or its edges, to see part of the survey.")
        self.slider.view_dragged.connect(self._slide)
        self._slider_state: State | None = None
        self._period = shrinkable(Text(kind="muted", wrap=False))
        self.slider.getAxis("left").setWidth(1)
        for plot, other in zip(self.maps.values(), reversed(self.maps.values()), strict=True):
            plot.moved_by_user.connect(lambda plot=plot, other=other: other.take_view_of(plot))
            plot.view_reset.connect(other.reset_view)
        tools = row(self.sides, self.style_choice, lasso_button(*self.maps.values()), (self._period, 1))
        slider = row(
            "Time", (self.slider, 1), button("All", lambda: self._slide(*WHOLE_TIMELINE), "The whole survey")
        )
        self.setLayout(column(tools, self._notices, (row(*self._sides.values()), 1), slider, margin=3))

    def _slide(self, start_s: float, end_s: float) -> None:
        self.within = (start_s, end_s)
        self.refresh()

    def _show(self, state: State, scenes: _Scenes, stale: str) -> None:
        super()._show(state, scenes, stale)
        first_s, last_s = timeline_span_s(state)
        start_s, end_s = max(first_s, self.within[0]), min(last_s, self.within[1])
        is_all = (start_s, end_s) == (first_s, last_s)
        self._period.setText(
            "The whole survey"
            if is_all
            else f"Only {start_s:,.0f} to {end_s:,.0f} s. The tables are for the whole survey."
        )
        self.slider.frame(start_s, end_s)

        def count(view: View) -> Counted:
            moments_s = event_timeline_s(view.state)
            events = Groups.of(np.zeros(len(moments_s), np.int16), [0], None, [""], [""])
            return Counted(
                moments_s,
                np.arange(len(moments_s)),
                events,
                [Line("", "", (0,))],
                timeline_span_s(view.state),
            )

        if state is not self._slider_state:
            self._slider_state = state
            self.compute(count, self.slider.show_whole, "slider")
