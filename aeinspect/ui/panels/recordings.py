"""The project's recordings, with their settings, sources and what was assumed of them."""

import numpy as np
from PySide6.QtWidgets import QTextBrowser

from aeinspect.survey.wording import minutes_text
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.widgets.build import column
from aeinspect.ui.widgets.tables import Table
from aeinspect.workflow.overview import recording_details
from aeinspect.workflow.recordings import RECORDINGS


class RecordingsPanel(Panel):
    topics = (RECORDINGS,)
    live_interval_s = 5.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Table("No recordings yet. Drop some here, or use the File menu.")
        self.table.chosen.connect(self._show_details)
        self._details = QTextBrowser()
        self.setLayout(column((self.table, 2), (self._details, 3), margin=3))

    def refresh(self) -> None:
        recordings = self.session.state.get(RECORDINGS)

        def show(counts: np.ndarray) -> None:
            rows = [
                (each.shown_name, f"{count:,}", minutes_text(each.end_s - each.start_s), each.format)
                for each, count in zip(recordings, counts, strict=True)
            ]
            self.table.show_rows(("Recording", "Hits", "Length", "Format"), rows)
            if rows and not self.table.chosen_rows():
                self.table.mark_rows([0])
            self._show_details()

        self.compute(lambda view: np.bincount(view.state.hits["recording"], minlength=len(recordings)), show)

    def _show_details(self) -> None:
        recordings = self.session.state.get(RECORDINGS)
        details = [recording_details(recordings[index]) for index in self.table.chosen_rows()[:1]]
        text = "\n".join(f"{name}: {value}" for each in details for name, value in each)
        if text != self._details.toPlainText():
            self._details.setPlainText(text)
