"""Storing a recording while another program writes it."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from aeinspect.formats.options import ImportOptions
from aeinspect.formats.reader import Reader
from aeinspect.formats.tail import Replaced
from aeinspect.formats.watching import Watch
from aeinspect.survey.errors import describe
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Block, MarkerKind, Recording, SourceFile
from aeinspect.workflow.importing import NO_ANSWERS, check_options
from aeinspect.workflow.intake.sources import Sources, plain_name
from aeinspect.workflow.intake.storing import Intake
from aeinspect.workflow.intake.summary import ImportSummary, Outcome
from aeinspect.workflow.live_clock import LiveClock
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS

POLL_INTERVAL_S = 0.2
# One poll stops reading at either limit, which keeps its transaction short and its memory bounded.
_POLL_READING_S = 0.2
_POLL_BYTES = 16 << 20


class Phase(StrEnum):
    WAITING = "waiting"
    CATCHING_UP = "catching up"
    LIVE = "live"
    UNREACHABLE = "unreachable"
    FINISHED = "finished"
    FAILED = "failed"


@dataclass(frozen=True)
class FollowStatus:
    """`hits` counts those added since following began. `warning` is for what the user should check."""

    phase: Phase = Phase.WAITING
    message: str = ""
    hits: int = 0
    recording: int | None = None
    warning: str = ""

    @property
    def is_over(self) -> bool:
        return self.phase in (Phase.FINISHED, Phase.FAILED)


def _bytes_of(block: Block) -> int:
    columns = sum(values.nbytes for values in block.hits.columns.values())
    return columns + (block.waveforms.samples.nbytes if block.waveforms else 0)


class Feed(ABC):
    """One thread at a time calls `poll` and `finish`; any may read `status` and call `now_s`."""

    def __init__(self, project: Project, message: str) -> None:
        project.require_writable()
        self.project = project
        self.status = FollowStatus(message=message)
        self.active_at = time.monotonic()
        self._intake: Intake | None = None
        self._held: list[Block] = []
        self._described: Recording | None = None

    @abstractmethod
    def poll(self) -> int:
        """Store what is new in one short transaction, and return the number of new hits.

        Call again at once while the phase is CATCHING_UP. An InputError ends the feed; what is stored stays.
        """

    @abstractmethod
    def now_s(self) -> float | None:
        """The present on the recording's clock, or None while that is not known."""

    @abstractmethod
    def finish(self, progress: Progress = SILENT) -> ImportSummary:
        """Stop for good."""

    def _set(self, phase: Phase, message: str) -> None:
        self.status = replace(self.status, phase=phase, message=plain_name(message))

    def _read(self, reader: Reader, growing: bool = True) -> bool:
        """Returns whether there may be more. Blocks are held at once, so a failed read loses none."""
        deadline = time.monotonic() + _POLL_READING_S
        for block in reader.blocks(growing=growing):
            self._held.append(block)
            if time.monotonic() > deadline or sum(map(_bytes_of, self._held)) > _POLL_BYTES:
                return True
        return False

    def _store(self, intake: Intake, more: bool, sources: tuple[SourceFile, ...] = ()) -> int:
        # Which recording this is shows only in its hits, so the choice waits for them while there is more.
        if intake.index is None and more and not any(len(block.hits) for block in self._held):
            return 0
        recording = intake.reader.recording()
        if not self._held and (recording == self._described or not (self._described or recording.markers)):
            return 0
        before, begins = intake.hits, intake.index is None
        with self.project.transaction(self._history(recording) if begins else "") as change:
            while self._held:
                intake.store(change, self._held.pop(0))
            intake.describe(change, sources)
        self._described, self.active_at = recording, time.monotonic()
        self.status = replace(
            self.status, hits=self.status.hits + intake.hits - before, recording=intake.index
        )
        return intake.hits - before

    @abstractmethod
    def _history(self, recording: Recording) -> str: ...

    def _summary(self) -> ImportSummary:
        if not self._intake or self._intake.index is None:
            return ImportSummary(())
        return ImportSummary(
            (Outcome.of(self._intake, self.project.state.get(RECORDINGS)[self._intake.index]),)
        )


class Follower(Feed):
    """Follows a file, or the recording in a folder that was written last. Neither need exist yet.

    It keeps no position between runs: it reads from the start and stores only what the project lacks.
    """

    def __init__(self, project: Project, path: Path, options: ImportOptions = NO_ANSWERS) -> None:
        super().__init__(project, f"Waiting for {plain_name(path.name)} to be written.")
        check_options(options)
        self.path = path
        self._options = options
        self._watch = Watch(path, options)
        self._clock = LiveClock()
        self._project_hits = 0
        self._resumes = 0
        self._is_compared = False

    def now_s(self) -> float | None:
        return self._clock.now_s()

    def poll(self) -> int:
        return 0 if self.status.is_over else self._poll(growing=True)

    def _poll(self, growing: bool) -> int:
        # Holding the lock from here on would make edits wait for the network, so only storing takes it.
        try:
            try:
                more, trouble = self._read_on(growing), ""
            except OSError as error:
                more, trouble = False, describe(error)
            finally:
                self.active_at = max(self.active_at, self._watch.changed_at)
            added = self._store_held(more or bool(trouble))
        except BaseException as error:
            kept = " What was read before is kept. Follow it again to read it afresh."
            if isinstance(error, Replaced):
                error.args = (f"{error}{kept}",)
            self._set(Phase.FAILED, str(error))
            raise
        self._report(more, trouble)
        return added

    def _read_on(self, growing: bool) -> bool:
        reader = self._watch.reader()
        if reader is None:
            return False
        if self._intake is None:
            self._intake, self._project_hits = Intake(self.project, reader), len(self.project.state.hits)
        return self._read(reader, growing)

    def _store_held(self, more: bool) -> int:
        if self._intake is None:
            return 0
        with self.project.lock:
            if len(self.project.state.hits) != self._project_hits:
                # An import has added hits meanwhile, which may be these very ones.
                self._watch, self._intake, self._held = Watch(self.path, self._options), None, []
                return 0
            paths = self._intake.reader.paths
            unhashed = (
                (SourceFile(plain_name(paths[0].name), 0, ""),) if not self._intake.reader.JOINS else ()
            )
            added = self._store(self._intake, more, unhashed)
            self._project_hits += added
        return added

    def _history(self, recording: Recording) -> str:
        return f"Follow {self.path.name}"

    def _report(self, more: bool, trouble: str) -> None:
        name, intake = self.path.name, self._intake
        if trouble:
            self._set(Phase.UNREACHABLE, f"{name} cannot be read just now, and is tried again. ({trouble})")
        elif more or (intake is None and self._described):
            self._set(Phase.CATCHING_UP, f"Reading what {name} already holds.")
        elif intake and intake.index is not None:
            recording = self.project.state.get(RECORDINGS)[intake.index]
            controls = (MarkerKind.START, MarkerKind.PAUSE, MarkerKind.STOP)
            kinds = [marker.kind for marker in recording.markers if marker.kind in controls]
            state = {
                MarkerKind.PAUSE: " The instrument is paused.",
                MarkerKind.STOP: " The instrument has stopped.",
            }
            self._set(Phase.LIVE, f"Following {name}.{state.get(kinds[-1], '') if kinds else ''}")
            resumes = kinds.count(MarkerKind.START)
            self._clock.saw(recording.end_s, resumed=resumes != self._resumes)
            self._resumes = resumes
            self._compare_with_earlier(intake, recording)

    def _compare_with_earlier(self, intake: Intake, recording: Recording) -> None:
        """Notice a file that was replaced or cut while nothing was following it."""
        if self._is_compared or not recording.sources:
            return
        self._is_compared, name, warning = True, plain_name(intake.reader.paths[0].name), ""
        holders = [
            each for each in self.project.state.get(RECORDINGS) if name in (s.name for s in each.sources)
        ]
        if intake.is_new and len(holders) > 1:
            warning = f"{name} has been replaced since it was last read, so it is stored as {recording.name}."
        elif intake.lacking and recording in holders:
            warning = f"{name} has shrunk: it lacks {intake.lacking:,} hits that the project has and keeps."
        self.status = replace(self.status, warning=warning)

    def finish(self, progress: Progress = SILENT) -> ImportSummary:
        """Read to the end as an import would, and record the files' hashes."""
        if self.status.is_over:
            return self._summary()
        self.poll()
        while self.status.phase == Phase.CATCHING_UP:
            progress.update(0, self.status.message)
            self.poll()
        if self.status.phase == Phase.LIVE and (intake := self._intake):
            with Sources(self.project, progress) as sources:
                sources.start(intake.reader.paths)
                self._poll(growing=False)
                while self.status.phase == Phase.CATCHING_UP:
                    progress.check()
                    self._poll(growing=False)
                if self.status.phase == Phase.LIVE and intake is self._intake:
                    sources.wait()
                    with self.project.transaction() as change:
                        intake.describe(change, sources.record(change, intake.reader.paths))
        self._set(Phase.FINISHED, f"No longer following {self.path.name}.")
        return self._summary()
