"""Nozzles and manways, which tie the map to the real tank."""

from dataclasses import replace
from functools import partial

from aeinspect.survey.tank import Fitting
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.widgets.build import button, column, row
from aeinspect.ui.widgets.number import required_number
from aeinspect.ui.widgets.tables import Table
from aeinspect.workflow.tank_setup import FITTING_KINDS, TANK, set_fittings


class FittingsPanel(Panel):
    topics = (TANK,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._fittings: tuple[Fitting, ...] = ()
        self.table = Table(
            "Add each nozzle and manway, then double-click to give its name and bearing.", (0, 1)
        )
        self.table.edited.connect(self._edit)
        self.table.delete_pressed.connect(self._remove)
        adders = [button(f"Add a {kind}", partial(self._add, kind)) for kind in FITTING_KINDS]
        self.setLayout(column(row(*adders, button("Remove", self._remove), None), self.table, margin=3))

    def refresh(self) -> None:
        tank = self.session.state.get(TANK)
        self._fittings = tank.fittings if tank else ()
        rows = [(each.name, f"{each.angle_deg:g}", each.kind) for each in self._fittings]
        self.table.show_rows(("Name", "Bearing from north (°)", "Kind"), rows)

    def _add(self, kind: str) -> None:
        number = 1 + sum(each.kind == kind for each in self._fittings)
        added = Fitting(f"{kind[0].upper()}{number}", kind, (15 + 30 * len(self._fittings)) % 360)
        self.session.edit(set_fittings, (*self._fittings, added))

    def _edit(self, index: int, position: int, text: str) -> None:
        fittings, old = list(self._fittings), self._fittings[index]
        fittings[index] = (
            replace(old, angle_deg=required_number(text, "Bearing")) if position else replace(old, name=text)
        )
        self.session.edit(set_fittings, fittings)

    def _remove(self) -> None:
        if chosen := self.table.chosen_rows():
            self.session.edit(
                set_fittings, [each for index, each in enumerate(self._fittings) if index not in chosen]
            )
