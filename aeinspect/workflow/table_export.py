"""Tables as CSV or xlsx, in which users' text stays text and what is not known is an empty cell."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import xlsxwriter

from aeinspect.survey.arrays import Array
from aeinspect.survey.errors import InputError
from aeinspect.survey.output import replacing
from aeinspect.survey.progress import SILENT, Progress

Table = Mapping[str, Array | Sequence[Any]]
XLSX_ROWS = 1_048_575
_CELLS_A_STEP = 60_000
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


def _steps(frame: pd.DataFrame, progress: Progress) -> Iterator[tuple[int, pd.DataFrame]]:
    rows = max(1, _CELLS_A_STEP // max(1, frame.shape[1]))
    for start in progress.over(range(0, len(frame), rows), "Writing the table"):
        yield start, frame.iloc[start : start + rows]


def _as_written(values: Array) -> Array:
    """Float32 to the seven digits that it holds, so that 43.1 does not become 43.099998."""
    if values.dtype != np.float32:
        return values
    wide = values.astype(np.float64)
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.nan_to_num(6 - np.floor(np.log10(np.abs(wide))), posinf=0, neginf=0).clip(0)
    return np.round(wide * scale) / scale


def _csv_text(cell: object) -> bytes:
    text = re.sub(_FORMULA_START, "'", cell) if isinstance(cell, str) else str(cell)
    return ('"' + text.replace('"', '""') + '"' if re.search(r'[",\r\n]', text) else text).encode()


def _csv_cells(column: pd.Series) -> list[bytes]:
    if column.dtype.kind not in "iuf":
        codes, distinct = pd.factorize(column)
        return np.array([*map(_csv_text, distinct), b""], object)[codes].tolist()
    numbers = (
        column.to_numpy(object, na_value=None) if column.dtype.kind != "f" else _as_written(column.to_numpy())
    )
    # The JSON encoder writes numbers several times faster than `to_csv` does, and NaN as null.
    return msgspec.json.encode(numbers.tolist())[1:-1].replace(b"null", b"").split(b",")


def _write_csv(path: Path, frames: Mapping[str, pd.DataFrame], progress: Progress) -> None:
    with path.open("wb") as file:
        for title, frame in frames.items():
            heading = [b"", _csv_text(title)] if len(frames) > 1 else []
            file.write(b"\n".join([*heading, b",".join(map(_csv_text, frame)), b""]))
            for _, part in _steps(frame, progress):
                rows = zip(*(_csv_cells(column) for _, column in part.items()), strict=True)
                file.write(b"\n".join([*map(b",".join, rows), b""]))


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
                part = part.assign(
                    **{name: _as_written(part[name].to_numpy()) for name in part.select_dtypes("float32")}
                )
                for row, cells in enumerate(
                    part.astype(object).where(part.notna(), None).to_numpy(), start + 1
                ):
                    sheet.write_row(row, 0, cells)
