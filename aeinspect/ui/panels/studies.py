"""The papers' comparisons of methods, run on this project's labelled hits."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QTextBrowser

from aeinspect.learn.methods import SPLITS, Split
from aeinspect.plots.curves import Curve, CurvePlot
from aeinspect.plots.style import series_colour
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import Choice, Text, button, column, row
from aeinspect.ui.widgets.tables import Table
from aeinspect.workflow.labelled import TRAINING_TOPICS
from aeinspect.workflow.studies import (
    FULL_SIZE,
    STUDIES,
    STUDY_RESULTS,
    StudySettings,
    export_studies,
    run_study,
    study_problem,
)
from aeinspect.workflow.study_results import Chart, Study, StudyTable

_SIZES = {
    StudySettings(repeats=2, iterations=(10,)): "Quick: 2 repeats",
    StudySettings(): f"Usual: {StudySettings().repeats} repeats",
    FULL_SIZE: f"As the papers: {FULL_SIZE.repeats} repeats",
}
_SPLITS = {Split.WINDOWS: "Hold out windows", Split.RANDOM: "The papers' split"}


class StudiesPanel(Panel):
    topics = (*TRAINING_TOPICS, STUDY_RESULTS, Shift.THEME)
    live_interval_s = 10.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.kind = Choice({key: each.title for key, each in STUDIES.items()}, lambda _: self.refresh())
        self.size_choice, self.split = (
            Choice(_SIZES),
            Choice(_SPLITS, tip="\n".join(SPLITS[each] for each in _SPLITS)),
        )
        self.size_choice.show_value(StudySettings())
        self.start, self.export = (
            button("Run", self._run, kind="primary"),
            button("Export…", self._export, "Every study that has been run"),
        )
        self._summary, self._problem = Text(kind="muted"), Text(kind="warning")
        self.part = Choice({}, lambda _: self._show_part())
        self._findings, self.table, self.plot = QTextBrowser(), Table(), self.adopt(CurvePlot(), "study")
        self._findings.setMaximumHeight(110)
        self._parts = QStackedWidget()
        for page in (self.table, self.plot):
            self._parts.addWidget(page)
        self.table.when_empty = "Press Run to compare these methods on this project's labelled hits."
        tools = row(self.kind, self.size_choice, self.split, self.start, None, self.export)
        self.setLayout(
            column(
                tools,
                self._summary,
                self._problem,
                self._findings,
                row(self.part, None),
                (self._parts, 1),
                margin=6,
            )
        )

    @property
    def _study(self) -> Study | None:
        return self.session.state.get(STUDY_RESULTS).get(self.kind.value)

    def _run(self) -> None:
        settings = replace(self.size_choice.value, split=self.split.value)
        self.session.background.job(
            "Comparing methods", partial(run_study, self.session.project, self.kind.value, settings)
        )

    def _export(self) -> None:
        studies = list(self.session.state.get(STUDY_RESULTS).values())
        if path := files.choose_output(self, "Export the studies", files.TABLE_OUTPUT, "studies"):
            self.session.write("the studies", path, partial(export_studies, path, studies))

    def refresh(self) -> None:
        key, study = self.kind.value, self._study
        self._summary.setText(
            STUDIES[key].summary + (f" Run on {study.created:%Y-%m-%d at %H:%M}." if study else "")
        )
        self._findings.setPlainText("\n".join((*study.findings, *study.notes)) if study else "")
        parts = (
            [*(f"Table: {t.title}" for t in study.tables), *(f"Curves: {c.title}" for c in study.charts)]
            if study
            else []
        )
        self.part.offer(dict(enumerate(parts)))
        for widget in (self._findings, self.part):
            widget.setVisible(study is not None)
        self.export.setEnabled(bool(self.session.state.get(STUDY_RESULTS)))
        self._show_part()
        self.compute(lambda view: study_problem(view.state, key), self._show_problem)

    def _show_problem(self, problem: str) -> None:
        self._problem.say(problem)
        self.start.setEnabled(not problem)

    def _show_part(self) -> None:
        study = self._study
        parts: list[StudyTable | Chart] = [*study.tables, *study.charts] if study else []
        part = parts[self.part.value] if parts else StudyTable("", (), ())
        self._parts.setCurrentWidget(self.plot if isinstance(part, Chart) else self.table)
        if isinstance(part, StudyTable):
            self.table.show_rows(part.headings, [[str(cell) for cell in cells] for cells in part.rows])
            return
        self.plot.is_moved = False
        self.plot.set_titles(part.x_label, part.y_label)
        self.plot.show_curves(
            [Curve(each.x, each.y, each.name, series_colour(i)) for i, each in enumerate(part.curves)]
        )
