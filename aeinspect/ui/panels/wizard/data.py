"""Choosing the labelled data and the method."""

from dataclasses import replace

from aeinspect.learn.methods import METHODS
from aeinspect.survey.classes import with_special
from aeinspect.ui.panel import Panel
from aeinspect.ui.panels.wizard.page import Page, Plan
from aeinspect.ui.view import View
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import Choice, Text, button, check, column, row, shrinkable
from aeinspect.ui.widgets.tables import Cell, Table
from aeinspect.workflow.labelled import TrainingData, training_data_of
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import State


class DataPage(Page):
    step = "Data"

    def __init__(self, panel: Panel, plan: Plan) -> None:
        super().__init__(panel, plan)
        self.is_ready = False
        self._other_states: list[State] = []
        self._keys: list[str] = []
        self.table = Table(
            "Nothing is labelled yet. Under Label, drag a window over each noise and over a quiet period.",
            (0,),
        )
        self.table.edited.connect(self._tick)
        self.problem, self._summary = Text(kind="warning"), Text(kind="muted")
        self._others = shrinkable(Text(kind="muted", wrap=False))
        self._forget = button("This project only", self._forget_others)
        self.method = Choice({key: method.title for key, method in METHODS.items()}, self._choose_method)
        self.advanced = check(
            "Advanced", self._set_advanced, "Choose features, selection, the search and how to test"
        )
        add = button("Add another project…", self._add_other, "Train on other surveys' labelled hits as well")
        self.setLayout(
            column(
                Text("The model learns from these labelled hits. Untick a class to leave it out."),
                (self.table, 1),
                self.problem,
                row(add, self._forget, (self._others, 1)),
                row("Method", self.method, None, self.advanced),
                self._summary,
            )
        )

    def _choose_method(self, key: str) -> None:
        self.plan.settings = replace(
            self.plan.settings, method=key, feature_set=None, selector=None, feature_count=None
        )
        self._summary.setText(METHODS[key].summary)

    def _set_advanced(self, is_advanced: bool) -> None:
        self.plan.is_advanced = is_advanced
        self.changed.emit()

    def _tick(self, index: int, _: int, is_used: bool) -> None:
        left_out = [key for key in self.plan.settings.left_out if key != self._keys[index]]
        self.plan.settings = replace(
            self.plan.settings, left_out=(*left_out, *[self._keys[index]] * (not is_used))
        )
        self.refresh()

    def _add_other(self) -> None:
        def read(_: object) -> State:
            with Project(path, read_only=True) as other:
                return other.state

        def add(state: State) -> None:
            self.plan.others.append(path)
            self._other_states.append(state)
            self.refresh()

        chosen = files.choose_file(self, "Train on another project too", files.PROJECTS)
        if chosen and (path := chosen.resolve()) not in (
            self.session.project.path.resolve(),
            *self.plan.others,
        ):
            self.session.background.job(f"Reading {path.name}", read, add)

    def _forget_others(self) -> None:
        self.plan.others, self._other_states = [], []
        self.refresh()

    def refresh(self) -> None:
        others, left_out = list(self._other_states), self.plan.settings.left_out
        self.method.show_value(self.plan.settings.method)
        self.advanced.setChecked(self.plan.is_advanced)
        self._summary.setText(METHODS[self.plan.settings.method].summary)
        self._others.setText(", ".join(path.name for path in self.plan.others))
        self._forget.setVisible(bool(others))

        def count(view: View) -> tuple[TrainingData, str]:
            data = training_data_of([view.state, *others])
            return data, training_data_of(
                [view.state, *others], left_out
            ).problem if left_out else data.problem

        self.panel.compute(count, lambda counted: self._show(*counted))

    def _show(self, data: TrainingData, problem: str) -> None:
        classes, self._keys = (
            with_special(self.session.state.get(CLASSES)),
            [count.key for count in data.classes],
        )
        rows = [
            (
                Cell(
                    count.name,
                    classes[count.hit_class].colour,
                    ticked=count.key not in self.plan.settings.left_out,
                ),
                f"{count.hits:,}",
                f"{count.waveforms:,}",
                f"{count.windows:,}",
                count.advice or "enough",
            )
            for count in data.classes
        ]
        self.table.show_rows(("Class", "Hits", "With waveforms", "Windows", "For training"), rows)
        self.problem.say(problem)
        self.set_ready(not problem)
