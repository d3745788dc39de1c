"""Rows of delimited text turned into numbers in one compiled pass, for tables of any length."""

import csv
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from aeinspect.formats.tables.table import Table, split_rows
from aeinspect.survey.arrays import Array, Floats, Ints
from aeinspect.survey.compiled import kernel
from aeinspect.survey.parallel import CORES, parallel_map
from aeinspect.survey.progress import Progress

# A cell that is not a plain number gets a value from here up, the same for the same text.
TEXT = 1e300
_POWERS = np.array([float(10**power) for power in range(61)])
_TAB, _LF, _CR, _SPACE, _QUOTE, _PLUS, _MINUS, _ZERO, _COLON, _E = b'\t\n\r "+-0:e'
_LONGEST_QUOTED = 1 << 15


@dataclass(frozen=True)
class Grid:
    """`values` has the cells row after row: NaN where empty, seconds for h:mm:ss, and see `TEXT`."""

    data: bytes
    separator: str
    values: Floats
    # For each row and one more: its first cell in `values`, and its first byte in `data`.
    firsts: Ints
    offsets: Ints
    rows_above: int = 0
    # The share of its file that has been read with it.
    done: float = 1.0

    @staticmethod
    def of(data: bytes, separator: str, mark: str = ".", rows_above: int = 0) -> "Grid":
        """A space as `separator` stands for any run of spaces and tabs."""
        text = np.frombuffer(data if data.endswith(b"\n") or not data else data + b"\n", np.uint8)
        values, (firsts, offsets) = np.empty(len(text)), np.empty((2, len(text) + 1), np.int64)
        rows = _scan(text, ord(separator), ord(mark or "\1"), _POWERS, values, firsts, offsets)
        return Grid(
            data, separator, values[: firsts[rows]], firsts[: rows + 1], offsets[: rows + 1], rows_above
        )

    def __len__(self) -> int:
        return len(self.firsts) - 1

    @cached_property
    def widths(self) -> Ints:
        """Up to each row's last cell that is not empty."""
        return np.diff(self.firsts)

    def column(self, index: int, rows: Ints) -> Floats:
        return _gather(self.values, self.firsts, rows, index)

    def matrix(self, rows: Ints, width: int) -> Floats:
        """These rows, with none but empty ones between them, filled out with NaN."""
        values = (
            self.values[self.firsts[rows[0]] : self.firsts[rows[-1] + 1]] if len(rows) else self.values[:0]
        )
        if len(values) == len(rows) * width:
            return values.reshape(len(rows), width)
        filled = np.full((len(rows), width), np.nan)
        filled[np.arange(width) < self.widths[rows, None]] = values
        return filled

    def line(self, row: int) -> str:
        return self.data[self.offsets[row] : self.offsets[row + 1]].decode(errors="replace").rstrip("\r\n")

    def cell(self, row: int, index: int) -> str:
        cells = self.cells(row)
        return cells[index] if index < len(cells) else ""

    def cells(self, row: int) -> list[str]:
        try:
            return next(split_rows(self.line(row), self.separator), [])
        except csv.Error:
            return [self.line(row)]

    def number(self, row: int) -> int:
        """The row's number in its file, from 1."""
        return self.rows_above + int(row) + 1


def code_of(word: str) -> float:
    """The value of a cell that holds this text."""
    return float(Grid.of(word.encode(), "\t").values[0])


def grids_of(table: Table, progress: Progress) -> Iterator[tuple[Grid, Ints]]:
    """The table piece by piece, each with its rows below the headings that are not empty."""
    pieces, above = table.source.pieces(), 0

    def scanned(piece: tuple[str, float]) -> Grid:
        return replace(Grid.of(piece[0].encode(), table.separator, table.notation.mark), done=piece[1])

    while some := list(itertools.islice(pieces, min(CORES, 4))):
        for grid in parallel_map(scanned, some):
            progress.update(grid.done)
            rows = np.flatnonzero(grid.widths)
            yield replace(grid, rows_above=above), rows[np.searchsorted(rows, table.first_row - above) :]
            above += len(grid)


@kernel()
def _gather(values: Floats, firsts: Ints, rows: Ints, index: int) -> Floats:
    column = np.empty(len(rows))
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        at = firsts[row] + index
        column[i] = values[np.uint64(at)] if at < firsts[row + np.uint64(1)] else np.nan
    return column


@kernel()
def _closing_quote(text: Array, opening: int, separator: int) -> int:
    """Or `opening` itself where none ends a cell, so that a stray quote cannot swallow the rows below it."""
    at = opening + 1
    while at < min(len(text) - 1, opening + _LONGEST_QUOTED):
        if text[at] == _QUOTE:
            if text[at + 1] != _QUOTE:
                return at if text[at + 1] == separator or text[at + 1] <= _SPACE else opening
            at += 1
        at += 1
    return opening


@kernel()
def _scan(
    text: Array, separator: int, mark: int, powers: Floats, values: Floats, firsts: Ints, offsets: Ints
) -> int:
    # `text` ends in LF, which stops every inner loop. Unsigned indexes spare each look-up a test of sign.
    one, at, size = np.uint64(1), np.uint64(0), np.uint64(len(text))
    rows, filled, cells = 0, np.uint64(0), np.uint64(0)
    tab = _SPACE if separator == _TAB else _TAB
    firsts[0] = offsets[0] = 0
    while at < size:
        while text[at] == _SPACE or text[at] == tab:
            at += one
        start = at
        quoted = text[at] == _QUOTE
        at += np.uint64(quoted)
        negative = text[at] == _MINUS
        at += np.uint64(negative | (text[at] == _PLUS))
        first_digit, digits, power, clock, colons = at, 0, 0, 0, 0
        while np.uint8(text[at] - _ZERO) < 10:
            digits = digits * 10 + (text[at] - _ZERO)
            at += one
        valid = np.uint64(0) < at - first_digit < np.uint64(19)
        while text[at] == _COLON and valid:
            tens, units = np.uint8(text[at + one] - _ZERO), np.uint8(10)
            if tens < 6:
                units = np.uint8(text[at + one + one] - _ZERO)
            if units > 9:
                break
            clock, digits, colons = (clock + digits) * 60, np.int64(tens) * 10 + units, colons + 1
            at += np.uint64(3)
        if text[at] == mark:
            valid |= at == first_digit and np.uint8(text[at + one] - _ZERO) < 10
            at += one
            while np.uint8(text[at] - _ZERO) < 10:
                if digits < 10**17:
                    digits = digits * 10 + (text[at] - _ZERO)
                    power -= 1
                at += one
        if text[at] | 32 == _E and valid:
            at += one
            down = text[at] == _MINUS
            at += np.uint64(down | (text[at] == _PLUS))
            first_digit, exponent = at, 0
            while np.uint8(text[at] - _ZERO) < 10 and exponent < 1000:
                exponent = exponent * 10 + (text[at] - _ZERO)
                at += one
            valid = at > first_digit
            power += -exponent if down else exponent
        if quoted:
            valid &= text[at] == _QUOTE
            at += np.uint64(text[at] == _QUOTE)
        if text[at] != separator:
            while text[at] == _CR or (separator != _SPACE and (text[at] == _SPACE or text[at] == tab)):
                at += one
        ended = text[at] == separator or text[at] == _LF or text[at] == tab
        if valid and ended and colons & ~2 == 0 and abs(power) < len(powers):
            value = np.float64(digits)
            if power:
                value = value / powers[-power] if power < 0 else value * powers[power]
            values[cells] = -(value + clock) if negative else value + clock
            filled = cells + one
        else:
            at, code = start, 0
            closing = np.uint64(_closing_quote(text, int(np.int64(at)), separator)) if quoted else at
            while at < closing or not (
                text[at] == separator or text[at] == _LF or (separator == _SPACE and text[at] == tab)
            ):
                if text[at] > _SPACE and text[at] != _QUOTE:
                    code = (code * 1099511 + text[at]) & ((1 << 40) - 1) | 1 << 41
                at += one
            values[cells] = TEXT * (code / 2.0**41) if code else np.nan
            filled = cells + one if code else filled
        cells += one
        if text[at] == _LF:
            rows += 1
            cells = filled
            firsts[rows], offsets[rows] = cells, at + one
        at += one
    return rows
