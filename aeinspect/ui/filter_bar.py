"""The one filter for every panel and for training."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu, QWidgetAction

from aeinspect.survey.classes import UNKNOWN, UNLABELLED, Meaning, with_special
from aeinspect.ui.dialogs.bands import ask_bands
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.view import Colouring, channel_name
from aeinspect.ui.widgets.build import Choice, Item, button, check, literal, menu_button, row, swatch
from aeinspect.ui.widgets.number import Number
from aeinspect.workflow.features import BAND_FILTER
from aeinspect.workflow.filtering import FILTER, HitFilter, change_filter
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.recordings import channels

# The field of `HitFilter`: its title, its scale to what is shown, and the fields' width.
_RANGES = {
    "time_s": ("Time (s)", 1.0, 54),
    "amplitude_db": ("Amplitude (dB)", 1.0, 40),
    "peak_frequency_hz": ("Peak (kHz)", 1e-3, 40),
}
_COLOURING_TIP = "Class is the model's prediction where there is one, and otherwise the label."


class FilterBar(Panel):
    topics = (FILTER, BAND_FILTER)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.limits = {
            name: [
                Number(title, None, scale, hint, partial(self._change_range, name), width)
                for hint in ("min", "max")
            ]
            for name, (title, scale, width) in _RANGES.items()
        }
        self.confidence = Number("Confidence", None, 100, "min", self._change_confidence, 40)
        self._channels = menu_button("Channels", self._fill_channels)
        self._classes = menu_button("Classes", self._fill_classes)
        self._bands = button(
            "Bands…", lambda: ask_bands(self, session), "Band-pass and band-stop, as for an interference line"
        )
        self.clear = button("Clear", lambda: self._change(**vars(HitFilter())), "Show every hit again")
        colouring = Choice(
            {each: f"Colour: {each.lower()}" for each in Colouring}, session.colour_by, _COLOURING_TIP
        )
        ranges: list[Item] = []
        for name, (title, _, _) in _RANGES.items():
            ranges += [title, *self.limits[name]]
        menus = (self._channels, self._classes, self._bands, self.clear)
        self.setLayout(row(*ranges, "Confidence (%)", self.confidence, *menus, None, colouring, margin=4))
        self.set_seen(True)

    @property
    def _filter(self) -> HitFilter:
        return self.session.state.get(FILTER)

    def _change(self, **fields: Any) -> None:
        self.session.edit(change_filter, **fields)

    def _change_range(self, name: str) -> None:
        self._change(**{name: tuple(field.value for field in self.limits[name])})

    def _change_confidence(self) -> None:
        self._change(confidence=(self.confidence.value, None))

    def refresh(self) -> None:
        limits = self._filter
        for name, fields in self.limits.items():
            for field, value in zip(fields, getattr(limits, name), strict=True):
                field.show_value(value)
        self.confidence.show_value(limits.confidence[0])
        has_bands = self.session.state.get(BAND_FILTER) or limits.hidden_frequencies_hz
        for control, is_in_use in (
            (self._channels, limits.hidden_channels),
            (self._classes, limits.hidden_classes),
            (self._bands, has_bands),
            (self.clear, limits != HitFilter()),
        ):
            control.setProperty("in_use", bool(is_in_use))
            control.style().polish(control)
        self.clear.setEnabled(limits != HitFilter())

    def _add_ticks(self, menu: QMenu, field: str, titles: dict[int, str], colours: dict[int, str]) -> None:
        """Check boxes rather than actions, so that the menu stays open while several are changed."""

        def change(_: bool) -> None:
            self._change(**{field: tuple(value for value, box in boxes.items() if not box.isChecked())})

        hidden = getattr(self._filter, field)
        boxes = {
            value: check(literal(title), change, on=value not in hidden) for value, title in titles.items()
        }
        menu.addAction("Show all", lambda: self._change(**{field: ()}))
        menu.addSeparator()
        for value, box in boxes.items():
            box.setStyleSheet("padding: 3px 8px")
            if value in colours:
                box.setIcon(swatch(colours[value]))
            action = QWidgetAction(menu)
            action.setDefaultWidget(box)
            menu.addAction(action)

    def _fill_channels(self, menu: QMenu) -> None:
        self._add_ticks(
            menu,
            "hidden_channels",
            {n: f"Channel {channel_name(n)}" for n in channels(self.session.state)},
            {},
        )

    def _fill_classes(self, menu: QMenu) -> None:
        own = self.session.state.get(CLASSES)
        classes = {index: with_special(own)[index] for index in (*range(len(own)), UNKNOWN, UNLABELLED)}
        others = tuple(index for index, each in classes.items() if each.meaning != Meaning.FINDING)
        menu.addAction("Show findings only", lambda: self._change(hidden_classes=others))
        self._add_ticks(
            menu,
            "hidden_classes",
            {i: c.name for i, c in classes.items()},
            {i: c.colour for i, c in classes.items()},
        )
