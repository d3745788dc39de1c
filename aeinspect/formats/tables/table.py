"""Finding the table in a file: its sheet, separator, headings and way of writing numbers."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from aeinspect.formats.tables.cells import Notation, is_blank, is_numeric
from aeinspect.formats.tables.headings import Vocabulary, unit_named
from aeinspect.formats.tables.sources import Source, sources_of
from aeinspect.survey.errors import InputError

_SAMPLE_CHARACTERS = 1 << 16
_HEADING_ROWS = 60
_RUN_OF_DATA = 10
_SAMPLE_ROWS = 100
_SAMPLE_COLUMNS = 200
_NOT_DATA = re.compile(r"```|#( |$)|sep=.?$")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum(me)?|mean|average|合计|总计", re.IGNORECASE)

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Table:
    """`headings` is empty where the numbers start at once. `first_row` counts the rows above the data."""

    source: Source
    separator: str
    headings: tuple[str, ...]
    first_row: int
    sample: Rows
    notation: Notation
    sheets: tuple[str, ...]

    @property
    def path(self) -> Path:
        return self.source.path

    def place(self, row: int, column: int | None = None) -> str:
        """`row` counts from 1, as a spreadsheet does."""
        sheet = f'sheet "{self.source.sheet}", ' if len(self.sheets) > 1 else ""
        named = column is not None and column < len(self.headings) and self.headings[column]
        return f"{sheet}row {row}" + (f', column "{named}"' if named else "")

    def too_many_cells(self, row: int, cells: int, expected: int) -> InputError:
        return InputError(
            f"this row has {cells} cells where {expected} are expected. "
            f'Put quotes around any cell with a "{self.separator}" in it.',
            self.path,
            self.place(row),
        )


def split_rows(text: str, separator: str) -> Iterator[list[str]]:
    """Without the spaces around cells or the empty cells that end a row."""
    if separator == " ":
        text = re.sub(r"(?m)^ +", "", text.replace("\t", " "))
    for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True):
        cells = [cell.strip(" \t\n\r\0\x1a\xa0\ufeff\u200b\u3000") for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def is_remark(row: Sequence[str]) -> bool:
    """An empty row, a comment or a row of totals."""
    return not row or bool(_NOT_DATA.match(row[0]) or _TOTAL.fullmatch(row[0]))


def numeric_share(row: Sequence[str]) -> float:
    cells = [cell for cell in row[:_SAMPLE_COLUMNS] if not is_blank(cell)]
    # "012" is what is left of -0,012 when it is split at its decimal comma.
    return sum(is_numeric(cell) and not re.fullmatch(r"0\d+", cell) for cell in cells) / max(1, len(cells))


def _heading_row(rows: Rows, vocabulary: Vocabulary) -> tuple[int, int]:
    """How many fields it names, and its index: failing names, the last text before the numbers, or -1."""
    shares: list[float] = []
    for row in rows:
        shares.append(numeric_share(row))
        if len(shares) >= _RUN_OF_DATA and min(shares[-_RUN_OF_DATA:]) > 0.5:
            break
    rows = rows[: len(shares)]
    named = [
        len(vocabulary.columns(row[:_SAMPLE_COLUMNS])) if len(row) > 1 and share < 0.5 else 0
        for row, share in zip(rows, shares, strict=True)
    ]
    if max(named, default=0) > 1:
        return max(named), named.index(max(named))
    filled = [index for index, row in enumerate(rows) if row and not row[0].startswith("sep=")]
    numeric = [shares[index] > 0.5 for index in filled]
    first = numeric.index(True) if any(numeric) else 1
    above = filled[:first]
    return 0, next((index for index in reversed(above[-2:]) if named[index]), above[-1] if above else -1)


def _is_units_row(row: Sequence[str], headings: Sequence[str], vocabulary: Vocabulary) -> bool:
    matches = [vocabulary.match(heading) for heading in headings]
    return not any(is_numeric(cell) for cell in row) and any(
        re.fullmatch(r"[(\[].*[)\]]|hh?:mm(:ss)?|-", cell) or (match and unit_named(cell, match.field.units))
        for cell, match in zip(row, matches, strict=False)
    )


def _first_rows(text: str, separator: str) -> list[list[str]]:
    try:
        return list(itertools.islice(split_rows(text, separator), _HEADING_ROWS + _SAMPLE_ROWS))
    except csv.Error:
        return []


def notation_of(
    source: Source, separator: str, headings: Sequence[str], rows: Rows, vocabulary: Vocabulary
) -> Notation:
    if source.sheet:
        # Its numeric cells come with a point, which says nothing of how its text was typed.
        return Notation()
    # A list of channels such as 1,2 must not pass for a decimal comma.
    matches = map(vocabulary.match, headings)
    measured = [index for index, match in enumerate(matches) if match and match.field.units]
    columns = measured or range(_SAMPLE_COLUMNS)
    return Notation.of([[row[at] for at in columns if at < len(row)] for row in rows], separator)


def open_table(path: Path, vocabulary: Vocabulary, sheet: str | None = None) -> Table:
    """Of all sheets and separators, the one that makes the most of the headings known."""
    sources = sources_of(path)
    sheets = tuple(source.sheet for source in sources if source.sheet)
    if sheet and sheets and sheet not in sheets:
        raise InputError(f'there is no sheet "{sheet}". Its sheets are: {", ".join(sheets)}.', path)
    candidates = []
    for source in sources:
        if sheet and source.sheet not in (sheet, ""):
            continue
        text, _ = next(source.pieces(_SAMPLE_CHARACTERS), ("", 0))
        # A semicolon is tried even where there is none, since it leaves a lone column's decimal commas whole.
        for separator in (each for each in source.separators if each in ",;" or each in text):
            rows = _first_rows(text, separator)
            named, at = _heading_row(rows[:_HEADING_ROWS], vocabulary)
            below = [] if named else [numeric_share(row) for row in rows[at + 1 : at + 31] if row]
            score = (named, sum(below) / max(1, len(below)))
            candidates.append((score, source, separator, rows, at))
            if named > 2 or (score[1] == 1 and len(rows[-1]) > 1 and not re.search("[;\t|]", text)):
                break
    if not any(any(rows) for *_, rows, _ in candidates):
        raise InputError("there is no table in this file.", path)
    _, source, separator, rows, at = max(candidates, key=lambda candidate: candidate[0])
    headings = rows[at] if at >= 0 else []
    if headings and at + 1 < len(rows) and _is_units_row(rows[at + 1], headings, vocabulary):
        at += 1
        units = [cell.strip("()[] ") for cell in rows[at]] + [""] * len(headings)
        headings = [f"{name} ({unit})" if unit else name for name, unit in zip(headings, units, strict=False)]
    sample = [row for row in rows[at + 1 :] if not is_remark(row)]
    notation = notation_of(source, separator, headings, sample, vocabulary)
    return Table(source, separator, tuple(headings), at + 1, sample, notation, sheets)
