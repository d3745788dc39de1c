"""Opening projects, recordings, the demo and live recordings, however the user asks for them."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import Progress
from aeinspect.ui import messages, settings
from aeinspect.ui.warm_up import warm_up
from aeinspect.ui.widgets import files

# The rest of the program is imported on first use, mostly off the window's thread, to keep the start quick.
if TYPE_CHECKING:
    from aeinspect.formats.options import ImportOptions
    from aeinspect.ui.dialogs.live import LiveRequest
    from aeinspect.ui.main_window import MainWindow
    from aeinspect.ui.session import Session
    from aeinspect.workflow.importing import Inspection
    from aeinspect.workflow.intake.summary import ImportSummary
    from aeinspect.workflow.project import Project

T = TypeVar("T")
_NOT_KEPT = "is simulated, and is removed when you quit. File ▸ Save a copy keeps it."


class Opening:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._scratch: Path | None = None

    def choose_recordings(self, adding: bool = False) -> None:
        self.open_paths(files.choose_files(self._window, "Open recordings", files.RECORDINGS), adding)

    def choose_folder(self, adding: bool = False) -> None:
        if folder := files.choose_folder(self._window, "Open a folder of recordings"):
            self.open_paths([folder], adding)

    def choose_project(self, read_only: bool = False) -> None:
        if path := files.choose_file(self._window, "Open a project", files.PROJECTS):
            self.open_project(path, read_only)

    def choose_new_project(self) -> None:
        if path := files.choose_output(self._window, "New project", files.PROJECTS, "survey"):
            self._create(path, "Creating the project", lambda *_: None, "Set up")

    def open_paths(self, paths: Sequence[Path], adding: bool = False) -> None:
        """A project is opened. Recordings go into a new project, or with `adding` into the open one."""
        projects = [path for path in paths if path.suffix.lower() == ".h5"]
        recordings = [path for path in paths if path not in projects]
        if projects:
            self.open_project(projects[0], then=lambda _: self.open_paths(recordings, adding=True))
        elif recordings:

            def inspect(progress: Progress) -> "Inspection":
                from aeinspect.workflow.importing import inspect_paths

                return inspect_paths(recordings, progress=progress)

            self._window.background.job(
                "Looking at the files", inspect, lambda found: self._ask(recordings, found, adding)
            )

    def open_project(
        self, path: Path, read_only: bool = False, then: Callable[["Session"], object] | None = None
    ) -> None:
        def load(_: Progress) -> "Project":
            from aeinspect.workflow.project import Project

            return Project(path, read_only)

        def show(project: "Project") -> None:
            from aeinspect.ui.layouts import WORKSPACES

            last = settings.recall("workspace")
            usual = last if last in WORKSPACES else "Label"
            session = self._show(
                project, "Report" if read_only else usual if len(project.state.hits) else "Set up"
            )
            if then:
                then(session)

        # Until it is closed, this window's own lock would make the same file open read-only.
        if (session := self._window.session) and session.project.path.resolve() == path.resolve():
            self._window.close_project()
        self._load(f"Opening {path.name}", load, show)

    def _load(self, title: str, work: Callable[[Progress], T], then: Callable[[T], object]) -> None:
        def work_then_wait(progress: Progress) -> T:
            result = work(progress)
            warm_up()
            return result

        self._window.background.job(title, work_then_wait, then)

    def _show(self, project: "Project", workspace: str) -> "Session":
        if self._scratch not in project.path.parents:
            settings.note_recent(project.path)
        return self._window.show_project(project, workspace)

    def _create(
        self,
        path: Path,
        title: str,
        fill: Callable[["Project", Progress], T],
        workspace: str,
        then: Callable[["Session", T], object] | None = None,
    ) -> None:
        def create(progress: Progress) -> tuple["Project", T]:
            from aeinspect.workflow.project import Project

            if path.exists():
                raise InputError(
                    "a file of this name exists already, and is not replaced. Choose another name.", path
                )
            with Project.opened_or_created(path) as project:
                result = fill(project, progress)
            return Project(path), result

        def show(made: tuple["Project", T]) -> None:
            session = self._show(made[0], workspace)
            if then:
                then(session, made[1])

        self._load(title, create, show)

    def _ask(self, paths: Sequence[Path], inspection: "Inspection", adding: bool) -> None:
        from aeinspect.ui.dialogs.importing import ImportDialog

        session = self._window.session if adding else None
        # A real recording must not go into the demo, which is not kept.
        if session and (self._scratch in session.project.path.parents or session.project.read_only_reason):
            session = None
        if session and not inspection.needs_answers:
            from aeinspect.workflow.importing import NO_ANSWERS

            self._import(paths, NO_ANSWERS, None)
        else:
            ImportDialog(
                self._window,
                paths,
                inspection,
                session is None,
                lambda *answers: self._import(paths, *answers),
                self.open_project,
            )

    def _import(self, paths: Sequence[Path], options: "ImportOptions", new_project: Path | None) -> None:
        from aeinspect.workflow.importing import import_paths

        def read(project: "Project", progress: Progress) -> "ImportSummary":
            return import_paths(project, paths, options, progress)

        def sum_up(session: "Session", summary: "ImportSummary") -> None:
            session.show_time(None)
            messages.tell(self._window, "Imported", summary.text)

        if new_project:
            self._create(new_project, "Importing", read, "Label", sum_up)
        elif session := self._window.session:
            session.background.job(
                "Importing", lambda p: read(session.project, p), lambda s: sum_up(session, s)
            )

    def scratch_project(self, name: str) -> Path:
        """A place for a project that is removed when the program closes."""
        self._scratch = self._scratch or Path(tempfile.mkdtemp(prefix="aeinspect-"))
        return Path(tempfile.mkdtemp(dir=self._scratch)) / f"{name}.h5"

    def open_demo(self) -> None:
        def fill(project: "Project", progress: Progress) -> None:
            from aeinspect.workflow.demo import fill_with_demo

            fill_with_demo(project, progress)

        self._create(
            self.scratch_project("Simulated demo"),
            "Simulating a survey",
            fill,
            "Label",
            lambda *_: self._window.say(f"The demo {_NOT_KEPT}"),
        )

    def choose_live(self) -> None:
        from aeinspect.ui.dialogs.live import LiveDialog

        if self._window.is_live:
            raise InputError("A recording is being followed already. Stop that first, under Monitor.")
        LiveDialog(self._window, self._window.session, self._go_live)

    def _go_live(self, request: "LiveRequest") -> None:
        from aeinspect.ui.live import start_live
        from aeinspect.workflow.models import MODELS, adopt_model

        def begin(session: "Session", _: object = None) -> None:
            start_live(session, request.make_feed)
            session.panel_wanted.emit("Live")
            if self._scratch in session.project.path.parents:
                self._window.say(f"Practice {_NOT_KEPT}")

        def carry_models(project: "Project", _: Progress) -> None:
            for model in models:
                adopt_model(project, model)

        # Practice takes along the models at hand. A real survey gets only those that the user brings in.
        is_practice = request.project_path is None
        models = self._window.session.state.get(MODELS) if self._window.session and is_practice else ()
        if request.into_open_project and (session := self._window.session):
            begin(session)
        elif request.project_path and request.project_path.exists():
            self.open_project(request.project_path, then=begin)
        else:
            path = request.project_path or self.scratch_project("Simulated practice")
            self._create(path, "Creating the project", carry_models, "Monitor", begin)

    def clean_up(self) -> None:
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)
