"""The manual, read from the Markdown pages that ship with the program."""

import re
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QKeySequence, QShortcut, QTextDocument
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from aeinspect.survey.bundled import MANUAL
from aeinspect.ui.widgets.build import button, column, row

_CONTENTS = "index.md"
_IMAGE_WIDTH = 780


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image, ratio = QImage(str(MANUAL / "images" / QUrl(name).fileName())), self.devicePixelRatioF()
        image = image.scaledToWidth(
            int(min(image.width(), _IMAGE_WIDTH) * ratio), Qt.TransformationMode.SmoothTransformation
        )
        image.setDevicePixelRatio(ratio)
        return image


class Manual(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("aeinspect manual")
        self.resize(1080, min(700, self.screen().availableSize().height() - 40))
        self.pages = dict(re.findall(r"\[([^]]+)\]\(([\w-]+\.md)\)", (MANUAL / _CONTENTS).read_text("utf-8")))
        self.page = _Page()
        self.page.setOpenExternalLinks(True)
        self.page.document().setDocumentMargin(16)
        self.contents = QListWidget()
        self.contents.addItems(list(self.pages))
        self.contents.setFixedWidth(220)
        self.contents.currentTextChanged.connect(self._open)
        self._search = QLineEdit(placeholderText="Find in the manual")
        self._search.returnPressed.connect(self._find)
        tools = row(button("Back", self.page.backward), self._search, button("Find next", self._find))
        self.setLayout(row(self.contents, column(tools, self.page), margin=6))
        self.contents.setCurrentRow(0)
        QShortcut(QKeySequence("Esc"), self, self.close)

    def _open(self, title: str) -> None:
        self.page.setSource(QUrl.fromLocalFile(MANUAL / self.pages[title]))

    def _find(self) -> None:
        wanted, names = self._search.text(), list(self.pages.values())
        if not wanted or self.page.find(wanted):
            return
        for step in range(1, len(names) + 1):
            index = (self.contents.currentRow() + step) % len(names)
            if wanted.casefold() in (MANUAL / names[index]).read_text("utf-8").casefold():
                self.contents.setCurrentRow(index)
                self.page.moveCursor(self.page.textCursor().MoveOperation.Start)
                self.page.find(wanted)
                return
