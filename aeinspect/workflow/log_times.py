"""Laying a field log's times on the recordings that they belong to."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import PureWindowsPath

from aeinspect.formats.tables.cells import DAY_S, ClockTime
from aeinspect.formats.window_table import LoggedWindow
from aeinspect.survey.recording import Recording
from aeinspect.workflow.labelling import SHORTEST_WINDOW_S

# An end before its start is past midnight only up to this length. Beyond it, it is more likely a slip.
_LONGEST_OVER_MIDNIGHT_S = DAY_S / 2


@dataclass(frozen=True)
class Span:
    recording: int
    start_s: float
    end_s: float
    day: date | None = None


def lay_windows(
    logged: Sequence[LoggedWindow], recordings: Sequence[Recording]
) -> tuple[list[list[Span]], bool]:
    """Each window's spans, none where it misses every recording; and whether h:mm:ss was time elapsed."""
    named = _finder(recordings)
    spans = [_spans(window, recordings, named, elapsed=False) for window in logged]
    clocked = [index for index, window in enumerate(logged) if isinstance(window.start, ClockTime)]
    if not clocked or any(spans[index] for index in clocked):
        return spans, False
    times = [each for window in logged for each in (window.start, window.end) if isinstance(each, ClockTime)]
    if all(each.may_be_elapsed for each in times):
        elapsed = [_spans(window, recordings, named, elapsed=True) for window in logged]
        if any(elapsed[index] for index in clocked):
            return elapsed, True
    return spans, False


def recording_names(recordings: Sequence[Recording]) -> list[str]:
    """What a log calls each: its name, or its number where the name would not tell it from another."""
    names = [recording.name for recording in recordings]
    named = _finder(recordings)
    is_clear = all(named(name) == [index] for index, name in enumerate(names))
    return names if is_clear else [f"#{number}" for number in range(1, len(names) + 1)]


def _finder(recordings: Sequence[Recording]) -> Callable[[str], list[int]]:
    """Finds the recordings that a text names: by name, file or number. No text names them all."""
    names = [{each.name.casefold(), each.shown_name.casefold()} for each in recordings]
    files = [{source.name.casefold() for source in each.sources} for each in recordings]
    stems = [{name.rpartition(".")[0] for name in each} for each in files]
    numbers = [{str(number), f"#{number}"} for number in range(1, len(recordings) + 1)]

    def named(text: str) -> list[int]:
        if not (wanted := text.strip().casefold()):
            return list(range(len(recordings)))
        path = PureWindowsPath(wanted)
        ways = (wanted, names), (path.name, files), (wanted, stems), (path.stem, names), (wanted, numbers)
        found = ([index for index, each in enumerate(known) if key in each] for key, known in ways)
        return next(filter(None, found), [])

    return named


def _listed(recordings: Sequence[Recording]) -> str:
    return ", ".join(f"{number} ({each.name})" for number, each in enumerate(recordings[:20], 1))


def _spans(
    window: LoggedWindow, recordings: Sequence[Recording], named: Callable[[str], list[int]], elapsed: bool
) -> list[Span]:
    entry = window.entry
    if not (candidates := named(name := entry.text("recording"))):
        raise entry.error(f'no recording is called "{name}". There are: {_listed(recordings)}.', "recording")
    start, end = window.start, window.end
    if isinstance(start, ClockTime) and isinstance(end, ClockTime):
        if elapsed:
            start, end = start.seconds, end.seconds
        else:
            found = [span for at in candidates for span in _by_clock(window, start, end, at, recordings[at])]
            if len(days := sorted({str(span.day) for span in found})) > 1:
                cause = f"this time fits {' and '.join(days[:2])}. Write its date, like {days[0]} 09:30:00."
                raise entry.error(cause, "start")
            return found
    if isinstance(start, ClockTime) or isinstance(end, ClockTime):
        raise entry.error("one of start and end is a clock time and the other is seconds. Write both alike.")
    _require_length(window, end - start)
    found = [Span(at, start, end) for at in candidates if _overlaps(recordings[at], start, end)]
    if len(found) > 1:
        raise entry.error(
            "these seconds fit more than one recording. In a recording column, give the name or number of "
            f"one of: {_listed(recordings)}."
        )
    return found


def _overlaps(recording: Recording, start_s: float, end_s: float) -> bool:
    return start_s <= recording.end_s and end_s > min(
        recording.start_s, 0.0 if recording.started else math.inf
    )


def _require_length(window: LoggedWindow, length_s: float) -> None:
    if not SHORTEST_WINDOW_S * 0.999 <= length_s < math.inf:
        start, end = window.entry.text("start"), window.entry.text("end")
        raise window.entry.error(f"the window must end after it starts, but runs from {start} to {end}.")


def _by_clock(
    window: LoggedWindow, start: ClockTime, end: ClockTime, index: int, recording: Recording
) -> Iterator[Span]:
    length_s = end.seconds - start.seconds
    if start.dates and end.dates:
        lengths = [(last - first).days * DAY_S + length_s for first in start.dates for last in end.dates]
        length_s = min(lengths, key=abs)
    elif length_s <= _LONGEST_OVER_MIDNIGHT_S - DAY_S:
        length_s += DAY_S
    if recording.started is None:
        return
    _require_length(window, length_s)
    zero = recording.started.replace(tzinfo=None)
    # Without a date, any day of the recording may be meant, or the evening before it began.
    first = zero.toordinal() + int(min(recording.start_s, 0) // DAY_S) - 1
    last = zero.toordinal() + int(min(recording.end_s // DAY_S, 3660)) + 1
    every_day = map(date.fromordinal, range(max(first, 1), min(last, date.max.toordinal()) + 1))
    for day in start.dates or every_day:
        start_s = (datetime.combine(day, time()) - zero).total_seconds() + start.seconds
        if _overlaps(recording, start_s, start_s + length_s):
            yield Span(index, round(start_s, 6), round(start_s + length_s, 6), day)
