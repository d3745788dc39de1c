"""The lines of a listing that are not records: its preamble and its column headers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from aeinspect.formats.tables.cells import moment_in
from aeinspect.formats.tables.headings import Field
from aeinspect.formats.tables.hit_fields import HIT_VOCABULARY

HEADER = re.compile(r"^[ \ufeff]*ID +(DDD +HH:MM:SS|S+)\.mmmuuun(?!\S*[,;\t]\S)", re.MULTILINE)
VERSION = re.compile(r"^\s*Version [A-Z]?\d+\.\d+", re.MULTILINE)


@dataclass(frozen=True)
class Layout:
    """`fields` has the position in a row of each column that is known, but for the time."""

    width: int
    has_days: bool
    fields: dict[int, Field]
    unknown: tuple[str, ...]
    line_length: int


def names_in(header: str) -> list[str]:
    return re.findall(r"SIG +STRE?NGTH|ABS +ENERGY|LOST +HITS|[^\s\[\]]+", header)


def fields_of(names: Sequence[str]) -> dict[int, Field]:
    return {matches[0][0]: matches[0][1].field for matches in HIT_VOCABULARY.columns(names).values()}


def layout_of(header: str) -> Layout | None:
    """None for a header with no time, under which records hold nothing."""
    if not HEADER.match(header):
        return None
    names = names_in(header)
    first = 3 if names[1] == "DDD" else 2
    fields = {first + index: field for index, field in fields_of(names[first:]).items()}
    unknown = tuple(name for index, name in enumerate(names) if index >= first and index not in fields)
    return Layout(len(names), first == 3, fields, unknown, len(header.rstrip()))


@dataclass(frozen=True)
class Preamble:
    instrument: str = ""
    title: str = ""
    started: datetime | None = None


def preamble_of(text: str) -> Preamble:
    """From the lines above the first header: source, product, version, title and date, any of them absent."""
    above = re.split(r"(?m)^ *ID\b", text, maxsplit=1)[0]
    lines = [line.strip() for line in above.splitlines() if line.strip()][:20]
    version = next((index for index, line in enumerate(lines) if VERSION.match(line)), -1)
    instrument = " ".join(lines[max(0, version - 1) : version + 1]).replace("Version Version", "Version")
    for index in reversed(range(version + 1, len(lines))):
        if re.search(r"\d:\d\d:\d\d", lines[index]) and (started := moment_in(lines[index])):
            return Preamble(instrument, " ".join(lines[version + 1 : index]), started)
    return Preamble(instrument)
