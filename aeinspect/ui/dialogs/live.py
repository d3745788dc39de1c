"""Choosing what to follow or replay, and where it is kept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from aeinspect.formats.options import SETTINGS, ImportOptions
from aeinspect.survey.errors import InputError
from aeinspect.ui.session import Session
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import Choice, Text, check, form, literal
from aeinspect.ui.widgets.number import Number
from aeinspect.ui.widgets.path_field import PathField, ProjectField
from aeinspect.ui.widgets.prompt import Prompt
from aeinspect.workflow.demo import replay_demo
from aeinspect.workflow.feed import Feed
from aeinspect.workflow.following import Follower
from aeinspect.workflow.importing import check_options, earlier_project, suggest_project_path
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import is_simulated
from aeinspect.workflow.replay import replay_files

FOLLOW, REPLAY, SIMULATE = (
    "Follow what the instrument is writing",
    "Replay a finished recording",
    "Replay the simulator, for practice",
)
SPEEDS = {speed: f"{speed:g}×" for speed in (1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0)}
_HINTS = {
    FOLLOW: "A .DTA file, a Vallen database, a line-display log or an export folder. It need not exist yet.",
    REPLAY: "The recording plays as if it were being made now.",
    SIMULATE: "A simulated tank, with noises to label as they come.",
}


@dataclass(frozen=True)
class LiveRequest:
    """With no path and not into the open project, the project is a scratch one."""

    make_feed: Callable[[Project], Feed]
    into_open_project: bool
    project_path: Path | None


class LiveDialog(Prompt):
    def __init__(
        self, parent: QWidget, session: Session | None, start: Callable[[LiveRequest], object]
    ) -> None:
        self._start = start
        # A real survey must not go into the demo, which is not kept.
        self._can_add = bool(
            session and not session.project.read_only_reason and not is_simulated(session.state)
        )
        self.source = Choice({each: each for each in _HINTS}, lambda _: self._show_rows())
        browsers = {
            "File…": lambda: files.choose_file(self, "Choose the recording", files.RECORDINGS),
            "Folder…": lambda: files.choose_folder(self, "Choose the folder"),
        }
        self.path, self.project, self.speed = PathField("Recording", browsers), ProjectField(), Choice(SPEEDS)
        self.path.field.textChanged.connect(self._suggest_project)
        self.speed.show_value(10.0)
        name = literal(session.project.path.name) if session else ""
        self.adding = check(f"Add it to {name}", lambda _: self._show_rows(), on=self._can_add)
        shown = {option: SETTINGS[option].shown for option in ("gain_db", "pretrigger_s")}
        self._exports = {
            option: Number(each.title, None, each.scale, "only for waveform exports")
            for option, each in shown.items()
        }
        exports = {shown[option].heading: field for option, field in self._exports.items()}
        self._hint = Text(kind="muted")
        self._form = form(
            {
                "Recording": self.path,
                "Speed": self.speed,
                **exports,
                "": self.adding,
                "Keep the survey in": self.project,
            }
        )
        super().__init__(
            parent, "Follow live", "Start", self._confirm, self.source, self._hint, self._form, None
        )
        self.setMinimumWidth(640)
        self._show_rows()

    def _suggest_project(self, text: str) -> None:
        if text.strip() and not self.project.field.isModified():
            # After a restart the technician wants the same survey back, with its labels and set-up.
            earlier = earlier_project([self.path.path]) if self.source.value == FOLLOW else None
            self.project.field.setText(str(earlier or suggest_project_path([self.path.path])))
            self._hint.setText(
                f"{earlier.name} is there already, and will be carried on."
                if earlier
                else _HINTS[self.source.value]
            )

    def _show_rows(self) -> None:
        source = self.source.value
        self._hint.setText(_HINTS[source])
        self.problem.say("")
        for control, is_shown in (
            (self.path, source != SIMULATE),
            (self.speed, source != FOLLOW),
            *((field, source != SIMULATE) for field in self._exports.values()),
            (self.adding, self._can_add and source != SIMULATE),
            (self.project, source != SIMULATE and not self.adding.isChecked()),
        ):
            self._form.setRowVisible(control, is_shown)

    def _confirm(self) -> None:
        source, speed, adding = self.source.value, self.speed.value, self.adding.isChecked()
        if source == SIMULATE:
            self._start(LiveRequest(partial(replay_demo, speed=speed), False, None))
            return
        path = self.path.path
        options = ImportOptions(self._exports["gain_db"].value, self._exports["pretrigger_s"].value)
        check_options(options)
        if source == REPLAY and not path.exists():
            raise InputError("there is no such file or folder.", path)

        def make_feed(project: Project) -> Feed:
            return (
                Follower(project, path, options)
                if source == FOLLOW
                else replay_files(project, [path], speed, options)
            )

        self._start(LiveRequest(make_feed, adding, None if adding else self.project.path))
