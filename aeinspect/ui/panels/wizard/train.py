"""Training, with the search's fitness curve drawn as it goes."""

from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar

from aeinspect.plots.curves import CurvePlot
from aeinspect.ui.panel import Panel
from aeinspect.ui.panels.wizard.page import Page, Plan
from aeinspect.ui.widgets.build import Text, button, column, row
from aeinspect.ui.widgets.model_view import show_fitness
from aeinspect.workflow.training import Training, train


class TrainPage(Page):
    step = "Train"

    def __init__(self, panel: Panel, plan: Plan) -> None:
        super().__init__(panel, plan)
        self.fitness: list[float] = []
        self.plot = panel.adopt(CurvePlot(), "fitness")
        self.status, self._bar = Text(), QProgressBar()
        self.stop = button("Cancel", lambda: self.job.cancelled.set() if self.job else None)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show_progress)
        self.setLayout(column(self.status, row((self._bar, 1), self.stop), (self.plot, 1)))

    def enter(self) -> None:
        self.plan.training, self.fitness = None, []
        self.plot.set_message(
            "Working out features, training, then testing. You can go on working meanwhile."
        )
        self.status.say("Starting…", "")
        work = partial(
            train,
            self.session.project,
            self.plan.settings,
            tuple(self.plan.others),
            on_fitness=self.fitness.append,
        )
        self.run("Training", work, self._finish, self._stop)
        self._timer.start()

    def _show_progress(self) -> None:
        self.stop.setEnabled(self.job is not None)
        if self.job:
            self._bar.setValue(round(100 * self.job.fraction))
            self.status.setText(f"{self.job.text or 'Starting'}…")
        else:
            self._timer.stop()
        if self.fitness:
            self.plot.set_message("")
            show_fitness(self.plot, np.array(self.fitness))

    def _stop(self, reason: str) -> None:
        self.status.say(reason, "warning")
        self.plot.set_message(" ")

    def _finish(self, training: Training) -> None:
        self.plan.training = training
        self._bar.setValue(100)
        self._show_progress()
        self.status.say("Training is done.", "good")
        self.set_ready(True)
        if not (self.fitness and self.plan.is_advanced):
            self.completed.emit()
