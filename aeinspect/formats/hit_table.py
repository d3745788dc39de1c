"""Any table of hits, as CSV or xlsx. Its columns and units are guessed, and the guesses can be corrected."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from aeinspect.formats.options import ColumnChoice, ImportOptions, TablePreview
from aeinspect.formats.reader import NotARecording
from aeinspect.formats.tables.cells import DAY_S, Ambiguous, is_blank
from aeinspect.formats.tables.entries import channel_number
from aeinspect.formats.tables.headings import Field, Vocabulary
from aeinspect.formats.tables.hit_columns import choose_columns, shown_headings
from aeinspect.formats.tables.hit_fields import HIT_VOCABULARY, in_si
from aeinspect.formats.tables.hit_rows import LATEST_S, HitRowReader
from aeinspect.formats.tables.hit_times import TableClock
from aeinspect.formats.tables.sources import is_text, is_workbook
from aeinspect.formats.tables.table import is_remark, numeric_share, open_table
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Block, Marker, MarkerKind, Recording

if TYPE_CHECKING:
    from aeinspect.formats.tables.grid import Grid

_PREVIEW_ROWS = 20
_GAP_S = 10.0
_MOST_RECORDINGS = 1000


class HitTableReader(HitRowReader):
    FORMAT = "hit table"
    VOCABULARY: ClassVar[Vocabulary] = HIT_VOCABULARY

    def __init__(self, paths: Sequence[Path], options: ImportOptions) -> None:
        super().__init__(paths, options)
        try:
            self.table = table = open_table(self.path, self.VOCABULARY, options.sheet)
            headings = shown_headings(table)
        except InputError as error:
            raise NotARecording(error.cause, self.path) from None
        self.chosen, guesses, problem = choose_columns(table, self.VOCABULARY, options.columns)
        self.assumptions += guesses
        if len(table.sheets) > 1:
            self.assume(f'Only the sheet "{table.source.sheet}" is read.')
        self.preview = TablePreview(
            headings,
            tuple((*row, *[""] * len(headings))[: len(headings)] for row in table.sample[:_PREVIEW_ROWS]),
            tuple(self.chosen.get(index, ColumnChoice("")) for index in range(len(headings))),
            {name: tuple(field.units) for name, field in self.VOCABULARY.fields.items()},
            table.sheets,
            table.source.sheet,
            problem,
        )
        self.clock = TableClock()
        self.markers: list[Marker] = []
        self._offsets_s: dict[float, float] = {}
        self._grids: Iterator[tuple[Grid, Ints]] | None = None

    @staticmethod
    def recognises(path: Path, head: bytes) -> bool:
        if is_workbook(path, head):
            return True
        try:
            table = open_table(path, HIT_VOCABULARY) if is_text(head) else None
        except InputError:
            return False
        if table is None:
            return False
        named = HIT_VOCABULARY.columns(table.headings)
        rows = [row for row in table.sample if len(row) > 1 and numeric_share(row) >= 0.5]
        return ("time_s" in named and len(named) > 1) or len(rows) > len(table.sample) * 0.8

    def recording(self) -> Recording:
        return Recording(
            self.path.stem, self.FORMAT, *self.span_s, self.clock.started, markers=tuple(self.markers)
        )

    def blocks(self, progress: Progress = SILENT, growing: bool = False) -> Iterator[Block]:
        from aeinspect.formats.tables.grid import grids_of

        if self.preview and self.preview.problem:
            raise InputError(self.preview.problem, self.path)
        self._grids = self._grids or grids_of(self.table, progress)
        for grid, rows in self._grids:
            rows = self.hit_rows(grid, rows)
            columns = {}
            for index, choice in self.chosen.items():
                progress.check()
                field = self.VOCABULARY.fields[choice.column]
                columns[field.name] = self._column(grid, rows, index, field, choice.unit)
            columns["time_s"] = self.times_s(grid, rows, columns)
            yield Block(self.checked_hits(columns, rows, partial(self.place, grid)))
        if not self.found_hits:
            raise InputError(" ".join(["it lists no hits.", *map(str, self.skipped[:1])]), self.path)

    def place(self, grid: "Grid", row: int) -> str:
        return self.table.place(grid.number(row))

    def hit_rows(self, grid: "Grid", rows: Ints) -> Ints:
        """Without remarks, repeated headings and a last row that is cut short."""
        from aeinspect.formats.tables.grid import TEXT

        width = len(shown_headings(self.table))
        if len(rows) and self._is_cut(grid, rows[-1], width):
            self.skip(self.path, "the file stops in the middle of this row", self.place(grid, rows[-1]))
            rows = rows[:-1]
        firsts = grid.column(0, rows)
        if self.table.headings[:1] == ("ID",) and "mmmuuun" in "".join(self.table.headings):
            # An AEwin listing that has been through a spreadsheet, in which hits have the ID 1.
            self.skip_rows(
                (firsts != 1) & (firsts < TEXT), rows, partial(self.place, grid), "rows that are not hits"
            )
            rows, firsts = rows[firsts == 1], firsts[firsts == 1]
        worded = np.flatnonzero(firsts >= TEXT)
        codes, at, counts = np.unique(firsts[worded], return_index=True, return_counts=True)
        # Where most rows begin with a text of their own, such as a date, only the last ones can be remarks.
        suspects = (
            at if len(codes) < 100 else np.concatenate([at[counts > 1][:100], np.arange(len(worded))[-3:]])
        )
        heading = re.sub(r" \(.*\)$", "", self.table.headings[0]) if self.table.headings else None
        for index in worded[suspects]:
            cell = grid.cell(rows[index], 0)
            if is_remark([cell]) or cell in (heading, *self.table.headings[:1]):
                firsts[firsts == firsts[index]] = -np.inf
        rows = rows[firsts != -np.inf]
        if len(wide := rows[grid.widths[rows] > width]):
            raise self.table.too_many_cells(grid.number(wide[0]), int(grid.widths[wide[0]]), width)
        return rows

    def _is_cut(self, grid: "Grid", row: int, width: int) -> bool:
        """Without its line end, and short of cells, or of digits where the other rows all have as many."""
        if grid.data.endswith(b"\n") or row != len(grid) - 1:
            return False
        cells = grid.widths[row] if grid.separator == " " else grid.line(row).count(grid.separator) + 1
        lengths = [len(each[width - 1]) if len(each) == width else 0 for each in self.table.sample[:-1]]
        is_fixed = len(lengths) >= 5 and len(set(lengths)) == 1 and width - 1 in self.chosen
        return bool(cells < width or (is_fixed and len(grid.cell(row, width - 1)) < lengths[0]))

    def _column(self, grid: "Grid", rows: Ints, index: int, field: Field, unit: str) -> Floats:
        from aeinspect.formats.tables.grid import TEXT

        values = grid.column(index, rows)
        if field.name == "recording":
            return np.nan_to_num(values)
        worded = np.flatnonzero(values >= TEXT)
        if not len(worded):
            return in_si(field, unit, values)
        _, at, which = np.unique(values[worded], return_index=True, return_inverse=True)
        values[worded] = np.nan
        values = in_si(field, unit, values)
        read = np.empty(len(at))
        # In the order of the file, since the first date sets the clock.
        for distinct in np.argsort(at).tolist():
            row = int(rows[worded[at[distinct]]])
            try:
                read[distinct] = self._value(grid.cell(row, index), field, unit)
            except Ambiguous as error:
                raise InputError(f"{error}.", self.path, self.table.place(grid.number(row), index)) from None
            except ValueError:
                read[distinct] = np.inf
        values[worded] = read[which]
        return values

    def _value(self, text: str, field: Field, unit: str) -> float:
        if is_blank(text):
            return np.nan
        if field.name == "channel":
            return channel_number(text)
        # A sheet gives the stroke of midnight as a bare date.
        if field.name == "time_s" and (":" in text or (self.table.source.sheet and text.count("-") == 2)):
            return self.clock.seconds(text)
        value, own_unit = self.table.notation.number(text, field.units)
        return float(in_si(field, own_unit or unit, np.array([value]))[0])

    def times_s(self, grid: "Grid", rows: Ints, columns: dict[str, Floats]) -> Floats:
        """Takes from `columns` those that only go to make the time."""
        index = next(index for index, choice in self.chosen.items() if choice.column == "time_s")
        times_s = columns["time_s"]
        timed = np.abs(times_s) < LATEST_S
        if timed.any() and "day" not in columns and ":" in grid.cell(rows[timed.argmax()], index):
            times_s[timed] = self.clock.running_on(times_s[timed])
            if self.clock.started is None:
                self.assume("The table gives no clear date, so its clock counts from 00:00:00.")
        if "day" in columns:
            times_s += DAY_S * np.nan_to_num(np.minimum(columns.pop("day"), LATEST_S))
            timed = np.abs(times_s) < LATEST_S
        if "recording" in columns:
            names = columns.pop("recording")[timed]
            times_s[timed] = self._end_to_end(grid, rows[timed], names, times_s[timed])
        return times_s

    def _end_to_end(self, grid: "Grid", rows: Ints, names: Floats, times_s: Floats) -> Floats:
        """Each recording of a table has its own clock, and hits of two must never look like one event."""
        index = next(index for index, choice in self.chosen.items() if choice.column == "recording")
        changes = np.flatnonzero(names[1:] != names[:-1]) + 1
        for run in np.split(np.arange(len(rows)), changes) if len(rows) else ():
            name, row = float(names[run[0]]), int(rows[run[0]])
            if name not in self._offsets_s and len(self._offsets_s) < _MOST_RECORDINGS:
                end_s, first_s = self.span_s[1], float(times_s[run].min())
                offset_s = max(0.0, np.ceil(end_s + _GAP_S - first_s)) if self._offsets_s else 0.0
                if self._offsets_s:
                    shown = grid.cell(row, index)[:100]
                    self.markers += [
                        Marker(end_s, MarkerKind.STOP),
                        Marker(first_s + offset_s, MarkerKind.START, shown),
                    ]
                    self.assume(f'The recording "{shown}" follows the last, with {offset_s:,.0f} s added.')
                self._offsets_s[name] = offset_s
            if name != next(reversed(self._offsets_s)):
                cause = "recordings are mixed here. Sort the table by recording, or leave that column out."
                raise InputError(cause, self.path, self.place(grid, row))
            times_s[run] += self._offsets_s[name]
            self.lasted_until(times_s[run])
        return times_s


READER = HitTableReader
