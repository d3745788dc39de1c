"""The current hit's waveform with its spectrum, or its VMD modes. Live, the latest hit's."""

import numpy as np

from aeinspect.features.families import MODES
from aeinspect.plots.curves import Curve, CurvePlot
from aeinspect.survey.arrays import Floats
from aeinspect.survey.classes import UNLABELLED, with_special
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift, View, channel_name
from aeinspect.ui.widgets.build import Text, column, row, toggle
from aeinspect.workflow.features import BAND_FILTER, WaveformView, waveform_view
from aeinspect.workflow.labels import CLASS_TOPICS, CLASSES, confidence, labels, predicted
from aeinspect.workflow.state import WAVEFORMS, State

_UNFILTERED = "#9AA3AD"
_LATEST_AMONG = 2000


def _caption(state: State, hit: int) -> str:
    hits, classes = state.hits, with_special(state.get(CLASSES))
    parts = [f"Channel {channel_name(hits['channel'][hit])} at {hits['time_s'][hit]:.3f} s"]
    if not np.isnan(amplitude := hits["amplitude_db"][hit]):
        parts.append(f"{amplitude:.0f} dB")
    if (prediction := predicted(state)[hit]) != UNLABELLED:
        parts.append(f"{classes[prediction].name} ({confidence(state)[hit]:.0%})")
    elif (label := labels(state)[hit]) != UNLABELLED:
        parts.append(f"labelled {classes[label].name}")
    return ", ".join(parts)


def _volt_unit(volts: Floats) -> tuple[float, str]:
    peak = np.abs(volts).max(initial=0)
    return (1e6, "µV") if peak < 1e-3 else (1e3, "mV") if peak < 1 else (1.0, "V")


class WaveformPanel(Panel):
    topics = (*CLASS_TOPICS, BAND_FILTER, Shift.CURRENT_HIT, Shift.THEME)
    live_interval_s = 0.3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.signal = self.adopt(CurvePlot("Time (µs)"), "waveform")
        self.spectrum = self.adopt(CurvePlot("Frequency (kHz)"), "spectrum")
        self.modes = self.adopt(CurvePlot("Time (µs)", "Mode centre (kHz)"), "modes")
        self.modes.hide()
        self.caption = Text(kind="muted")
        self.show_modes = toggle("Modes", lambda _: self.refresh(), "Split the waveform into its VMD modes")
        self.shown_hit: int | None = None
        plots = ((plot, 1) for plot in (self.signal, self.spectrum, self.modes))
        self.setLayout(column(row((self.caption, 1), self.show_modes), *plots, margin=3))

    def refresh(self) -> None:
        project, modes = self.session.project, MODES * self.show_modes.isChecked()

        def read(view: View) -> tuple[int | None, str, WaveformView | None]:
            hit, recent = view.current_hit, view.state.hits["waveform"][-_LATEST_AMONG:]
            if hit is None and (recent >= 0).any():
                hit = len(view.state.hits) - len(recent) + int(np.flatnonzero(recent >= 0)[-1])
            if hit is None:
                return None, "", None
            prefix = "Last hit: " * (view.current_hit is None)
            return hit, prefix + _caption(view.state, hit), waveform_view(project, hit, modes)

        self.compute(read, lambda found: self._show(*found))

    def _show(self, hit: int | None, caption: str, wave: WaveformView | None) -> None:
        self.shown_hit = hit
        self.caption.setText(caption)
        self.show_modes.setEnabled(wave is not None)
        with_modes = wave is not None and len(wave.modes_v) > 0
        self.signal.setVisible(not with_modes)
        self.spectrum.setVisible(wave is not None and not with_modes)
        self.modes.setVisible(with_modes)
        if wave is None:
            has_any = bool(self.session.state.table(WAVEFORMS))
            missing = "Click a hit to see its waveform." if hit is None else "This hit has no waveform."
            self.signal.set_message(
                missing if has_any else "This survey has no waveforms, only hit parameters."
            )
            return
        self.signal.set_message("")
        times_us = wave.times_s * 1e6
        if with_modes:
            centres = (f"{centre / 1e3:.0f}" for centre in wave.mode_centres_hz)
            self.modes.show_stacked(
                [Curve(times_us, *mode) for mode in zip(wave.modes_v, centres, strict=True)]
            )
            return
        for plot, x, x_title, raw, filtered in (
            (self.signal, times_us, "Time (µs)", wave.raw_volts, wave.volts),
            (
                self.spectrum,
                wave.frequencies_hz / 1e3,
                "Frequency (kHz)",
                wave.raw_spectrum_v,
                wave.spectrum_v,
            ),
        ):
            scale, unit = _volt_unit(raw)
            plot.set_titles(x_title, unit)
            recorded = [Curve(x, raw * scale, "recorded", _UNFILTERED)] if wave.band_filter else []
            plot.show_curves([*recorded, Curve(x, filtered * scale, "filtered" * bool(recorded))])
