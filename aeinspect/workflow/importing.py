"""Bringing files and folders into a project, all of them or none."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aeinspect.formats.options import SETTINGS, ImportOptions, Question, TablePreview
from aeinspect.formats.reader import NotARecording, Reader, Skipped
from aeinspect.formats.registry import Found, find_recordings
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Block, Recording
from aeinspect.workflow.intake.gain import with_measured_gain
from aeinspect.workflow.intake.sources import Sources, plain_name
from aeinspect.workflow.intake.storing import Intake
from aeinspect.workflow.intake.summary import ImportSummary, Outcome
from aeinspect.workflow.project import Project
from aeinspect.workflow.transaction import Transaction

NO_ANSWERS = ImportOptions()


@dataclass(frozen=True)
class Inspection:
    """What to ask before importing. Inspect again with the answers: they can change what is asked."""

    descriptions: tuple[str, ...]
    questions: tuple[Question, ...]
    previews: dict[Path, TablePreview]

    @property
    def needs_answers(self) -> bool:
        return bool(self.questions or self.previews)


class _NothingNew(Exception):
    """Rolls the transaction back, so that the project stays as it was to the byte."""


def check_options(options: ImportOptions) -> None:
    for option, setting in SETTINGS.items():
        value, shown = getattr(options, option), setting.shown
        if value is not None and not setting.lowest <= value * shown.scale <= setting.highest:
            raise InputError(
                f"{shown.title} must be from {setting.lowest:g} to {setting.highest:g} {shown.unit}."
            )


def _reader_for(found: Found, options: ImportOptions) -> Reader:
    reader = found.reader_type(found.paths, options)
    # A folder of recordings often holds other tables too, such as the field log.
    if not found.named and reader.preview and reader.preview.problem:
        raise NotARecording(reader.preview.problem, found.paths[0])
    return reader


def inspect_paths(
    paths: Sequence[Path], options: ImportOptions = NO_ANSWERS, progress: Progress = SILENT
) -> Inspection:
    """Reads only the beginnings of the files."""
    check_options(options)
    descriptions, previews = [], {}
    questions: dict[str, Question] = {}
    for found in find_recordings(paths, progress)[0]:
        progress.check()
        try:
            reader = _reader_for(found, options)
        except NotARecording:
            if found.named:
                raise
            continue
        first, more = found.paths[0], len(found.paths) - 1
        descriptions.append(f"{first.name}{f' and {more:,} more' if more else ''}: {reader.FORMAT}")
        questions = reader.questions | questions
        if reader.preview:
            previews[first] = reader.preview
    return Inspection(tuple(descriptions), tuple(questions.values()), previews)


def suggest_project_path(paths: Sequence[Path]) -> Path:
    """An unused name beside the first recording or, if that is read-only, among the user's documents."""
    first = paths[0].absolute()
    folder = first.parent
    if not os.access(folder, os.W_OK):
        from platformdirs import user_documents_path

        folder = documents if (documents := user_documents_path()).is_dir() else Path.home()
    stem = (first.name if first.is_dir() else first.stem) or "survey"
    path, number = folder / f"{stem}.h5", 1
    while path.exists():
        number += 1
        path = folder / f"{stem} ({number}).h5"
    return path


def earlier_project(paths: Sequence[Path]) -> Path | None:
    """The project under the name first suggested for these recordings, if it is there."""
    first = paths[0].absolute()
    path = first.parent / f"{first.name if first.is_dir() else first.stem}.h5"
    return path if path.is_file() else None


def import_paths(
    project: Project, paths: Sequence[Path], options: ImportOptions = NO_ANSWERS, progress: Progress = SILENT
) -> ImportSummary:
    project.require_writable()
    check_options(options)
    recordings, skipped = find_recordings(paths, progress.part(0, 0.02))
    skipped = [each for each in skipped if each.path != project.path.absolute()]
    sizes = [1 + sum(path.stat().st_size for path in found.paths) for found in recordings]
    done, step = 0.02, 0.96 / sum(sizes)
    outcomes: list[Outcome] = []
    names = plain_name(paths[0].name) + (f" and {len(paths) - 1:,} more" if len(paths) > 1 else "")
    with (
        contextlib.suppress(_NothingNew),
        Sources(project, progress) as sources,
        project.transaction(f"Import {names}") as change,
    ):
        for found, size in zip(recordings, sizes, strict=True):
            part = progress.part(done, done := done + size * step, f"Reading {found.paths[0].name}")
            try:
                outcomes.append(_import_one(project, change, sources, found, options, part))
            except NotARecording as error:
                if found.named or len(recordings) == 1:
                    raise
                skipped.append(Skipped(found.paths[0], error.cause))
        if not outcomes:
            raise InputError(f"there is no recording here. {skipped[-1]}", paths[0])
        if not change.slots and not any(outcome.adds_data for outcome in outcomes):
            raise _NothingNew
        progress.update(0.98, "Saving")
    return ImportSummary(tuple(outcomes), tuple(skipped))


def _import_one(
    project: Project,
    change: Transaction,
    sources: Sources,
    found: Found,
    options: ImportOptions,
    progress: Progress,
) -> Outcome:
    reader = _reader_for(found, options)
    sources.start(reader.paths)
    # The same workbook gives other data with another sheet, so tables are known by their hits alone.
    if not (reader.preview and reader.has_clock) and all(map(sources.is_known, reader.paths)):
        return Outcome(plain_name(reader.paths[0].name), reader.FORMAT)
    if reader.JOINS or not reader.has_clock:
        paths = [path for path in sources.distinct(found.paths) if reader.JOINS or not sources.is_known(path)]
        if paths != found.paths:
            reader = _reader_for(replace(found, paths=paths), options)
    if reader.JOINS:
        reader = with_measured_gain(project, change, reader)
    intake = Intake(project, reader)
    try:
        for block in reader.blocks(progress):
            intake.store(change, block, progress)
    except InputError as error:
        if reader.preview and intake.index is None and not found.named:
            raise NotARecording(error.cause, found.paths[0]) from error
        raise
    return Outcome.of(intake, intake.describe(change, sources.record(change, reader.paths)))


class HeldBlocks(Reader):
    """A recording that is not in a file, such as the simulator's."""

    FORMAT = ""

    def __init__(self, recording: Recording, blocks: Iterable[Block]) -> None:
        super().__init__((), NO_ANSWERS)
        self._recording, self._blocks = recording, iter(blocks)

    @staticmethod
    def recognises(path: Path, head: bytes) -> bool:
        return False

    def blocks(self, progress: Progress = SILENT, growing: bool = False) -> Iterator[Block]:
        start_s, end_s = self._recording.start_s, self._recording.end_s
        for block in self._blocks:
            yield block
            if len(block.hits) and end_s > start_s:
                progress.update(min(1.0, (float(block.hits["time_s"].max()) - start_s) / (end_s - start_s)))

    def recording(self) -> Recording:
        return self._recording


def store_recording(
    project: Project, recording: Recording, blocks: Iterable[Block], progress: Progress = SILENT
) -> int:
    """Import a recording from memory, and return its index."""
    reader = HeldBlocks(recording, blocks)
    intake = Intake(project, reader)
    with project.transaction(f"Add {recording.shown_name}") as change:
        for block in reader.blocks(progress):
            intake.store(change, block, progress)
        intake.describe(change, recording.sources)
    assert intake.index is not None
    return intake.index
