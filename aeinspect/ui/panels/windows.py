"""The windows as a table, with exact times, and the field log."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit, QMenu

from aeinspect.survey.recording import Recording
from aeinspect.survey.windows import OVERLAP_RULE, Window
from aeinspect.ui import messages
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import Choice, Text, button, column, form, literal, menu_button, row, swatch
from aeinspect.ui.widgets.number import TIME_HINT, parse_channels, parse_time
from aeinspect.ui.widgets.period import PeriodFields
from aeinspect.ui.widgets.prompt import Prompt
from aeinspect.ui.widgets.tables import Cell, Table
from aeinspect.workflow import labelling
from aeinspect.workflow.clock import clock_text
from aeinspect.workflow.labels import CLASSES, WINDOWS
from aeinspect.workflow.project import Project
from aeinspect.workflow.proposals import nearest_rate_change
from aeinspect.workflow.recordings import RECORDINGS, offsets_s

_HEADINGS = ("Class", "Start (s)", "End (s)", "Clock", "Channels", "Note", "Recording")


def _snap(project: Project, windows: tuple[Window, ...]) -> None:
    def snapped(window: Window) -> Window:
        near = partial(nearest_rate_change, project.state, window.recording, within_s=window.duration_s / 2)
        return replace(window, start_s=near(window.start_s), end_s=near(window.end_s))

    labelling.change_windows(project, windows, [snapped(window) for window in windows])


class WindowsPanel(Panel):
    topics = (WINDOWS, CLASSES, Shift.CHOSEN_WINDOWS)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Table(
            "No windows yet. Choose a class above the timeline and drag over the period of that noise.",
            (1, 2, 4, 5),
        )
        self._windows: tuple[Window, ...] = ()
        self.table.chosen.connect(
            lambda: session.choose_windows(self._windows[i] for i in self.table.chosen_rows())
        )
        self.table.edited.connect(self._edit)
        self.table.delete_pressed.connect(self._remove)
        self._for_chosen = [
            menu_button("Change", self._fill_change_menu, "Class, split, merge and snap"),
            button("Remove", self._remove, "Remove the selected windows (Del)"),
        ]
        tools = row(
            button("Add…", self.ask_new, "Type a window's times"),
            *self._for_chosen,
            None,
            menu_button("Field log", self._fill_log_menu),
        )
        self.setLayout(column(tools, self.table, Text(OVERLAP_RULE, "muted"), margin=3))

    @property
    def _chosen(self) -> tuple[Window, ...]:
        return self.session.view.chosen_windows

    def _recording(self, window: Window) -> Recording:
        return self.session.state.get(RECORDINGS)[window.recording]

    def refresh(self) -> None:
        classes, self._windows = self.session.state.get(CLASSES), self.session.state.get(WINDOWS)
        rows = [
            (
                Cell(classes[window.hit_class].name, classes[window.hit_class].colour),
                f"{window.start_s:.3f}",
                f"{window.end_s:.3f}",
                clock_text(self._recording(window), window.start_s),
                ", ".join(map(str, window.channels)) or "all",
                window.note,
                self._recording(window).shown_name,
            )
            for window in self._windows
        ]
        self.table.show_rows(
            _HEADINGS if len(self.session.state.get(RECORDINGS)) > 1 else _HEADINGS[:-1], rows
        )
        self.table.mark_rows([index for index, window in enumerate(self._windows) if window in self._chosen])
        for tool in self._for_chosen:
            tool.setEnabled(bool(self._chosen))

    def _edit(self, index: int, position: int, text: str) -> None:
        window = self._windows[index]
        if position == 1:
            changed = replace(
                window, start_s=parse_time(text, "Start", self._recording(window), window.start_s)
            )
        elif position == 2:
            changed = replace(window, end_s=parse_time(text, "End", self._recording(window), window.end_s))
        elif position == 4:
            changed = replace(window, channels=parse_channels(text))
        else:
            changed = replace(window, note=text)
        self.session.edit(labelling.change_windows, [window], [changed])

    def _remove(self) -> None:
        if self._chosen:
            self.session.edit(labelling.remove_windows, self._chosen)

    def _fill_change_menu(self, menu: QMenu) -> None:
        edit, chosen = self.session.edit, self._chosen
        for index, each in enumerate(self.session.state.get(CLASSES)):
            changed = [replace(window, hit_class=index) for window in chosen]
            menu.addAction(
                swatch(each.colour),
                literal(each.name),
                partial(edit, labelling.change_windows, chosen, changed),
            )
        menu.addSeparator()
        menu.addAction("Split…", self._ask_split).setEnabled(len(chosen) == 1)
        menu.addAction("Merge", lambda: edit(labelling.merge_windows, chosen)).setEnabled(len(chosen) > 1)
        menu.addAction("Snap the edges to changes in rate", lambda: edit(_snap, chosen))

    def _ask_split(self) -> None:
        window = self._chosen[0]
        clicked_s = self.session.cursor_s - offsets_s(self.session.state)[window.recording]
        at_s = (
            clicked_s if window.start_s < clicked_s < window.end_s else window.start_s + window.duration_s / 2
        )
        at = QLineEdit(f"{at_s:.3f}", placeholderText=TIME_HINT)

        def split() -> None:
            self.session.edit(
                labelling.split_window,
                window,
                parse_time(at.text(), "Split at", self._recording(window), at_s),
            )

        Prompt(self, "Split the window", "Split", split, form({"Split at (s)": at}))

    def ask_new(self) -> Prompt:
        times = PeriodFields(self.session)
        hit_class = Choice({index: each.name for index, each in enumerate(self.session.state.get(CLASSES))})
        hit_class.show_value(self.session.drawing_class)
        channels, note = QLineEdit(placeholderText="all, or a list such as 1, 3, 5-8"), QLineEdit()

        def add() -> None:
            window = Window(*times.period(), hit_class.value, parse_channels(channels.text()), note.text())
            self.session.edit(labelling.add_windows, [window])

        return Prompt(
            self,
            "Add a window",
            "Add",
            add,
            form({"Class": hit_class, **times.fields, "Channels": channels, "Note": note}),
        )

    def _fill_log_menu(self, menu: QMenu) -> None:
        menu.addAction("Import windows from a table…", self._import_log)
        menu.addAction("Export in seconds…", lambda: self._export_log(False)).setEnabled(bool(self._windows))
        menu.addAction("Export in clock times…", lambda: self._export_log(True)).setEnabled(
            bool(self._windows)
        )

    def _import_log(self) -> None:
        from aeinspect.workflow.field_log import import_field_log

        if path := files.choose_file(self, "Import a field log", files.TABLES):
            self.session.background.job(
                "Reading the field log",
                lambda _: import_field_log(self.session.project, path),
                lambda result: messages.tell(self, "Field log", "\n".join(result.sentences)),
            )

    def _export_log(self, clock_times: bool) -> None:
        from aeinspect.workflow.field_log import export_field_log

        if path := files.choose_output(self, "Export the field log", files.TABLE_OUTPUT, "field log"):
            self.session.write(
                "the field log",
                path,
                lambda _: export_field_log(self.session.project.state, path, clock_times),
            )
