"""The report's details beside a preview of its pages."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QMenu, QScrollArea

from aeinspect.report.document import Report, build_report, read_logo, write_report
from aeinspect.survey.errors import InputError
from aeinspect.ui import settings
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.view import View
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import Choice, Text, button, column, form, menu_button, row, scrolling
from aeinspect.ui.widgets.number import on_edit
from aeinspect.workflow.assess.assessment import ASSESSMENT_TOPICS
from aeinspect.workflow.locating import stale_reason
from aeinspect.workflow.report_details import (
    REPORT_DETAILS,
    TEXT_FIELDS,
    Paper,
    change_report_details,
    tank_name,
)
from aeinspect.workflow.tank_setup import setup_problem

# These are the same from one survey to the next, so the last ones used are offered again.
_LETTERHEAD = ("company", "author", "paper", "logo")


class ReportPanel(Panel):
    topics = (*ASSESSMENT_TOPICS, REPORT_DETAILS)
    live_interval_s = 3600.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.report: Report | None = None
        self._number = 0
        self.fields = {field: QLineEdit() for field in TEXT_FIELDS}
        for field, control in self.fields.items():
            on_edit(control, partial(self._take_text, field))
        self.paper = Choice({each: str(each) for each in Paper}, lambda paper: self._change(paper=paper))
        self._logo = menu_button("", self._fill_logo_menu)
        self.page = QLabel(
            alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True, textFormat=Qt.TextFormat.PlainText
        )
        self._sheet = QScrollArea(widgetResizable=True)
        self._sheet.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._sheet.setWidget(self.page)
        self._count = Text(wrap=False)
        self.previous, self.next = (
            button("Previous", partial(self.turn, -1)),
            button("Next", partial(self.turn, 1)),
        )
        self.save = button("Save as PDF…", self._save, kind="primary")
        controls = {TEXT_FIELDS[field]: control for field, control in self.fields.items()}
        details = scrolling(
            column(form({**controls, "Paper": row(self.paper, self._logo, None)}), None, margin=3)
        )
        details.setFixedWidth(285)
        preview = column(row(self.previous, self._count, self.next, None, self.save), (self._sheet, 1))
        self.setLayout(row(details, (preview, 1), margin=4))
        if session.state.get(REPORT_DETAILS) is REPORT_DETAILS.default:
            self._use_letterhead()

    def _use_letterhead(self) -> None:
        kept = {field: value for field in _LETTERHEAD if (value := settings.recall(f"report/{field}"))}
        if "logo" in kept:
            kept["logo"] = np.frombuffer(kept["logo"].data(), np.uint8)
        if "paper" in kept:
            kept["paper"] = Paper(kept["paper"])
        if kept:
            self.session.edit(change_report_details, **kept)

    def _take_text(self, field: str) -> None:
        self._change(**{field: self.fields[field].text().strip()})

    def _change(self, **fields: Any) -> None:
        self.session.edit(change_report_details, **fields)
        for field in fields.keys() & _LETTERHEAD:
            value = fields[field]
            settings.remember(
                f"report/{field}",
                QByteArray(value.tobytes()) if isinstance(value, np.ndarray) else str(value or ""),
            )

    def _fill_logo_menu(self, menu: QMenu) -> None:
        menu.addAction("Choose a picture…", self._choose_logo)
        menu.addAction("No logo", lambda: self._change(logo=None))

    def _choose_logo(self) -> None:
        if path := files.choose_file(self, "Choose the logo", "Pictures (*.png *.jpg *.jpeg *.svg)"):
            self._change(logo=read_logo(path))

    def refresh(self) -> None:
        details, project = self.session.state.get(REPORT_DETAILS), self.session.project
        for field, control in self.fields.items():
            if not control.isModified() and control.text() != getattr(details, field):
                control.setText(getattr(details, field))
        self.fields["tank"].setPlaceholderText(tank_name(self.session.state, details))
        self.paper.show_value(details.paper)
        self._logo.setText("Add a logo" if details.logo is None else "Logo")

        def build(view: View) -> Report | str:
            if stale_reason(view.state) and not setup_problem(view.state) and len(view.state.hits):
                return "The preview waits for the events to be located."
            try:
                return build_report(project)
            except InputError as error:
                return error.cause.capitalize()

        self._count.setText("Updating…")
        self.compute(build, self._take)

    def _take(self, built: Report | str) -> None:
        self.report = None if isinstance(built, str) else built
        if isinstance(built, str):
            self.page.setText(built)
        self.turn(0)

    def turn(self, step: int) -> None:
        report = self.report
        count = len(report) if report else 0
        self._number = number = max(0, min(count - 1, self._number + step))
        self.previous.setEnabled(number > 0)
        self.next.setEnabled(number < count - 1)
        self._count.setText(f"Page {number + 1} of {count}" * (count > 0))
        if step:
            self._sheet.verticalScrollBar().setValue(0)
        if report:
            scale = (
                min(1.3, (self._sheet.viewport().width() - 8) / report.size.width())
                * self.devicePixelRatioF()
            )
            self.compute(lambda _: report.page_image(number, max(0.2, scale)), self._show_page, "page")

    def _show_page(self, image: QImage) -> None:
        if self.report:
            image.setDevicePixelRatio(self.devicePixelRatioF())
            self.page.setPixmap(QPixmap.fromImage(image))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.turn(0)

    def _save(self) -> None:
        project = self.session.project
        if path := files.choose_output(self, "Save the report", "PDF (*.pdf)", f"{project.path.stem} report"):
            self.session.write("the report", path, partial(write_report, project, path, None))
