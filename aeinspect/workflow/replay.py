"""Playing a finished recording into a project as if it were live."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from aeinspect.formats.options import ImportOptions
from aeinspect.formats.reader import Reader, Skipped
from aeinspect.formats.registry import find_recordings
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import Columns
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Block, Recording
from aeinspect.workflow.feed import Feed, Phase
from aeinspect.workflow.importing import NO_ANSWERS, HeldBlocks, check_options
from aeinspect.workflow.intake.sources import plain_name
from aeinspect.workflow.intake.storing import Intake, select
from aeinspect.workflow.intake.summary import ImportSummary
from aeinspect.workflow.project import Project

SPEEDS = (1.0, 100.0)


def _times(block: Block) -> list[float]:
    columns = (block.hits["time_s"], *(table["time_s"] for table in block.series.values()))
    return [float(extreme) for times in columns if len(times) for extreme in (times.min(), times.max())]


def _between(block: Block, after_s: float, until_s: float) -> Block:
    series: dict[str, Columns] = {}
    for name, table in block.series.items():
        if (due := (table["time_s"] > after_s) & (table["time_s"] <= until_s)).any():
            series[name] = {column: values[due] for column, values in table.items()}
    time_s = block.hits["time_s"]
    return replace(select(block, np.flatnonzero((time_s > after_s) & (time_s <= until_s))), series=series)


class _Paced(HeldBlocks):
    """Gives another reader's records once `until_s` has passed them."""

    def __init__(self, source: Reader) -> None:
        super().__init__(source.recording(), source.blocks())
        self.source = source
        self.paths, self.assumptions, self.questions = source.paths, source.assumptions, source.questions
        self.has_clock = source.has_clock
        self._block = next(self._blocks, None)
        self._given_s = -np.inf
        self.until_s = min([source.recording().start_s, *(_times(self._block) if self._block else ())])

    @property
    def waveforms_only(self) -> bool:
        return self.source.waveforms_only

    @property
    def skipped(self) -> list[Skipped]:
        return self.source.skipped

    @property
    def is_over(self) -> bool:
        return self._block is None and self.until_s >= self.source.recording().end_s

    def blocks(self, progress: Progress = SILENT, growing: bool = False) -> Iterator[Block]:
        while self._block is not None:
            due, self._given_s = _between(self._block, self._given_s, self.until_s), self.until_s
            is_spent = max(_times(self._block), default=-np.inf) <= self.until_s
            if is_spent:
                self._block, self._given_s = next(self._blocks, None), -np.inf
            if len(due.hits) or due.series:
                yield due
            if not is_spent:
                return

    def recording(self) -> Recording:
        whole = self.source.recording()
        return replace(
            whole,
            end_s=self.until_s if self._block else min(self.until_s, whole.end_s),
            markers=tuple(marker for marker in whole.markers if marker.time_s <= self.until_s),
        )


class Replay(Feed):
    """Its clock starts at the first `poll`. The phase becomes FINISHED at the recording's end."""

    VERB = "Replay"

    def __init__(
        self, project: Project, source: Reader, speed: float, narrate: Callable[[float], str] = lambda _: ""
    ) -> None:
        """`narrate` says what is going on at a time, where that is known."""
        super().__init__(project, "Starting the replay.")
        self._narrate = narrate
        self._running: tuple[float, float, float] | None = None
        self.set_speed(speed)
        self._paced = _Paced(source)
        self._intake = Intake(project, self._paced)

    def set_speed(self, speed: float) -> None:
        if not SPEEDS[0] <= speed <= SPEEDS[1]:
            raise InputError(f"The replay speed must be from {SPEEDS[0]:g} to {SPEEDS[1]:g}.")
        self.speed = speed
        if (now_s := self.now_s()) is not None:
            self._running = (time.monotonic(), now_s, speed)

    def now_s(self) -> float | None:
        if self._running is None:
            return None
        since, start_s, speed = self._running
        return start_s + (time.monotonic() - since) * speed

    def poll(self) -> int:
        paced, intake = self._paced, self._intake
        if self.status.is_over or intake is None:
            return 0
        self._running = self._running or (time.monotonic(), paced.until_s, self.speed)
        paced.until_s = self.now_s() or paced.until_s
        try:
            more = self._read(paced)
            added = self._store(intake, more or not paced.is_over)
        except BaseException as error:
            self._set(Phase.FAILED, str(error))
            raise
        name = paced.recording().shown_name
        message = f"{self._narrate(paced.until_s)} Replaying {name} at {self.speed:g}×.".lstrip()
        self._set(Phase.CATCHING_UP if more else Phase.LIVE, message)
        if intake.repeated:
            self.status = replace(
                self.status, warning=f"The project has {name} already, so no hit is added twice."
            )
        if paced.is_over and not more:
            self.finish()
        return added

    def finish(self, progress: Progress = SILENT) -> ImportSummary:
        recording = self._paced.recording()
        if not self.status.is_over:
            self._running = (0.0, recording.end_s, 0.0)
            self._set(Phase.FINISHED, f"The replay of {recording.shown_name} has ended.")
        return self._summary()


def replay_files(
    project: Project, paths: Sequence[Path], speed: float = 1.0, options: ImportOptions = NO_ANSWERS
) -> Replay:
    """Replays the first recording among these files and folders."""
    check_options(options)
    first, *others = find_recordings(paths)[0]
    replay = Replay(project, first.reader_type(first.paths, options), speed)
    if others:
        warning = f"Only {first.paths[0].name} is replayed. Import the other files to add them."
        replay.status = replace(replay.status, warning=plain_name(warning))
    return replay
