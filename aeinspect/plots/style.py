"""Colours that follow the theme, and those that tell series apart."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from aeinspect.survey.classes import BUILT_IN_CLASSES, SPARE_COLOURS

_SERIES = (*(BUILT_IN_CLASSES[index].colour for index in (1, 0, 2, 3, 4, 5, 6, 7)), *SPARE_COLOURS)


@dataclass(frozen=True)
class Look:
    ink: str
    paper: str
    accent: str

    def faint(self, strength: float, colour: str = "") -> QColor:
        """The ink, or another colour, seen through the paper."""
        faded = QColor(colour or self.ink)
        faded.setAlphaF(strength)
        return faded


PRINT = Look("#111111", "#FFFFFF", "#0B5CAD")


def theme_look() -> Look:
    palette, role = QApplication.palette(), QPalette.ColorRole
    return Look(*(palette.color(each).name() for each in (role.Text, role.Base, role.Link)))


def series_colour(index: int) -> str:
    return _SERIES[index % len(_SERIES)]
