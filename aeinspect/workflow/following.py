"""Storing a recording while another program writes it."""

import time
from dataclasses import replace
from pathlib import Path

from aeinspect.formats.options import ImportOptions
from aeinspect.formats.tail import Replaced
from aeinspect.formats.watching import FOLLOWABLE, Watch
from aeinspect.survey.errors import InputError, describe
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import MarkerKind, Recording, SourceFile
from aeinspect.workflow.feed import Feed, Phase
from aeinspect.workflow.importing import NO_ANSWERS, check_options
from aeinspect.workflow.intake.sources import Sources, plain_name
from aeinspect.workflow.intake.storing import Intake
from aeinspect.workflow.intake.summary import ImportSummary
from aeinspect.workflow.live_clock import LiveClock
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS

_INSTRUMENT = {
    MarkerKind.START: "",
    MarkerKind.PAUSE: " The instrument is paused.",
    MarkerKind.STOP: " The instrument has stopped.",
}


class Follower(Feed):
    """Follows a file, or the latest recording of a folder and any begun there later. Neither need exist yet.

    It keeps no position between runs: it reads from the start and stores only what the project lacks.
    """

    VERB = "Follow"

    def __init__(self, project: Project, path: Path, options: ImportOptions = NO_ANSWERS) -> None:
        super().__init__(project, f"Waiting for {plain_name(path.name)} to be written.")
        check_options(options)
        self.path = path
        self._options = options
        self._clock = LiveClock()
        self._project_hits = self._resumes = 0
        self._start_over()

    def _start_over(self) -> None:
        self._watch = Watch(self.path, self._options)
        self._intake, self._held, self._described = None, [], None
        self._is_compared = False

    def now_s(self) -> float | None:
        return self._clock.now_s()

    def poll(self) -> int:
        if self.status.is_over:
            return 0
        before = self.status.hits
        self._poll(growing=True)
        if self._watch.is_superseded and self.status.phase != Phase.CATCHING_UP:
            self._close_recording(SILENT)
            self._earlier, self._clock = self._summary().outcomes, LiveClock()
            self._start_over()
            self._set(Phase.CATCHING_UP, f"A new recording has begun in {self.path.name}.")
        return self.status.hits - before

    def _poll(self, growing: bool) -> None:
        try:
            try:
                more, trouble = self._read_on(growing), ""
            except OSError as error:
                more, trouble = False, describe(error)
            read_at = time.monotonic()
            self.active_at = max(self.active_at, self._watch.changed_at)
            if self._intake and not self._store_held(self._intake, more or bool(trouble)):
                self._start_over()
                more = True
        except BaseException as error:
            if isinstance(error, Replaced):
                error.args = (f"{error} What was read before is kept. Follow it again to read it afresh.",)
            self._set(Phase.FAILED, str(error))
            raise
        if trouble:
            self._set(
                Phase.UNREACHABLE, f"{self.path.name} cannot be read just now ({trouble}). Trying again."
            )
        elif more:
            self._set(Phase.CATCHING_UP, f"Reading what {self.path.name} already holds.")
        elif self._intake and self._intake.index is not None:
            self._caught_up(self._intake, self.project.state.get(RECORDINGS)[self._intake.index], read_at)
        else:
            self._set(Phase.WAITING, f"Waiting for {self.path.name} to be written.")

    def _read_on(self, growing: bool) -> bool:
        reader = self._watch.reader()
        if reader is None:
            return False
        if self._intake is None:
            self._intake, self._project_hits = Intake(self.project, reader), len(self.project.state.hits)
        return self._read(reader, growing)

    def _store_held(self, intake: Intake, more: bool) -> bool:
        """False if an import has added hits meanwhile, which may be these very ones."""
        with self.project.lock:
            if len(self.project.state.hits) != self._project_hits:
                return False
            reader = intake.reader
            unhashed = () if reader.JOINS else (SourceFile(plain_name(reader.paths[0].name), 0, ""),)
            self._project_hits += self._store(intake, more, unhashed)
        return True

    def _caught_up(self, intake: Intake, recording: Recording, read_at: float) -> None:
        kinds = [marker.kind for marker in recording.markers if marker.kind in _INSTRUMENT]
        self._set(Phase.LIVE, f"Following {recording.shown_name}.{_INSTRUMENT[kinds[-1]] if kinds else ''}")
        resumes = kinds.count(MarkerKind.START)
        self._clock.saw(recording.end_s, read_at, resumed=resumes != self._resumes)
        self._resumes = resumes
        warning = "" if self._is_compared else self._change_while_away(intake, recording)
        self._is_compared = True
        if not warning and not self.status.warning and (other := self._watch.unfollowed):
            warning = (
                f"{other.name} is not followed. Import the folder afterwards to join hits and waveforms."
            )
        if warning:
            self.status = replace(self.status, warning=plain_name(warning))

    def _change_while_away(self, intake: Intake, recording: Recording) -> str:
        name, recordings = plain_name(intake.reader.paths[0].name), self.project.state.get(RECORDINGS)
        holders = [each for each in recordings if any(source.name == name for source in each.sources)]
        if intake.is_new and len(holders) > 1:
            return f"{name} has been replaced since it was last read, so it is stored as {recording.name}."
        if intake.lacking and recording in holders and recording.format == intake.reader.FORMAT:
            return f"{name} has shrunk: it lacks {intake.lacking:,} hits that the project has and keeps."
        return ""

    def _catch_up(self, growing: bool, progress: Progress) -> bool:
        self._poll(growing)
        while self.status.phase == Phase.CATCHING_UP:
            progress.update(0, self.status.message)
            self._poll(growing)
        return self.status.phase == Phase.LIVE

    def _close_recording(self, progress: Progress) -> None:
        """Read to the end as an import would, and record the files' hashes."""
        self._watch.hurry()
        if not self._catch_up(True, progress) or not (intake := self._intake):
            return
        with Sources(self.project, progress) as sources:
            # Hashing comes first, so that no hash vouches for bytes that were not read.
            sources.hash_now(intake.reader.paths)
            if self._catch_up(False, progress) and intake is self._intake:
                with self.project.transaction() as change:
                    intake.describe(change, sources.record(change, intake.reader.paths))

    def finish(self, progress: Progress = SILENT) -> ImportSummary:
        if not self.status.is_over:
            self._close_recording(progress)
            if self.status.phase == Phase.UNREACHABLE:
                cause = "it could not be read to its end. What was read is kept; follow it again to go on."
                self._shortfall = InputError(cause, self.path)
            elif self._intake is None and not self._earlier:
                cause = (
                    "no recording was written here."
                    if self.path.exists()
                    else "there is no such file or folder."
                )
                self._shortfall = InputError(f"{cause} {FOLLOWABLE}", self.path)
            self._set(Phase.FINISHED, f"No longer following {self.path.name}.")
        return self._summary()
