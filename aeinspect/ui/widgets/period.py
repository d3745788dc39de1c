"""Fields for a period of one recording, in seconds or times of day."""

from PySide6.QtWidgets import QLineEdit, QWidget

from aeinspect.survey.errors import InputError
from aeinspect.ui.session import Session
from aeinspect.ui.widgets.build import Choice
from aeinspect.ui.widgets.number import TIME_HINT, parse_time
from aeinspect.workflow.recordings import RECORDINGS, offsets_s, recording_at


class PeriodFields:
    def __init__(self, session: Session, timeline_s: tuple[float, float] | None = None) -> None:
        self._recordings = session.state.get(RECORDINGS)
        if not self._recordings:
            raise InputError("Add a recording first, from the File menu.")
        self.recording = Choice({index: each.shown_name for index, each in enumerate(self._recordings)})
        self.start, self.end = (QLineEdit(placeholderText=TIME_HINT) for _ in range(2))
        self.fields: dict[str, QWidget] = {"Recording": self.recording, "Start": self.start, "End": self.end}
        if timeline_s:
            index = recording_at(session.state, sum(timeline_s) / 2)
            self.recording.show_value(index)
            for field, time_s in zip((self.start, self.end), timeline_s, strict=True):
                field.setText(f"{time_s - offsets_s(session.state)[index]:.1f}")

    def period(self) -> tuple[int, float, float]:
        """The recording's index, and the start and end on its clock."""
        chosen = self._recordings[self.recording.value]
        start_s = parse_time(self.start.text(), "Start", chosen, (chosen.start_s + chosen.end_s) / 2)
        end_s = parse_time(self.end.text(), "End", chosen, start_s)
        if end_s <= start_s:
            raise InputError("The end must come after the start.")
        return self.recording.value, start_s, end_s
