"""Reads a listing piece by piece, whole or while it grows."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from aeinspect.formats.export_header import USUAL_GAIN_DB
from aeinspect.formats.listing.layout import (
    HEADER,
    VERSION,
    Layout,
    layout_of,
    preamble_of,
)
from aeinspect.formats.listing.time_driven import TimeDriven, in_brackets
from aeinspect.formats.options import ImportOptions
from aeinspect.formats.reader import HEAD_BYTES
from aeinspect.formats.tables.cells import DAY_S
from aeinspect.formats.tables.headings import Field
from aeinspect.formats.tables.hit_fields import in_si, usual_unit
from aeinspect.formats.tables.hit_rows import LATEST_S, HitRowReader
from aeinspect.formats.tables.sources import PIECE_CHARACTERS
from aeinspect.formats.tail import Tail, read_head
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import Hits
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Acquisition, Block, Marker, MarkerKind, Recording

if TYPE_CHECKING:
    from aeinspect.formats.tables.grid import Grid

_HIT, _TIME_DRIVEN, _FORCED, _WAVEFORM = 1, 2, 3, 173
_MARKERS = {
    7: MarkerKind.COMMENT,
    15: MarkerKind.STOP,
    16: MarkerKind.ALARM,
    128: MarkerKind.START,
    129: MarkerKind.STOP,
    130: MarkerKind.PAUSE,
    211: MarkerKind.TIME_MARK,
}
_NO_HITS = Hits({"time_s": np.empty(0), "channel": np.empty(0)})
_MOST_MARKERS = 10_000
_STATUS = re.compile(r"\s*\d+\s+(?:(\d+) +(\d+):(\d\d):(\d\d\.\d+)|(\d+\.\d+))?(.*)", re.DOTALL)


class ListingReader(HitRowReader):
    FORMAT = "AEwin line display"
    GROWS = True

    def __init__(self, paths: Sequence[Path], options: ImportOptions) -> None:
        super().__init__(paths, options)
        self._tail = Tail(self.path)
        self._lines = 0
        self._layout: Layout | None = None
        self._layouts: dict[bytes, Layout | None] = {}
        self._markers: list[Marker] = []
        self._row_length = 0
        self._time_driven = TimeDriven(self._in_si, self._misfit)
        self._threshold_db: float | None = None
        self._read_preamble()

    @staticmethod
    def recognises(path: Path, head: bytes) -> bool:
        text = head.decode("utf-8-sig", "replace")
        # A log that has only just begun may have no more than its preamble.
        return bool(HEADER.search(text) or (VERSION.search(text[:1000]) and preamble_of(text).started))

    def _read_preamble(self) -> None:
        head = read_head(self.path, HEAD_BYTES).decode("utf-8-sig", "replace")
        self._preamble = preamble_of(head)
        if re.search(r"(?m)^ *(ID|CH)\b.*\bRMS\b", head):
            self._gain()

    def _gain(self) -> float:
        return 10 ** (self.ask("gain_db", USUAL_GAIN_DB, "A listing gives RMS after the preamplifier.") / 20)

    def recording(self) -> Recording:
        preamble = self._preamble
        return Recording(
            self.path.stem,
            self.FORMAT,
            *self.span_s,
            preamble.started,
            preamble.instrument,
            preamble.title,
            Acquisition(threshold_db=self._threshold_db),
            tuple(self._markers),
        )

    def blocks(self, progress: Progress = SILENT, growing: bool = False) -> Iterator[Block]:
        from aeinspect.formats.tables.grid import Grid

        if self._tail.offset < HEAD_BYTES:
            self._read_preamble()
        while data := self._tail.peek(PIECE_CHARACTERS):
            progress.update(self._tail.offset / self._tail.size)
            whole = data.rfind(b"\n") + 1
            if not whole and len(data) == PIECE_CHARACTERS:
                raise InputError("this is not a line of a listing.", self.path, f"line {self._lines + 1}")
            if not whole and growing:
                return
            data = data[:whole] or data
            # Quotes mean nothing in a listing, and a comment may hold one.
            grid = Grid.of(data.removeprefix(b"\xef\xbb\xbf").replace(b'"', b"'"), " ", ".", self._lines)
            block = self._block(grid) if whole or self._is_whole(grid) else None
            self._lines += len(grid)
            self._tail.advance(len(data))
            if block:
                yield block

    def _is_whole(self, last: "Grid") -> bool:
        """Columns are right-aligned, so a row with no line end is whole if it is as long as the others."""
        if not len(last.values) or (last.values[0] != _HIT and last.widths[0] > 2):
            return True
        if self._layout and len(last.line(0)) >= (self._row_length or self._layout.line_length):
            return True
        self.skip(self.path, "the file stops in the middle of this row", f"line {last.number(0)}")
        return False

    def _block(self, grid: "Grid") -> Block:
        from aeinspect.formats.tables.grid import code_of

        rows = np.flatnonzero(grid.widths)
        kinds = grid.column(0, rows)
        is_header = kinds == code_of("ID")
        layouts, which = self._layouts_in_force(grid, rows[is_header])
        layout_of_row = which[np.cumsum(is_header)]
        parts, samples = [], []
        is_sample = ((kinds == _TIME_DRIVEN) | (kinds == _FORCED)) & (grid.widths[rows] > 1)
        is_hit = kinds == _HIT
        bracketed = in_brackets(grid, rows)
        for index, layout in enumerate(layouts):
            under = (layout_of_row == index) & ~bracketed
            if len(some := rows[under & is_hit]):
                columns, some = self._columns(grid, some, layout)
                parts.append(self.checked_hits(columns, some, lambda row: f"line {grid.number(row)}"))
            if len(some := rows[under & is_sample]):
                samples.append(self._columns(grid, some, layout))
                times_s = samples[-1][0]["time_s"]
                self.lasted_until(times_s[np.abs(times_s) < LATEST_S])
        others = ~(is_header | bracketed | np.isin(kinds, (_HIT, _TIME_DRIVEN, _FORCED, _WAVEFORM)))
        hits = parts[0] if len(parts) == 1 else Hits.concatenate([_NO_HITS, *parts])
        series = self._time_driven.series(grid, samples, rows[bracketed])
        self._read_other_rows(grid, rows[others], int(rows[is_header][0]) if is_header.any() else len(grid))
        if self._threshold_db is None and "threshold_db" in hits and not np.isnan(hits["threshold_db"]).all():
            self._threshold_db = float(np.nanmedian(hits["threshold_db"]))
        self._layout = layouts[which[-1]]
        return Block(hits, series=series)

    def _layouts_in_force(self, grid: "Grid", headers: Ints) -> tuple[list[Layout | None], Ints]:
        """The distinct layouts, and which one holds above the first header and below each."""
        layouts, index_of, which = [self._layout], {id(self._layout): 0}, [0]
        for start, end in zip(
            grid.offsets[headers].tolist(), grid.offsets[headers + 1].tolist(), strict=True
        ):
            if (text := grid.data[start:end]) not in self._layouts:
                self._layouts[text] = layout_of(text.decode(errors="replace"))
            layout = self._layouts[text]
            if layout and id(layout) not in index_of:
                index_of[id(layout)] = len(layouts)
                layouts.append(layout)
            which.append(index_of[id(layout)] if layout else which[-1])
        return layouts, np.array(which)

    def _columns(self, grid: "Grid", rows: Ints, layout: Layout | None) -> tuple[dict[str, Floats], Ints]:
        """The columns of those rows that fit the layout, and those rows."""
        fits = grid.widths[rows] == (layout.width if layout else 0)
        if not fits.all():
            self._misfit(grid, int(rows[fits.argmin()]), int((~fits).sum()))
        rows = rows[fits]
        if not layout or not len(rows):
            return {"time_s": np.empty(0), "channel": np.empty(0)}, rows
        if grid.values[grid.firsts[rows[-1]]] == _HIT:
            self._row_length = len(grid.line(rows[-1]))
        for name in layout.unknown:
            self.assume(f'The column "{name[:40]}" is not one that aeinspect knows, and is left out.')
        time_s = grid.column(1, rows)
        if layout.has_days:
            time_s = np.minimum(time_s, LATEST_S) * DAY_S + grid.column(2, rows)
        columns = {f.name: self._in_si(f, grid.column(index, rows)) for index, f in layout.fields.items()}
        return columns | {"time_s": time_s}, rows

    def _misfit(self, grid: "Grid", row: int, count: int = 1) -> None:
        self.skip(self.path, "rows that do not fit their header", f"line {grid.number(row)}", count)

    def _in_si(self, field: Field, values: Floats) -> Floats:
        values = in_si(field, usual_unit(field), values)
        return values / self._gain() if field.name == "rms_v" else values

    def _read_other_rows(self, grid: "Grid", rows: Ints, first_header: int) -> None:
        for row in rows.tolist():
            kind, parts = _MARKERS.get(grid.values[grid.firsts[row]]), _STATUS.fullmatch(grid.line(row) + " ")
            if kind and parts and len(self._markers) < _MOST_MARKERS:
                days, hours, minutes, seconds, alone = (float(part or 0) for part in parts.groups()[:5])
                time_s = days * DAY_S + hours * 3600 + minutes * 60 + seconds + alone
                if (parts[4] or parts[5]) and time_s < LATEST_S:
                    self.lasted_until(np.array([time_s]))
                else:
                    time_s = self.span_s[1]
                self._markers.append(Marker(time_s, kind, " ".join(parts[6].split())[:500]))
            elif self._layout or row > first_header:
                self.skip(self.path, "lines that are not hits, samples or marks", f"line {grid.number(row)}")
