"""Tables that ask for a cell only when it is on screen."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QStyledItemDelegate, QTableView

from aeinspect.ui.widgets.build import swatch

_Role = Qt.ItemDataRole
_DISPLAY, _EDIT, _DECORATION = _Role.DisplayRole.value, _Role.EditRole.value, _Role.DecorationRole.value
_ALIGNMENT, _BACKGROUND, _CHECK = (
    _Role.TextAlignmentRole.value,
    _Role.BackgroundRole.value,
    _Role.CheckStateRole.value,
)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_MOST_COPIED = 10_000
_WIDEST_COLUMN = 280
_SAMPLED_ROWS = 40


@dataclass(frozen=True)
class Cell:
    """For where a plain string is not enough. A cell that starts with a digit is set to the right."""

    text: str = ""
    swatch: str = ""
    shade: QColor | None = None
    ticked: bool | None = None


class _Model(QAbstractTableModel):
    def __init__(self, table: "Table") -> None:
        super().__init__(table)
        self._table = table
        self.headings: Sequence[str] = ()
        self.row_count = 0
        self.cell: Callable[[int, int], Cell | str] = lambda *_: ""
        self._last: tuple[Any, Cell] = (None, Cell())

    def rowCount(self, parent: Any = None) -> int:
        return self.row_count

    def columnCount(self, parent: Any = None) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role != _DISPLAY or orientation != Qt.Orientation.Horizontal:
            return None
        # The unit on a line of its own keeps columns narrow.
        return self.headings[section].replace(" (", "\n(", 1)

    def cell_at(self, row: int, column: int) -> Cell:
        # Qt asks for seven roles of each cell in turn.
        if self._last[0] != (self.cell, row, column):
            cell = self.cell(row, column)
            self._last = (self.cell, row, column), Cell(cell) if isinstance(cell, str) else cell
        return self._last[1]

    def data(self, index: Any, role: int = _DISPLAY) -> Any:
        cell = self.cell_at(index.row(), index.column())
        if role in (_DISPLAY, _EDIT):
            return cell.text
        if role == _ALIGNMENT:
            return (
                _RIGHT
                if cell.text.lstrip("+-")[:1].isdigit() and len(cell.text) < 20 and not cell.swatch
                else None
            )
        if role == _DECORATION:
            return swatch(cell.swatch) if cell.swatch else None
        if role == _CHECK and cell.ticked is not None:
            return Qt.CheckState.Checked if cell.ticked else Qt.CheckState.Unchecked
        if role == _Role.ToolTipRole and len(cell.text) > 20 and "<" not in cell.text:
            return cell.text
        return cell.shade if role == _BACKGROUND else None

    def flags(self, index: Any) -> Qt.ItemFlag:
        if index.column() not in self._table.editable:
            return _READ_ONLY
        is_tick = self.cell_at(index.row(), index.column()).ticked is not None
        return _READ_ONLY | (Qt.ItemFlag.ItemIsUserCheckable if is_tick else Qt.ItemFlag.ItemIsEditable)

    def setData(self, index: Any, value: Any, role: int = _EDIT) -> bool:
        cell = self.cell_at(index.row(), index.column())
        if role == _CHECK or value != cell.text:
            self._table.edited.emit(index.row(), index.column(), not cell.ticked if role == _CHECK else value)
        return True


class _TypedOnly(QStyledItemDelegate):
    def setModelData(self, editor: Any, model: Any, index: Any) -> None:
        # Tabbing through a cell must not write back what it held before the last edit took effect.
        if editor.isModified():
            super().setModelData(editor, model, index)


class Table(QTableView):
    """`chosen` tells of the rows that the user selects, and `edited` of a cell's new text or tick."""

    chosen = Signal()
    edited = Signal(int, int, object)
    delete_pressed = Signal()

    def __init__(self, when_empty: str = "", editable: Collection[int] = (), wrap: bool = False) -> None:
        super().__init__()
        self.when_empty, self.editable = when_empty, editable
        self.cells = _Model(self)
        self.setModel(self.cells)
        self.setItemDelegate(_TypedOnly(self))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(wrap)
        self.setMinimumSize(100, 50)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        if wrap:
            # Every column reports its new width, and the rows need fitting only once after them all.
            self._row_fitting = QTimer(self, singleShot=True, interval=0)
            self._row_fitting.timeout.connect(self.resizeRowsToContents)
            self.horizontalHeader().sectionResized.connect(lambda: self._row_fitting.start())
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setHighlightSections(False)
        self._by_program = False
        self.selectionModel().selectionChanged.connect(
            lambda: None if self._by_program else self.chosen.emit()
        )

    def show_cells(
        self, headings: Sequence[str], row_count: int, cell: Callable[[int, int], Cell | str]
    ) -> None:
        """Keeps the scroll position, and the selection too while the table only grows."""
        model = self.cells
        is_new = list(headings) != list(model.headings) or not model.row_count
        self._by_program = True
        if is_new or row_count < model.row_count:
            model.beginResetModel()
            model.headings, model.row_count, model.cell = headings, row_count, cell
            model.endResetModel()
        elif row_count > model.row_count:
            model.beginInsertRows(self.rootIndex(), model.row_count, row_count - 1)
            model.row_count, model.cell = row_count, cell
            model.endInsertRows()
        model.cell = cell
        self._by_program = False
        if is_new:
            self._fit_columns()
        self.viewport().update()

    def _fit_columns(self) -> None:
        # Qt takes the last column's width, as it was before stretching, for the least that it may have.
        header, stretches = self.horizontalHeader(), self.horizontalHeader().stretchLastSection()
        header.setStretchLastSection(False)
        count = self.cells.row_count
        sampled = [*range(0, count, 1 + count // _SAMPLED_ROWS), count - 1] if count else []
        for column in range(header.count()):
            is_wrapped = self.wordWrap() and column == header.count() - 1
            lines = self.cells.headerData(column, Qt.Orientation.Horizontal).split("\n")
            heading = (
                max(map(header.fontMetrics().horizontalAdvance, lines))
                + 12
                + 14 * header.isSortIndicatorShown()
            )
            needed = max([heading, *(self._width_of(self.cells.cell_at(row, column)) for row in sampled)])
            self.setColumnWidth(column, 60 if is_wrapped else min(needed, _WIDEST_COLUMN))
        header.setStretchLastSection(stretches)

    def _width_of(self, cell: Cell) -> int:
        return (
            self.fontMetrics().horizontalAdvance(cell.text)
            + 14
            + 22 * (bool(cell.swatch) + (cell.ticked is not None))
        )

    def show_rows(self, headings: Sequence[str], rows: Sequence[Sequence[Cell | str]]) -> None:
        self.show_cells(headings, len(rows), lambda row, column: rows[row][column])
        self._fit_columns()
        if self.wordWrap():
            self._row_fitting.start()

    def chosen_ranges(self) -> list[range]:
        selection = self.selectionModel().selection()
        return [range(part.top(), part.bottom() + 1) for part in map(selection.at, range(selection.count()))]

    def chosen_rows(self) -> list[int]:
        return sorted({row for part in self.chosen_ranges() for row in part})

    def mark_rows(self, rows: Sequence[int]) -> None:
        """Select rows without reporting it."""
        marked, flags = QItemSelection(), QItemSelectionModel.SelectionFlag
        for row in rows:
            marked.select(self.cells.index(row, 0), self.cells.index(row, len(self.cells.headings) - 1))
        self._by_program = True
        self.selectionModel().select(marked, flags.ClearAndSelect)
        if len(rows) and self.currentIndex().row() not in rows:
            self.selectionModel().setCurrentIndex(self.cells.index(rows[0], 0), flags.NoUpdate)
        self._by_program = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            rows = [row for part in self.chosen_ranges() for row in part[:_MOST_COPIED]]
            columns = range(len(self.cells.headings))
            lines = [self.cells.headings, *([self.cells.cell_at(r, c).text for c in columns] for r in rows)]
            QApplication.clipboard().setText("\n".join("\t".join(line) for line in lines))
        elif event.matches(QKeySequence.StandardKey.Delete):
            self.delete_pressed.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.cells.row_count:
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().placeholderText().color())
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(14, 0, -14, 0), centred, self.when_empty)
