"""The reader of raw waveforms. It is here because it joins the formats to the cutting of streams."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from aeinspect.formats.export_header import USUAL_GAIN_DB
from aeinspect.formats.options import ImportOptions, RawLayout
from aeinspect.formats.raw_waveforms.background import above_the_noise, resting_values
from aeinspect.formats.raw_waveforms.files import group_signals, holds_samples, open_signal, parts_of
from aeinspect.formats.raw_waveforms.signal import (
    LONGEST_WAVEFORM,
    Signal,
    events_of,
    require_numbers,
    sample_place,
)
from aeinspect.formats.reader import Reader
from aeinspect.survey.arrays import Array
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import Hits
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Acquisition, Block, Recording
from aeinspect.survey.waveforms import Waveforms

_EVENT_SPACING_S = 1.0
_SAMPLES_A_BLOCK = 1 << 21
_FASTEST_HZ = 100_000_000
_UNSAID = "The file does not say it."


class RawWaveformReader(Reader):
    FORMAT = "raw waveforms"
    recognises = staticmethod(holds_samples)

    def __init__(self, paths: Sequence[Path], options: ImportOptions) -> None:
        super().__init__(paths, options)
        self._parts = parts_of(self.paths)
        self._first = first = open_signal(self._parts[0], self._note_cut)
        cuts = any(value is not None for value in (options.pdt_s, options.hdt_s, options.hlt_s))
        likely = RawLayout.STREAM if cuts and not first.waveform_rows else first.likely_layout
        self._layout = self.ask("layout", likely, "It is judged from the length and shape of the samples.")
        self._gain_db = first.gain_db
        if self._gain_db is None or options.gain_db is not None:
            is_from_aewin = bool(first.name)
            self._gain_db = self.ask("gain_db", USUAL_GAIN_DB if is_from_aewin else 0.0, _UNSAID)
        self._start_s = self._end_s = 0.0
        self._reading: Iterator[Block] | None = None
        rate_hz = self._rate_hz(first)
        self._acquisition = Acquisition(first.channels, rate_hz, preamp_gain_db=self._gain_db)
        self._volts_per_count(first)
        if self._layout == RawLayout.STREAM:
            self._ask_how_to_cut(first, rate_hz)
        else:
            before_s = max(0.0, -first.start_s)
            if not before_s or options.pretrigger_s is not None:
                before_s = self.ask("pretrigger_s", 0.0, _UNSAID)
            self._acquisition = replace(
                self._acquisition,
                samples=first.samples,
                pretrigger_s=before_s,
                threshold_db=options.threshold_db,
            )
            self.assume(f"The files give no times, so their events are set {_EVENT_SPACING_S:g} s apart.")
        # Two streams both begin at 0 s, and are not the same for that.
        self.has_clock = first.started is not None

    @classmethod
    def group(cls, paths: Sequence[Path]) -> list[list[Path]]:
        return group_signals(paths)

    def recording(self) -> Recording:
        path, first = self.paths[0], self._first
        name = first.name or (path.stem if len(self.paths) == 1 else path.parent.name)
        return Recording(
            name,
            self.FORMAT,
            self._start_s,
            self._end_s,
            first.started,
            acquisition=self._acquisition,
            made_up_times=self._layout == RawLayout.HITS,
        )

    def blocks(self, progress: Progress = SILENT, growing: bool = False) -> Iterator[Block]:
        read = self._cut_streams if self._layout == RawLayout.STREAM else self._single_hits
        self._reading = self._reading or read(progress)
        # Wrapped, so that a caller who stops between blocks does not close the reading.
        return itertools.chain(self._reading)

    def _note_cut(self, path: Path, reason: str, place: str) -> None:
        # The start of a stream is read more than once.
        if all(each.path != path for each in self.skipped):
            self.skip(path, reason, place)

    def _rate_hz(self, signal: Signal) -> float:
        if signal.rate_hz and self.options.sample_rate_hz is None:
            return signal.rate_hz
        return self.ask("sample_rate_hz", 1e6, _UNSAID)

    def _volts_per_count(self, signal: Signal) -> float:
        volts = signal.unit
        if not signal.in_volts:
            if signal.unit == 1 or signal.rate_hz:
                volts *= self.ask(
                    "volts_per_unit", 1.0, f"{_UNSAID} A WAV file's full scale is a value of 1."
                )
            else:
                volts = self.ask("volts_per_unit", signal.unit, _UNSAID)
        return volts / 10 ** ((self._gain_db or 0) / 20)

    def _signals(self, progress: Progress) -> Iterator[tuple[Signal, Iterator[Array]]]:
        def chunks(signal: Signal, part: Progress) -> Iterator[Array]:
            for chunk, done in signal.chunks():
                part.update(done)
                yield chunk

        for index, paths in enumerate(self._parts):
            signal = open_signal(paths, self._note_cut) if index else self._first
            yield (
                signal,
                chunks(signal, progress.part(index / len(self._parts), (index + 1) / len(self._parts))),
            )

    def _ask_how_to_cut(self, signal: Signal, rate_hz: float) -> None:
        if signal.waveform_rows:
            raise InputError("it holds a waveform a row, so it cannot be cut as a stream.", signal.path)
        threshold_db = self.options.threshold_db
        if threshold_db is None:
            volts = above_the_noise(signal) * self._volts_per_count(signal)
            threshold_db = float(math.ceil(20 * math.log10(volts / 1e-6)))
        usual = "It is a usual value at this sample rate."
        pdt_s, hdt_s, hlt_s = (300e-6, 600e-6, 1e-3) if rate_hz >= 1e6 else (1e-3, 2e-3, 2e-3)
        waveform_s = self.ask("waveform_s", 4096 / rate_hz, "That is 4,096 samples.")
        settings = {
            "threshold_db": self.ask(
                "threshold_db", threshold_db, "That is six times the noise at the start."
            ),
            "pdt_s": self.ask("pdt_s", pdt_s, usual),
            "hdt_s": self.ask("hdt_s", hdt_s, usual),
            "hlt_s": self.ask("hlt_s", hlt_s, usual),
            "pretrigger_s": self.ask("pretrigger_s", min(256e-6, waveform_s / 8), usual),
        }
        self._cutting = settings | {"waveform_s": waveform_s}
        known: dict[str, Any] = settings | {"samples": max(1, round(waveform_s * rate_hz))}
        self._acquisition = replace(self._acquisition, **known)

    def _cut_streams(self, progress: Progress) -> Iterator[Block]:
        from aeinspect.features.stream_cutting import Cutting, cut_stream

        cutting = Cutting(**self._cutting)
        self._start_s = self._end_s = self._first.start_s
        for signal, chunks in self._signals(progress):
            rate_hz = self._rate_hz(signal)
            if not cutting.pretrigger_s < cutting.waveform_s <= LONGEST_WAVEFORM / rate_hz:
                cause = (
                    f"a waveform must outlast its pre-trigger and have up to {LONGEST_WAVEFORM:,} samples."
                )
                raise InputError(cause, signal.path)
            if rate_hz > _FASTEST_HZ:
                raise InputError(f"a stream may have a sample rate of up to {_FASTEST_HZ:,} Hz.", signal.path)
            centred = self._centred(signal, chunks, rate_hz)
            yield from cut_stream(
                centred, signal.channels, rate_hz, self._volts_per_count(signal), cutting, self._end_s
            )

    def _centred(self, signal: Signal, chunks: Iterator[Array], rate_hz: float) -> Iterator[Array]:
        """A converter that rests away from zero would hold a channel over the threshold for ever."""
        rest, start_s, count = resting_values(signal), self._end_s, 0
        if rest.any():
            self.assume(
                "The samples rest away from zero, so each channel's median at the start is taken off."
            )
        for chunk in chunks:
            require_numbers(chunk, signal.path, partial(sample_place, count))
            count += len(chunk)
            self._end_s = start_s + count / rate_hz
            yield chunk - rest.astype(np.float32) if rest.any() else chunk

    def _single_hits(self, progress: Progress) -> Iterator[Block]:
        rows: list[tuple[Array, float, float, int, float]] = []
        events = samples = 0
        for signal, chunks in self._signals(progress):
            settings = self._volts_per_count(signal), self._rate_hz(signal)
            for number, event in enumerate(events_of(signal, chunks), 1):
                for channel, waveform in zip(signal.channels, event, strict=True):
                    rows.append(
                        (
                            self._waveform(waveform, signal, number),
                            *settings,
                            channel,
                            events * _EVENT_SPACING_S,
                        )
                    )
                events, samples = events + 1, samples + event.size
                self._end_s = events * _EVENT_SPACING_S
                if samples >= _SAMPLES_A_BLOCK:
                    block, rows, samples = self._block(rows), [], 0
                    yield block
        if rows:
            yield self._block(rows)

    def _waveform(self, values: Array, signal: Signal, number: int) -> Array:
        if values.dtype.kind == "f" and np.isnan(values[-1]):
            # Shorter waveforms of a matrix are filled out with NaN.
            values = values[: len(values) - int(np.isnan(values[::-1]).argmin())]
        require_numbers(values, signal.path, lambda row: f"waveform {number:,}, sample {row + 1:,}")
        if values[0] > 0 and values.min() > 0:
            self.assume("Waveforms that lie wholly above zero have their median taken off.")
            return values - np.median(values).astype(values.dtype)
        return values

    def _block(self, rows: list[tuple[Array, float, float, int, float]]) -> Block:
        samples, volts_per_count, rates_hz, channels, times_s = zip(*rows, strict=True)
        before = np.rint((self._acquisition.pretrigger_s or 0) * np.array(rates_hz))
        before = np.minimum(before, [len(each) - 1 for each in samples])
        hits = Hits({"time_s": np.array(times_s), "channel": np.array(channels)})
        return Block(hits, Waveforms.of(samples, volts_per_count, rates_hz, before), np.arange(len(rows)))


READER = RawWaveformReader
