"""What a DTA file says besides its measurements: the header, the clock, markers and changes of setup."""

import struct
from datetime import datetime

from aeinspect.formats.dta.messages import (
    CONTINUATION_BYTES,
    TICKS_PER_S,
    Id,
    messages,
    start_time,
    text_of,
    ticks_of,
)
from aeinspect.formats.dta.setup import SETUP_IDS, Setup
from aeinspect.survey.recording import Acquisition, Marker, MarkerKind

_NO_TIME = 0x7FFF_FFFF_FFFF
_ENCLOSING = (Id.CONTINUATION, Id.TIME_MARK)
_CONTROLS: dict[int, tuple[MarkerKind, str]] = {
    Id.START: (MarkerKind.START, ""),
    Id.PAUSE: (MarkerKind.PAUSE, ""),
    Id.STOP: (MarkerKind.STOP, ""),
    Id.ABORT: (MarkerKind.STOP, "Aborted"),
}


class Logbook:
    def __init__(self) -> None:
        self.setup = Setup()
        self.instrument = ""
        self.title: str | None = None
        self.started: datetime | None = None
        self.markers: list[Marker] = []
        self.is_stream = False
        self.awaits_continuation = False
        self.first_ticks: int | None = None
        self.last_ticks = 0
        self.clock_offset = 0
        self._first_acquisition: Acquisition | None = None
        self._hardware = b""
        self._gap = ""

    @property
    def acquisition(self) -> Acquisition:
        """As it was when the test began."""
        return self._first_acquisition or self.setup.acquisition()

    def cover(self, first_ticks: int, last_ticks: int) -> None:
        """Note that the instrument was running between these times."""
        if self.first_ticks is None:
            self.first_ticks, self._first_acquisition = first_ticks, self.setup.acquisition()
        elif self._gap:
            self._mark(MarkerKind.PAUSE, self._gap)
            self.markers.append(Marker(max(first_ticks, self.last_ticks) / TICKS_PER_S, MarkerKind.START))
        self.first_ticks, self.last_ticks = (
            min(self.first_ticks, first_ticks),
            max(self.last_ticks, last_ticks),
        )
        self._gap, self.awaits_continuation = "", False

    def note_gap(self, reason: str) -> None:
        """The time up to the next record is missing, which must not pass for a quiet tank."""
        self._gap = reason

    def _mark(self, kind: MarkerKind, text: str = "", body: bytes = b"") -> None:
        ticks = self.last_ticks
        if len(body) >= 7 and ticks_of(body) < _NO_TIME:
            ticks = ticks_of(body) + self.clock_offset
            self.cover(ticks, ticks)
        self.markers.append(Marker(ticks / TICKS_PER_S, kind, text))

    def read(self, body: bytes) -> None:
        kind = body[0]
        if kind in _CONTROLS:
            self._mark(*_CONTROLS[kind], body)
        elif kind == Id.HARDWARE:
            # Each part repeats the first one's setup, which must not undo the changes made since.
            if body != self._hardware:
                self.setup.apply(body)
            self._hardware = body
        elif kind in SETUP_IDS or kind == Id.WAVEFORM:
            if (change := self.setup.apply(body)) and self.first_ticks is not None:
                self._mark(MarkerKind.SETTING, change)
        elif kind == Id.TIME_MARK:
            self._time_mark(body)
        elif kind == Id.ALARM:
            level, alarm, channel, value = struct.unpack_from("<BBBI", body, 7)
            text = f"{'Trip' if level else 'Warning'} of alarm {alarm} on channel {channel}, value {value}"
            self._mark(MarkerKind.ALARM, text, body)
        elif kind == Id.CONTINUATION:
            self.awaits_continuation = len(body) <= CONTINUATION_BYTES
            for part in messages(body[CONTINUATION_BYTES:]):
                if part[0] not in (*_ENCLOSING, *_CONTROLS, Id.CLOCK_RESET):
                    self.read(part)
        elif kind == Id.CLOCK_RESET:
            if self.last_ticks and not self.awaits_continuation:
                self.clock_offset = self.last_ticks
                self._mark(MarkerKind.SETTING, "The clock was reset; later times are counted on from here")
        else:
            self._describe(body)

    def _describe(self, body: bytes) -> None:
        if body[0] == Id.COMMENT:
            text = text_of(body[1:])
            if self.title is None and self.first_ticks is None:
                self.title = text
            elif text and text != self.title:
                self._mark(MarkerKind.COMMENT, text)
        elif body[0] == Id.PRODUCT:
            self.instrument = self.instrument or text_of(body[4:])
        elif body[0] == Id.START_TIME:
            self.started = self.started or start_time(body)
        elif body[0] == Id.STREAM:
            self.is_stream = True

    def _time_mark(self, body: bytes) -> None:
        enclosed = next(messages(body[7:]), b"")
        if enclosed and enclosed[0] in (*SETUP_IDS, Id.WAVEFORM):
            self._mark(MarkerKind.SETTING, self.setup.apply(enclosed) or "The setup was changed", body)
        elif enclosed and enclosed[0] == Id.COMMENT:
            self._mark(MarkerKind.COMMENT, text_of(enclosed[1:]), body)
        else:
            self._mark(MarkerKind.TIME_MARK, "", body)
