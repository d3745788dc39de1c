"""The light and dark themes, and icons."""

import json
from string import Template

from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from aeinspect.survey.bundled import RESOURCES

THEMES = ("light", "dark")
_ROLES = {
    "window": ("Window",),
    "paper": ("Base", "ToolTipBase", "Light"),
    "stripe": ("AlternateBase",),
    "ink": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "muted": ("PlaceholderText",),
    "line": ("Mid", "Dark"),
    "button": ("Button",),
    "accent": ("Highlight", "Link", "Accent"),
    "on_accent": ("HighlightedText",),
}


def apply_theme(application: QApplication, name: str) -> None:
    colours = json.loads((RESOURCES / "themes" / f"{name}.json").read_text("utf-8"))
    palette = QPalette(QColor(colours["button"]), QColor(colours["window"]))
    for colour, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], QColor(colours[colour]))
    for role in _ROLES["ink"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(colours["disabled"]))
    application.setPalette(palette)
    application.setStyleSheet(
        Template((RESOURCES / "themes" / "style.qss").read_text("utf-8")).substitute(colours)
    )


def icon(name: str) -> QIcon:
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))
