"""The current hit's event: its waveforms aligned, with the arrivals."""

import numpy as np

from aeinspect.plots.curves import Curve, CurvePlot
from aeinspect.survey.classes import with_special
from aeinspect.survey.events import NO_EVENT, ORIGIN_NAMES
from aeinspect.survey.wording import place_text
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift, View
from aeinspect.ui.widgets.build import Text, check, column
from aeinspect.workflow.assess.counting import COUNT_TOPICS, counted
from aeinspect.workflow.event_views import Trace, event_traces
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.locating import current_events
from aeinspect.workflow.tank_setup import required_tank

_MARKS = (("arrival", "picked_s", "#D55E00", False), ("fitted", "fitted_s", "#009E73", True))


class EventPanel(Panel):
    topics = (*COUNT_TOPICS, Shift.CURRENT_HIT, Shift.THEME)
    live_interval_s = 5.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.caption = Text()
        self.plot = self.adopt(CurvePlot(y_title="Channel"), "event")
        self.aligned = check("Line up the fitted arrivals", lambda _: self.refresh(), on=True)
        self.setLayout(column(self.caption, (self.plot, 1), self.aligned, margin=3))

    def refresh(self) -> None:
        project = self.session.project

        def read(view: View) -> tuple[str, list[Trace]]:
            state, events = view.state, current_events(view.state)
            if (
                events is None
                or view.current_hit is None
                or (event := int(events.hit_event[view.current_hit])) == NO_EVENT
            ):
                return "", []
            counts = counted(state)
            place = place_text(events.x_m[event], events.y_m[event], required_tank(state).floor.span_m)
            origin = ORIGIN_NAMES[events.origin[event]]
            facts = [
                f"Event {event + 1} at {place}, within {events.uncertainty_m[event]:.2g} m (95%)",
                f"{events.sensors[event]} sensors{' only' * bool(events.three_sensor[event])}",
                with_special(state.get(CLASSES))[counts.event_class[event]].name,
                *[f"guard ring: {origin}"] * bool(origin),
                "counted" if counts.events[event] else f"not counted ({counts.reason(event).lower()})",
            ]
            return "; ".join(facts) + ".", event_traces(project, event)

        self.compute(read, lambda found: self._show(*found))

    def _show(self, caption: str, traces: list[Trace]) -> None:
        self.caption.say(caption)
        self.aligned.setVisible(bool(traces))
        self.plot.set_message(
            "" if traces else "Click an event on the map to see its waveforms and arrivals."
        )
        is_aligned = self.aligned.isChecked()
        zeros_s = [trace.fitted_s * is_aligned for trace in traces]
        self.plot.set_titles(f"Time from the {'fitted' if is_aligned else 'first'} arrival (ms)", "Channel")
        marks = [
            Curve(
                np.full(2, 1e3 * (getattr(trace, field) - zero_s)),
                row + np.array([-0.45, 0.45]),
                name,
                colour,
                dashed,
            )
            for name, field, colour, dashed in _MARKS
            for row, (trace, zero_s) in enumerate(zip(traces, zeros_s, strict=True))
        ]
        waves = [
            Curve(1e3 * (t.times_s - zero_s), t.volts, str(t.channel))
            for t, zero_s in zip(traces, zeros_s, strict=True)
        ]
        self.plot.is_moved = False
        self.plot.show_stacked(waves, marks)
        if any(len(wave.x) for wave in waves):
            # The arrivals are what is being checked; the long tails are a double-click away.
            first_ms, last_ms = self.plot.viewRange()[0]
            self.plot.setXRange(
                first_ms, max(mark.x[0] for mark in marks) + (last_ms - first_ms) / 6, padding=0
            )
