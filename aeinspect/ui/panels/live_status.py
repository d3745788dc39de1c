"""The live recording's state, whether to pack up, and a large button to start and end each class's window."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout, QPushButton

from aeinspect.assess.alarms import AlarmKind
from aeinspect.survey.classes import Classes
from aeinspect.ui.dialogs.assessment import ask_assessment_settings
from aeinspect.ui.dialogs.live import SPEEDS
from aeinspect.ui.dialogs.models import bring_in_model
from aeinspect.ui.live import toggle_window
from aeinspect.ui.panel import Panel
from aeinspect.ui.panels.health import HEALTH_TOPICS, watch_monitor
from aeinspect.ui.session import Session
from aeinspect.ui.widgets.build import (
    Choice,
    Text,
    button,
    column,
    empty,
    literal,
    row,
    shrinkable,
)
from aeinspect.workflow.assess.monitoring import Monitor
from aeinspect.workflow.labelling import RUNNING_WINDOWS
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.models import MODELS
from aeinspect.workflow.replay import Replay
from aeinspect.workflow.sensor_checks import Stage

_BUTTONS_A_ROW = 10
_NOT_LIVE = "Nothing is being followed."


def _glove(text: str, toggle: Callable[[], object], what: str) -> QPushButton:
    made = shrinkable(button(text, toggle, f"Press at the start of {what}, and again at the end.", "glove"))
    made.setCheckable(True)
    return made


class LivePanel(Panel):
    topics = (*HEALTH_TOPICS, MODELS)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pack_up, self.status, self.alarm = Text(), shrinkable(Text(wrap=False)), Text(kind="bad")
        self.switch = button("", self._switch, kind="primary")
        self.model = Choice({}, self._choose_model, "The model that classifies hits as they arrive")
        self.speed = Choice(SPEEDS, self._change_speed, "The replay's speed")
        self.now = button("Back to now (N)", lambda: session.show_time(None), kind="primary")
        session.time_range_changed.connect(self._show_now)
        self.check_buttons = {
            stage: _glove(
                f"Sensor check\n{stage} the test",
                partial(self._toggle_check, stage),
                "the pencil-lead breaks",
            )
            for stage in (Stage.BEFORE, Stage.AFTER)
        }
        plan = button(
            "Plan…", lambda: ask_assessment_settings(self, session), "The minutes of valid time planned"
        )
        self.class_buttons: list[QPushButton] = []
        self._classes: Classes = ()
        self._grid = QGridLayout()
        self._grid.setSpacing(5)
        tools = row(self.switch, (self.status, 1), self.now, self.speed, self.model, plan)
        buttons = row((self._grid, 9), *((each, 1) for each in self.check_buttons.values()))
        # What comes and goes is below the buttons, so that they never move under a finger.
        self.setLayout(column(tools, buttons, self.pack_up, self.alarm, None, margin=4))

    def _show_now(self) -> None:
        self.now.setVisible(self.session.live is not None and not self.session.shows_all_time)

    def _switch(self) -> None:
        self.session.live.finish() if self.session.live else self.session.live_wanted.emit()

    def _choose_model(self, identity: str | None) -> None:
        if identity is None:
            self.refresh()
            bring_in_model(self, self.session, lambda model: self._choose_model(model.identity))
        elif self.session.live:
            self.session.live.model_identity = identity

    def _change_speed(self, speed: float) -> None:
        if self.session.live and isinstance(feed := self.session.live.feed, Replay):
            feed.set_speed(speed)

    def _toggle_check(self, stage: Stage) -> None:
        if self.session.live:
            self.session.live.toggle_check(stage)

    def refresh(self) -> None:
        live, state = self.session.live, self.session.state
        self.switch.setText("Stop" if live else "Follow or replay…")
        saved = {model.identity: f"Model: {model.name}" for model in state.get(MODELS)}
        self.model.offer({"": "No model", **saved, None: "A model from another project…"})
        self._show_now()
        for stage, made in self.check_buttons.items():
            made.setEnabled(live is not None)
            made.setChecked(bool(live and live.check and live.check[0] == stage))
        self.model.setVisible(live is not None)
        self.speed.setVisible(live is not None and isinstance(live.feed, Replay))
        lines = [_NOT_LIVE]
        if live:
            self.model.show_value(live.model_identity)
            self.speed.show_value(getattr(live.feed, "speed", None))
            behind = live.unclassified
            lines = [
                live.feed.status.message,
                live.feed.status.warning,
                f"Classifying is {behind:,} hits behind." * (behind > 0),
            ]
        self.status.setText(" ".join(filter(None, lines)))
        self.status.setToolTip(self.status.text())
        self._show_buttons(state.get(CLASSES))
        watch_monitor(self, self._show_monitor)

    def _show_monitor(self, now: Monitor) -> None:
        self.pack_up.say(f"Can I pack up? {now.pack_up_line}", "good" if now.can_pack_up else "warning")
        standing = now.alarms[:2] if self.session.live else ()
        sentences = [alarm.sentence for alarm in standing]
        # Whoever stepped away must still learn of it.
        leaks_s = [when for when, alarm in self.session.alarms if alarm.kind == AlarmKind.LEAK]
        if leaks_s and not any(alarm.kind == AlarmKind.LEAK for alarm in standing):
            sentences.append(f"A leak was suspected at {leaks_s[0]:,.0f} s. See Leaks, under Floor.")
        self.alarm.say(" ".join(sentences))

    def _show_buttons(self, classes: Classes) -> None:
        if classes != self._classes:
            empty(self._grid)
            self._classes, self.class_buttons = classes, []
            for index, each in enumerate(classes):
                made = _glove("", partial(toggle_window, self.session, index), "the noise")
                made.setStyleSheet(f"QPushButton {{ border-bottom: 6px solid {QColor(each.colour).name()} }}")
                self._grid.addWidget(made, *divmod(index, _BUTTONS_A_ROW))
                self.class_buttons.append(made)
        live = self.session.live
        started_s = {each.hit_class: each.start_s for each in self.session.state.get(RUNNING_WINDOWS)}
        now_s = live.feed.now_s() if live else None
        for index, (made, each) in enumerate(zip(self.class_buttons, classes, strict=True)):
            key = f"{index + 1}  " * (index < 9)
            running = (
                ""
                if index not in started_s
                else "\nEnd"
                if now_s is None
                else f"\nEnd ({now_s - started_s[index]:.0f} s)"
            )
            made.setText(key + literal(each.name) + running)
            made.setChecked(index in started_s)
            made.setEnabled(live is not None or index in started_s)
