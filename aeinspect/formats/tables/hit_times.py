"""The times of a table of hits, where they are written as clock times."""

import functools
import re
from datetime import date, datetime, time, timedelta

from aeinspect.formats.tables.cells import DAY_S, Ambiguous, clock_time, dates_in, over_midnight
from aeinspect.survey.arrays import Floats

_DATED = re.compile(
    r"(.*\d{4}.*?|\d+[-/.]\d+[-/.]\d+),?[ T]+(\d{1,2}:\d\d:\d\d(?:[.,]\d+)?) ?([AP]M)?", re.IGNORECASE
)
_dates_in = functools.lru_cache(maxsize=64)(dates_in)


class TableClock:
    """Counts from the whole second of the first hit where the date is clear, and otherwise from 00:00:00."""

    def __init__(self) -> None:
        self._zero: datetime | None = None
        self._first_dates: tuple[date, ...] = ()
        self._previous_s: float | None = None

    @property
    def started(self) -> datetime | None:
        return self._zero and self._zero.replace(tzinfo=None)

    def seconds(self, text: str) -> float:
        try:
            return self._since_zero(datetime.fromisoformat(text))
        except ValueError:
            parts = _DATED.fullmatch(text[:100])
        if not parts:
            clock = clock_time(text)
            if text.count(":") < 2:
                raise Ambiguous(
                    f'"{text}" could be hours and minutes or minutes and seconds. Write all three'
                )
            return clock.seconds
        dates, seconds = _dates_in(parts[1]), clock_time(parts[2]).seconds
        if parts[3]:
            seconds = seconds % (DAY_S / 2) + DAY_S / 2 * (parts[3].upper() == "PM")
        self._first_dates = self._first_dates or dates
        days = min(((day - first).days for day in dates for first in self._first_dates), key=abs)
        if len(self._first_dates) > 1:
            return days * DAY_S + seconds
        return self._since_zero(datetime.combine(self._first_dates[0], time()) + timedelta(days, seconds))

    def _since_zero(self, moment: datetime) -> float:
        self._zero = self._zero or moment.replace(microsecond=0)
        if (moment.tzinfo is None) != (self._zero.tzinfo is None):
            raise Ambiguous("some times have a time zone and some have none. Write them all alike")
        return (moment - self._zero).total_seconds()

    def running_on(self, times_s: Floats) -> Floats:
        """Times of day with no date go on past midnight."""
        if self._zero or self._first_dates or times_s.max() >= DAY_S:
            return times_s
        times_s = over_midnight(times_s, float(times_s[0]) if self._previous_s is None else self._previous_s)
        self._previous_s = float(times_s[-1])
        return times_s
