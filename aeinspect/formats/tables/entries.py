"""Short typed tables, read row by row. Any cell that cannot be read stops the reading and is named."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from aeinspect.formats.tables.cells import is_blank
from aeinspect.formats.tables.headings import Match, Vocabulary
from aeinspect.formats.tables.sources import NOT_DECODED, NOT_UTF8
from aeinspect.formats.tables.table import Table, is_remark, notation_of, open_table, split_rows
from aeinspect.survey.errors import InputError

MOST_ENTRIES = 100_000
HIGHEST_CHANNEL = 32767
_MOST_CHARACTERS = 30_000_000


@dataclass(frozen=True)
class Entry:
    """One row, whose cells go by the names of their fields."""

    table: Table
    columns: dict[str, tuple[int, Match]]
    row: int
    cells: list[str]

    def error(self, cause: str, name: str = "") -> InputError:
        column = self.columns[name][0] if name in self.columns else None
        return InputError(cause, self.table.path, self.table.place(self.row, column))

    @contextmanager
    def reading(self, name: str) -> Iterator[str]:
        """The cell's text. A `ValueError` raised over it becomes a message that names the cell."""
        try:
            yield self.text(name)
        except ValueError as error:
            raise self.error(f"{error}.", name) from None

    def text(self, name: str) -> str:
        index = self.columns[name][0] if name in self.columns else len(self.cells)
        text = self.cells[index] if index < len(self.cells) else ""
        if NOT_DECODED in text:
            raise self.error(NOT_UTF8, name)
        if self.table.source.sheet:
            text = re.sub(r"^(-?\d+)\.0$", r"\1", text)
        else:
            # The apostrophe is there to keep a spreadsheet from running the text as a formula.
            text = re.sub(r"^'(?=[=+\-@])", "", text)
        return unicodedata.normalize("NFC", text.replace("\xa0", " "))

    def has(self, name: str) -> bool:
        return not is_blank(self.text(name))

    def number(self, name: str) -> float:
        """Converted from the unit of the cell, or else that of the heading."""
        with self.reading(name) as text:
            if not text:
                raise ValueError("this cell needs a value")
            match = self.columns[name][1]
            value, unit = self.table.notation.number(text, match.field.units)
            unit = unit or match.unit
            if NOT_DECODED in unit:
                raise self.error(f"its heading gives a unit, but {NOT_UTF8}", name)
            if unit and unit not in match.field.units:
                raise ValueError(f'the unit "{unit}" is not one of {", ".join(match.field.units)}')
            return value * match.field.units[unit] if unit else value


def channel_number(text: str) -> int:
    parts = re.fullmatch(
        r"(?:ch(?:annel)?|s(?:ensor)?|#)?[ ._]*(\d{1,5})(?:[.,]0+)?", text.strip().casefold()
    )
    if not parts or int(parts[1]) > HIGHEST_CHANNEL:
        raise ValueError(f'"{text[:40]}" is not a channel number')
    return int(parts[1])


def read_entries(path: Path, vocabulary: Vocabulary, layout: str, *required: set[str]) -> list[Entry]:
    """The table must have all the fields of one of `required`. `layout` says so in a sentence."""
    table = open_table(path, vocabulary)
    found = vocabulary.columns(table.headings)
    if not any(names <= found.keys() for names in required):
        fewest = min((sorted(names - found.keys()) for names in required), key=len)
        lacking = " or ".join(fewest)
        seen = f" Its headings are: {', '.join(table.headings[:12])[:200]}." if table.headings else ""
        cause = NOT_UTF8 if NOT_DECODED in seen else f"there is no column for {lacking}."
        raise InputError(f"{cause} {layout}{seen}", path)
    for name, ((first, _), *rivals) in found.items():
        if rivals:
            both = f'"{table.headings[first]}" and "{table.headings[rivals[0][0]]}"'
            raise InputError(f"the columns {both} could both be {name}. Remove or rename one.", path)
    rows = _all_rows(table)
    cells = [cells for _, cells in rows]
    table = replace(
        table, notation=notation_of(table.source, table.separator, table.headings, cells, vocabulary)
    )
    columns = {name: matches[0] for name, matches in found.items()}
    return [Entry(table, columns, row, cells) for row, cells in rows]


def _all_rows(table: Table) -> list[tuple[int, list[str]]]:
    too_long = InputError(f"it is too long: such a table may have up to {MOST_ENTRIES:,} rows.", table.path)
    text = ""
    for piece, _ in table.source.pieces():
        text += piece
        if len(text) > _MOST_CHARACTERS:
            raise too_long
    rows: list[tuple[int, list[str]]] = []
    row, headings = 0, list(table.headings)
    try:
        for row, cells in enumerate(split_rows(text, table.separator), 1):
            if row <= table.first_row or is_remark(cells) or cells == headings:
                continue
            if len(cells) > len(headings):
                raise table.too_many_cells(row, len(cells), len(headings))
            if any(_holds_rows(cell, table.separator) for cell in cells):
                raise csv.Error
            if len(rows) == MOST_ENTRIES:
                raise too_long
            rows.append((row, cells))
    except csv.Error:
        raise InputError("a quotation mark is not closed.", table.path, table.place(row)) from None
    return rows


def _holds_rows(cell: str, separator: str) -> bool:
    """An unclosed quote makes one cell of all the rows below it."""
    return any(re.search(r"\d", line) and line.count(separator) > 1 for line in cell.split("\n")[1:])
