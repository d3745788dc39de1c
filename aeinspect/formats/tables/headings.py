"""What a heading names, and the unit that it gives."""

import functools
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

# Each unit's size in the unit that aeinspect works in.
Units = Mapping[str, float]
TIME: Units = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9, "min": 60, "h": 3600, "days": 86400}
LENGTH: Units = {"m": 1, "cm": 1e-2, "mm": 1e-3, "ft": 0.3048, "in": 0.0254}
ANGLE: Units = {"deg": 1, "rad": 180 / math.pi}
VOLTAGE: Units = {"V": 1, "mV": 1e-3, "µV": 1e-6}
FREQUENCY: Units = {"Hz": 1, "kHz": 1e3, "MHz": 1e6}

_SPELLINGS = {
    "s": "sec secs second seconds 秒",
    "ms": "msec milliseconds 毫秒",
    "µs": "usec microseconds 微秒",
    "min": "mins minute minutes 分钟",
    "h": "hr hrs hour hours",
    "m": "metre metres meter meters 米",
    "ft": "feet",
    "in": "inch inches",
    "deg": "degree degrees 度",
    "rad": "radians",
    "V": "volt volts",
    "dB": "dbae dbuv",
}
_BRACKETED = re.compile(r"(.+?)[(\[]([^()\[\]]*)[)\]]\W*")


@functools.lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Lower-case letters and digits alone."""
    # The replacement character is what a µ saved in a Windows code page reads as.
    text = unicodedata.normalize("NFKC", text).casefold().replace("μ", "u").replace("\ufffd", "u")
    return re.sub(r"[\W_]+", "", text.replace("°", "deg"))


def unit_named(text: str, units: Units) -> str | None:
    wanted = plain(text)
    return next((unit for unit in units if wanted in (plain(unit), *_SPELLINGS.get(unit, "").split())), None)


@dataclass(frozen=True)
class Field:
    """Something that a column can hold. `aliases` are its plain headings, the surest first."""

    name: str
    aliases: str
    units: Units = field(default_factory=dict)


@dataclass(frozen=True)
class Match:
    """`unit` is empty where the heading gives none. It is as written where the field has no such unit."""

    field: Field
    unit: str
    rank: int


class Vocabulary:
    def __init__(self, fields: Sequence[Field]) -> None:
        self.fields = {each.name: each for each in fields}
        self._known: dict[str, Match] = {}
        for each in fields:
            for rank, alias in enumerate(each.aliases.split()):
                self._known[alias] = Match(each, "", rank)
                for unit in each.units:
                    for spelling in (plain(unit), *_SPELLINGS.get(unit, "").split()):
                        for joined in (alias + spelling, f"{alias}in{spelling}"):
                            self._known.setdefault(joined, Match(each, unit, rank))

    def match(self, heading: str) -> Match | None:
        if len(heading) > 100:
            return None
        parts = _BRACKETED.fullmatch(unicodedata.normalize("NFKC", heading))
        if not parts or not (known := self._known.get(plain(parts[1]))):
            return self._known.get(plain(heading))
        if not (known.field.units and plain(parts[2])):
            return known
        unit = unit_named(parts[2], known.field.units) or parts[2].strip()
        return Match(known.field, unit if known.unit in ("", unit) else f"{known.unit} or {unit}", known.rank)

    def columns(self, headings: Sequence[str]) -> dict[str, list[tuple[int, Match]]]:
        """For each field that is there, the column that names it best; several where they name it alike."""
        found: dict[str, list[tuple[int, Match]]] = {}
        for index, heading in enumerate(headings):
            if match := self.match(heading):
                rivals = found.setdefault(match.field.name, [])
                if rivals and match.rank < rivals[0][1].rank:
                    rivals.clear()
                if not rivals or match.rank == rivals[0][1].rank:
                    rivals.append((index, match))
        return found


CHANNEL = Field(
    "channel", "channel ch chan channelno channelnumber channelid chno sensor sensorno sensorid kanal 通道"
)
