"""The header of AEwin's waveform and stream exports, and the samples below it."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PureWindowsPath

import numpy as np

from aeinspect.formats.tables.cells import moment_in
from aeinspect.formats.tables.entries import channel_number
from aeinspect.formats.tables.headings import VOLTAGE, unit_named
from aeinspect.formats.tail import read_head
from aeinspect.survey.arrays import Array

USUAL_GAIN_DB = 40.0
STREAM_KEY = "NUMBER OF SAMPLES STORED IN THIS FILE"
_HEADER_BYTES = 2048
_HEADER = re.compile(rb'(?:\xef\xbb\xbf)?((?:"?[A-Z][^:\r\n]*:[^\r\n]*\r?\n)+)')


@dataclass(frozen=True)
class ExportHeader:
    """Its numbers raise `ValueError` with the reason where they are absent or make no sense."""

    values: dict[str, str]
    size: int
    lines: int

    @staticmethod
    def of(head: bytes) -> "ExportHeader | None":
        if b"SOURCE FILE NAME" not in head[:24] or not (block := _HEADER.match(head[:_HEADER_BYTES])):
            return None
        lines = [line.partition(":") for line in block[1].decode(errors="replace").split("\n")[:-1]]
        values = {key.split("(")[0].strip(' "'): value.strip(' \t\r",;') for key, _, value in lines}
        return ExportHeader(values, block.end(), len(lines)) if "CHANNEL NUMBER" in values else None

    @staticmethod
    def at(path: Path) -> "ExportHeader":
        return ExportHeader.of(read_head(path, _HEADER_BYTES)) or ExportHeader({}, 0, 0)

    def number(self, key: str, lowest: float, highest: float) -> float:
        try:
            value = float(self.values[key].split("(")[0].replace(",", "."))
        except (KeyError, ValueError):
            value = np.nan
        if not lowest <= value <= highest:
            raise ValueError(f"its {key} is missing or cannot be right")
        return value

    @property
    def test(self) -> tuple[str, ...]:
        """The same for all the files of a test."""
        return tuple(self.values.get(key, "") for key in ("SOURCE FILE NAME", "DATE", "TIME"))

    @property
    def started(self) -> datetime | None:
        return moment_in(" ".join(self.test[1:]))

    @property
    def name(self) -> str:
        return PureWindowsPath(self.test[0]).stem

    @property
    def channel(self) -> int:
        return channel_number(self.values.get("CHANNEL NUMBER", ""))

    @property
    def rate_hz(self) -> float:
        interval_s = self.number("SAMPLE INTERVAL", 1e-9, 1)
        # The interval has ten decimals, which makes 3 MHz read as 3.0003 MHz.
        rates = (float(f"{1 / interval_s:.{digits}g}") for digits in range(1, 8))
        return next((rate for rate in rates if abs(1 / rate - interval_s) < 5.01e-11), 1 / interval_s)

    @property
    def volts_per_unit(self) -> float:
        text = self.values.get("SIGNAL UNITS") or self.values.get("UNITS") or "V"
        if not (unit := unit_named(text.lower().replace("milli", "m").replace("volts", "v"), VOLTAGE)):
            raise ValueError("its samples are not in volts")
        return VOLTAGE[unit]

    def samples(self, data: bytes) -> Array:
        """The last number of each line below the header, some exports having a time before it."""
        from aeinspect.formats.tables.grid import Grid

        body = data[self.size :]
        has_decimal_comma = "," in self.values.get("SAMPLE INTERVAL", "")
        mark, separators = (",", ";\t") if has_decimal_comma else (".", ",;\t")
        separator = next((each for each in separators if each.encode() in body[:200]), " ")
        grid = Grid.of(body, separator, mark, self.lines)
        rows = np.flatnonzero(grid.widths)
        values = grid.values if len(rows) == len(grid.values) else grid.values[grid.firsts[rows + 1] - 1]
        sound = np.abs(values) < 1e6
        if len(rows) != len(grid.values):
            sound &= grid.widths[rows] == grid.widths[rows[0]]
        if not sound.all():
            raise ValueError(f"line {grid.number(rows[sound.argmin()])} is not a sample")
        return values
