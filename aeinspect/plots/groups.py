"""Points sorted into named, coloured groups."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from aeinspect.survey.arrays import Ints, Mask
from aeinspect.survey.classes import UNLABELLED, Classes, Meaning, with_special

_DIMMED_ALPHA = 55


@dataclass(frozen=True)
class Groups:
    """Each point's group, or -1 where it is hidden. Later groups are drawn over earlier ones."""

    of_point: Ints
    names: list[str]
    colours: list[str]
    present: list[int]

    @staticmethod
    def of(of_point: Ints, names: list[str], colours: list[str]) -> "Groups":
        counts = np.bincount(of_point + 1, minlength=1)[1:]
        return Groups(of_point, names, colours, np.flatnonzero(counts).tolist()[::-1])

    @property
    def legend(self) -> list[tuple[str, str]]:
        return [(self.names[group], self.colours[group]) for group in self.present]

    def layered(self, selected: Ints) -> tuple[Ints, list[QColor]]:
        """Layers and their colours for `Points`. Several selected lie on top, and dim the rest."""
        colours = [QColor(colour) for colour in self.colours]
        if len(selected) < 2:
            return self.of_point, colours
        layer = self.of_point.copy()
        layer[selected] += np.int16(len(colours)) * (layer[selected] >= 0)
        return layer, [*(QColor(c.red(), c.green(), c.blue(), _DIMMED_ALPHA) for c in colours), *colours]


def class_groups(own_classes: Classes, hit_class: Ints, shown: Mask) -> Groups:
    """Findings go on top, and corrosion above all, so that noise never covers them."""
    classes = with_special(own_classes)
    unlabelled = len(classes) + UNLABELLED
    order = sorted(
        range(len(classes)), key=lambda i: (i != unlabelled, classes[i].meaning == Meaning.FINDING, -i)
    )
    group = np.argsort(order).astype(np.int16).take(hit_class)
    np.putmask(group, ~shown, -1)
    return Groups.of(group, [classes[i].name for i in order], [classes[i].colour for i in order])
