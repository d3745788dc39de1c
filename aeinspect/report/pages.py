"""Flowing text, tables and figures onto pages. Sizes are in pixels of 1/96 inch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QTextLayout, QTextOption

from aeinspect.plots.style import PRINT
from aeinspect.workflow.assessment_tables import TextTable

Draw = Callable[[QPainter], object]
MUTED, RULE, SHADE = "#4F5964", "#B9C1CA", "#EEF1F4"
_CELL_PAD = 5.0
_BULLET_INDENT = 13.0
_LINE_SEPARATOR = "\u2028"


@dataclass(frozen=True)
class Style:
    size: int = 12
    bold: bool = False
    colour: str = PRINT.ink

    @property
    def line(self) -> float:
        return round(self.size * 1.33)

    @property
    def font(self) -> QFont:
        font = QFont()
        font.setPixelSize(self.size)
        font.setBold(self.bold)
        # Hinting would make a line's width depend on the resolution it is drawn at.
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        return font

    def width(self, text: str) -> float:
        return max(QFontMetricsF(self.font).horizontalAdvance(line) for line in text.split("\n"))

    def wrap(self, text: str, width: float) -> list[str]:
        if "\n" not in text and self.width(text) <= width:
            return [text]
        text = _LINE_SEPARATOR.join(text.expandtabs().splitlines())
        layout, option, lines = QTextLayout(text, self.font), QTextOption(), []
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        # Qt counts in UTF-16 units.
        units = text.encode("utf-16-le", "replace")
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            lines.append(units[2 * line.textStart() :][: 2 * line.textLength()].decode("utf-16-le").rstrip())
        layout.endLayout()
        return lines

    def write(self, painter: QPainter, left: float, top: float, text: str) -> None:
        painter.setFont(self.font)
        painter.setPen(QColor(self.colour))
        painter.drawText(QPointF(left, top + self.size), text)


BODY, SMALL, STRONG = Style(), Style(10, colour=MUTED), Style(bold=True)
HEADING, CELL, CELL_HEADING = Style(15, True, PRINT.accent), Style(11), Style(11, True)


def rule(painter: QPainter, left: float, right: float, y: float, colour: str = RULE) -> None:
    painter.setPen(QPen(QColor(colour), 0.7))
    painter.drawLine(QPointF(left, y), QPointF(right, y))


class Flow:
    """Each page is a list of things to draw. `texts` has all that is written, to check against the fonts."""

    def __init__(self, body: QRectF) -> None:
        self.body = body
        self.pages: list[list[Draw]] = [[]]
        self.y = body.top()
        self.texts: list[str] = []

    @property
    def room(self) -> float:
        return self.body.bottom() - self.y

    def new_page(self) -> None:
        self.pages.append([])
        self.y = self.body.top()

    def need(self, height: float) -> None:
        if height > self.room and self.y > self.body.top():
            self.new_page()

    def draw(self, draw: Draw) -> None:
        self.pages[-1].append(draw)

    def write(self, left: float, top: float, text: str, style: Style) -> None:
        self.texts.append(text)
        self.draw(partial(style.write, left=left, top=top, text=text))

    def shade(self, height: float, colour: str) -> None:
        area = QRectF(self.body.left(), self.y, self.body.width(), height)
        self.draw(lambda painter: painter.fillRect(area, QColor(colour)))

    def paragraph(self, text: str, style: Style = BODY, bullet: bool = False) -> None:
        indent = _BULLET_INDENT * bullet
        for number, line in enumerate(style.wrap(text, self.body.width() - indent) if text else ()):
            self.need(style.line)
            if bullet and not number:
                self.write(self.body.left() + 2, self.y, "•", style)
            self.write(self.body.left() + indent, self.y, line, style)
            self.y += style.line
        self.y += 3 * bool(text)

    def bullets(self, texts: Sequence[str]) -> None:
        for text in texts:
            self.paragraph(text, bullet=True)

    def bullets_height(self, texts: Sequence[str]) -> float:
        return sum(3 + BODY.line * len(BODY.wrap(text, self.body.width() - _BULLET_INDENT)) for text in texts)

    def heading(self, text: str, keep: float = 70.0) -> None:
        """It stays with this much of what follows."""
        self.y += 12 * (self.y > self.body.top())
        self.need(HEADING.line + keep)
        self.paragraph(text, HEADING)

    def figure(self, height: float, draw: Callable[[QPainter, QRectF], object]) -> None:
        self.need(height)
        area = QRectF(self.body.left(), self.y, self.body.width(), height)
        self.draw(lambda painter: draw(painter, area))
        self.y += height + 4

    def facts(self, facts: Sequence[tuple[str, str]], pairs_a_row: int = 1) -> None:
        """Names beside their values, leaving out those that are empty."""
        cells = [text for fact in facts if fact[1] for text in fact]
        name_width = 2 * _CELL_PAD + max((CELL_HEADING.width(name) for name in cells[::2]), default=0) + 1
        widths = [name_width, self.body.width() / pairs_a_row - name_width] * pairs_a_row
        for start in range(0, len(cells), len(widths)):
            self._row(cells[start : start + len(widths)], widths, [CELL_HEADING, CELL] * pairs_a_row)
        self.y += 6

    def table(self, table: TextTable) -> None:
        if not table.rows:
            return
        columns = list(zip(*table.rows, strict=True))
        is_number = [all(_is_number(text) for text in column) for column in columns]
        widths = self._widths(table.headings, columns)

        def head() -> None:
            self._row(table.headings, widths, [CELL_HEADING] * len(widths), is_number, SHADE)

        self.need(4 * CELL.line)
        head()
        for cells in table.rows:
            self._row(cells, widths, [CELL] * len(widths), is_number, on_new_page=head)
        self.y += 8

    def _widths(self, headings: Sequence[str], columns: Sequence[Sequence[str]]) -> list[float]:
        """Each column gets what it needs, and those that need most share what is left."""
        wanted = [
            2 * _CELL_PAD
            + 1
            + max(*map(CELL_HEADING.width, heading.split() or [""]), *map(CELL.width, set(column)))
            for heading, column in zip(headings, columns, strict=True)
        ]
        left, widths = self.body.width(), wanted.copy()
        for place, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
            widths[index] = min(wanted[index], left / (len(wanted) - place))
            left -= widths[index]
        return [width + left / len(widths) for width in widths]

    def _row(
        self,
        cells: Sequence[str],
        widths: Sequence[float],
        styles: Sequence[Style],
        to_right: Sequence[bool] = (),
        shade: str = "",
        on_new_page: Callable[[], None] = lambda: None,
    ) -> None:
        wrapped = [
            style.wrap(text, width - 2 * _CELL_PAD)
            for text, width, style in zip(cells, widths, styles, strict=False)
        ]
        lines = max(map(len, wrapped))
        height = lines * CELL.line + 4
        if self.room < min(height, self.body.height() / 3):
            self.new_page()
            on_new_page()
        if shade:
            self.shade(height, shade)
        self.y += 2
        for line in range(lines):
            self.need(CELL.line)
            left = self.body.left()
            for index, texts in enumerate(wrapped):
                if line < len(texts) and texts[line]:
                    is_right = bool(to_right) and to_right[index]
                    inset = (
                        widths[index] - _CELL_PAD - styles[index].width(texts[line])
                        if is_right
                        else _CELL_PAD
                    )
                    self.write(left + inset, self.y, texts[line], styles[index])
                left += widths[index]
            self.y += CELL.line
        self.y += 2
        self.draw(partial(rule, left=self.body.left(), right=self.body.right(), y=self.y))


def _is_number(text: str) -> bool:
    return not text.strip("0123456789+-.,%e")
