"""Which files are the parts of one continued test."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from aeinspect.formats.dta.messages import CONTINUATION_BYTES, LENGTH_BYTES, NO_DATA, Id, messages
from aeinspect.formats.reader import HEAD_BYTES
from aeinspect.formats.tail import open_shared

_STAMP = slice(LENGTH_BYTES + 1, LENGTH_BYTES + CONTINUATION_BYTES)
_CLOSING = bytes([CONTINUATION_BYTES, 0, Id.CONTINUATION])


def _continues(head: bytes) -> bool:
    return head[LENGTH_BYTES : LENGTH_BYTES + 1] == bytes([Id.CONTINUATION])


def _header(head: bytes) -> Iterator[bytes]:
    return messages(head[_STAMP.stop :] if _continues(head) else head)


def is_dta(head: bytes) -> bool:
    # The first two bytes of UTF-16 text would pass for a length, and its first letter for an ID.
    for body in () if head.startswith(b"\xff\xfe") else _header(head):
        if body[0] not in (Id.COMMENT, Id.START_TIME, *NO_DATA):
            return body[:2] in (bytes([Id.PRODUCT, 0]), bytes([Id.HARDWARE, 0]))
    return False


def name_and_number(path: Path) -> tuple[str, int]:
    """AEwin numbers the parts `name__1`, `name__2`, and may leave the first without a number."""
    match = re.fullmatch(r"(.+)__(\d{1,9})", path.stem)
    return (match[1], int(match[2])) if match else (path.stem, 0)


@dataclass(frozen=True)
class Part:
    """A part that is continued closes with the time stamp with which the next one opens."""

    path: Path
    test: bytes
    opening: bytes | None
    closing: bytes | None

    @staticmethod
    def read(path: Path) -> "Part | None":
        with open_shared(path) as file:
            head = file.read(HEAD_BYTES)
            file.seek(max(0, file.seek(0, os.SEEK_END) - _STAMP.stop))
            end = file.read(_STAMP.stop)
        if not is_dta(head):
            return None
        return Part(
            path,
            next((body for body in _header(head) if body[0] == Id.START_TIME), b""),
            head[_STAMP] if _continues(head) else None,
            end[_STAMP] if end.startswith(_CLOSING) else None,
        )

    def distance_to(self, later: "Part") -> float | None:
        """How surely `later` follows this part, the lower the surer, or None if it cannot."""
        if later.opening is None or later.test != self.test or later.path == self.path:
            return None
        (name, number), (later_name, later_number) = name_and_number(self.path), name_and_number(later.path)
        if name.casefold() == later_name.casefold():
            apart = later_number - number + (self.path.parent != later.path.parent) / 2
            return apart if later_number > number else None
        return float("inf") if self.closing == later.opening != self.opening else None


def parts_beside(paths: Iterable[Path]) -> list[Part]:
    """These files, and the DTA files in their folders."""
    candidates = dict.fromkeys(paths)
    for folder in dict.fromkeys(path.parent for path in candidates):
        names = sorted(name for name in os.listdir(folder) if name.lower().endswith(".dta"))  # noqa: PTH208
        candidates |= dict.fromkeys(folder / name for name in names if os.access(folder / name, os.R_OK))
    return [part for path in candidates if path.is_file() and (part := Part.read(path))]


def chains(parts: Sequence[Part]) -> list[list[Path]]:
    """Each test's files in order."""
    links = sorted(
        (distance, earlier, later)
        for later, continuation in enumerate(parts)
        if continuation.opening is not None
        for earlier, part in enumerate(parts)
        if (distance := part.distance_to(continuation)) is not None
    )
    chain_of = [[index] for index in range(len(parts))]
    for _, earlier, later in links:
        first, second = chain_of[earlier], chain_of[later]
        if first is not second and first[-1] == earlier and second[0] == later:
            first += second
            for index in second:
                chain_of[index] = first
    return [[parts[each].path for each in chain] for index, chain in enumerate(chain_of) if chain[0] == index]
