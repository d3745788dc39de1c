"""Streaming a DTA test from its first file to its last."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from aeinspect.formats.dta.decoder import Decoder
from aeinspect.formats.dta.framing import SEARCH_BYTES, Framer, Frames
from aeinspect.formats.dta.messages import LENGTH_BYTES, TICKS_PER_S, Id
from aeinspect.formats.dta.parts import Part, chains, is_dta, name_and_number, parts_beside
from aeinspect.formats.options import ImportOptions
from aeinspect.formats.reader import NotARecording, Reader
from aeinspect.formats.tail import Tail
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Block, Recording

BLOCK_BYTES = 30 << 20
# Twice the longest message. After damage, reading starts again at this size, in case more damage follows.
_LEAST_BYTES = 1 << 17
# Over a network, a part's last bytes can show later than the next part does.
_LAST_BYTES_WAIT_S = 3.0
# Looking for a part that was not announced opens every DTA file of the folder.
_LOOK_INTERVAL_S = 0.4


class DtaReader(Reader):
    FORMAT = "Mistras DTA"
    GROWS = True
    SPLITS = True

    def __init__(self, paths: Sequence[Path], options: ImportOptions) -> None:
        super().__init__(paths, options)
        self._decoder = Decoder(self._skip_records, self.assume)
        self._framer = Framer()
        self._part = 0
        self._tail = Tail(self.paths[0])
        self._length = BLOCK_BYTES
        self._superseded_at: float | None = None
        self._ready: deque[Block] = deque()
        self._looked_at = 0.0
        self._lacks_start = False
        self._is_finished = False

    @staticmethod
    def recognises(path: Path, head: bytes) -> bool:
        return is_dta(head)

    @classmethod
    def group(cls, paths: Sequence[Path]) -> list[list[Path]]:
        return [chain for chain in chains(parts_beside(paths)) if not set(chain).isdisjoint(paths)]

    def blocks(self, progress: Progress = SILENT, growing: bool = False) -> Iterator[Block]:
        yield from self._drain()
        if growing or self._looked_at:
            self._look_for_continuation(now=not growing or self._decoder.log.awaits_continuation)
        if not self._part and not self._tail.offset:
            first = Part.read(self.paths[0])
            self._lacks_start = first is not None and first.opening is not None
        while True:
            has_next = self._part + 1 < len(self.paths)
            yield from self._read_part(progress, growing and not (has_next and self._waited_enough()))
            if not has_next or (growing and self._tail.offset < self._tail.size):
                break
            self._next_part()
        if not growing and not self._is_finished:
            self._is_finished = True
            yield from self._finish()

    def _drain(self) -> Iterator[Block]:
        while self._ready:
            yield self._ready.popleft()

    def _look_for_continuation(self, now: bool) -> None:
        if not now and time.monotonic() - self._looked_at < _LOOK_INTERVAL_S:
            return
        self._looked_at, last = time.monotonic(), self.paths[-1]
        for chain in self.group([last]):
            self.extend(chain[chain.index(last) :])

    def _waited_enough(self) -> bool:
        self._superseded_at = self._superseded_at or time.monotonic()
        return time.monotonic() - self._superseded_at > _LAST_BYTES_WAIT_S

    def _next_part(self) -> None:
        self._part += 1
        earlier, later = self.paths[self._part - 1 : self._part + 1]
        if name_and_number(later)[1] > max(name_and_number(earlier)[1], 1) + 1:
            self.assume(
                f"A part between {earlier.name} and {later.name} is missing; its time counts as a pause."
            )
            self._decoder.log.note_gap("A part of the recording is missing")
        self._tail, self._superseded_at = Tail(later), None

    def _read_part(self, progress: Progress, growing: bool) -> Iterator[Block]:
        tail = self._tail
        while data := tail.peek(self._length):
            progress.update((self._part + tail.offset / tail.size) / len(self.paths))
            at_end = tail.offset + len(data) >= tail.size
            frames, resume = self._framer.split(data, at_end and not growing)
            blocked = data.startswith(bytes(LENGTH_BYTES), frames.end)
            if growing and blocked and resume is None:
                # A writer that reserves space fills it in place, so the last record may be partly zeros yet.
                frames = frames[:-1]
            elif growing and self._decoder.pairing.hits_come_first and Id.HIT in frames[-1:].byte(0):
                # Its waveform is about to follow.
                frames = frames[:-1]
            self._ready += [*self._decoder.decode(frames), *self._spare_waveforms()]
            sound_end = tail.offset + frames.end
            tail.advance(frames.end if resume is None else resume)
            self._length = _LEAST_BYTES if blocked or resume else min(2 * self._length, BLOCK_BYTES)
            if resume is not None or (blocked and not growing and self._seek_records(progress)):
                reason = "a damaged stretch, after which reading went on"
                self.skip(tail.path, reason, f"bytes {sound_end:,} to {tail.offset:,}")
                self._decoder.log.note_gap("A stretch of the file is damaged")
            elif at_end or blocked:
                if not growing:
                    self._skip_end(sound_end, blocked)
                break
            yield from self._drain()
        yield from self._drain()

    def _seek_records(self, progress: Progress) -> bool:
        """Move on through a long damaged stretch, to the next records or the end."""
        while data := self._tail.peek(2 * SEARCH_BYTES):
            progress.check()
            found = self._framer.find_records(data, 0, len(data))
            self._tail.advance(min(len(data), SEARCH_BYTES - 2) if found is None else found)
            if found is not None:
                return True
        return False

    def _spare_waveforms(self, is_end: bool = False) -> Iterator[Block]:
        pairing, has_hits = self._decoder.pairing, self._decoder.hit_records > 0
        if not pairing.waiting:
            return
        if late := pairing.late():
            yield late
        if unclaimed := pairing.unclaimed(0) if is_end else pairing.unclaimed():
            # A lone waveform is that of a first hit which was cut off.
            if has_hits or len(unclaimed.hits) == 1:
                place = f"{unclaimed.hits['time_s'][0]:.6f} s"
                self.skip(self._tail.path, "waveforms that have no hit", place, len(unclaimed.hits))
            else:
                self.assume("The file has waveforms but no hits, so each waveform is taken as a hit.")
                yield Block(unclaimed.hits, unclaimed.waveforms, unclaimed.waveform_hits)

    def _skip_records(self, reason: str, frames: Frames) -> None:
        if len(frames):
            place = f"byte {self._tail.offset + frames.starts[0] - LENGTH_BYTES:,}"
            self.skip(self._tail.path, reason, place, len(frames))

    def _skip_end(self, start: int, is_damaged: bool) -> None:
        tail = self._tail
        if start < tail.size:
            cause = (
                "the rest of the file is damaged" if is_damaged else "the file is truncated within a record"
            )
            time_s = self._decoder.log.last_ticks / TICKS_PER_S
            reason = (
                f"{cause}, so reading stopped at {time_s:.3f} s and left its last {tail.size - start:,} bytes"
            )
            self.skip(tail.path, reason, f"byte {start:,}")
            self._decoder.log.note_gap("The end of a part is missing")

    def _finish(self) -> Iterator[Block]:
        log, path = self._decoder.log, self.paths[0]
        if log.is_stream and not self._decoder.hit_records:
            raise NotARecording(
                "this is a Mistras waveform stream (WFS). Export it from AEwin as text.", path
            )
        if log.setup.hit_features is None and not self._decoder.pairing.waiting:
            cause = "the DTA file is truncated or damaged within its header, so no hit can be read."
            raise InputError(f"{cause} Copy it from the instrument again.", path, f"byte {self._tail.size:,}")
        if log.started is None and log.first_ticks is None:
            raise NotARecording("this holds an instrument's settings but no recording.", path)
        yield from self._spare_waveforms(is_end=True)
        if self._lacks_start:
            self.skip(
                path,
                "the test's start, as it continues an earlier file that is not in its folder",
            )
        if log.awaits_continuation:
            self.skip(
                self.paths[-1],
                "the test's end, as it is continued in a later file that is not in its folder",
            )
        for remark in self._decoder.pairing.scale.remarks():
            self.assume(remark)

    def recording(self) -> Recording:
        log = self._decoder.log
        return Recording(
            self.paths[0].stem,
            self.FORMAT,
            start_s=(log.first_ticks or 0) / TICKS_PER_S if self._lacks_start else 0.0,
            end_s=log.last_ticks / TICKS_PER_S,
            started=log.started,
            instrument=log.instrument,
            title=log.title or "",
            acquisition=log.acquisition,
            markers=tuple(log.markers),
            simulated="simulated" in log.instrument.lower(),
        )
