"""A field log as it is written, before its times are laid on any recording."""

import re
from dataclasses import dataclass, replace
from operator import sub
from pathlib import Path

from aeinspect.formats.tables.cells import ClockTime, clock_time, dates_in, is_numeric
from aeinspect.formats.tables.entries import Entry, channel_number, read_entries
from aeinspect.formats.tables.headings import CHANNEL, TIME, Field, Vocabulary, plain
from aeinspect.survey.classes import Meaning

_VOCABULARY = Vocabulary(
    [
        Field("start", "start starttime timestart from begin started tstart von beginn 开始 开始时间", TIME),
        Field(
            "end", "end endtime timeend to stop stoptime until finish ended tend bis ende 结束 结束时间", TIME
        ),
        Field("label", "label class classname category noise noisetype type source klasse 标签 类别"),
        Field("date", "date day datum 日期"),
        Field("recording", "recording recordingname file filename"),
        Field("channels", f"channels sensors {CHANNEL.aliases}"),
        Field("note", "note notes comment comments remark remarks description bemerkung 备注"),
        Field("meaning", "meaning"),
    ]
)
LAYOUT = (
    "A field log has the columns start, end and label, and optionally recording, channels, note and meaning."
)
_DOTTED_CLOCK = re.compile(r"([1-9]|[01][0-9]|2[0-3])\.[0-5][0-9]")
_MEANINGS = {plain(meaning): meaning for meaning in Meaning} | {
    "excluded": Meaning.EXCLUDED,
    "exclude": Meaning.EXCLUDED,
}


@dataclass(frozen=True)
class LoggedWindow:
    """A time that is a number is seconds on the recording's clock."""

    entry: Entry
    start: float | ClockTime
    end: float | ClockTime
    label: str
    meaning: Meaning | None
    channels: tuple[int, ...]


def read_logged_windows(path: Path) -> list[LoggedWindow]:
    logged = [_window(entry) for entry in read_entries(path, _VOCABULARY, LAYOUT, {"start", "end", "label"})]
    if logged and _could_be_dotted_clock(logged):
        text = logged[0].entry.text("start")
        cause = f'"{text}" could be a clock time or seconds. Write {text.replace(".", ":")} or {text} s.'
        raise logged[0].entry.error(cause, "start")
    return logged


def _could_be_dotted_clock(logged: list[LoggedWindow]) -> bool:
    """Like 09.05, which nobody writes for seconds, or 10.15 to 10.20, which would hold next to no hits."""
    texts = [each.entry.text(name) for each in logged for name in ("start", "end")]
    if logged[0].entry.columns["start"][1].unit or not all(map(_DOTTED_CLOCK.fullmatch, texts)):
        return False
    times = [float(text) for text in texts]
    return any(text[0] == "0" for text in texts) or max(map(sub, times[1::2], times[::2])) < 1


def _window(entry: Entry) -> LoggedWindow:
    start, end = _time(entry, "start"), _time(entry, "end")
    if isinstance(start, ClockTime) and not start.dates and entry.has("date"):
        with entry.reading("date") as text:
            start = replace(start, dates=dates_in(text), may_be_elapsed=False)
    label = " ".join(entry.text("label").split())
    if not label:
        raise entry.error("this window has no label. Give it one, or remove the row.", "label")
    meaning = _MEANINGS.get(plain(entry.text("meaning")))
    if meaning is None and entry.has("meaning"):
        cause = f'"{entry.text("meaning")}" is not a meaning. Write finding, noise or excluded time.'
        raise entry.error(cause, "meaning")
    with entry.reading("channels") as text:
        return LoggedWindow(entry, start, end, label, meaning, _channels(text))


def _time(entry: Entry, name: str) -> float | ClockTime:
    with entry.reading(name) as text:
        if entry.table.source.sheet and re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            # A sheet gives the stroke of midnight as a bare date.
            return clock_time(f"{text} 00:00")
        looks_like_clock = re.search(r"\d[:：h]\d|\d ?[ap]\.?m", text, re.IGNORECASE)
        if looks_like_clock or (re.search(r"\d.*[-/].*[-/]", text) and not is_numeric(text)):
            return clock_time(text)
    return entry.number(name)


def _channels(text: str) -> tuple[int, ...]:
    """From a list such as "1-4, 7". None means all."""
    if plain(text) in ("", "all", "any", "na"):
        return ()
    channels: set[int] = set()
    text = re.sub(r"\s*(?:[-–]|\bto\b)\s*", "-", re.sub(r"(?i)\bch(annels?)?\.?\s*", "", text))
    for part in re.findall(r"[^\s,;，、/&+]+", text):
        first, dash, last = part.partition("-")
        span = range(channel_number(first), channel_number(last if dash else first) + 1)
        if not 0 < len(span) <= 1024:
            raise ValueError(f'"{part}" is not a range of channels')
        channels.update(span)
    return tuple(sorted(channels))
