"""What the window shows while no project is open."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLabel, QListWidget, QToolButton, QWidget

from aeinspect.ui import settings
from aeinspect.ui.opening import Opening
from aeinspect.ui.theme import icon
from aeinspect.ui.widgets.build import Text, column, row


def _tile(text: str, picture: str, tip: str, act: Callable[[], object]) -> QToolButton:
    tile = QToolButton()
    tile.setText(text)
    tile.setIcon(icon(picture))
    tile.setIconSize(QSize(56, 56))
    tile.setToolTip(tip)
    tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    tile.setProperty("kind", "start")
    tile.clicked.connect(lambda: act())
    return tile


class StartPage(QWidget):
    def __init__(self, opening: Opening) -> None:
        super().__init__()
        logo = QLabel(pixmap=icon("aeinspect").pixmap(64))
        self.recent = QListWidget()
        self.recent.setFixedHeight(190)
        for chosen in (self.recent.itemClicked, self.recent.itemActivated):
            chosen.connect(lambda item: opening.open_paths([Path(item.text())]))
        self._recent_title = Text(kind="strong")
        tiles = row(
            _tile(
                "Open recording",
                "open",
                "Mistras, Vallen, a hit table or raw waveforms",
                opening.choose_recordings,
            ),
            _tile(
                "Follow live", "live", "Read a recording while the instrument writes it", opening.choose_live
            ),
            _tile("Open project", "project", "A survey saved by aeinspect (*.h5)", opening.choose_project),
            _tile("Demo", "demo", "A simulated survey to try everything on", opening.open_demo),
        )
        tiles.setSpacing(12)
        heading = row(
            logo,
            column(
                Text("aeinspect", "title"),
                Text("Acoustic emission inspection of storage-tank floors", "muted", wrap=False),
            ),
            None,
        )
        heading.setSpacing(14)
        hint = Text("Or drop recordings, a folder or a project here. F1 opens the manual.", "muted")
        content = column(None, heading, tiles, hint, self._recent_title, self.recent, None)
        content.setSpacing(14)
        self.setLayout(row(None, content, None, margin=12))
        self.refresh()

    def refresh(self) -> None:
        self.recent.clear()
        self.recent.addItems([str(path) for path in settings.recent_projects()])
        self.recent.setVisible(self.recent.count() > 0)
        self._recent_title.say("Recent projects" * (self.recent.count() > 0))
