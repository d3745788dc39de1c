"""How good the model is, and saving it."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit

from aeinspect.survey.progress import Progress
from aeinspect.ui.panel import Panel
from aeinspect.ui.panels.wizard.page import Page, Plan
from aeinspect.ui.widgets.build import button, check, column, row
from aeinspect.ui.widgets.model_view import ModelView
from aeinspect.workflow.classifying import classify
from aeinspect.workflow.models import checked_name, find_model, save_model, suggest_name, with_loss_limit
from aeinspect.workflow.training import Training


class ResultPage(Page):
    step = "Result"
    forward = "Save"

    def __init__(self, panel: Panel, plan: Plan) -> None:
        super().__init__(panel, plan)
        offer = self.session.offer_hits
        self.view = ModelView(panel, self._set_limit)
        self.view.cell_opened.connect(lambda *cell: offer(self._training.hits_in_cell(*cell)))
        self.name = QLineEdit()
        self.classify = check("Classify this survey", on=True)
        self._doubtful = button(
            "",
            lambda: offer(self._training.doubtful),
            "Hits whose label the model does not believe. Relabel them, then train again.",
        )
        self._set_aside = button(
            "",
            lambda: offer(self._training.set_aside),
            "Hits in noise windows that look like corrosion, and were not learned as noise",
        )
        self.setLayout(
            column(
                (self.view, 1), row(self._doubtful, self._set_aside, None, "Name", self.name, self.classify)
            )
        )

    @property
    def _training(self) -> Training:
        assert self.plan.training is not None
        return self.plan.training

    def enter(self) -> None:
        self.name.setText(suggest_name(self.session.state, self.plan.settings.method))
        self.classify.setChecked(True)

    def refresh(self) -> None:
        training = self._training
        self.view.show_model(training.model, cells_open=True)
        for control, text, rows in (
            (self._doubtful, "Doubtful", training.doubtful),
            (self._set_aside, "Set aside", training.set_aside),
        ):
            control.setText(f"{text} ({len(rows):,})")
            control.setEnabled(len(rows) > 0)

    def _set_limit(self, share: float | None) -> None:
        self.plan.training = replace(self._training, model=with_loss_limit(self._training.model, share))
        self.refresh()

    def leave(self) -> None:
        session, name = self.session, checked_name(self.session.state, self.name.text())
        session.project.require_writable()

        def classify_survey(progress: Progress) -> None:
            classify(session.project, find_model(session.project.state, name), progress)

        session.edit(save_model, self._training.model, name)
        if self.classify.isChecked():
            session.background.job("Classifying", classify_survey)
        session.panel_wanted.emit("Models")
