"""The verdict, the findings and what is still missing."""

from functools import partial

from PySide6.QtWidgets import QWidget

from aeinspect.assess.verdict import Validity
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.widgets.build import Text, button, column, empty, holding, row, scrolling
from aeinspect.workflow.assess.assessment import ASSESSMENT_TOPICS
from aeinspect.workflow.assess.summary import Summary, summary

_KINDS = {Validity.VALID: "good", Validity.QUALIFIED: "warning", Validity.NOT_VALID: "bad"}


class SummaryPanel(Panel):
    topics = ASSESSMENT_TOPICS
    live_interval_s = 10.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.headline, self._sections = Text("Assessing the survey…"), column()
        self.headline.setStyleSheet("font-size: 13pt; font-weight: bold")
        issue = button("Issue the report…", lambda: session.panel_wanted.emit("Report"), kind="primary")
        self.setLayout(
            column(self.headline, (scrolling(column(self._sections, None)), 1), row(None, issue), margin=8)
        )

    def refresh(self) -> None:
        self.compute(lambda view: summary(view.state), self._show)

    def _show(self, said: Summary) -> None:
        self.headline.say(said.headline, _KINDS[said.concern])
        empty(self._sections)
        missing = [
            holding(
                row(
                    (Text(f"•  {each.sentence}"), 1),
                    button(f"Go to {each.panel}", partial(self.session.panel_wanted.emit, each.panel)),
                )
            )
            for each in said.missing
        ]
        sections: dict[str, list[QWidget]] = {
            "Findings": [Text(f"•  {sentence}") for sentence in said.findings],
            "The test itself": [Text(f"•  {sentence}") for sentence in said.reasons],
            "Overruled": [Text(f"•  {sentence}") for sentence in said.overrulings],
            "Still missing": missing,
        }
        for title, parts in sections.items():
            for widget in [Text(title, "heading"), *parts] if parts else ():
                self._sections.addWidget(widget)
