"""Every hit that the filter shows, sortable by any column."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from aeinspect.plots.style import theme_look
from aeinspect.survey.arrays import Array, Ints, mask_of
from aeinspect.survey.classes import UNLABELLED, with_special
from aeinspect.survey.events import NO_EVENT
from aeinspect.survey.hits import QUANTITIES, Quantity, quantity
from aeinspect.ui.hit_actions import add_label_actions, add_selection_actions
from aeinspect.ui.panel import NO_HITS, Panel
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift, View, channel_name
from aeinspect.ui.widgets.build import Text, check, column, menu_button, row, shrinkable
from aeinspect.ui.widgets.tables import Cell, Table
from aeinspect.workflow.filtering import FILTER_TOPICS, visible
from aeinspect.workflow.labels import CLASSES, confidence, labels, predicted
from aeinspect.workflow.locating import EVENT_TOPICS, event_of_hits
from aeinspect.workflow.recordings import RECORDINGS, time_order
from aeinspect.workflow.state import PREDICTIONS, State

_TIME = quantity("time_s").heading


@dataclass(frozen=True)
class _Column:
    values: Array
    cell: Callable[[float], Cell]


def _numbers(values: Array, shown: Quantity) -> _Column:
    return _Column(
        values, lambda value: Cell("" if np.isnan(value) else f"{value * shown.scale:.{shown.decimals}f}")
    )


def _columns(state: State) -> dict[str, _Column]:
    hits, classes, recordings = state.hits, with_special(state.get(CLASSES)), state.get(RECORDINGS)

    def class_cell(index: float) -> Cell:
        return Cell() if index == UNLABELLED else Cell(classes[int(index)].name, classes[int(index)].colour)

    columns = {
        _TIME: _numbers(hits["time_s"], quantity("time_s")),
        "Channel": _Column(hits["channel"], lambda channel: Cell(channel_name(int(channel)))),
        "Label": _Column(labels(state), class_cell),
    }
    if state.table(PREDICTIONS):
        columns["Predicted"] = _Column(predicted(state), class_cell)
        columns["Confidence (%)"] = _numbers(confidence(state), Quantity("", scale=100))
    for name in dict.fromkeys([*QUANTITIES, *hits.columns]):
        if name in hits and hits[name].dtype == np.float32:
            columns[quantity(name).heading] = _numbers(hits[name], quantity(name))
    columns["Event"] = _Column(
        event_of_hits(state), lambda event: Cell("" if event == NO_EVENT else str(event + 1))
    )
    columns["Waveform"] = _Column(hits["waveform"], lambda index: Cell("yes" if index >= 0 else ""))
    columns["Recording"] = _Column(hits["recording"], lambda index: Cell(recordings[int(index)].shown_name))
    return columns


class HitTablePanel(Panel):
    topics = (*FILTER_TOPICS, *EVENT_TOPICS, Shift.SELECTION, Shift.THEME)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Table(NO_HITS)
        self._count = shrinkable(Text(kind="muted", wrap=False))
        self._only_selected = check("Selected only", self._list_selected)
        self._listed: Ints | None = None
        self._own_selection: Ints | None = None
        self._rows: Ints = np.empty(0, np.int64)
        self._sort = (_TIME, False)
        self._sorted: tuple[tuple[object, ...], Ints] | None = None
        header = self.table.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort_by)
        self.table.chosen.connect(self._select)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_row_menu)
        label = menu_button(
            "Label as", lambda menu: add_label_actions(menu, session), "Label the selected hits"
        )
        self.setLayout(column(row((self._count, 1), self._only_selected, label), self.table, margin=3))
        session.hits_offered.connect(self._list_offered)

    def _list_offered(self) -> None:
        self._only_selected.setChecked(True)
        self._list_selected(True)

    def _list_selected(self, only: bool) -> None:
        self._listed = self.session.view.selection if only else None
        self.refresh()

    def _sort_by(self, section: int, order: Qt.SortOrder) -> None:
        self._sort = (self.table.cells.headings[section], order == Qt.SortOrder.DescendingOrder)
        self.refresh()

    def _select(self) -> None:
        parts = [self._rows[part.start : part.stop] for part in self.table.chosen_ranges()]
        current = self.table.currentIndex().row()
        self._own_selection = np.concatenate([self._rows[:0], *parts], dtype=np.int64)
        self.session.select(
            self._own_selection, current=int(self._rows[current]) if parts and current >= 0 else None
        )

    def _show_row_menu(self, at: QPoint) -> None:
        menu = QMenu(self)
        add_selection_actions(menu, self.session, self)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(self.table.viewport().mapToGlobal(at))

    def _order(self, state: State, values: Array | None) -> Ints:
        """Kept between refreshes, since selecting or labelling does not change it."""
        if values is None:
            return time_order(state)
        if self._sorted is None or self._sorted[0][0] is not values:
            self._sorted = (
                (values,),
                np.argsort(values, kind="stable" if values.dtype.itemsize <= 2 else None),
            )
        return self._sorted[1]

    def refresh(self) -> None:
        is_own = self.session.view.selection is self._own_selection
        if self._listed is not None and not is_own:
            self._listed = self.session.view.selection
        listed, (heading, descending) = self._listed, self._sort

        def arrange(view: View) -> tuple[View, dict[str, _Column], Ints]:
            columns, shown = _columns(view.state), visible(view.state)
            values = columns[heading].values if heading in columns and heading != _TIME else None
            order = self._order(view.state, values)
            if listed is not None:
                shown = shown & mask_of(listed, len(shown))
            rows = order if shown.all() else order[shown[order]]
            if descending:
                # What is not known sorts last either way.
                known = len(rows) - (0 if values is None else np.count_nonzero(np.isnan(values) & shown))
                rows = np.r_[rows[:known][::-1], rows[known:]]
            return view, columns, rows

        self.compute(arrange, lambda arranged: self._show(*arranged))

    def _show(self, view: View, columns: dict[str, _Column], rows: Ints) -> None:
        is_selected, by_position = mask_of(view.selection, len(view.state.hits)), list(columns.values())
        shade = theme_look().faint(0.22, theme_look().accent)

        def cell(row: int, position: int) -> Cell:
            plain = by_position[position].cell(by_position[position].values[rows[row]])
            return Cell(plain.text, plain.swatch, shade) if is_selected[rows[row]] else plain

        moved = len(rows) != len(self._rows) or not np.array_equal(
            rows[:: len(rows) // 50 + 1], self._rows[:: len(rows) // 50 + 1]
        )
        self._rows = rows
        self.table.when_empty = (
            "No hit passes the filter, or none is selected." if len(view.state.hits) else NO_HITS
        )
        self.table.show_cells(list(columns), len(rows), cell)
        self._count.setText(f"{len(rows):,} of {len(view.state.hits):,} hits")
        if view.selection is self.session.view.selection and (
            moved or view.selection is not self._own_selection
        ):
            is_new, self._own_selection = view.selection is not self._own_selection, view.selection
            current = [] if view.current_hit is None else np.flatnonzero(rows == view.current_hit).tolist()
            self.table.mark_rows(current)
            if current and is_new:
                self.table.scrollTo(self.table.cells.index(current[0], max(0, self.table.columnAt(0))))
