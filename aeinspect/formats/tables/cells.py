"""Numbers and times as people write them. What cannot be read raises `ValueError` with the reason."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

import numpy as np

from aeinspect.formats.tables.headings import Units, unit_named
from aeinspect.survey.arrays import Floats

DAY_S = 86400.0
_BLANKS = frozenset(["", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"])
_NUMBER = re.compile(r"([-+]?) ?([.,]?\d[\d.,' ]*?)([eE][-+]?\d{1,3})? ?([^\d\s.,:'/+-]*)")
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}({re.escape(mark)}\d{{3}})+") for mark in ".,' "}
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DOTTED_DATE = re.compile(r"([.,])\d\d?\1")
_CLOCK = re.compile(r"(?:(\d{1,4})(?: days?,)? +)?(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?")


class Ambiguous(ValueError):
    """A cell that could be read in two ways, so that neither keeping nor dropping it is safe."""


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:200]).strip().replace("−", "-").replace("’", "'")


def is_blank(text: str) -> bool:
    return text.strip().casefold() in _BLANKS


def is_numeric(text: str) -> bool:
    """Whether it looks like a number or a time, not whether it can be read."""
    if text.lstrip("-").replace(".", "", 1).isdecimal():
        return True
    text = _normal(text)
    return bool(_NUMBER.fullmatch(text) or re.search(r"^\d.*:\d\d", text))


def _own_mark(digits: str) -> str:
    """The decimal mark that a number shows by itself. 1,234 and 1234 show none."""
    last, other = (".", ",") if digits.rfind(".") > digits.rfind(",") else (",", ".")
    if last not in digits or _EITHER.fullmatch(digits):
        return ""
    return other if digits.count(last) > 1 else last


def _decimal_mark(digits: Sequence[Sequence[str]], shown: set[str], separator: str) -> str:
    """The mark that a table uses, or nothing where it does not show which."""
    if shown:
        return min(shown) if len(shown) == 1 else "." if separator == "," else ""
    if separator != ";":
        return "."
    # Spreadsheets separate with semicolons where the comma is the decimal mark, but so do some programs.
    if not any("." in cell for row in digits for cell in row):
        return ","
    return "." if any(all("." in cell for cell in column) for column in zip(*digits, strict=False)) else ""


@dataclass(frozen=True)
class Notation:
    """`mark` is the table's decimal mark, if known. `grouping` is whether 1,234 may be taken for 1234."""

    mark: str = "."
    grouping: bool = False

    def number(self, text: str, units: Units | None = None) -> tuple[float, str]:
        """The value, and the unit written beside it if there is one."""
        normal = re.sub(r"^\((.*)\)$", r"-\1", _normal(text))
        parts = _NUMBER.fullmatch(re.sub(r"^(\d.*)-$", r"-\1", normal))
        unit = parts and parts[4] and unit_named(parts[4], units or {})
        if not parts or unit is None:
            raise ValueError(f'"{text[:40]}" is not a number')
        sign, digits, exponent = parts[1], parts[2], parts[3] or ""
        mark = _own_mark(digits) or self.mark
        if _EITHER.fullmatch(digits):
            if exponent:
                mark = digits[-4]
            elif digits[-4] != mark and not self.grouping:
                raise Ambiguous(
                    f'"{text}" could mean {digits[:-4]}{digits[-3:]} or a number with three decimals. '
                    "Write numbers without thousands separators, and all with the same decimal mark"
                )
        whole, _, fraction = digits.partition(mark or ".")
        if any(pattern.fullmatch(whole) for pattern in _GROUPED.values()):
            whole = re.sub(r"\D", "", whole)
        if not (whole + fraction).isdecimal() or math.isinf(
            value := float(f"{sign}{whole}.{fraction}{exponent}")
        ):
            raise ValueError(f'"{text[:40]}" is not a number')
        return value, unit

    @staticmethod
    def of(rows: Sequence[Sequence[str]], separator: str) -> "Notation":
        digits = [
            [parts[2] if (parts := _NUMBER.fullmatch(_normal(cell))) else "" for cell in row] for row in rows
        ]
        # A date such as 12.10.2014 is no evidence.
        shown = {_own_mark(cell) for row in digits for cell in row if not _DOTTED_DATE.search(cell)} - {""}
        mark = _decimal_mark(digits, shown, separator)
        return Notation(mark, shown == {mark})


@dataclass(frozen=True)
class ClockTime:
    """`seconds` count from midnight. `dates` has both readings of a date such as 01/02/2026, or none."""

    seconds: float
    dates: tuple[date, ...] = ()
    # True for h:mm:ss alone, which is also how instruments show the time since the start of a test.
    may_be_elapsed: bool = False


def _parse_twice(text: str) -> tuple[datetime, datetime, tuple[date, ...]]:
    """What differs between the two readings is what the text leaves unsaid."""
    from dateutil import parser

    text = re.sub(r"(\d+)年(\d+)月(\d+)日", r"\1-\2-\3 ", text)
    defaults = datetime(2001, 1, 1), datetime(2004, 3, 2, 1)
    try:
        first, second = (parser.parse(text, default=each, tzinfos=lambda *_: None) for each in defaults)
        other = first if re.match(r"\d{4}", text) else parser.parse(text, dayfirst=True, ignoretz=True)
    except (ValueError, ArithmeticError):
        raise ValueError(f'"{text[:40]}" is not a date or time') from None
    if first.date() == second.date():
        if _DOTTED_DATE.search(text):
            return first, second, (other.date(),)
        return first, second, tuple(dict.fromkeys([first.date(), other.date()]))
    if (first.date(), second.date()) != tuple(each.date() for each in defaults):
        raise ValueError(f'"{text[:40]}" is not a whole date. Write it like 2026-03-10 09:30:00')
    return first, second, ()


def dates_in(text: str) -> tuple[date, ...]:
    if not (dates := _parse_twice(_normal(text))[2]):
        raise ValueError(f'"{text[:40]}" is not a date')
    return dates


def clock_time(text: str) -> ClockTime:
    text = _normal(text)
    if parts := _CLOCK.fullmatch(text):
        days, hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in parts.groups())
        return ClockTime(days * DAY_S + hours * 3600 + minutes * 60 + seconds, (), bool(parts[4]))
    if re.fullmatch(r"\d+:\d+[.,]\d+", text):
        raise Ambiguous(f'"{text}" has no hour. Write hours, minutes and seconds, like 09:30:00')
    if re.search(r":\d\d([.,]\d+)? ?([AP]M ?)?([-+]\d\d(:?\d\d)?|Z|UTC.*|[A-Z]{2,3}T)$", text):
        raise ValueError(
            f'"{text}" has a time zone, and recordings have none. Give the instrument\'s own time'
        )
    first, second, dates = _parse_twice(text)
    if first.hour != second.hour:
        raise ValueError(f'"{text[:40]}" has no time of day')
    return ClockTime(first.hour * 3600 + first.minute * 60 + first.second + first.microsecond / 1e6, dates)


def moment_in(text: str) -> datetime | None:
    """A date and time that AEwin wrote, which puts the month first; None for anything else."""
    try:
        clock = clock_time(text)
        return (
            datetime.combine(clock.dates[0], time()) + timedelta(seconds=clock.seconds)
            if clock.dates
            else None
        )
    except ValueError:
        return None


def over_midnight(times_s: Floats, previous_s: float) -> Floats:
    """Times of day as they follow on from `previous_s`, a day more each time that midnight is passed."""
    steps = np.diff(times_s, prepend=previous_s % DAY_S)
    return times_s + DAY_S * (previous_s // DAY_S - np.cumsum(np.trunc(steps / (0.75 * DAY_S))))
