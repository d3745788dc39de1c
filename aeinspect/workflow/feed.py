"""What following and replaying share: hits that come in over time, stored as they come."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import ClassVar

from aeinspect.formats.reader import Reader
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Block, Recording, SourceFile
from aeinspect.workflow.intake.sources import plain_name
from aeinspect.workflow.intake.storing import Intake
from aeinspect.workflow.intake.summary import ImportSummary, Outcome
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

    VERB: ClassVar[str]

    def __init__(self, project: Project, message: str) -> None:
        project.require_writable()
        self.project = project
        self.status = FollowStatus(message=message)
        self.active_at = time.monotonic()
        self._intake: Intake | None = None
        self._earlier: tuple[Outcome, ...] = ()
        self._shortfall: InputError | None = None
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

    def require_read(self) -> None:
        """After `finish`, raise if following came to nothing or was cut off."""
        if self._shortfall:
            raise self._shortfall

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
        with self.project.transaction(f"{self.VERB} {recording.shown_name}" if begins else "") as change:
            while self._held:
                intake.store(change, self._held.pop(0))
            intake.describe(change, sources)
        self._described, self.active_at = recording, time.monotonic()
        self.status = replace(
            self.status, hits=self.status.hits + intake.hits - before, recording=intake.index
        )
        return intake.hits - before

    def _summary(self) -> ImportSummary:
        if not self._intake or self._intake.index is None:
            return ImportSummary(self._earlier)
        return ImportSummary(
            (
                *self._earlier,
                Outcome.of(self._intake, self.project.state.get(RECORDINGS)[self._intake.index]),
            )
        )
