"""Samples in a CSV file: a column for each channel, perhaps after the time, or a row for each waveform."""

import contextlib
import re
from pathlib import Path

import numpy as np

from aeinspect.formats.raw_waveforms.signal import MOST_CHANNELS, Chunks, Signal, as_samples, numbered
from aeinspect.formats.tables.headings import TIME, VOLTAGE, Field, Vocabulary, plain
from aeinspect.formats.tables.hit_fields import HIT_VOCABULARY
from aeinspect.formats.tables.table import Table, numeric_share, open_table
from aeinspect.survey.arrays import Floats
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import SILENT

_FEWEST_SAMPLES = 32
_LONGEST_INTERVAL_S = 1e-3
_TIME = Vocabulary([Field("time", "time t zeit 时间", TIME)])
_VOLTS = re.compile(r"[\W_]([mμµu]?V)(olts?)?\W*$|^(v)olt", re.IGNORECASE)


def _sample_of(table: Table) -> Floats | None:
    """The first rows, where they are all numbers and all as wide."""
    rows = [row for row in table.sample if len(row) == len(table.sample[0]) or len(row) > MOST_CHANNELS]
    if len(rows) < len(table.sample) - 1 or sum(map(len, rows)) < _FEWEST_SAMPLES:
        return None
    try:
        width = min(200, *map(len, rows))
        return np.array([[float(cell.replace(",", ".")) for cell in row[:width]] for row in rows])
    except ValueError:
        return None


def _is_even(values: Floats) -> bool:
    steps = np.diff(values)
    return len(steps) > 2 and bool(np.all(np.abs(steps - steps.mean()) < 0.75 * steps.mean()))


def _time_unit_s(table: Table) -> float | None:
    match = _TIME.match(table.headings[0]) if table.headings else None
    return TIME.get(match.unit) if match else None


def sample_table(path: Path) -> Table | None:
    """None unless it holds samples. A table of hits has names of parameters, or times at uneven steps."""
    with contextlib.suppress(InputError), np.errstate(all="ignore"):
        table = open_table(path, HIT_VOCABULARY)
        named = HIT_VOCABULARY.columns(table.headings)
        if named.keys() - {"time_s", "amplitude_db"} or any(
            each[0][1].unit == "dB" for each in named.values()
        ):
            return None
        # A line of numbers above the samples describes some layout that is not known here.
        if numeric_share(" ".join(table.headings).split()) == 1 or (sample := _sample_of(table)) is None:
            return None
        if sample.shape[1] > MOST_CHANNELS + 1:
            return table
        first = sample[:, 0]
        if len(first) < _FEWEST_SAMPLES:
            return None
        if sample.shape[1] > 1 and _is_even(first):
            is_fast = (first[1] - first[0]) * (_time_unit_s(table) or 1) < _LONGEST_INTERVAL_S
            return table if is_fast or "time_s" not in named or sample[:, 1:].min() < 0 else None
        is_rising = np.mean(np.diff(first) > 0) > 0.9
        return None if is_rising or "time_s" in named else table
    return None


def text_signal(table: Table) -> Signal:
    from aeinspect.formats.tables.grid import TEXT, grids_of

    sample, path = _sample_of(table), table.path
    assert sample is not None
    width = max(map(len, table.sample))
    by_rows = width > MOST_CHANNELS + 1
    with np.errstate(all="ignore"):
        skipped = int(
            width > 1 and _is_even(sample[:, 0]) and (not by_rows or sample[1, 0] - sample[0, 0] == 1)
        )
    # Rows under a time column are moments however many columns they have.
    if by_rows and table.headings and _TIME.match(table.headings[0]):
        by_rows, skipped = False, 1
    grid, rows = next(grids_of(table, SILENT))
    samples = round(len(rows) * max(1, path.stat().st_size / len(grid.data)))
    rate_hz = interval = None
    if skipped and not by_rows:
        times = grid.column(0, rows[:-1])
        interval = (times[-1] - times[0]) / (len(times) - 1)
        unit_s = _time_unit_s(table) or (1.0 if interval < _LONGEST_INTERVAL_S else None)
        if unit_s and 1e-9 <= interval * unit_s <= 1:
            rate_hz = float(f"{1 / (interval * unit_s):.6g}")

    def chunks() -> Chunks:
        previous = np.nan
        for grid, rows in grids_of(table, SILENT):
            if len(rows) and not grid.data.endswith(b"\n") and grid.widths[rows[-1]] < width and not by_rows:
                rows = rows[:-1]
            widest = int(grid.widths[rows].max(initial=1)) if by_rows else width
            if len(wide := rows[grid.widths[rows] > widest]):
                raise table.too_many_cells(grid.number(wide[0]), int(grid.widths[wide[0]]), width)
            values = grid.matrix(rows, widest)
            if by_rows:
                values = values[~np.all(values[:, skipped:] == np.arange(widest - skipped), axis=1)]
            elif interval is not None and len(rows):
                uneven = ~(np.abs(np.diff(values[:, 0], prepend=previous) - interval) < 0.75 * interval)
                uneven[0] &= not np.isnan(previous)
                if uneven.any():
                    place = table.place(grid.number(rows[uneven.argmax()]))
                    raise InputError(
                        "the time does not go on in even steps, as that of samples must.", path, place
                    )
                previous = values[-1, 0]
            if (values >= TEXT).any():
                place = table.place(grid.number(rows[(values >= TEXT).any(axis=1).argmax()]))
                raise InputError("a sample here is not a plain number.", path, place)
            chunk = as_samples(values[:, skipped:])
            yield chunk[:, None] if by_rows else chunk, grid.done

    names = table.headings[skipped:]
    in_volts = _VOLTS.search(names[0]) if names else None
    unit = {"mv": 1e-3, "uv": 1e-6}.get(plain(in_volts[1] or ""), VOLTAGE["V"]) if in_volts else 1.0
    numbers = [
        re.match(r"(?:ch(?:annel)?|sensor)\W?_?(\d{1,4})(?!\d)", name, re.IGNORECASE) for name in names
    ]
    channels = tuple(dict.fromkeys(int(number[1]) for number in numbers if number))
    if len(channels) != width - skipped or 0 in channels:
        channels = numbered(width - skipped)
    if by_rows:
        return Signal(path, chunks, (1,), width - skipped, True)
    start_s = float(sample[0, 0]) * (_time_unit_s(table) or 1) if rate_hz else 0.0
    return Signal(path, chunks, channels, samples, False, unit, bool(in_volts), rate_hz, start_s=start_s)
