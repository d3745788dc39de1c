"""Points sorted into named, coloured groups."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtGui import QColor

from aeinspect.plots import raster
from aeinspect.survey.arrays import Ints, Mask
from aeinspect.survey.classes import UNLABELLED, Classes, Meaning, with_special

_DIMMED_ALPHA = 55


@dataclass(frozen=True)
class Groups:
    """Each point's group, or -1 where it is hidden. Later groups are drawn over earlier ones."""

    of_point: Ints
    names: list[str]
    colours: list[str]
    counts: Ints

    @staticmethod
    def of(
        keys: Ints, group_of_key: ArrayLike, shown: Mask | None, names: list[str], colours: list[str]
    ) -> "Groups":
        """Points whose key, such as a class or a channel, gives their group."""
        of_point, counts = np.empty(len(keys), np.int16), np.zeros(len(names) + 1, np.int64)
        shown = np.ones(len(keys), bool) if shown is None else shown
        raster.regroup(
            np.require(keys, np.int16, ("C", "W")), np.array(group_of_key, np.int16), shown, of_point, counts
        )
        return Groups(of_point, names, colours, counts[:-1])

    @property
    def present(self) -> list[int]:
        """The groups that have points, topmost first."""
        return np.flatnonzero(self.counts).tolist()[::-1]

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


def class_groups(own_classes: Classes, hit_class: Ints, shown: Mask, noise_on_top: bool = False) -> Groups:
    """By default findings go on top, and corrosion above all, so that noise does not cover them."""
    classes = with_special(own_classes)
    unlabelled = len(classes) + UNLABELLED
    order = sorted(
        range(len(classes)),
        key=lambda i: (i != unlabelled, (classes[i].meaning == Meaning.FINDING) != noise_on_top, -i),
    )
    names, colours = [classes[i].name for i in order], [classes[i].colour for i in order]
    return Groups.of(hit_class, np.argsort(order), shown, names, colours)
