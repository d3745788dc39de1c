"""Band-pass and band-stop for waveforms, and hiding the hits whose peak lies in a band."""

from PySide6.QtWidgets import QWidget

from aeinspect.features.bands import Band, BandFilter
from aeinspect.survey.errors import InputError
from aeinspect.ui.session import Session
from aeinspect.ui.widgets.build import Text, form, row
from aeinspect.ui.widgets.number import Number
from aeinspect.ui.widgets.prompt import Prompt
from aeinspect.workflow.features import BAND_FILTER, set_band_filter
from aeinspect.workflow.filtering import FILTER, change_filter

_ROWS = 2


class _BandFields:
    def __init__(self, what: str, band: Band | None) -> None:
        self._what = what
        self.ends = [Number(what, end, 1e-3) for end in band or (None, None)]
        self.row = row(self.ends[0], "to", self.ends[1], "kHz")

    def band(self) -> Band | None:
        low, high = (end.value for end in self.ends)
        if low is None and high is None:
            return None
        if low is None or high is None or low >= high:
            raise InputError(f"{self._what}: give a lower and a higher frequency, or leave both empty.")
        return low, high


def _several(what: str, bands: tuple[Band, ...]) -> dict[str, _BandFields]:
    padded = [*bands, *[None] * max(0, _ROWS - len(bands))]
    return {
        f"{what} {number}": _BandFields(f"{what} {number}", band) for number, band in enumerate(padded, 1)
    }


def ask_bands(parent: QWidget, session: Session) -> Prompt:
    bands, hidden_hz = session.state.get(BAND_FILTER), session.state.get(FILTER).hidden_frequencies_hz
    passed = _BandFields("Band-pass", bands.pass_hz)
    stops, hidden = _several("Band-stop", bands.stops_hz), _several("Hide", hidden_hz)

    def apply() -> None:
        stopped, hiding = (
            tuple(filter(None, (each.band() for each in rows.values()))) for rows in (stops, hidden)
        )
        wanted = BandFilter(passed.band(), stopped)
        wanted.check()
        if wanted != bands:
            session.edit(set_band_filter, wanted)
        if hiding != hidden_hz:
            session.edit(change_filter, hidden_frequencies_hz=hiding)

    return Prompt(
        parent,
        "Frequency bands",
        "Apply",
        apply,
        Text("Filter the waveforms", "strong"),
        Text(
            "For the plots and for models trained from now on. The stored waveforms do not change.", "muted"
        ),
        form({"Band-pass": passed.row, **{name: each.row for name, each in stops.items()}}),
        Text("Hide hits by their recorded peak frequency", "strong"),
        Text("For hits that are only interference. The ledger shows what this removes.", "muted"),
        form({name: each.row for name, each in hidden.items()}),
    )
