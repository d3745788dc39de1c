"""Pencil-lead breaks: each channel against the mean before and after, and the speed they measure."""

from functools import partial

from PySide6.QtWidgets import QMenu

from aeinspect.locate.breaks import MeasuredSpeed
from aeinspect.ui import messages
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.widgets.build import Item, Text, column, form, menu_button, row
from aeinspect.ui.widgets.number import Number
from aeinspect.ui.widgets.period import PeriodFields
from aeinspect.ui.widgets.prompt import Prompt
from aeinspect.ui.widgets.tables import Table
from aeinspect.workflow import sensor_checks
from aeinspect.workflow.assessment_tables import check_table
from aeinspect.workflow.project import Project
from aeinspect.workflow.sensor_checks import CHECK_TOPICS, SENSOR_CHECKS, CheckPeriod, CheckResult, Stage
from aeinspect.workflow.tank_setup import required_tank

STAGE_TITLES = {
    Stage.BEFORE: "Check before the test",
    Stage.AFTER: "Check after the test",
    Stage.SPEED: "Speed measurement",
}


def _measure(project: Project, period: CheckPeriod, place_m: list[float]) -> MeasuredSpeed:
    measured = sensor_checks.measure_speed(project.state, period, *place_m)
    sensor_checks.add_check_period(project, period)
    sensor_checks.use_measured_speed(project, measured)
    return measured


def ask_breaks(parent: Panel, stage: Stage) -> Prompt:
    session = parent.session
    times = PeriodFields(session, session.time_range_s if not session.shows_all_time else None)
    sensors = required_tank(session.state).sensors if stage == Stage.SPEED else ()
    first = (sensors[0].x_m, sensors[0].y_m, sensors[0].height_m) if sensors else (None, None, 0.0)
    place = {
        title: Number(title, value)
        for title, value in zip(("East (m)", "North (m)", "Height (m)"), first, strict=True)
    }

    def tell(measured: MeasuredSpeed) -> None:
        messages.tell(
            parent,
            "Speed of sound",
            f"The speed is now {measured.speed_m_per_s:,.1f} m/s, {measured.origin}. Ctrl+Z takes it back.",
        )

    def mark() -> None:
        period = CheckPeriod(*times.period(), stage)
        if stage == Stage.SPEED:
            place_m = [field.required for field in place.values()]
            session.background.job(
                "Measuring the speed", lambda _: _measure(session.project, period, place_m), tell
            )
        else:
            session.edit(sensor_checks.add_check_period, period)

    hint = "When were the pencil leads broken? Zooming the timeline to the breaks first fills this in."
    where: list[Item] = []
    if stage == Stage.SPEED:
        where = [Text("Where were they broken? All must be at one place.", "muted"), form(place)]
    return Prompt(
        parent,
        STAGE_TITLES[stage],
        "Measure" if where else "Mark",
        mark,
        Text(hint, "muted"),
        form(times.fields),
        *where,
    )


class SensorChecksPanel(Panel):
    topics = CHECK_TOPICS
    live_interval_s = 5.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.summary = Text()
        self.table = Table(
            "Break three pencil leads beside each sensor, before and after the test. Then mark when."
        )
        self.tolerance = Number(
            "Tolerance",
            on_change=lambda: session.edit(sensor_checks.set_check_tolerance, self.tolerance.required),
            width=44,
        )
        self._unmark = menu_button("Unmark", self._fill_unmark_menu)
        tools = row(
            menu_button("Mark breaks", self._fill_mark_menu),
            self._unmark,
            None,
            "Tolerance (dB)",
            self.tolerance,
        )
        self.setLayout(column(tools, self.summary, (self.table, 1), margin=3))

    def _fill_mark_menu(self, menu: QMenu) -> None:
        for stage, title in STAGE_TITLES.items():
            menu.addAction(f"{title}…", partial(ask_breaks, self, stage))

    def _fill_unmark_menu(self, menu: QMenu) -> None:
        for period in self.session.state.get(SENSOR_CHECKS).periods:
            title = f"{STAGE_TITLES[period.stage]}, {period.start_s:.1f} to {period.end_s:.1f} s"
            menu.addAction(title, partial(self.session.edit, sensor_checks.remove_check_period, period))

    def refresh(self) -> None:
        checks = self.session.state.get(SENSOR_CHECKS)
        self.tolerance.show_value(checks.tolerance_db)
        self._unmark.setEnabled(bool(checks.periods))
        self.compute(lambda view: sensor_checks.check_results(view.state), self._show)

    def _show(self, results: tuple[CheckResult, ...]) -> None:
        self.summary.say(
            " ".join(each.summary for each in results),
            "bad" if any(each.failed_channels for each in results) else "good",
        )
        table = check_table(results)
        self.table.show_rows(table.headings, table.rows)
