"""Tables as CSV or xlsx, in which users' text stays text and what is not known is an empty cell."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter

from aeinspect.survey.arrays import Array
from aeinspect.survey.errors import InputError
from aeinspect.survey.output import replacing
from aeinspect.survey.progress import SILENT, Progress

Table = Mapping[str, Array | Sequence[Any]]
XLSX_ROWS = 1_048_575
_CELLS_A_STEP = 30_000
# A spreadsheet runs a CSV cell that starts with one of these, unless an apostrophe comes first.
_FORMULA_START = r"^(?=[=+\-@\t\r])"


def write_tables(path: Path, tables: Mapping[str, Table], progress: Progress = SILENT) -> None:
    """xlsx gets a sheet for each table. CSV gets them one under another, titled where there are several.

    NaN, None and masked values are empty cells.
    """
    frames = {
        title: pd.DataFrame({name: _column(values) for name, values in table.items()}, copy=False)
        for title, table in tables.items()
    }
    is_xlsx = path.suffix.lower() == ".xlsx"
    if is_xlsx and (rows := max(map(len, frames.values()))) > XLSX_ROWS:
        raise InputError(
            f"a sheet holds {XLSX_ROWS:,} rows and this table has {rows:,}. Export to CSV.", path
        )
    with replacing(path, ".csv", ".xlsx") as partial:
        (_write_xlsx if is_xlsx else _write_csv)(partial, frames, progress)


def _column(values: Array | Sequence[Any]) -> Any:
    if isinstance(values, np.ma.MaskedArray) and values.dtype.kind in "iu":
        return pd.arrays.IntegerArray(values.data, np.ma.getmaskarray(values))
    return values


def _steps(frame: pd.DataFrame, progress: Progress) -> Any:
    rows = max(1, _CELLS_A_STEP // max(1, frame.shape[1]))
    for start in progress.over(range(0, max(1, len(frame)), rows), "Writing the table"):
        yield start, frame.iloc[start : start + rows]


def _as_text(cell: Any) -> Any:
    return re.sub(_FORMULA_START, "'", cell) if isinstance(cell, str) else cell


def _write_csv(path: Path, frames: Mapping[str, pd.DataFrame], progress: Progress) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for title, frame in frames.items():
            if len(frames) > 1:
                pd.DataFrame([[""], [_as_text(title)]]).to_csv(file, index=False, header=False)
            for name in frame.select_dtypes(exclude=["number", "bool"]):
                frame[name] = frame[name].astype("category").map(_as_text, na_action="ignore")
            for start, part in _steps(frame.rename(columns=_as_text), progress):
                part.to_csv(file, index=False, header=start == 0)


def _write_xlsx(path: Path, frames: Mapping[str, pd.DataFrame], progress: Progress) -> None:
    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(path, options | {"nan_inf_to_errors": True}) as book:
        for number, (title, frame) in enumerate(frames.items(), 1):
            name = re.sub(r"[][:*?/\\']", " ", f"{number} {title}" if len(frames) > 1 else title)
            sheet = book.add_worksheet(name[:31])
            # `write` would still take "{=...}" for an array formula.
            sheet.add_write_handler(str, lambda page, *cell: page.write_string(*cell) if cell[2] else 0)
            sheet.write_row(0, 0, list(frame), book.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, frame.shape[1], 16)
            for start, part in _steps(frame, progress):
                # Through text, so that a float32 43.1 does not become 43.099998.
                part = part.astype(dict.fromkeys(part.select_dtypes("float32"), str)).astype(
                    dict.fromkeys(part.select_dtypes("float32"), float)
                )
                for row, cells in enumerate(
                    part.astype(object).where(part.notna(), None).to_numpy(), start + 1
                ):
                    sheet.write_row(row, 0, cells)
