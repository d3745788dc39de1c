"""What every plot has: theme, legend, a line for when it is empty, mouse gestures, and saving as an image."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QImage, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtSvg import QSvgGenerator

from aeinspect.plots.style import theme_look
from aeinspect.survey.errors import InputError
from aeinspect.survey.output import replacing

Legend = Sequence[tuple[str, str]]
# Called with the pointer's position in data units, and whether the button has been let go.
Drag = Callable[[QPointF, bool], None]
_IMAGE_SCALE = 2
_LEGEND_ROWS = 3


class _Gestures(pg.ViewBox):
    """Lets the plot claim clicks and left drags. Other drags pan."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.begin_drag: Callable[[QPointF, Qt.KeyboardModifier], Drag | None] = lambda *_: None
        self.click: Callable[[QPointF, Qt.KeyboardModifier], None] = lambda *_: None
        self._drag: Drag | None = None

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.click(self.mapToView(event.pos()), event.modifiers())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.isStart():
            is_left = event.button() == Qt.MouseButton.LeftButton and axis is None
            self._drag = (
                self.begin_drag(self.mapToView(event.buttonDownPos()), event.modifiers()) if is_left else None
            )
        if self._drag:
            event.accept()
            self._drag(self.mapToView(event.pos()), event.isFinish())
        else:
            super().mouseDragEvent(event, axis)


class Plot(pg.PlotWidget):
    menu_requested = Signal(object)
    moved_by_user = Signal()
    view_reset = Signal()

    def __init__(self, x_title: str = "", y_title: str = "") -> None:
        self.look = theme_look()
        self._legend_places: list[tuple[QPointF, str, str]] = []
        self._legend: Legend = ()
        self._message = self.watermark = ""
        self._ready = False
        self.box = _Gestures()
        super().__init__(viewBox=self.box, enableMenu=False)
        self.box.begin_drag, self.box.click = self.begin_drag, self.click
        self.box.sigRangeChangedManually.connect(self._note_move)
        self.box.disableAutoRange()
        # pyqtgraph would leave this until it paints, and then paint a second time.
        self.box.sigRangeChanged.connect(lambda *_: self.box.updateMatrix())
        self.is_moved = False
        # Whether something else, such as a time range shared with other plots, sets the x range.
        self.shares_x = False
        self.plotItem.hideButtons()
        self.setMinimumSize(120, 70)
        for side in ("left", "bottom"):
            self.getAxis(side).enableAutoSIPrefix(False)
            self.getAxis(side).setStyle(maxTextLevel=1, maxTickLevel=1)
        self._ready = True
        self.set_titles(x_title, y_title)
        self._restyle()

    def begin_drag(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> Drag | None:
        return None

    def click(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        """A left click, in data units."""

    def fit(self) -> None:
        """Show all the data. Subclasses know where that lies."""

    def reset_view(self) -> None:
        self.is_moved = False
        self.fit()

    def take_view_of(self, other: "Plot") -> None:
        self.is_moved = True
        self.setRange(other.box.viewRect(), padding=0)

    def show_everything(self) -> None:
        self.reset_view()
        self.view_reset.emit()

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        self.show_everything()

    def _note_move(self) -> None:
        self.is_moved = True
        self.moved_by_user.emit()

    def set_titles(self, x_title: str, y_title: str) -> None:
        for side, title in (("bottom", x_title), ("left", y_title)):
            if self.getAxis(side).labelText != title:
                self.getAxis(side).setLabel(title or None, color=self.look.ink)

    def set_message(self, message: str) -> None:
        """Covers the plot while there is nothing to draw, to say what to do next."""
        self._message = message
        self.viewport().update()

    def set_legend(self, entries: Legend) -> None:
        """Names with their colours."""
        if list(entries) != list(self._legend):
            self._legend = entries
            self._place_legend()

    def _place_legend(self) -> None:
        metrics, x, row = self.fontMetrics(), 8.0, 0
        self._legend_places = []
        for index, (name, colour) in enumerate(self._legend):
            width = metrics.horizontalAdvance(name) + 24
            if x + width > self.width() - 60 * (row == _LEGEND_ROWS - 1) and x > 8:
                if row == _LEGEND_ROWS - 1:
                    more = f"+{len(self._legend) - index} more"
                    self._legend_places.append(
                        (QPointF(x - 13, row * metrics.height() + 2), more, "transparent")
                    )
                    break
                x, row = 8.0, row + 1
            self._legend_places.append((QPointF(x, row * metrics.height() + 2), name, colour))
            x += width
        self.plotItem.layout.setContentsMargins(
            1, 6 + bool(self._legend) * (row + 1) * metrics.height(), 10, 1
        )
        self.viewport().update()

    def _restyle(self) -> None:
        self.look = theme_look()
        self.setBackground(self.look.paper)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(self.look.faint(0.6))
            self.getAxis(side).setTextPen(self.look.ink)
            if title := self.getAxis(side).labelText:
                self.getAxis(side).setLabel(title, color=self.look.ink)
        self._place_legend()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._ready and self.look != theme_look():
            self._restyle()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._ready:
            self._place_legend()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_requested.emit(event.globalPos())

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        whole, line = QRectF(self.viewport().rect()), self.fontMetrics().height()
        if self._message:
            painter.fillRect(whole, QColor(self.look.paper))
            painter.setPen(self.look.faint(0.75))
            centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(whole.adjusted(16, 0, -16, 0), centred, self._message)
            return
        for at, name, colour in self._legend_places:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawEllipse(at + QPointF(5, line / 2), 5, 5)
            painter.setPen(QColor(self.look.ink))
            painter.drawText(at + QPointF(13, self.fontMetrics().ascent()), name)
        painter.setPen(self.look.faint(0.55))
        corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
        if self.getAxis("bottom").isVisible():
            painter.drawText(whole.adjusted(0, 0, -4, -1), corner, self.watermark)

    def paint_into(self, painter: QPainter, target: QRectF) -> None:
        self.scene().prepareForPaint()
        self.render(painter, target, self.viewport().rect())

    def to_image(self) -> QImage:
        image = QImage(self.viewport().size() * _IMAGE_SCALE, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            self.paint_into(painter, QRectF(image.rect()))
        return image

    def save_image(self, path: Path) -> None:
        with replacing(path, ".png", ".svg") as partial:
            if partial.suffix == ".png":
                if not self.to_image().save(str(partial)):
                    raise InputError("the image could not be written.", path)
                return
            # pyqtgraph's own SVG exporter raises on every plot.
            svg, area = QSvgGenerator(), QRect(self.viewport().rect())
            svg.setFileName(str(partial))
            svg.setSize(area.size())
            svg.setViewBox(area)
            svg.setResolution(self.logicalDpiX())
            with QPainter(svg) as painter:
                self.paint_into(painter, QRectF(area))
            # Windows cannot rename the file while the generator holds it open.
            del painter, svg
