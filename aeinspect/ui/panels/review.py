"""Stepping through leak indications, clusters and doubtful events, accepting or overruling each."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QLineEdit

from aeinspect.survey.arrays import Ints
from aeinspect.ui import settings
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.widgets.build import Text, button, column, row
from aeinspect.ui.widgets.number import on_edit
from aeinspect.ui.widgets.tables import Table
from aeinspect.workflow.assess.assessment import ASSESSMENT_TOPICS
from aeinspect.workflow.assess.decisions import Subject
from aeinspect.workflow.assess.review import ReviewItem, accept, overrule, reopen, review_queue

_KEYS = "Up and Down step. A accepts. To overrule, press O, type why and press Enter. R reopens."
_READ_ONLY_KEYS = (
    "Up and Down step. The project is read-only: to decide, use File ▸ Save a copy and open that."
)


class ReviewPanel(Panel):
    topics = ASSESSMENT_TOPICS
    live_interval_s = 10.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.queue: tuple[ReviewItem, ...] = ()
        self._stepping_on = False
        # What the panel selected by itself, which would leave every other plot faded.
        self._unasked: Ints | None = None
        self.table = Table("Nothing to review: there are no leak indications, clusters or doubtful events.")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.chosen.connect(self._look)
        self._description, self.note = Text(), QLineEdit(placeholderText="Note, which the report quotes")
        self.note.returnPressed.connect(self._confirm_note)
        self._is_overruling = False
        self.name = QLineEdit(session.project.user)
        self.name.setMaximumWidth(150)
        on_edit(self.name, self._sign)
        actions: dict[str, Callable[[], None]] = {
            "Accept": self.accept,
            "Overrule": self.overrule,
            "Reopen": self.reopen,
        }
        self.buttons = {text: button(text, act) for text, act in actions.items()}
        for text, act in () if session.project.read_only_reason else actions.items():
            QShortcut(QKeySequence(text[0]), self, act, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
        keys = _READ_ONLY_KEYS if session.project.read_only_reason else _KEYS
        self.setLayout(
            column(
                row((Text(keys, "muted"), 1), "Your name", self.name),
                (self.table, 1),
                self._description,
                row(self.note, *self.buttons.values()),
                margin=6,
            )
        )

    def _sign(self) -> None:
        self.session.project.user = self.name.text().strip() or self.session.project.user
        settings.remember("user", self.session.project.user)

    def set_seen(self, is_seen: bool) -> None:
        super().set_seen(is_seen)
        if is_seen:
            self.table.setFocus()
        elif self.session.view.selection is self._unasked:
            self.session.select(())

    @property
    def item(self) -> ReviewItem | None:
        return next((self.queue[index] for index in self.table.chosen_rows()), None)

    def refresh(self) -> None:
        self.compute(lambda view: review_queue(view.state), self._show)

    def _show(self, queue: tuple[ReviewItem, ...]) -> None:
        place, was_unasked = max(0, self.table.currentIndex().row()), self._unasked is not None
        # What was overruled stays among its kind, where it can be found and reopened.
        queue = tuple(
            sorted(
                queue,
                key=lambda each: (
                    each.subject != Subject.LEAK,
                    each.subject != Subject.CLUSTER,
                    not each.title.startswith("Overruled"),
                ),
            )
        )
        was_empty, self.queue = not self.queue, queue
        rows = [
            (
                each.title,
                f"{each.decision.ruling} ({each.decision.who})" if each.decision else "waiting",
                each.description,
            )
            for each in queue
        ]
        self.table.show_rows(("Item", "Decision", "Description"), rows)
        if self._stepping_on or was_empty:
            waiting = [index for index, each in enumerate(queue) if each.decision is None]
            place = min(waiting, key=lambda index: (index < place, index), default=place)
        self._stepping_on = False
        self.table.mark_rows([min(place, len(queue) - 1)] if queue else [])
        self._look()
        if self.item and (was_empty or was_unasked):
            self._unasked = self.session.view.selection

    def _look(self) -> None:
        item, self._is_overruling, self._unasked = self.item, False, None
        for text, control in self.buttons.items():
            control.setEnabled(
                item is not None
                and not (self._stepping_on or self.session.project.read_only_reason)
                and (text != "Reopen" or item.decision is not None)
            )
        self._description.say(f"{item.description} Overruling means: {item.overruling_means}" if item else "")
        if item:
            self.note.setText(item.decision.note if item.decision else "")
            self.session.select(item.hit_rows)

    def _decide(self, decide: Callable[..., None]) -> None:
        # Until the queue is redrawn, a second key press would decide the same item again.
        if (item := self.item) and not self._stepping_on:
            self._stepping_on = True
            self.session.edit(decide, item, self.note.text())
            self.session.said.emit("")
            self.table.setFocus()

    def accept(self) -> None:
        self._decide(accept)

    def overrule(self) -> None:
        if self.note.text().strip():
            self._decide(overrule)
        else:
            self._is_overruling = True
            self.note.setFocus()
            self.session.said.emit("Type the reason for overruling, then press Enter.")

    def _confirm_note(self) -> None:
        if self._is_overruling:
            self.overrule()
        else:
            self.table.setFocus()
            self.session.said.emit("Press A to accept with this note, or O to overrule with it.")

    def reopen(self) -> None:
        if item := self.item:
            self.session.edit(reopen, item)
