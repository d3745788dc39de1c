"""Windows, recordings and the instrument's markers as spans on the timeline."""

from aeinspect.plots.spans import Span
from aeinspect.survey.recording import MarkerKind
from aeinspect.ui.view import View
from aeinspect.workflow.labelling import RUNNING_WINDOWS
from aeinspect.workflow.labels import CLASSES, WINDOWS
from aeinspect.workflow.recordings import RECORDINGS, channels, offsets_s
from aeinspect.workflow.sensor_checks import SENSOR_CHECKS

SPAN_TOPICS = (RECORDINGS, CLASSES, WINDOWS, RUNNING_WINDOWS, SENSOR_CHECKS)
_MOST_MARKERS = 200


def time_spans(view: View) -> list[Span]:
    state = view.state
    offsets, classes, recordings = offsets_s(state), state.get(CLASSES), state.get(RECORDINGS)
    lane_of = {channel: lane for lane, channel in enumerate(channels(state))}
    spans = [
        Span(
            window.start_s + offsets[window.recording],
            window.end_s + offsets[window.recording],
            classes[window.hit_class].colour,
            classes[window.hit_class].name,
            key=window,
            lanes=tuple(lane_of.get(channel, len(lane_of) + 1) for channel in window.channels),
            selected=window in view.chosen_windows,
        )
        for window in state.get(WINDOWS)
    ]
    for running in state.get(RUNNING_WINDOWS):
        ends_s = (running.start_s, max(running.start_s + 1e-3, recordings[running.recording].end_s))
        start_s, end_s = offsets[running.recording] + ends_s
        spans.append(Span(start_s, end_s, classes[running.hit_class].colour, classes[running.hit_class].name))
    for period in state.get(SENSOR_CHECKS).periods:
        start_s, end_s = offsets[period.recording] + (period.start_s, period.end_s)
        spans.append(Span(start_s, end_s, "", "pencil breaks", tentative=True))
    for offset_s, recording in zip(offsets, recordings, strict=True):
        marks = [
            (m.time_s, m.text or m.kind)
            for m in recording.markers
            if m.kind not in (MarkerKind.START, MarkerKind.STOP)
        ]
        if len(recordings) > 1:
            marks.insert(0, (recording.start_s, recording.shown_name))
        spans += [
            Span(at + offset_s, at + offset_s, "", text, tentative=True) for at, text in marks[:_MOST_MARKERS]
        ]
    return spans
