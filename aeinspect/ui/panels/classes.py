"""The classes: their names, colours and meanings, and how much of each is labelled."""

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QLineEdit

from aeinspect.survey.classes import Meaning, ensure_class
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.widgets.build import Choice, button, column, form, row, swatch
from aeinspect.ui.widgets.prompt import Prompt
from aeinspect.ui.widgets.tables import Cell, Table
from aeinspect.workflow.labelled import TRAINING_TOPICS, TrainingData, training_data
from aeinspect.workflow.labelling import add_class, change_class
from aeinspect.workflow.labels import CLASSES, labels

_MEANINGS = {
    Meaning.FINDING: "Finding: counted on the floor",
    Meaning.NOISE: "Noise: removed from the floor map",
    Meaning.EXCLUDED: "Excluded time: not valid, and not trained on",
}


class ClassesPanel(Panel):
    topics = TRAINING_TOPICS

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Table()
        self.table.doubleClicked.connect(lambda index: self.ask(index.row()))
        self.table.chosen.connect(self._choose)
        change = button(
            "Change…", lambda: self.ask(max(0, self.table.currentIndex().row())), "Name, colour and meaning"
        )
        self.setLayout(
            column(row(button("Add…", lambda: self.ask(None)), change, None), self.table, margin=3)
        )

    def refresh(self) -> None:
        self.compute(lambda view: training_data(view.state), self._show)

    def _show(self, data: TrainingData) -> None:
        counts = {count.hit_class: count for count in data.classes}
        rows = []
        for index, each in enumerate(self.session.state.get(CLASSES)):
            count = counts.get(index)
            numbers = (
                (f"{count.hits:,}", str(count.windows), count.advice or "enough") if count else ("", "", "")
            )
            rows.append((Cell(each.name, each.colour), str(each.meaning), *numbers))
        self.table.show_rows(("Class", "Meaning", "Hits", "Windows", "For training"), rows)

    def _choose(self) -> None:
        chosen = self.table.chosen_rows()
        if chosen:
            self.session.draw_class(chosen[0])
        self.session.select_computed(lambda state: np.flatnonzero(np.isin(labels(state), chosen)))

    def ask(self, index: int | None) -> Prompt:
        classes = self.session.state.get(CLASSES)
        old = ensure_class(classes, "")[0][-1] if index is None else classes[index]
        name, meaning, colour = QLineEdit(old.name), Choice(_MEANINGS), [old.colour]
        meaning.show_value(old.meaning)

        def pick_colour() -> None:
            if (picked := QColorDialog.getColor(QColor(colour[0]), picker)).isValid():
                colour[0] = picked.name()
                picker.setIcon(swatch(colour[0]))

        def save() -> None:
            if index is None:
                self.session.edit(add_class, name.text(), meaning.value, colour[0])
            else:
                self.session.edit(change_class, index, name.text(), meaning.value, colour[0])

        picker = button("Choose…", pick_colour)
        picker.setIcon(swatch(old.colour))
        fields = form({"Name": name, "Meaning": meaning, "Colour": picker})
        return Prompt(self, "Add a class" if index is None else "Change the class", "Save", save, fields)
