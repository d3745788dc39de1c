"""AEwin's waveform exports: a text file for each hit, with a header and then a voltage a line."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aeinspect.formats.export_header import STREAM_KEY, USUAL_GAIN_DB, ExportHeader
from aeinspect.formats.options import ImportOptions
from aeinspect.formats.reader import Reader
from aeinspect.formats.tables.hit_fields import start_of
from aeinspect.formats.tables.hit_rows import LATEST_S
from aeinspect.formats.tail import read_head
from aeinspect.survey.arrays import Array
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import Hits
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Acquisition, Block, Recording
from aeinspect.survey.waveforms import Waveforms

_USUAL_PRETRIGGER_S = 256e-6
_STEP_V = 10 / 32768
_LARGEST_BYTES = 1 << 26
_SAMPLES_A_BLOCK = 1 << 21
# A file that does not say its length is taken to be whole once it has stopped growing for this long.
_SETTLED_S = 1.0


@dataclass(frozen=True)
class _Hit:
    time_s: float
    channel: int
    rate_hz: float
    samples: Array
    volts_per_count: float


def _as_counts(volts: Array) -> tuple[Array, float]:
    """The instrument's own whole numbers where the volts show them, which take half the room."""
    counts = np.rint(volts * (1 / _STEP_V))
    if 0 < np.abs(counts).max() < 32768 and np.abs(counts * _STEP_V - volts).max() < 5.1e-7:
        return counts.astype(np.int16), _STEP_V
    return volts.astype(np.float32), 1.0


class WaveformExportReader(Reader):
    FORMAT = "AEwin waveform export"
    GROWS = True
    JOINS = True

    def __init__(self, paths: Sequence[Path], options: ImportOptions) -> None:
        super().__init__(paths, options)
        self._header = ExportHeader.at(self.paths[0])
        self._gain_db = self.ask("gain_db", USUAL_GAIN_DB, "AEwin's waveform exports do not say it.")
        self._pretrigger_s = self.ask(
            "pretrigger_s", _USUAL_PRETRIGGER_S, "AEwin's waveform exports do not say it."
        )
        self._next = 0
        self._unfinished: dict[Path, tuple[int, float]] = {}
        self._longest: _Hit | None = None
        self._channels: set[int] = set()
        self._earliest_s = np.inf

    @staticmethod
    def recognises(path: Path, head: bytes) -> bool:
        header = ExportHeader.of(head)
        return header is not None and STREAM_KEY not in header.values

    @classmethod
    def group(cls, paths: Sequence[Path]) -> list[list[Path]]:
        tests: dict[tuple[str, ...], list[tuple[int, str, Path]]] = {}
        for path in paths:
            header = ExportHeader.at(path)
            # As text with seven decimals, times sort by their length and then their digits.
            at = header.values.get("TIME OF TEST", "")
            tests.setdefault(header.test, []).append((len(at), at, path))
        return [[path for *_, path in sorted(files)] for files in tests.values()]

    def recording(self) -> Recording:
        hit, start_s = self._longest, start_of(self._earliest_s)
        acquisition = Acquisition(
            tuple(sorted(self._channels)),
            hit.rate_hz if hit else None,
            len(hit.samples) if hit else None,
            self._pretrigger_s,
            self.options.threshold_db,
            self._gain_db,
        )
        name = self._header.name or self.paths[0].parent.name
        return Recording(name, self.FORMAT, start_s, start_s, self._header.started, acquisition=acquisition)

    def blocks(self, progress: Progress = SILENT, growing: bool = False) -> Iterator[Block]:
        again = list(self._unfinished)
        while again or self._next < len(self.paths):
            hits, samples = [], 0
            while samples < _SAMPLES_A_BLOCK and (again or self._next < len(self.paths)):
                progress.update(self._next / len(self.paths))
                if hit := self._read(again[-1] if again else self.paths[self._next], growing):
                    hits.append(hit)
                    samples += len(hit.samples)
                self._next += not again
                del again[-1:]
            if hits:
                yield self._block(hits)
        if not growing and not self._longest and self.skipped:
            first = self.skipped[0]
            raise InputError(f"no waveform could be read: {first.reason}.", first.path, first.place)

    def _read(self, path: Path, growing: bool) -> _Hit | None:
        try:
            size = path.stat().st_size
            data = read_head(path, min(size, _LARGEST_BYTES))
        except FileNotFoundError:
            if not path.parent.is_dir():
                raise
            self._unfinished.pop(path, None)
            self.skip(path, "the file was renamed or removed before it could be read")
            return None
        known_size, since = self._unfinished.pop(path, (-1, 0.0))
        since = since if size == known_size else time.monotonic()
        try:
            if size > _LARGEST_BYTES:
                raise ValueError(f"a hit's file may have up to {_LARGEST_BYTES >> 20} MB")
            hit = self._hit(data, growing and time.monotonic() - since < _SETTLED_S)
        except ValueError as error:
            if growing:
                self._unfinished[path] = size, since
            else:
                line, reason = re.findall(r"^(line \d+)? ?(.*)", str(error), re.DOTALL)[0]
                self.skip(path, f"a line {reason}" if line else reason, line)
            return None
        if not self._longest or len(hit.samples) > len(self._longest.samples):
            self._longest = hit
        return hit

    def _hit(self, data: bytes, may_grow: bool) -> _Hit:
        header, cut = ExportHeader.of(data), ValueError("the file stops before the end of its waveform")
        if header is None:
            raise cut
        time_s = header.number("TIME OF TEST", -LATEST_S, LATEST_S)
        volts = header.samples(data)
        ends_line = data.endswith(b"\n")
        if (key := "NUMBER OF DATA POINTS PER WAVEFORM") in header.values:
            is_short = len(volts) < header.number(key, 1, 1e9) or (may_grow and not ends_line)
        else:
            is_as_usual = self._longest is not None and len(volts) == len(self._longest.samples)
            is_shorter = self._longest is not None and len(volts) < len(self._longest.samples)
            is_short = (may_grow and not (is_as_usual and ends_line)) or (is_shorter and not ends_line)
        if not ends_line and len(volts) > 1:
            # A number cut before its exponent would read as a spike.
            *before, last = (len(line.strip(b" \r-")) for line in data[-400:].split(b"\n")[1:][-8:])
            is_short |= len(set(before)) == 1 and last < before[0]
        if is_short or not len(volts):
            raise cut
        return _Hit(time_s, header.channel, header.rate_hz, *_as_counts(volts * header.volts_per_unit))

    def _block(self, hits: list[_Hit]) -> Block:
        rates_hz = np.array([hit.rate_hz for hit in hits])
        lengths = np.array([len(hit.samples) for hit in hits])
        waveforms = Waveforms.of(
            [hit.samples for hit in hits],
            np.array([hit.volts_per_count for hit in hits]) / 10 ** (self._gain_db / 20),
            rates_hz,
            np.minimum(np.rint(self._pretrigger_s * rates_hz), lengths - 1),
        )
        columns = {
            "time_s": np.array([hit.time_s for hit in hits]),
            "channel": np.array([hit.channel for hit in hits]),
        }
        self._channels.update(columns["channel"].tolist())
        self._earliest_s = min(self._earliest_s, float(columns["time_s"].min()))
        return Block(Hits(columns), waveforms, np.arange(len(hits)))


READER = WaveformExportReader
