"""What the wizard's pages share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from aeinspect.learn.methods import TrainingSettings
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import Progress
from aeinspect.ui.background import Job
from aeinspect.ui.panel import Panel
from aeinspect.workflow.training import Training

T = TypeVar("T")


@dataclass
class Plan:
    """What the pages have settled so far."""

    settings: TrainingSettings = field(default_factory=TrainingSettings)
    others: list[Path] = field(default_factory=list)
    is_advanced: bool = False
    training: Training | None = None


class Page(QWidget):
    step: ClassVar[str]
    forward: ClassVar[str] = "Next"
    is_advanced: ClassVar[bool] = False
    changed = Signal()
    completed = Signal()

    def __init__(self, panel: Panel, plan: Plan) -> None:
        super().__init__()
        self.panel, self.session, self.plan = panel, panel.session, plan
        self.is_ready = True
        self.job: Job | None = None

    def enter(self) -> None:
        """On arriving from the page before."""

    def refresh(self) -> None:
        """On arriving from either side, and when the project changes."""

    def leave(self) -> None:
        """On going forward. InputError keeps the page."""

    def set_ready(self, is_ready: bool) -> None:
        self.is_ready = is_ready
        self.changed.emit()

    def cancel(self) -> None:
        job, self.job = self.job, None
        if job:
            job.cancelled.set()

    def run(
        self,
        title: str,
        work: Callable[[Progress], T],
        then: Callable[[T], object],
        stopped: Callable[[str], object],
    ) -> None:
        """A job whose refusal or cancelling is told on the page. Leaving the page drops its result."""

        def attempt(progress: Progress) -> T | InputError:
            try:
                return work(progress)
            except InputError as error:
                return error

        def finish(result: T | InputError) -> None:
            if self.job is job:
                self.job = None
                stopped(str(result)) if isinstance(result, InputError) else then(result)

        def end() -> None:
            if self.job is job:
                self.job = None
                stopped("Stopped. Go back, then forward, to try again.")

        self.cancel()
        self.set_ready(False)
        job = self.job = self.session.background.job(title, attempt, finish, end)
