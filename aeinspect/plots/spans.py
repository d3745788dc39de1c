"""Periods and moments drawn across a time plot."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from aeinspect.plots.layer import Layer
from aeinspect.plots.plot import Plot

_MARKER_TEXT_PX = 140
_LEAST_TEXT_PX = 24


@dataclass(frozen=True)
class Span:
    """`key` is what the owner knows it by; without one it cannot be edited. No `lanes` means full height."""

    start_s: float
    end_s: float
    colour: str
    text: str = ""
    key: object = None
    lanes: tuple[int, ...] = ()
    selected: bool = False
    tentative: bool = False


class SpanLayer(Layer):
    def __init__(self, plot: Plot, with_text: bool = True, in_lanes: bool = False) -> None:
        super().__init__(plot, self._draw_spans, z=-10)
        self.spans: Sequence[Span] = ()
        self._with_text, self._in_lanes = with_text, in_lanes

    def show_spans(self, spans: Sequence[Span]) -> None:
        self.spans = spans
        self.update()

    def _draw_spans(self, painter: QPainter, view: QRectF, to_pixels: QTransform) -> None:
        look, metrics, whole = self._plot.look, self._plot.fontMetrics(), to_pixels.mapRect(view)
        written: list[QRectF] = []
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for span in self.spans:
            if span.end_s < view.left() or span.start_s > view.right():
                continue
            left, right = (
                max(span.start_s, view.left() - view.width()),
                min(span.end_s, view.right() + view.width()),
            )
            rows = [(-lane - 0.5, 1.0) for lane in span.lanes if self._in_lanes] or [
                (view.top(), view.height())
            ]
            areas = [to_pixels.mapRect(QRectF(left, bottom, right - left, height)) for bottom, height in rows]
            style = Qt.PenStyle.DashLine if span.tentative else Qt.PenStyle.SolidLine
            painter.setPen(
                QPen(QColor(look.ink), 2) if span.selected else QPen(look.faint(0.8, span.colour), 1, style)
            )
            painter.setBrush(look.faint(0.05 if span.tentative else 0.17, span.colour))
            painter.drawRects(areas)
            is_moment, start_px = span.end_s == span.start_s, max(areas[0].left(), whole.left()) + 3
            room = _MARKER_TEXT_PX if is_moment else areas[0].right() - start_px - 1
            room = min(room, whole.right() - start_px)
            if self._with_text and span.text and room > _LEAST_TEXT_PX:
                text = metrics.elidedText(span.text, Qt.TextElideMode.ElideRight, int(room))
                place = QRectF(start_px, whole.top(), metrics.horizontalAdvance(text) + 1, metrics.height())
                while any(place.intersects(taken) for taken in written):
                    place.translate(0, metrics.height())
                written.append(place)
                painter.setPen(QColor(look.ink))
                painter.drawText(place, text)
