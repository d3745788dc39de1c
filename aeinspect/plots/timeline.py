"""The hit rate over a lane for each channel, on which windows are drawn, moved and resized."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from aeinspect.plots.plot import Drag, Plot
from aeinspect.plots.rates import Counted, RatePlot
from aeinspect.plots.scatter import ScatterPlot
from aeinspect.plots.spans import Span, SpanLayer

_EDGE_REACH_PX = 7
_SNAP_REACH_PX = 10
_AXIS_WIDTH = 58


class LanePlot(ScatterPlot):
    """Lane i lies at y = -i."""

    def __init__(self) -> None:
        super().__init__("Time (s)", "Channel")
        self.setMouseEnabled(y=False)
        self._names: Sequence[str] = ()

    def set_lanes(self, names: Sequence[str]) -> None:
        if names != self._names:
            self._names = names
            self.setYRange(0.5 - max(1, len(names)), 0.5, padding=0)
        step = 1 + len(names) * (self.fontMetrics().ascent() - 1) // max(1, int(self.box.height()))
        self.getAxis("left").setTicks([[(-lane, name) for lane, name in enumerate(names)][::step]])

    def fit(self) -> None:
        """The timeline sets the range."""


class Overview(RatePlot):
    """The whole survey, with the part in view as a handle."""

    view_dragged = Signal(float, float)

    def __init__(self, tip: str) -> None:
        super().__init__()
        self.set_titles("", "")
        self.hideAxis("bottom")
        self.getAxis("left").setTicks([[]])
        self.setMouseEnabled(x=False)
        self.setFixedHeight(34)
        self.setToolTip(tip)
        self._frame = pg.LinearRegionItem(pen=pg.mkPen(self.look.accent, width=3), brush=(120, 140, 170, 45))
        self.addItem(self._frame, ignoreBounds=True)
        self._frame.sigRegionChanged.connect(self._report)
        self._placing = False

    def show_whole(self, counted: Counted) -> None:
        self.show_counts(counted)
        self.fit()

    def frame(self, start_s: float, end_s: float) -> None:
        if self._frame.moving or any(edge.moving for edge in self._frame.lines):
            return
        self._placing = True
        self._frame.setRegion((start_s, end_s))
        self._placing = False

    def _report(self) -> None:
        if not self._placing:
            self.view_dragged.emit(*self._frame.getRegion())

    def click(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        start_s, end_s = self._frame.getRegion()
        self.view_dragged.emit(at.x() - (end_s - start_s) / 2, at.x() + (end_s - start_s) / 2)


class Timeline(QWidget):
    """While `drawing`, a drag resizes at a window's edge, moves the selected one, and elsewhere draws."""

    drawn = Signal(float, float)
    span_dragged = Signal(object, float, float)
    span_clicked = Signal(object, float, bool)

    def __init__(self) -> None:
        super().__init__()
        self.drawing = True
        self.drawing_colour = ""
        # Given a time and how far it may move, returns the time to use.
        self.snap: Callable[[float, float], float] = lambda time_s, _: time_s
        self.overview = Overview(
            "The whole survey. Drag the frame, or its edges, to choose what the timeline shows."
        )
        self.rate, self.lanes = RatePlot(), LanePlot()
        self.rate.hideAxis("bottom")
        self.rate.legend_from_curves = False
        self._spans: Sequence[Span] = ()
        self._items = [
            SpanLayer(self.overview, with_text=False),
            SpanLayer(self.rate),
            SpanLayer(self.lanes, with_text=False, in_lanes=True),
        ]
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for plot, stretch in ((self.overview, 0), (self.rate, 4), (self.lanes, 6)):
            plot.getAxis("left").setWidth(_AXIS_WIDTH)
            layout.addWidget(plot, stretch)
        self._take_gestures(self.rate)
        self._take_gestures(self.lanes)

    def _take_gestures(self, plot: Plot) -> None:
        def begin_drag(at: QPointF, modifiers: Qt.KeyboardModifier) -> Drag | None:
            return plot.begin_drag(at, modifiers) or (self._begin_edit(at.x()) if self.drawing else None)

        def click(at: QPointF, modifiers: Qt.KeyboardModifier) -> None:
            if self.drawing or plot is self.rate:
                adding = bool(modifiers & Qt.KeyboardModifier.ControlModifier)
                self.span_clicked.emit(self.key_at(at.x()), at.x(), adding)
            plot.click(at, modifiers)

        plot.box.begin_drag, plot.box.click = begin_drag, click

    def show_counts(self, counted: Counted) -> None:
        self.rate.show_counts(counted)
        self.overview.show_whole(counted)

    def show_spans(self, spans: Sequence[Span]) -> None:
        self._spans = spans
        self._draw(spans)

    def _draw(self, spans: Sequence[Span]) -> None:
        for item in self._items:
            item.show_spans(spans)

    def key_at(self, time_s: float) -> object:
        """That of the shortest window there, if any."""
        covering = [span for span in self._spans if span.key and span.start_s <= time_s <= span.end_s]
        return min(covering, key=lambda span: span.end_s - span.start_s).key if covering else None

    def _begin_edit(self, from_s: float) -> Drag:
        pixel_s = self.lanes.box.viewPixelSize()[0]
        editable = [span for span in self._spans if span.key and not span.tentative]
        # Where windows touch, the selected one's edge is taken; an unselected one's only from inside it.
        edges = [
            (not span.selected, abs(edge - from_s), other, span)
            for span in editable
            for edge, other in ((span.start_s, span.end_s), (span.end_s, span.start_s))
            if abs(edge - from_s) <= _EDGE_REACH_PX * pixel_s
            and (span.selected or span.start_s <= from_s <= span.end_s)
        ]
        moved = next(
            (span for span in editable if span.selected and span.start_s <= from_s <= span.end_s), None
        )
        if edges:
            _, _, anchor_s, original = min(edges, key=lambda edge: edge[:2])
            moved = None
        else:
            anchor_s = self.snap(from_s, _SNAP_REACH_PX * pixel_s)
            original = moved or Span(from_s, from_s, self.drawing_colour)

        def follow(to: QPointF, finished: bool) -> None:
            if moved:
                start_s, end_s = moved.start_s + to.x() - from_s, moved.end_s + to.x() - from_s
            else:
                start_s, end_s = sorted((anchor_s, self.snap(to.x(), _SNAP_REACH_PX * pixel_s)))
            others = [span for span in self._spans if span.key is None or span.key != original.key]
            is_done = finished and end_s - start_s > 2 * pixel_s
            preview = replace(original, start_s=start_s, end_s=end_s, selected=True)
            self._draw(self._spans if finished and not is_done else [*others, preview])
            if is_done and original.key:
                self.span_dragged.emit(original.key, start_s, end_s)
            elif is_done:
                self.drawn.emit(start_s, end_s)

        return follow
