"""What some files do not say, and a user may be asked before they are imported."""

from dataclasses import dataclass, field
from enum import StrEnum

from aeinspect.survey.hits import Quantity


class RawLayout(StrEnum):
    HITS = "hits"
    STREAM = "stream"


@dataclass(frozen=True)
class ColumnChoice:
    """What a table's column holds: a column of the hits, or "" to leave it out. No unit means guess it."""

    column: str
    unit: str = ""


@dataclass(frozen=True)
class ImportOptions:
    """The answers, in SI units. For what is left unanswered a reader records its assumption."""

    gain_db: float | None = None
    pretrigger_s: float | None = None
    sample_rate_hz: float | None = None
    volts_per_unit: float | None = None
    layout: RawLayout | None = None
    threshold_db: float | None = None
    pdt_s: float | None = None
    hdt_s: float | None = None
    hlt_s: float | None = None
    waveform_s: float | None = None
    sheet: str | None = None
    # By the heading in the file.
    columns: dict[str, ColumnChoice] = field(default_factory=dict)


@dataclass(frozen=True)
class Setting:
    """A numeric option as a user types it. The limits are in the unit shown."""

    shown: Quantity
    flag: str
    lowest: float
    highest: float


SETTINGS = {
    "gain_db": Setting(Quantity("Preamplifier gain", "dB", decimals=1), "--gain-db", -40, 140),
    "pretrigger_s": Setting(Quantity("Pre-trigger", "µs", 1e6, 1), "--pretrigger-us", 0, 1e6),
    "sample_rate_hz": Setting(Quantity("Sample rate", "Hz"), "--sample-rate-hz", 1, 1e9),
    "volts_per_unit": Setting(
        Quantity("Volts for a sample value of 1", "V", decimals=12), "--volts-per-unit", 1e-12, 1e6
    ),
    "threshold_db": Setting(Quantity("Threshold", "dB", decimals=1), "--threshold-db", -40, 160),
    "pdt_s": Setting(Quantity("Peak definition time", "µs", 1e6), "--pdt-us", 0, 1e7),
    "hdt_s": Setting(Quantity("Hit definition time", "µs", 1e6), "--hdt-us", 1, 1e7),
    "hlt_s": Setting(Quantity("Hit lockout time", "µs", 1e6), "--hlt-us", 0, 1e7),
    "waveform_s": Setting(Quantity("Waveform length", "µs", 1e6), "--waveform-us", 1, 1e7),
}


@dataclass(frozen=True)
class Question:
    """`option` is "layout" or a key of `SETTINGS`. `value` is the answer in force, given or assumed."""

    option: str
    value: float | RawLayout | None
    reason: str


@dataclass(frozen=True)
class TablePreview:
    """The first rows as they are written, and what each column is taken to be.

    `units` lists the columns that can be chosen, each with the units that it can be in. `problem` says why
    the table cannot be imported with these choices, and is empty when it can.
    """

    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    choices: tuple[ColumnChoice, ...]
    units: dict[str, tuple[str, ...]]
    sheets: tuple[str, ...] = ()
    sheet: str = ""
    problem: str = ""
