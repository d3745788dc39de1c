"""Turning the messages of a DTA test into blocks, markers and settings."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from aeinspect.formats.dta import features
from aeinspect.formats.dta.features import Layout, ticks_at
from aeinspect.formats.dta.framing import Frames
from aeinspect.formats.dta.logbook import Logbook
from aeinspect.formats.dta.messages import NO_DATA, TICKS_PER_S, Id, WaveformKind
from aeinspect.formats.dta.pairing import Keyed, Pairing, keys_of
from aeinspect.formats.dta.setup import FULL_SCALE_COUNTS, SETUP_IDS, Digitiser
from aeinspect.formats.reader import LEVELS, PARAMETRICS, SELF_TEST
from aeinspect.survey.arrays import Array, Ints
from aeinspect.survey.hits import Columns, Hits
from aeinspect.survey.recording import Block
from aeinspect.survey.waveforms import Waveforms

# A reason, the records that it applies to.
Skip = Callable[[str, Frames], None]

_TIME_END = 7
_SAMPLES_START = 10
# Newer instruments append bytes to a hit, but one far longer than its layout is not a hit.
_MOST_APPENDED_BYTES = 1024
_CHANGE_THE_SETUP = (*SETUP_IDS, Id.CONTINUATION, Id.CLOCK_RESET, Id.WAVEFORM)


def _by_length(frames: Frames) -> Iterator[tuple[Array | slice, Array]]:
    """For each length of message: which they are, and their bytes."""
    lengths = np.flatnonzero(np.bincount(frames.lengths)).tolist()
    for length in lengths:
        rows = np.flatnonzero(frames.lengths == length) if len(lengths) > 1 else slice(None)
        yield rows, frames[rows].matrix(length)


def _samples_of(frames: Frames) -> Array | list[Array]:
    starts, counts = frames.starts + _SAMPLES_START, (frames.lengths - _SAMPLES_START) // 2
    if len(frames) and (counts == counts[0]).all():
        return Frames(frames.data, starts, counts).matrix(2 * int(counts[0])).view("<i2")
    return [
        np.frombuffer(frames.data, "<i2", *place)
        for place in zip(counts.tolist(), starts.tolist(), strict=True)
    ]


class Decoder:
    def __init__(self, skip: Skip, assume: Callable[[str], None]) -> None:
        self.log = Logbook()
        self.pairing = Pairing()
        self.hit_records = 0
        self._skip = skip
        self._assume = assume

    def decode(self, frames: Frames) -> Iterator[Block]:
        """A block for each stretch of these messages over which the setup stays the same."""
        ids = frames.byte(0)
        is_waveform = (ids == Id.WAVEFORM) & (frames.byte(1) != WaveformKind.SETUP)
        is_data = np.isin(ids, (Id.HIT, Id.TIME_DRIVEN, Id.FORCED_SAMPLE, Id.SELF_TEST)) | is_waveform
        timed = np.flatnonzero(is_data & ~is_waveform & (frames.lengths >= _TIME_END))
        others = np.flatnonzero(~is_data)
        for unknown in sorted(set(ids[others].tolist()) - {*Id, *NO_DATA}):
            self._skip(f"messages of the unknown type {unknown}", frames[others[ids[others] == unknown]])
        first = 0
        for index in others[np.isin(ids[others], list(Id))].tolist():
            body = frames.body(index)
            if body[0] in _CHANGE_THE_SETUP or (body[0] == Id.TIME_MARK and len(body) > _TIME_END):
                if is_data[first:index].any():
                    yield self._block(frames[first:index])
                first = index
            # A comment or an abort has no time, and takes that of the record before it.
            if len(before := timed[slice(*np.searchsorted(timed, (first, index)))]):
                self._ticks(frames[before[[0, -1]]].matrix(_TIME_END))
            try:
                self.log.read(body)
            except (struct.error, IndexError):
                self._skip("damaged messages", frames[index : index + 1])
        if is_data[first:].any():
            yield self._block(frames[first:])

    def _ticks(self, rows: Array, offset: int = 1) -> Ints:
        ticks = ticks_at(rows, offset) + self.log.clock_offset
        if len(ticks):
            self.log.cover(int(ticks.min()), int(ticks.max()))
        return ticks

    def _keep(self, frames: Frames, sound: Array, reason: str) -> Frames:
        if sound.all():
            return frames
        self._skip(reason, frames[~sound])
        return frames[sound]

    def _block(self, frames: Frames) -> Block:
        ids = frames.byte(0)
        waveforms = self._waveforms(frames[ids == Id.WAVEFORM])
        hits, ticks = self._hits(frames[ids == Id.HIT])
        self.hit_records += len(hits)
        series = self._samples(frames[(ids == Id.TIME_DRIVEN) | (ids == Id.FORCED_SAMPLE)])
        if len(self_test := self._hits(frames[ids == Id.SELF_TEST])[0]):
            series[SELF_TEST] = self_test.columns
        return replace(self.pairing.pair(hits, keys_of(ticks, hits["channel"]), waveforms), series=series)

    def _layout(self, feature_ids: bytes, what: str) -> Layout:
        layout = Layout.of(feature_ids, self.log.setup)
        if layout.unknown is not None:
            later = len(feature_ids) - feature_ids.index(layout.unknown) - 1
            self._assume(
                f"The {what} have the unknown feature {layout.unknown}. As its size is not known, it is left "
                f"out, and so are the {later} features and any parametrics that follow it."
            )
        return layout

    def _hits(self, frames: Frames) -> tuple[Hits, Ints]:
        setup = self.log.setup
        if not len(frames) or setup.hit_features is None:
            self._skip("hits that come before the setup which says what they hold", frames)
            return Hits({"time_s": np.empty(0), "channel": np.empty(0)}), np.empty(0, np.int64)
        layout = self._layout(setup.hit_features, "hits")
        size = _TIME_END + 1 + layout.size
        fits = (frames.lengths >= size) & (frames.lengths <= size + _MOST_APPENDED_BYTES)
        frames = self._keep(frames, fits, "hits whose length does not fit the setup")
        rows = frames.matrix(size)
        ticks = self._ticks(rows)
        columns = {"time_s": ticks / TICKS_PER_S, **layout.decode(rows[:, _TIME_END:], setup)}
        if setup.hit_parametrics and layout.unknown is None:
            for some, bodies in _by_length(frames):
                tails = bodies[:, size:]
                count = min(setup.hit_parametrics, tails.shape[1] // 3)
                counter = features.cycle_counter(tails[0], setup.sample_parametrics[:count], 2**16)
                for name, values in features.parametrics(tails, count, counter).items():
                    columns.setdefault(name, np.full(len(rows), np.nan, np.float32))[some] = values
        return Hits(columns), ticks

    def _samples(self, frames: Frames) -> dict[str, Columns]:
        setup = self.log.setup
        inputs = len(setup.sample_parametrics)
        frames = self._keep(frames, frames.lengths >= _TIME_END + 3 * inputs, "damaged time-driven records")
        tables: dict[str, list[Hits]] = {LEVELS: [], PARAMETRICS: []}
        for _, rows in _by_length(frames):
            layout = self._layout(setup.sample_features, "time-driven records")
            time_s, tails, stride = self._ticks(rows) / TICKS_PER_S, rows[:, _TIME_END:], 1 + layout.size
            counter = features.cycle_counter(tails[0], setup.sample_parametrics, stride)
            if inputs:
                tables[PARAMETRICS].append(
                    Hits({"time_s": time_s, **features.parametrics(tails, inputs, counter)})
                )
            channels = tails[:, 3 * inputs + (counter is not None) :]
            count = channels.shape[1] // stride
            if count and layout.fields and layout.unknown is None:
                levels = layout.decode(channels[:, : count * stride].reshape(-1, stride), setup)
                tables[LEVELS].append(Hits({"time_s": np.repeat(time_s, count), **levels}))
        joined = {name: Hits.concatenate(parts) for name, parts in tables.items() if parts}
        return {
            name: table.take(np.argsort(table["time_s"], kind="stable")).columns
            for name, table in joined.items()
        }

    def _waveforms(self, frames: Frames) -> Keyed:
        setup = self.log.setup
        frames = frames[frames.byte(1) != WaveformKind.SETUP]
        frames = self._keep(frames, frames.byte(1) != WaveformKind.SELF_TEST, "waveforms of the self-test")
        frames = self._keep(
            frames, frames.byte(1) == WaveformKind.HIT, "waveform messages of an unknown kind"
        )
        frames = self._keep(frames, frames.lengths >= _SAMPLES_START + 2, "waveforms without samples")
        if not len(frames):
            return Keyed()
        channels = frames.byte(8)
        digitisers = {each: found for each in set(channels.tolist()) if (found := setup.digitiser(each))}
        frames = self._keep(
            frames, np.isin(channels, list(digitisers)), "waveforms whose sample rate the setup does not give"
        )
        if not setup.knows_preamp_gain:
            self._assume("The file gives no preamplifier gain, so 0 dB is assumed for its waveforms.")
        self.pairing.scale.expected = setup.range_factor
        settings = np.zeros((256, len(Digitiser._fields)))
        for channel, digitiser in digitisers.items():
            settings[channel] = digitiser
        channels = frames.byte(8)
        _, rate_hz, pretrigger, range_v = settings[channels].T
        volts_per_count = range_v / FULL_SCALE_COUNTS / setup.amplification()[channels]
        keys = keys_of(self._ticks(frames.matrix(_SAMPLES_START), 2), channels)
        return Keyed(keys, Waveforms.of(_samples_of(frames), volts_per_count, rate_hz, pretrigger))
