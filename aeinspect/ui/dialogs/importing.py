"""What has to be known before importing: where the project goes, and what the files do not say."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from aeinspect.formats.options import SETTINGS, ColumnChoice, ImportOptions, Question, RawLayout, TablePreview
from aeinspect.survey.errors import InputError, describe
from aeinspect.survey.hits import quantity
from aeinspect.ui.background import Background
from aeinspect.ui.widgets.build import Choice, Item, Text, button, column, empty, form, holding, row
from aeinspect.ui.widgets.number import Number
from aeinspect.ui.widgets.path_field import ProjectField
from aeinspect.ui.widgets.prompt import Prompt
from aeinspect.workflow.importing import (
    Inspection,
    check_options,
    earlier_project,
    inspect_paths,
    suggest_project_path,
)

_LAYOUTS = {RawLayout.HITS: "Single hits", RawLayout.STREAM: "A continuous stream, to be cut into hits"}
_MOST_LISTED = 6
_CHOICE_ROWS = ("Holds", "Unit")


class ImportDialog(Prompt):
    def __init__(
        self,
        parent: QWidget,
        paths: Sequence[Path],
        inspection: Inspection,
        is_new_project: bool,
        start: Callable[[ImportOptions, Path | None], object],
        open_project: Callable[[Path], object],
    ) -> None:
        self._paths, self._start = paths, start
        self.options = ImportOptions()
        self.fields: dict[str, Number] = {}
        self.table: QTableWidget | None = None
        self.project = ProjectField() if is_new_project else None
        self._found, self._questions, self._preview = Text(kind="strong"), column(), column()
        place: list[Item] = []
        if self.project:
            self.project.field.setText(str(suggest_project_path(paths)))
            place = [form({"Keep the survey in": self.project})]
            if earlier := earlier_project(paths):
                opener = button("Open it", partial(open_project, earlier))
                opener.clicked.connect(lambda: self.reject())
                place.append(
                    row((Text(f"There is already a survey beside it: {earlier.name}.", "warning"), 1), opener)
                )
        super().__init__(
            parent,
            "Import",
            "Import",
            self._confirm,
            self._found,
            self._questions,
            (self._preview, 1),
            *place,
        )
        self._background = Background(self)
        self.finished.connect(self._background.stop)
        self._show(inspection)

    def _typed(self) -> ImportOptions:
        """An empty field leaves the reader's assumption in force, and on record as one."""
        typed: dict[str, Any] = {option: field.value for option, field in self.fields.items()}
        options = replace(self.options, **typed)
        check_options(options)
        return options

    def _confirm(self) -> None:
        path = self.project.path if self.project else None
        if path and path.exists():
            raise InputError(
                "this file exists already. Choose another name, or open it and use Add recordings.", path
            )
        self._start(self._typed(), path)

    def _answer(self, **answers: Any) -> None:
        def inspect() -> Inspection | str:
            try:
                return inspect_paths(self._paths, options)
            except (InputError, OSError) as error:
                return describe(error)

        try:
            options = self.options = replace(self._typed(), **answers)
        except InputError as error:
            self.problem.say(str(error))
        else:
            self._background.latest("", inspect, self._show)

    def _show(self, inspection: Inspection | str) -> None:
        if isinstance(inspection, str):
            self.problem.say(inspection)
            return
        listed, more = inspection.descriptions[:_MOST_LISTED], len(inspection.descriptions) - _MOST_LISTED
        self._found.setText("\n".join([*listed, *[f"and {more:,} more"] * (more > 0)]))
        self._show_questions(inspection.questions)
        scrolled = self.table.horizontalScrollBar().value() if self.table else 0
        empty(self._preview)
        previews = sorted(inspection.previews.values(), key=lambda preview: not preview.problem)
        if previews:
            self._show_preview(previews[0], scrolled)
        self.problem.say(previews[0].problem if previews else "")
        self.confirm.setEnabled(not (previews and previews[0].problem))

    def _show_questions(self, questions: Sequence[Question]) -> None:
        empty(self._questions)
        self.fields = {}
        controls: dict[str, QWidget] = {}
        for question in questions:
            if question.option == "layout":
                layout = controls["The file holds"] = Choice(
                    _LAYOUTS, lambda value: self._answer(layout=value)
                )
                layout.show_value(question.value)
                continue
            shown = SETTINGS[question.option].shown
            hint = (
                f"{question.value * shown.scale:.10g} assumed"
                if isinstance(question.value, float | int)
                else ""
            )
            field = Number(shown.title, getattr(self.options, question.option), shown.scale, hint)
            field.setToolTip(question.reason)
            controls[shown.heading] = self.fields[question.option] = field
        if controls:
            self._questions.addWidget(
                Text(" ".join(dict.fromkeys(question.reason for question in questions)), "muted")
            )
            self._questions.addWidget(holding(form(controls)))

    def _show_preview(self, preview: TablePreview, scrolled: int) -> None:
        if len(preview.sheets) > 1:
            sheet = Choice(
                {name: name for name in preview.sheets}, lambda name: self._answer(sheet=name, columns={})
            )
            sheet.show_value(preview.sheet)
            self._preview.addWidget(holding(row("Sheet", sheet, None)))
        table = self.table = QTableWidget(len(_CHOICE_ROWS) + len(preview.rows), len(preview.headings))
        table.setHorizontalHeaderLabels(preview.headings)
        table.setVerticalHeaderLabels([*_CHOICE_ROWS, *(str(n + 1) for n in range(len(preview.rows)))])
        widest = self.screen().availableSize().width() - 120
        table.setMinimumSize(min(widest, max(600, 70 + 150 * len(preview.headings))), 240)
        titles = {"": "Leave out"} | {name: quantity(name).title for name in preview.units if name}
        for position, (heading, choice) in enumerate(zip(preview.headings, preview.choices, strict=True)):
            holds = Choice(titles, partial(self._correct, heading))
            unit = Choice(
                {each: each for each in preview.units.get(choice.column, ())},
                partial(self._correct, heading, choice.column),
            )
            for line, (control, value) in enumerate(((holds, choice.column), (unit, choice.unit))):
                control.show_value(value)
                control.setEnabled(control.count() > 1)
                table.setCellWidget(line, position, control)
            table.setColumnWidth(position, 150)
        for line, cells in enumerate(preview.rows, len(_CHOICE_ROWS)):
            for position, text in enumerate(cells):
                item = QTableWidgetItem(text)
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                table.setItem(line, position, item)
        self._preview.addWidget(Text("Check what each column holds, and its unit.", "muted"))
        self._preview.addWidget(table)
        self._background.post(lambda: table.horizontalScrollBar().setValue(scrolled))

    def _correct(self, heading: str, holds: str, unit: str = "") -> None:
        self._answer(columns={**self.options.columns, heading: ColumnChoice(holds, unit)})
