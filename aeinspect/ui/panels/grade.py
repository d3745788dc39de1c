"""The grade, the settings and limits behind it, and whether it survives plausible changes."""

from PySide6.QtWidgets import QMenu

from aeinspect.ui.dialogs.assessment import ask_assessment_settings, ask_profile
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import Text, button, column, menu_button, row
from aeinspect.ui.widgets.tables import Table
from aeinspect.workflow.assess.assessment import ASSESSMENT_TOPICS, assessment
from aeinspect.workflow.assess.sensitivity import Sensitivity, sensitivity
from aeinspect.workflow.assess.settings import GRADE_PROFILE, read_profile, set_profile, write_profile
from aeinspect.workflow.assessment_tables import sensitivity_table

_PROFILES = "Grade profiles (*.json)"


class GradePanel(Panel):
    topics = ASSESSMENT_TOPICS
    live_interval_s = 30.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.grade, self.survival = Text(kind="strong"), Text()
        self.table = Table("Trying other speeds, thresholds and cluster sizes…")
        settings = button(
            "Settings…",
            lambda: ask_assessment_settings(self, session),
            "Planned time, cluster size and what counts",
        )
        tools = row(menu_button("Grade limits", self._fill_profile_menu), settings, None)
        self.setLayout(column(tools, self.grade, self.survival, (self.table, 1), margin=3))

    def _fill_profile_menu(self, menu: QMenu) -> None:
        has_profile = self.session.state.get(GRADE_PROFILE) is not None
        menu.addAction(
            "Change the limits…" if has_profile else "Type the limits…",
            lambda: ask_profile(self, self.session),
        )
        menu.addAction("Read from a file…", self._read)
        menu.addAction("Write to a file…", self._write).setEnabled(has_profile)
        menu.addAction("Remove", lambda: self.session.edit(set_profile, None)).setEnabled(has_profile)

    def _read(self) -> None:
        if path := files.choose_file(self, "Read a grade profile", _PROFILES):
            self.session.edit(lambda project: set_profile(project, read_profile(path)))

    def _write(self) -> None:
        profile = self.session.state.get(GRADE_PROFILE)
        if profile and (
            path := files.choose_output(self, "Write the grade profile", _PROFILES, profile.name)
        ):
            self.session.write("the profile", path, lambda _: write_profile(path, profile))

    def refresh(self) -> None:
        self.survival.say("")
        self.table.show_rows((), ())
        self.compute(lambda view: assessment(view.state).grade.sentence, self.grade.say)
        self.compute(lambda view: sensitivity(view.state), self._show_sensitivity, "sensitivity")

    def _show_sensitivity(self, tried: Sensitivity) -> None:
        self.survival.say(tried.sentence, {True: "good", False: "warning", None: ""}[tried.survives])
        table = sensitivity_table(tried)
        self.table.show_rows(table.headings, table.rows)
