"""The saved models: classify with one, and rename, compare, delete or bring in others."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QStackedWidget

from aeinspect.ui.dialogs.models import bring_in_model
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift
from aeinspect.ui.widgets.build import Text, button, column, form, row
from aeinspect.ui.widgets.model_view import ModelView
from aeinspect.ui.widgets.prompt import Prompt
from aeinspect.ui.widgets.tables import Table
from aeinspect.workflow import classifying, models
from aeinspect.workflow.models import MODELS, Model

_LISTED = ("Name", "Method", "Accuracy", "Corrosion lost", "Trained", "Data")


class ModelsPanel(Panel):
    topics = (*classifying.STATUS_TOPICS, Shift.THEME)
    live_interval_s = 3.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._models: tuple[Model, ...] = ()
        self.status = Text()
        self.table = Table("No models yet. Train one, or bring one in from another project.")
        self.table.setMaximumHeight(100)
        self.table.chosen.connect(self._show_chosen)
        self.view = ModelView(
            self, lambda share: session.edit(models.set_loss_limit, self._chosen[0].name, share)
        )
        self._comparison = Table(wrap=True)
        self._detail = QStackedWidget()
        for page in (Text(), self.view, self._comparison):
            self._detail.addWidget(page)
        self.classify = button("Classify this survey", self._classify, kind="primary")
        self._for_one = [self.classify, button("Rename…", self._rename), button("Delete", self._delete)]
        self._doubtful = button(
            "Doubtful hits", self._offer_doubtful, "The least sure predictions, to check and relabel"
        )
        self._clear = button("Remove predictions", lambda: session.edit(classifying.clear_predictions))
        self._floor = button("Go to Floor", lambda: session.panel_wanted.emit("Floor"))
        bring = button("From another project…", lambda: bring_in_model(self, session))
        self.table.setToolTip("Select several, with Ctrl, to compare them.")
        tools = row(*self._for_one, bring, None, self._doubtful, self._clear)
        self.setLayout(
            column(row((self.status, 1), self._floor), self.table, tools, (self._detail, 1), margin=6)
        )

    @property
    def _chosen(self) -> list[Model]:
        return [self._models[index] for index in self.table.chosen_rows()]

    def refresh(self) -> None:
        state, before = self.session.state, self._models
        self._models = state.get(MODELS)
        table = models.comparison(self._models)
        self.table.show_rows(_LISTED, list(zip(*(table[heading] for heading in _LISTED), strict=True)))
        if self._models and (len(self._models) > len(before) or not self.table.chosen_rows()):
            self.table.mark_rows([len(self._models) - 1])
            self.table.scrollToBottom()
        done = state.get(classifying.CLASSIFICATION)
        for control in (self._doubtful, self._clear, self._floor):
            control.setEnabled(done is not None)
        self._show_chosen()

        def show_status(said: tuple[str, str]) -> None:
            stale, warnings = said[1] if done else "", done.warnings if done else ()
            kind = "warning" if stale or warnings else "good" if done else "muted"
            self.status.say(" ".join([stale or said[0], *warnings]), kind)

        self.compute(
            lambda v: (classifying.classification_summary(v.state), classifying.prediction_status(v.state)),
            show_status,
        )

    def _show_chosen(self) -> None:
        chosen = self._chosen
        self._detail.setCurrentIndex(min(len(chosen), 2))
        for control in self._for_one:
            control.setEnabled(len(chosen) == 1)
        if len(chosen) == 1:
            self.view.show_model(chosen[0])
        elif chosen:
            (_, names), *rows = models.comparison(chosen).items()
            self._comparison.show_rows(["", *names], [[heading, *cells] for heading, cells in rows])

    def _classify(self) -> None:
        self.session.background.job(
            "Classifying", partial(classifying.classify, self.session.project, self._chosen[0])
        )

    def _rename(self) -> None:
        old = self._chosen[0].name
        name = QLineEdit(old)
        Prompt(
            self,
            "Rename the model",
            "Rename",
            lambda: self.session.edit(models.rename_model, old, name.text()),
            form({"Name": name}),
        )

    def _delete(self) -> None:
        self.session.edit(models.delete_model, self._chosen[0].name)
        self.session.said.emit("The model is deleted. Ctrl+Z brings it back.")

    def _offer_doubtful(self) -> None:
        self.compute(lambda view: classifying.doubtful_hits(view.state), self.session.offer_hits, "doubtful")
