"""A dialog with a few fields and one action."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from aeinspect.survey.errors import InputError
from aeinspect.ui.widgets.build import Item, Text, button, column, row


class Prompt(QDialog):
    """Opens without waiting. If `act` raises InputError, the message shows inside and the entries stay."""

    def __init__(
        self, parent: QWidget, title: str, verb: str, act: Callable[[], object], *content: Item
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(440)
        self._act = act
        self.problem = Text(kind="bad")
        self.problem.hide()
        self.confirm: QPushButton = button(verb, self.accept, kind="primary")
        self.confirm.setDefault(True)
        self.setLayout(
            column(*content, self.problem, row(None, button("Cancel", self.reject), self.confirm), margin=12)
        )
        self.open()

    def accept(self) -> None:
        try:
            self._act()
        except InputError as error:
            self.problem.say(str(error))
        else:
            super().accept()
