"""Each channel's health at a glance, and the alarms raised while following."""

from collections.abc import Callable

from PySide6.QtWidgets import QGridLayout

from aeinspect.assess.health import Condition
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift
from aeinspect.ui.widgets.build import Text, column, empty, scrolling, shrinkable
from aeinspect.ui.widgets.tables import Table
from aeinspect.workflow.assess.monitoring import MONITOR_TOPICS, Monitor, monitor

HEALTH_TOPICS = (*MONITOR_TOPICS, Shift.LIVE_STATUS, Shift.LIVE_SWITCHED)
_KINDS = {
    Condition.GOOD: "good",
    Condition.NOISY: "warning",
    Condition.SATURATED: "bad",
    Condition.SILENT: "bad",
}
_TILES_A_ROW, _TILES_IN_SIGHT = 3, 18


def watch_monitor(panel: Panel, show: Callable[[Monitor], None]) -> None:
    """While following, the one that the alarms go by; otherwise as things stood at the recording's end."""
    if (live := panel.session.live) and live.monitor:
        show(live.monitor)
    else:
        panel.compute(lambda view: monitor(view.state), show)


class HealthPanel(Panel):
    topics = HEALTH_TOPICS

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tiles: list[Text] = []
        self._grid, self._hint = QGridLayout(), Text(kind="muted")
        self._grid.setSpacing(3)
        self.setLayout(column(scrolling(column(self._hint, self._grid, None, margin=3))))

    def refresh(self) -> None:
        watch_monitor(self, self._show)

    def _show(self, now: Monitor) -> None:
        self._hint.say("" if now.health else "Each channel shows here once there are hits.")
        if len(self.tiles) != len(now.health):
            empty(self._grid)
            self.tiles = [shrinkable(Text(wrap=False)) for _ in now.health]
            for index, tile in enumerate(self.tiles):
                self._grid.addWidget(tile, *divmod(index, _TILES_A_ROW))
        # Where the panel has to scroll, a fault must not be out of sight.
        is_long = len(now.health) > _TILES_IN_SIGHT
        health = sorted(now.health, key=lambda each: is_long and each.condition == Condition.GOOD)
        for tile, each in zip(self.tiles, health, strict=True):
            state = f"{each.hits_per_s:.1f}/s" if each.condition == Condition.GOOD else each.condition
            state, kind = ("none lately", "muted") if each.is_unheard else (state, _KINDS[each.condition])
            tile.say(f"{each.channel}: {state}", kind)
            tile.setToolTip(each.sentence)


class AlarmsPanel(Panel):
    topics = (Shift.LIVE_STATUS,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Table(
            "No alarms. A dead channel, a burst of noise or a suspected leak shows here.", wrap=True
        )
        self.setLayout(column(self.table, margin=3))

    def refresh(self) -> None:
        if len(alarms := self.session.alarms) != self.table.cells.row_count:
            self.table.show_rows(
                ("At (s)", "Alarm"), [(f"{when:,.0f}", alarm.sentence) for when, alarm in alarms]
            )
