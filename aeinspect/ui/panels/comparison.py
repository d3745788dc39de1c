"""This survey beside another of the same tank, and the difference between them."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QColor

from aeinspect.assess.comparing import Change
from aeinspect.plots.floor import FloorPlot
from aeinspect.plots.floor_drawing import DIVERGING, FloorScene
from aeinspect.plots.floor_scenes import density_grid, highest_density
from aeinspect.plots.points import Points
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import Choice, Text, button, column, holding, row, shrinkable
from aeinspect.workflow.assess.assessment import ASSESSMENT_TOPICS
from aeinspect.workflow.assess.comparison import Comparison, compare

_STIPPLE, _STIPPLE_STEP = "#66555555", 3
_VIEWS = {(0, 1): "Side by side", (2,): "Difference"}


def _stippled(scene: FloorScene, change: Change) -> FloorScene:
    rows, columns = np.nonzero(change.beyond_chance[::_STIPPLE_STEP, ::_STIPPLE_STEP])
    (west_m, south_m), cell_m = change.difference.origin_m, change.difference.cell_m
    x_m, y_m = (
        west_m + (_STIPPLE_STEP * columns + 0.5) * cell_m,
        south_m + (_STIPPLE_STEP * rows + 0.5) * cell_m,
    )
    dots = Points(x_m, y_m, np.zeros(len(rows), np.int16), [QColor(_STIPPLE)])
    return replace(scene, points=dots, legend=[("changed by more than chance", _STIPPLE)])


class ComparisonPanel(Panel):
    topics = ASSESSMENT_TOPICS
    live_interval_s = 60.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._other: Path | None = None
        self.maps = [self.adopt(FloorPlot(), name) for name in ("other survey", "this survey", "difference")]
        self._captions = [shrinkable(Text(kind="strong")) for _ in self.maps]
        self._sides = [
            holding(column(caption, (plot, 1)))
            for caption, plot in zip(self._captions, self.maps, strict=True)
        ]
        self.sentence, self.check = Text(), Text()
        self.view_choice = Choice(_VIEWS, self._show_sides)
        tools = row(button("Choose the other survey…", self._choose), self.view_choice, None)
        self.setLayout(column(tools, self.check, self.sentence, (row(*self._sides), 1), margin=6))
        self._clear("Choose an earlier survey of this tank to compare with.")

    def _clear(self, message: str) -> None:
        for text in (self.sentence, self.check, *self._captions):
            text.say("")
        self.view_choice.setEnabled(False)
        self.maps[2].show_scene(None, message)
        self._show_sides((2,))

    def _show_sides(self, shown: tuple[int, ...]) -> None:
        for index, side in enumerate(self._sides):
            side.setVisible(index in shown)

    def _choose(self) -> None:
        if path := files.choose_file(self, "Compare with", files.PROJECTS):
            self._compare(path)

    def _compare(self, other: Path) -> None:
        self._other = None
        self._clear(f"No comparison with {other.name} yet.")
        self.session.background.job(
            "Comparing the surveys", partial(compare, self.session.project, other), partial(self._show, other)
        )

    def refresh(self) -> None:
        if self._other:
            self._compare(self._other)

    def _show(self, other: Path, compared: Comparison) -> None:
        self._other, change = other, compared.change
        self.check.say(
            " ".join(compared.differences) or "The two set-ups are comparable.",
            "good" if compared.comparable else "warning",
        )
        self.sentence.say(compared.sentence)
        high, most = highest_density(change.before, change.after), highest_density(change.difference)
        difference = replace(density_grid(change.difference, most), low=-most, scale=DIVERGING)
        for plot, caption, (title, survey, grid) in zip(
            self.maps,
            self._captions,
            (
                (compared.other.title, compared.other, density_grid(change.before, high)),
                (compared.this.title, compared.this, density_grid(change.after, high)),
                (f"{compared.this.title} minus {compared.other.title}", compared.this, difference),
            ),
            strict=True,
        ):
            caption.say(title)
            scene = FloorScene(survey.tank, grid=grid)
            plot.show_scene(_stippled(scene, change) if grid is difference else scene)
        self.view_choice.setEnabled(True)
        self._show_sides(self.view_choice.value)
