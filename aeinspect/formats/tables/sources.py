"""Text files and the sheets of workbooks, both as delimited text."""

import csv
import io
import itertools
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aeinspect.formats.tail import open_shared, read_head
from aeinspect.survey.errors import InputError

PIECE_CHARACTERS = 1 << 21
_LONGEST_LINE = 1 << 24
_SHEET_CELLS_A_PIECE = 50_000
_MOST_SHEET_CELLS = 50_000_000
_MOST_SHEET_BYTES = 2_000_000_000
_TEXT_WITH_POINT = re.compile(r'"-?[1-9]\d{0,2}\.\d{3}"')
_TEXT_WITH_COMMA = re.compile(r'"-?\d[\d.]*,\d+"')


NOT_DECODED = "\ufffd"
NOT_UTF8 = 'its text is not in UTF-8. Save the table as "CSV UTF-8" or as xlsx.'


def decoded(data: bytes) -> str:
    """UTF-8, or UTF-16 as Windows saves "Unicode text"."""
    return data.decode(json.detect_encoding(data), errors="replace")


def is_text(head: bytes) -> bool:
    text = decoded(head)
    return len(re.findall(r"[\x00-\x08\x0e-\x1f]", text)) <= len(text) // 50


def is_workbook(path: Path, head: bytes) -> bool:
    if not head.startswith(b"PK\x03\x04"):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.startswith("xl/") for name in archive.namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        # Let reading it say that it is damaged.
        return path.suffix.lower() == ".xlsx"


class TextSource:
    sheet = ""
    separators = ",;\t| "

    def __init__(self, path: Path) -> None:
        self.path = path

    def pieces(self, characters: int = PIECE_CHARACTERS) -> Iterator[tuple[str, float]]:
        """Whole rows ending in LF, but for a last row that has no end, with the share of the file read."""
        encoding, size = json.detect_encoding(read_head(self.path, 4)), max(1, self.path.stat().st_size)
        with io.TextIOWrapper(io.BufferedReader(open_shared(self.path)), encoding, "replace") as file:
            while piece := file.read(characters):
                piece += (rest := file.readline(_LONGEST_LINE))
                if len(rest) == _LONGEST_LINE:
                    raise InputError(f"a line is longer than {_LONGEST_LINE:,} characters.", self.path)
                # A quoted cell may hold line breaks.
                for _ in range(20):
                    if '"' not in piece or piece.count('"') % 2 == 0:
                        break
                    piece += file.readline(1 << 16)
                yield piece, min(1.0, file.buffer.tell() / size)


class SheetSource:
    separators = ","

    def __init__(self, path: Path, sheet: Any) -> None:
        self.path, self.sheet, self._cells = path, str(sheet.name), sheet

    def pieces(self, characters: int = PIECE_CHARACTERS) -> Iterator[tuple[str, float]]:
        rows, done = self._cells.iter_rows(preserve_errors=True), 0
        step = max(50, min(_SHEET_CELLS_A_PIECE, characters // 8) // max(1, self._cells.width))
        while some := list(itertools.islice(rows, step)):
            file = io.StringIO()
            csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(some)
            text = file.getvalue()
            if (unclear := _TEXT_WITH_POINT.search(text)) and _TEXT_WITH_COMMA.search(text):
                cause = (
                    f"the text {unclear[0]} could be thousands or have three decimals, as other cells have"
                )
                raise InputError(f"{cause} a decimal comma. Turn the cells into numbers.", self.path)
            done += len(some)
            yield text, min(1.0, done / (self._cells.total_height + 1))


Source = TextSource | SheetSource


def _refuse_vast_sheets(path: Path) -> None:
    """A sheet is loaded as a full grid, so one stray cell far from the table can take all memory."""
    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist():
            with archive.open(entry) as part:
                extent = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            letters, rows = (extent[1], int(extent[2])) if extent else (b"", 0)
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
            if rows * columns > _MOST_SHEET_CELLS or entry.file_size > _MOST_SHEET_BYTES:
                cause = f"a sheet spans more than {_MOST_SHEET_CELLS:,} cells. Save the table as CSV."
                raise InputError(cause, path)


def sources_of(path: Path) -> list[Source]:
    """The file itself, or each visible sheet that holds anything."""
    head = read_head(path, 1024)
    if not is_workbook(path, head):
        if not is_text(head):
            raise InputError("this is not a table. Save it as CSV or xlsx.", path)
        return [TextSource(path)]
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    try:
        _refuse_vast_sheets(path)
        with open_shared(path) as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"this workbook is damaged ({error}). Save it again.", path) from error
    return [SheetSource(path, sheet) for sheet in sheets if sheet.height]
