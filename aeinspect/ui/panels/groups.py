"""For a survey without labels: groups of similar hits on a flat map, to select and label."""

from functools import partial

import numpy as np

from aeinspect.plots.groups import Groups
from aeinspect.plots.points import Points
from aeinspect.plots.scatter import ScatterPlot
from aeinspect.plots.style import series_colour
from aeinspect.survey.arrays import mask_of
from aeinspect.ui.hit_actions import add_label_actions
from aeinspect.ui.panel import Panel
from aeinspect.ui.panels.picking import lasso_button
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift, View
from aeinspect.ui.widgets.build import Choice, Text, button, column, menu_button, row
from aeinspect.ui.widgets.number import Number
from aeinspect.workflow.grouping import CAUTION, Grouping, group_hits

_BETWEEN_COLOUR = "#8D959D"


class GroupsPanel(Panel):
    topics = (Shift.DIMMING, Shift.THEME)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.grouping: Grouping | None = None
        self.plot = self.adopt(ScatterPlot("Similar hits lie close together (no unit)"), "groups")
        self.plot.picked.connect(self._pick)
        self.plot.lassoed.connect(
            lambda points, corners, adding: self._select(points.inside(corners), adding)
        )
        self.count = Number("Groups", hint="auto", width=44)
        self.count.setToolTip("How many groups to find")
        self.start = button("Find groups", self._find)
        self.group, self.description = Choice({}, self._choose), Text(kind="muted")
        label = menu_button("Label as", lambda menu: add_label_actions(menu, session), CAUTION)
        self._for_groups = [self.group, label, lasso_button(self.plot)]
        self.setLayout(
            column(
                row(self.start, self.count, None, *self._for_groups),
                (self.plot, 1),
                self.description,
                margin=3,
            )
        )

    def _find(self) -> None:
        count = None if self.count.value is None else self.count.whole
        self.session.background.job(
            "Finding groups", partial(group_hits, self.session.project, count, True, 0), self._take
        )

    def _take(self, grouping: Grouping) -> None:
        self.grouping, self.plot.is_moved = grouping, False
        self.group.offer({None: "Select…"} | {index: each.name for index, each in enumerate(grouping.groups)})
        self.group.show_value(None)
        self.description.say(grouping.summary)
        self.refresh()

    def _choose(self, index: int | None) -> None:
        if self.grouping and index is not None:
            self.description.say(self.grouping.groups[index].description)
            self.session.select(self.grouping.groups[index].rows)

    def _pick(self, point: int | None, adding: bool) -> None:
        self._select(np.array([] if point is None else [point], np.int64), adding)

    def _select(self, points: np.ndarray, adding: bool) -> None:
        if self.grouping:
            self.session.select(self.grouping.rows[points], adding)

    def refresh(self) -> None:
        grouping = self.grouping
        self.plot.set_message(
            ""
            if grouping
            else f"Find groups sorts the hits by how they look, needing no labels.\n\n{CAUTION}"
        )
        self.description.setVisible(grouping is not None)
        for control in self._for_groups:
            control.setVisible(grouping is not None)
        if grouping is None:
            return

        def build(view: View) -> tuple[Points, Groups]:
            names = ["between", *(str(number + 1) for number in range(len(grouping.groups)))]
            groups = Groups.of(
                grouping.group,
                np.roll(range(len(names)), -1),
                None,
                names,
                [_BETWEEN_COLOUR, *map(series_colour, range(len(names) - 1))],
            )
            selected = np.flatnonzero(mask_of(view.selection, len(view.state.hits))[grouping.rows])
            return Points(grouping.x, grouping.y, *groups.layered(selected)), groups

        def show(built: tuple[Points, Groups]) -> None:
            self.plot.set_legend(built[1].legend[::-1])
            self.plot.show_points(built[0])

        self.compute(build, show)
