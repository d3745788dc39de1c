"""The running job's progress and Cancel, in the status bar."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from aeinspect.ui.background import Background, Job
from aeinspect.ui.widgets.build import Text, button, row

_STEPS = 1000


class JobBar(QWidget):
    def __init__(self, background: Background) -> None:
        super().__init__()
        self._background = background
        self._text = Text(wrap=False)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(180, 14)
        self.cancel = button("Cancel", self._cancel)
        self.cancel.setStyleSheet("padding: 0 9px")
        self.setLayout(row(self._text, self._bar, self.cancel))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show)
        background.jobs_changed.connect(self._show)
        self.hide()

    @property
    def _running(self) -> Job | None:
        return next(iter(self._background.jobs), None)

    def _cancel(self) -> None:
        if job := self._running:
            job.cancelled.set()

    def _show(self) -> None:
        job = self._running
        self.setVisible(job is not None)
        if job is None:
            self._timer.stop()
            return
        self._timer.start()
        waiting = len(self._background.jobs) - 1
        text = "Cancelling" if job.cancelled.is_set() else job.text or job.title
        self._text.setText(f"{text[:80]}…" + f" ({waiting} more waiting)" * (waiting > 0))
        self._bar.setRange(0, _STEPS if job.fraction else 0)
        self._bar.setValue(int(job.fraction * _STEPS))
