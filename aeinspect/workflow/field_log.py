"""Windows from and to a field log: a table of what was heard when."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from aeinspect.formats.window_table import LAYOUT, LoggedWindow, read_logged_windows
from aeinspect.survey.classes import Classes, Meaning, ensure_class, find_class, with_special
from aeinspect.survey.errors import InputError
from aeinspect.survey.recording import Recording
from aeinspect.survey.windows import Window
from aeinspect.survey.wording import count_of
from aeinspect.workflow.labels import CLASSES, WINDOWS
from aeinspect.workflow.log_times import lay_windows, recording_names
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.state import State

MOST_CLASSES = 1000


@dataclass(frozen=True)
class FieldLogImport:
    """`sentences` tell the user what was added, what was left out and what was taken for granted."""

    added: tuple[Window, ...]
    sentences: tuple[str, ...]


def import_field_log(project: Project, path: Path) -> FieldLogImport:
    """Add the log's windows and classes as one edit. Windows that are there already stay as they are."""
    logged = read_logged_windows(path)
    if not logged:
        raise InputError(f"it lists no windows. {LAYOUT}", path)
    with project.lock:
        state = project.state
        recordings, old_classes = state.get(RECORDINGS), state.get(CLASSES)
        if not recordings:
            raise InputError("the project has no recording to label. Import one first.", project.path)
        spans, elapsed = lay_windows(logged, recordings)
        if not any(spans):
            raise logged[0].entry.error(f"no window lies within a recording. {_extents(recordings)}")
        inside = [window for window, each in zip(logged, spans, strict=True) if each]
        classes, indexes, remarks = _classes(old_classes, inside)
        windows = [
            Window(span.recording, span.start_s, span.end_s, index, each.channels, each.entry.text("note"))
            for each, its_spans in zip(logged, spans, strict=True)
            if (index := indexes.get(each.label)) is not None
            for span in its_spans
        ]
        known = {_identity(window): window for window in state.get(WINDOWS)}
        added = tuple(window for window in windows if known.setdefault(_identity(window), window) is window)
        if added:
            ordered = sorted([*state.get(WINDOWS), *added], key=lambda each: (each.recording, each.start_s))
            project.edit(
                f"Add {_windows(len(added))} from {path.name}", {CLASSES: classes, WINDOWS: tuple(ordered)}
            )
    sentences = [f"Added {_windows(len(added))}."]
    if repeated := len(windows) - len(added):
        sentences.append(f"{_windows(repeated)} had been added before.")
    if len((table := logged[0].entry.table).sheets) > 1:
        sentences.append(f'Only the sheet "{table.source.sheet}" was read.')
    if elapsed:
        sentences.append(
            "The times fit no recording as clock times, so they were read as time since its start."
        )
    if outside := [str(window.entry.row) for window, each in zip(logged, spans, strict=True) if not each]:
        rows = f"row{'s' * (len(outside) > 1)} {', '.join(outside[:10])}{'…' * (len(outside) > 10)}"
        sentences.append(
            f"Left out {_windows(len(outside))} outside every recording ({rows}). {_extents(recordings)}"
        )
    return FieldLogImport(added, (*sentences, *remarks))


def export_field_log(state: State, path: Path, clock_times: bool = False) -> None:
    """As CSV or xlsx, by the name's ending. Importing it gives the same windows."""
    from aeinspect.workflow.table_export import write_tables

    windows, classes, recordings = state.get(WINDOWS), state.get(CLASSES), state.get(RECORDINGS)
    names = recording_names(recordings)

    def written(window: Window, time_s: float) -> float | str:
        recording = recordings[window.recording]
        if not clock_times:
            return time_s
        if recording.started is None:
            raise InputError(f"{recording.name} does not say when it began. Export the log in seconds.")
        return _clock(recording, time_s)

    columns: dict[str, Sequence[float | str]] = {
        "start": [written(window, window.start_s) for window in windows],
        "end": [written(window, window.end_s) for window in windows],
        "label": [classes[window.hit_class].name for window in windows],
        "meaning": [str(classes[window.hit_class].meaning) for window in windows],
        "recording": [names[window.recording] for window in windows],
        # With spaces, as a spreadsheet would make a date of 1-4 and a number of 1,4.
        "channels": [" ".join(map(str, window.channels)) for window in windows],
        "note": [window.note for window in windows],
    }
    write_tables(path, {"Field log": columns})


def _identity(window: Window) -> tuple[object, ...]:
    times = round(window.start_s, 6), round(window.end_s, 6)
    return window.recording, times, window.hit_class, frozenset(window.channels)


def _windows(count: int) -> str:
    return count_of(count, "window")


def _clock(recording: Recording, time_s: float) -> str:
    assert recording.started
    return str(recording.started.replace(tzinfo=None) + timedelta(seconds=round(time_s, 6)))


def _extents(recordings: Sequence[Recording]) -> str:
    return " ".join(
        f"{each.name} runs from {each.start_s:.1f} to {each.end_s:.1f} s"
        + (f", counted from {_clock(each, 0)}." if each.started else " and has no clock time.")
        for each in recordings[:5]
    )


def _classes(known: Classes, logged: Sequence[LoggedWindow]) -> tuple[Classes, dict[str, int], list[str]]:
    """The classes with the log's new ones, each label's index, and what the user should know of them."""
    classes, remarks = known, {}
    indexes: dict[str, int] = {}
    # Rows that give a meaning come first, so that it need be written only once.
    for window in sorted(logged, key=lambda each: each.meaning is None):
        label = window.label
        if label not in indexes:
            name = next(
                (
                    n
                    for n in (label, unicodedata.normalize("NFKC", label).rstrip("."))
                    if find_class(classes, n) is not None
                ),
                label,
            )
            if (find_class(with_special(classes), name) or 0) >= len(classes):
                remarks[label] = (
                    f'Left out the windows labelled "{label}": such hits count as findings as it is.'
                )
                continue
            if len(classes) >= MOST_CLASSES:
                raise window.entry.error(f"there are more than {MOST_CLASSES:,} different labels.", "label")
            count = len(classes)
            classes, indexes[label] = ensure_class(classes, name, window.meaning or Meaning.FINDING)
            if len(classes) > count:
                remarks[label] = f'"{name}" is a new class, with the meaning "{classes[-1].meaning}".'
                if window.meaning is None:
                    remarks[label] = (
                        f'"{name}" is a new class. It counts as a finding, so its hits are not hidden. If it '
                        "is noise, change that in the window. A meaning column sets it for new classes."
                    )
        hit_class = classes[indexes[label]]
        if window.meaning not in (None, hit_class.meaning):
            if indexes[label] >= len(known):
                raise window.entry.error(
                    f'another row gives "{label}" the meaning "{hit_class.meaning}".', "meaning"
                )
            remarks[label] = (
                f'"{hit_class.name}" keeps the meaning "{hit_class.meaning}" here, although the log '
                f'says "{window.meaning}". Change it in the window if the log is right.'
            )
    return classes, indexes, list(remarks.values())
