"""Edits to windows, single hits' labels and classes. Each is durable at once and can be undone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aeinspect.survey.arrays import Ints, mask_of
from aeinspect.survey.classes import CORROSION, LEAK, Meaning, ensure_class, find_class, with_special
from aeinspect.survey.errors import InputError
from aeinspect.survey.windows import Window
from aeinspect.survey.wording import channels_text, count_of
from aeinspect.workflow.labels import CLASSES, HIT_LABELS, WINDOWS, HitLabels
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.state import Slot

SHORTEST_WINDOW_S = 1e-3


@dataclass(frozen=True)
class RunningWindow:
    """Started while a noise is being made, and not yet ended."""

    recording: int
    start_s: float
    hit_class: int


RUNNING_WINDOWS: Slot[tuple[RunningWindow, ...]] = Slot("running_windows", tuple[RunningWindow, ...], ())


def _class_name(project: Project, hit_class: int) -> str:
    return with_special(project.state.get(CLASSES))[hit_class].name


def _swapped(project: Project, old: Sequence[Window], new: Sequence[Window]) -> tuple[Window, ...]:
    windows = list(project.state.get(WINDOWS))
    for window in old:
        if window not in windows:
            raise InputError("That window has been changed or removed meanwhile. Select it again.")
        windows.remove(window)
    for window in new:
        if not (math.isfinite(window.duration_s) and window.duration_s >= SHORTEST_WINDOW_S):
            raise InputError("A window must end after it starts.")
        if window.channels:
            known = project.state.get(RECORDINGS)[window.recording].acquisition.channels
            if known and not set(known) & set(window.channels):
                raise InputError(f"That recording has only {channels_text(known)}.")
    return tuple(
        sorted(dict.fromkeys([*windows, *new]), key=lambda window: (window.recording, window.start_s))
    )


def _swap(project: Project, verb: str, old: Sequence[Window], new: Sequence[Window]) -> None:
    with project.lock:
        first, *others = old or new
        what = f"the {_class_name(project, first.hit_class)} window at {first.start_s:.1f} s"
        project.edit(
            f"{verb} {f'{len(others) + 1} windows' if others else what}",
            {WINDOWS: _swapped(project, old, new)},
        )


def add_windows(project: Project, windows: Sequence[Window]) -> None:
    _swap(project, "Add", (), windows)


def change_windows(project: Project, old: Sequence[Window], new: Sequence[Window]) -> None:
    if list(new) != list(old):
        _swap(project, "Change", old, new)


def remove_windows(project: Project, windows: Sequence[Window]) -> None:
    _swap(project, "Remove", windows, ())


def split_window(project: Project, window: Window, at_s: float) -> None:
    if not window.start_s < at_s < window.end_s:
        raise InputError("Split a window at a moment inside it.")
    _swap(project, "Split", [window], [replace(window, end_s=at_s), replace(window, start_s=at_s)])


def merge_windows(project: Project, windows: Sequence[Window]) -> None:
    """One window from the first start to the last end."""
    if len(windows) < 2:
        raise InputError("Select two or more windows to merge.")
    if len({(window.recording, window.hit_class, window.channels) for window in windows}) > 1:
        raise InputError("Only windows of the same recording, class and channels can be merged.")
    merged = replace(
        windows[0],
        start_s=min(window.start_s for window in windows),
        end_s=max(window.end_s for window in windows),
        note="; ".join(dict.fromkeys(window.note for window in windows if window.note)),
    )
    _swap(project, "Merge", windows, [merged])


def toggle_running_window(project: Project, hit_class: int, recording: int, now_s: float) -> None:
    """End the running window, and unless it was of this class, start one that is."""
    with project.lock:
        running, recordings = project.state.get(RUNNING_WINDOWS), project.state.get(RECORDINGS)
        ended = []
        for each in running:
            end_s = now_s if each.recording == recording else recordings[each.recording].end_s
            end_s = max(end_s, each.start_s + 2 * SHORTEST_WINDOW_S)
            ended.append(Window(each.recording, each.start_s, end_s, each.hit_class))
        begins = all(each.hit_class != hit_class for each in running)
        project.edit(
            f"{'Start a' if begins else 'End the'} {_class_name(project, hit_class)} window",
            {
                RUNNING_WINDOWS: (RunningWindow(recording, now_s, hit_class),) * begins,
                WINDOWS: _swapped(project, (), ended),
            },
        )


def label_hits(project: Project, rows: Ints, hit_class: int | None) -> None:
    """Give these hits their own label, or with None let them follow their window again."""
    with project.lock:
        known = project.state.get(HIT_LABELS)
        kept = ~mask_of(rows, len(project.state.hits))[known.rows]
        added = rows[:0] if hit_class is None else rows
        labelled = HitLabels(
            np.concatenate([known.rows[kept], added], dtype=np.int32),
            np.concatenate([known.hit_class[kept], np.full(len(added), hit_class or 0, np.int16)]),
        )
        hits = count_of(len(rows), "hit")
        description = (
            f"Clear the label of {hits}"
            if hit_class is None
            else f"Label {hits} {_class_name(project, hit_class)}"
        )
        project.edit(description, {HIT_LABELS: labelled})


def _checked_name(project: Project, name: str, own_index: int | None) -> str:
    name = name.strip()
    if not name:
        raise InputError("A class needs a name.")
    if find_class(with_special(project.state.get(CLASSES)), name) not in (None, own_index):
        raise InputError(f'The name "{name}" is taken. Choose another.')
    return name


def add_class(project: Project, name: str, meaning: Meaning, colour: str = "") -> None:
    with project.lock:
        name = _checked_name(project, name, None)
        (*known, added), _ = ensure_class(project.state.get(CLASSES), name, meaning)
        project.edit(
            f"Add the class {name}", {CLASSES: (*known, replace(added, colour=colour or added.colour))}
        )


def change_class(project: Project, index: int, name: str, meaning: Meaning, colour: str) -> None:
    with project.lock:
        classes = list(project.state.get(CLASSES))
        old = classes[index]
        if old.key in (CORROSION, LEAK) and meaning != Meaning.FINDING:
            raise InputError(f"{old.name} is what the survey looks for, so it stays a finding.")
        classes[index] = replace(
            old, name=_checked_name(project, name, index), meaning=meaning, colour=colour
        )
        project.edit(f"Change the class {old.name}", {CLASSES: tuple(classes)})


def end_running_windows(project: Project) -> None:
    """At the ends of their recordings."""
    with project.lock:
        for running in project.state.get(RUNNING_WINDOWS):
            end_s = project.state.get(RECORDINGS)[running.recording].end_s
            toggle_running_window(project, running.hit_class, running.recording, end_s)
