"""Storing one reader's blocks in the recording that they belong to, leaving out what it has already."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from aeinspect.formats.reader import Reader, WaveformsOnly
from aeinspect.survey.arrays import Ints, Mask
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import NO_CHANNEL, NO_WAVEFORM, Columns, Hits
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Block, Recording, SourceFile
from aeinspect.workflow.intake.filling import filled
from aeinspect.workflow.intake.identity import find_recording, matcher_for, stored_hits
from aeinspect.workflow.intake.matching import NO_MATCH, Matcher
from aeinspect.workflow.intake.merging import free_name, merged
from aeinspect.workflow.intake.sources import plain_name
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.state import HITS, Slot
from aeinspect.workflow.transaction import Transaction, series_table

# Recordings whose hit parameters all come from waveforms, and give way to the instrument's if those turn up.
WAVEFORMS_ONLY: Slot[tuple[int, ...]] = Slot("waveform_only_recordings", tuple[int, ...], ())
MOST_RECORDINGS = np.iinfo(np.int16).max
_RECENT_HITS = 1 << 17


def select(block: Block, rows: Ints) -> Block:
    """These hits with their waveforms, and no series."""
    waveform = np.full(len(block.hits), NO_WAVEFORM)
    waveform[block.waveform_hits] = np.arange(len(block.waveform_hits))
    having = np.flatnonzero(waveform[rows] != NO_WAVEFORM)
    waveforms = block.waveforms.take(waveform[rows][having]) if block.waveforms and len(having) else None
    return type(block)(block.hits.take(rows), waveforms, having)


class Intake:
    """`hits`, `waveforms` and `series` count what it has added, and `repeated` the hits already there."""

    def __init__(self, project: Project, reader: Reader) -> None:
        self.reader = reader
        self.index: int | None = None
        self.is_new = False
        self.hits = self.waveforms = self.repeated = 0
        self.series: Counter[str] = Counter()
        self._project = project
        self.adds_data = self._outranks_stored = False
        self._unplaced: list[Block] = []
        self._stored: Matcher | None = None
        self._stored_series: dict[str, Matcher | None] = {}
        self._span_s = (np.inf, -np.inf)
        self._channels: set[int] = set()

    @property
    def lacking(self) -> int:
        """How many of the recording's earlier hits the reader has not given."""
        return self._stored.unmatched if self._stored else 0

    def store(self, change: Transaction, block: Block, progress: Progress = SILENT) -> None:
        self._unplaced.append(block)
        if self.index is None and len(block.hits):
            self._place(change, block, progress)
        if self.index is not None:
            self._store_waiting(change, self.index, progress)

    def describe(self, change: Transaction, sources: tuple[SourceFile, ...] = ()) -> Recording:
        """Bring the recording's description up to date. Every transaction that stores ends with this."""
        index = self._place(change, None, SILENT) if self.index is None else self.index
        self._store_waiting(change, index, SILENT)
        recordings, new = change.get(RECORDINGS), self._as_read()
        old, new = recordings[index], replace(new, sources=sources)
        if self._outranks_stored:
            old, new = replace(new, name=old.name), old
        recording = merged(old, new, self.is_new or self.adds_data)
        if recording != recordings[index]:
            change.set(RECORDINGS, (*recordings[:index], recording, *recordings[index + 1 :]))
        return recording

    def _as_read(self) -> Recording:
        recording = self.reader.recording()
        channels = {*recording.acquisition.channels, *self._channels} - {NO_CHANNEL}
        return replace(
            recording,
            name=plain_name(recording.name),
            start_s=min(recording.start_s, self._span_s[0]),
            end_s=max(recording.end_s, recording.start_s, self._span_s[1]),
            acquisition=replace(recording.acquisition, channels=tuple(sorted(channels))),
            assumptions=tuple(map(plain_name, (*recording.assumptions, *self.reader.assumptions))),
        )

    def _place(self, change: Transaction, first: Block | None, progress: Progress) -> int:
        recordings, bare = change.get(RECORDINGS), change.get(WAVEFORMS_ONLY)
        hits = first.hits if first else Hits()
        if first and recordings and (self.reader.waveforms_only or not self.reader.has_clock):
            threshold_db = self.reader.recording().acquisition.threshold_db
            hits = filled(first, threshold_db, lambda _: None, progress).hits
        index = find_recording(self._project, recordings, bare, self.reader, hits)
        self.is_new = index is None
        if index is None:
            if (index := len(recordings)) >= MOST_RECORDINGS:
                raise InputError(
                    f"a project holds at most {MOST_RECORDINGS:,} recordings.", self._project.path
                )
            new = self._as_read()
            change.set(RECORDINGS, (*recordings, replace(new, name=free_name(new.name, recordings))))
            if self.reader.waveforms_only:
                change.set(WAVEFORMS_ONLY, (*bare, index))
        elif index in bare and not self.reader.waveforms_only:
            self._outranks_stored = True
            change.set(WAVEFORMS_ONLY, tuple(each for each in bare if each != index))
        self.index = index
        return index

    def _store_waiting(self, change: Transaction, index: int, progress: Progress) -> None:
        while self._unplaced:
            block = self._unplaced.pop(0)
            self._measure(block)
            series = dict(self._new_series(index, block))
            if isinstance(block, WaveformsOnly):
                rows = self._find_recent(index, block.hits)
                self._complete(
                    change, index, select(block, np.flatnonzero(rows >= 0)), rows[rows >= 0], progress
                )
                continue
            if len(block.hits) and not self.is_new:
                self._stored = self._stored or matcher_for(self._project, index, block.hits)
                rows = self._stored.match(block.hits)
                if (known := rows != NO_MATCH).any():
                    self.repeated += int(known.sum())
                    self._complete(change, index, select(block, np.flatnonzero(known)), rows[known], progress)
                    block = select(block, np.flatnonzero(~known))
            change.append_block(index, replace(self._filled(change, index, block, progress), series=series))
            self.hits += len(block.hits)
            self.waveforms += len(block.waveform_hits)
            self.adds_data |= bool(len(block.hits) or series)

    def _measure(self, block: Block) -> None:
        for time_s in (block.hits["time_s"], *(table["time_s"] for table in block.series.values())):
            if len(time_s):
                self._span_s = (
                    min(self._span_s[0], float(time_s.min())),
                    max(self._span_s[1], float(time_s.max())),
                )
        self._channels.update(np.flatnonzero(np.bincount(block.hits["channel"])).tolist())

    def _filled(self, change: Transaction, index: int, block: Block, progress: Progress) -> Block:
        threshold_db = change.get(RECORDINGS)[index].acquisition.threshold_db
        if threshold_db is None:
            threshold_db = self.reader.recording().acquisition.threshold_db
        return filled(block, threshold_db, self.reader.assume, progress)

    def _new_series(self, index: int, block: Block) -> Iterator[tuple[str, Columns]]:
        for name, columns in block.series.items():
            if not self.is_new and name not in self._stored_series:
                stored = self._project.read_table(series_table(index, name), columns=("time_s", "channel"))
                rows = np.arange(len(stored.get("time_s", ())))
                self._stored_series[name] = Matcher(Hits(stored), rows, Hits(columns)) if stored else None
            if matcher := self._stored_series.get(name):
                is_new = matcher.match(Hits(columns)) == NO_MATCH
                columns = {column: values[is_new] for column, values in columns.items()}
            if len(columns["time_s"]):
                self.series[name] += len(columns["time_s"])
                yield name, columns

    def _find_recent(self, index: int, hits: Hits) -> Ints:
        """Among the latest hits, looking further back only if need be."""
        for first in (max(0, len(self._project.state.hits) + self.hits - _RECENT_HITS), 0):
            found = matcher_for(self._project, index, hits, first).match(hits)
            if not first or (found != NO_MATCH).all():
                break
        return found

    def _complete(
        self, change: Transaction, index: int, block: Block, rows: Ints, progress: Progress
    ) -> None:
        """Give the stored hits at `rows` the waveforms and values that the block has and they lack."""
        if not len(rows):
            return
        stored = stored_hits(self._project, rows)
        gains = np.zeros(len(rows), bool)
        gains[block.waveform_hits] = stored["waveform"][block.waveform_hits] == NO_WAVEFORM
        changed, columns = gains.copy(), dict(stored.columns)
        given = self._filled(change, index, Block(block.hits), progress).hits
        for name in given.columns.keys() - {"time_s", "channel"}:
            values = given[name]
            better: Mask = ~np.isnan(values) & (np.isnan(stored[name]) | self._outranks_stored)
            columns[name], changed = np.where(better, values, stored[name]), changed | better
        columns["channel"] = np.where(
            stored["channel"] == NO_CHANNEL, block.hits["channel"], stored["channel"]
        )
        changed |= columns["channel"] != stored["channel"]
        if not changed.any():
            return
        arriving = np.flatnonzero(gains[block.waveform_hits])
        waveforms = block.waveforms.take(arriving) if block.waveforms and len(arriving) else None
        block = Block(Hits(columns), waveforms, block.waveform_hits[arriving])
        hits = self._filled(change, index, block, progress).hits
        if waveforms:
            hits["waveform"][block.waveform_hits] = change.append_waveforms(waveforms)
        self._rewrite(change, rows[changed], hits.take(changed))
        self.waveforms += len(arriving)
        self.adds_data = True

    def _rewrite(self, change: Transaction, rows: Ints, hits: Hits) -> None:
        first, end = int(rows.min()), int(rows.max()) + 1
        span = Hits(self._project.read_table(HITS.name, slice(first, end)))
        columns = {name: span[name].copy() for name in hits.columns.keys() - {"time_s", "recording"}}
        for name, values in columns.items():
            values[rows - first] = hits[name]
        change.write(HITS, columns, first)
