"""A field for a number that may be left empty."""

import math
import re
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from aeinspect.survey.errors import InputError
from aeinspect.survey.recording import Recording
from aeinspect.workflow.clock import from_clock_text

TIME_HINT = "seconds, or a time such as 14:05:30"


def parse_number(text: str, what: str) -> float | None:
    """None for empty text. A comma is a decimal mark, unless it could as well part thousands."""
    text = text.strip()
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        raise InputError(
            f'{what}: "{text}" is ambiguous. Type {text.replace(",", "")} or {text.replace(",", ".")}.'
        )
    try:
        value = float(text.replace(",", ".")) if text else None
    except ValueError:
        value = math.nan
    if value is not None and not math.isfinite(value):
        raise InputError(f'{what}: "{text}" is not a number.')
    return value


def required_number(text: str, what: str) -> float:
    if (number := parse_number(text, what)) is None:
        raise InputError(f"{what}: type a number.")
    return number


class Number(QLineEdit):
    """Shows an SI value times `scale`. Reading a bad entry raises InputError, which names the field."""

    def __init__(
        self,
        what: str,
        value: float | None = None,
        scale: float = 1.0,
        hint: str = "",
        on_change: Callable[[], object] | None = None,
        width: int = 0,
    ) -> None:
        super().__init__()
        self._what, self._scale = what, scale
        self.setAccessibleName(what)
        self.setPlaceholderText(hint)
        self.setMinimumWidth(44)
        if width:
            self.setFixedWidth(width)
        self._shown: tuple[str, float | None] = ("", None)
        self.show_value(value)
        if on_change:
            on_edit(self, on_change)

    def show_value(self, value: float | None) -> None:
        """Leaves alone what the user is in the middle of typing."""
        if not (self.hasFocus() and self.isModified()):
            self._shown = ("" if value is None else f"{round(value * self._scale, 6):.10g}", value)
            self.setText(self._shown[0])
            self.setCursorPosition(0)

    @property
    def value(self) -> float | None:
        # Unchanged text gives back the exact value, not its rounding.
        if self.text() == self._shown[0]:
            return self._shown[1]
        number = parse_number(self.text(), self._what)
        return None if number is None else number / self._scale

    @property
    def required(self) -> float:
        return required_number("", self._what) if (number := self.value) is None else number

    @property
    def whole(self) -> int:
        if (number := self.required) != int(number):
            raise InputError(f"{self._what}: type a whole number.")
        return int(number)


def on_edit(field: QLineEdit, on_change: Callable[[], object]) -> None:
    """Call once when the user has changed the text and left the field or pressed Enter."""

    def finished() -> None:
        if field.isModified():
            field.setModified(False)
            on_change()

    field.editingFinished.connect(finished)


def parse_channels(text: str) -> tuple[int, ...]:
    """From a list such as "1, 3, 5-8". None at all, or the word "all", gives an empty tuple."""
    text = "" if text.strip().lower() == "all" else text
    numbers: set[int] = set()
    for part in filter(None, re.split(r"[,;\s]+", re.sub(r"\s*[-–]\s*", "-", text.strip()))):
        if not re.fullmatch(r"\d{1,4}(-\d{1,4})?", part):
            raise InputError(f'Channels: "{part}" is not a channel. Type a list such as 1, 3, 5-8.')
        ends = sorted(map(int, part.split("-")))
        numbers.update(range(ends[0], ends[-1] + 1))
    return tuple(sorted(numbers))


def parse_time(text: str, what: str, recording: Recording, near_s: float) -> float:
    """Seconds on the recording's clock, from seconds or a time of day."""
    time_s = from_clock_text(recording, text, near_s) if ":" in text else parse_number(text, what)
    if time_s is None:
        raise InputError(f"{what}: type {TIME_HINT}.")
    return time_s
