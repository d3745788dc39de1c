"""Stepping through the wizard's pages."""

from PySide6.QtWidgets import QStackedWidget

from aeinspect.learn.methods import TrainingSettings
from aeinspect.ui.panel import Panel
from aeinspect.ui.panels.wizard.data import DataPage
from aeinspect.ui.panels.wizard.features import FeaturesPage
from aeinspect.ui.panels.wizard.page import Page, Plan
from aeinspect.ui.panels.wizard.ranking import RankingPage
from aeinspect.ui.panels.wizard.result import ResultPage
from aeinspect.ui.panels.wizard.train import TrainPage
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift
from aeinspect.ui.widgets.build import Text, button, column, row
from aeinspect.workflow.labelled import TRAINING_TOPICS


class WizardPanel(Panel):
    topics = (*TRAINING_TOPICS, Shift.THEME)
    live_interval_s = 3.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plan = Plan()
        self.pages = [
            page(self, self.plan) for page in (DataPage, FeaturesPage, RankingPage, TrainPage, ResultPage)
        ]
        self.page: Page = self.pages[0]
        self._stack, self._title, self._steps = (
            QStackedWidget(),
            Text(kind="heading", wrap=False),
            Text(kind="muted", wrap=False),
        )
        for page in self.pages:
            self._stack.addWidget(page)
            page.changed.connect(self._show_buttons)
            page.completed.connect(self.go_forward)
        self.back, self.forward = (
            button("Back", self.go_back),
            button("Next", self.go_forward, kind="primary"),
        )
        self.forward.setMinimumWidth(110)
        self.setLayout(
            column(
                row(self._title, None, self._steps),
                (self._stack, 1),
                row(self.back, None, self.forward),
                margin=8,
            )
        )
        self._show_buttons()

    @property
    def _path(self) -> list[Page]:
        return [page for page in self.pages if self.plan.is_advanced or not page.is_advanced]

    def refresh(self) -> None:
        self.page.refresh()

    def _show_buttons(self) -> None:
        path = self._path
        self._title.setText(f"Step {path.index(self.page) + 1} of {len(path)}: {self.page.step}")
        self._steps.setText("  ›  ".join(page.step for page in path))
        self.back.setEnabled(self.page is not path[0])
        self.forward.setText(self.page.forward)
        self.forward.setEnabled(self.page.is_ready)

    def _turn_to(self, page: Page, is_forward: bool) -> None:
        self.page.cancel()
        self.page = page
        self._stack.setCurrentWidget(page)
        if is_forward:
            page.enter()
        page.refresh()
        self._show_buttons()

    def go_forward(self) -> None:
        self.page.leave()
        if self.page is self.pages[0] and not self.plan.is_advanced:
            # Settings that can no longer be seen must not go on acting.
            self.plan.settings = TrainingSettings(
                self.plan.settings.method, left_out=self.plan.settings.left_out
            )
        self._turn_to(self._path[(self._path.index(self.page) + 1) % len(self._path)], is_forward=True)

    def go_back(self) -> None:
        earlier = [
            page for page in self._path[: self._path.index(self.page)] if not isinstance(page, TrainPage)
        ]
        self._turn_to(earlier[-1], is_forward=False)
