"""A DTA file is a run of messages: a 16-bit length, then that many bytes, of which the first is the ID."""

from collections.abc import Iterator
from datetime import datetime
from enum import IntEnum

TICKS_PER_S = 4_000_000
LENGTH_BYTES = 2
# A continuation message has its ID and a time stamp, and at the start of a file the test's header after them.
CONTINUATION_BYTES = 9


class Id(IntEnum):
    HIT = 1
    TIME_DRIVEN = 2
    FORCED_SAMPLE = 3
    HIT_LAYOUT = 5
    SAMPLE_LAYOUT = 6
    COMMENT = 7
    CONTINUATION = 8
    SELF_TEST = 10
    CLOCK_RESET = 11
    ABORT = 15
    ALARM = 16
    PREAMP_GAIN = 20
    THRESHOLD = 22
    GAIN = 23
    HDT = 24
    HLT = 25
    PDT = 26
    PREAMP = 33
    PRODUCT = 41
    HARDWARE = 42
    START_TIME = 99
    PARTIAL_POWERS = 109
    START = 128
    STOP = 129
    PAUSE = 130
    WAVEFORM = 173
    STREAM = 174
    TIME_MARK = 211


class WaveformKind(IntEnum):
    """The second byte of a waveform message."""

    HIT = 1
    SELF_TEST = 10
    SETUP = 42


# Display, location and report settings and the like, which hold no measurement.
NO_DATA = frozenset({21, 38, 43, 44, 45, 46, 48, 49, 107, 116, 172, 176, 208})


def messages(data: bytes) -> Iterator[bytes]:
    """The bodies of those in a header or enclosed in another message. The last may be cut short."""
    position = 0
    while body := data[position + LENGTH_BYTES :][: int.from_bytes(data[position : position + 2], "little")]:
        yield body
        position += LENGTH_BYTES + len(body)


def ticks_of(body: bytes) -> int:
    return int.from_bytes(body[1:7], "little")


def text_of(data: bytes) -> str:
    """AEwin writes in Windows' Western code page."""
    return " ".join(data.split(b"\0")[0].replace(b"\x1a", b"").decode("cp1252", "replace").split())


def start_time(body: bytes) -> datetime | None:
    """From C's `ctime` text, whose names are English whatever the locale."""
    months = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
    try:
        _, month, day, clock, year = text_of(body[1:]).replace(",", " ").lower().split()
        hour, minute, second = map(int, clock.split(":"))
        return datetime(int(year), months.index(month) + 1, int(day), hour, minute, second)
    except (ValueError, OverflowError):
        return None
