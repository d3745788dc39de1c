"""A path that is typed or browsed for."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from aeinspect.survey.errors import InputError
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import button, row


class PathField(QWidget):
    def __init__(self, what: str, browsers: Mapping[str, Callable[[], Path | None]]) -> None:
        super().__init__()
        self._what = what
        self.field = QLineEdit()
        self.field.setMinimumWidth(340)
        self.setLayout(
            row(self.field, *(button(text, partial(self._browse, ask)) for text, ask in browsers.items()))
        )

    def _browse(self, ask: Callable[[], Path | None]) -> None:
        if path := ask():
            self.field.setText(str(path))

    @property
    def path(self) -> Path:
        # Windows puts quotes round a path that is copied from Explorer.
        if not (text := self.field.text().strip().strip('"')):
            raise InputError(f"{self._what}: choose one, or type its path.")
        return Path(text).expanduser().absolute()


class ProjectField(PathField):
    def __init__(self) -> None:
        super().__init__(
            "Project",
            {"Change…": lambda: files.choose_output(self, "Save the project as", files.PROJECTS, "survey")},
        )

    @property
    def path(self) -> Path:
        path = super().path
        if not path.parent.is_dir():
            raise InputError("its folder does not exist.", path)
        return path if path.suffix.lower() == ".h5" else path.with_name(f"{path.name}.h5")
