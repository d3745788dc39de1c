"""The one filter for all panels and for training. It hides hits and changes none."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from aeinspect.survey.arrays import Array, Mask
from aeinspect.survey.classes import with_special
from aeinspect.survey.errors import InputError
from aeinspect.workflow.labels import CLASS_TOPICS, CLASSES, best_class, confidence
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS, timeline_s
from aeinspect.workflow.state import HITS, Slot, State, derived

Limits = tuple[float | None, float | None]
OPEN: Limits = (None, None)


@dataclass(frozen=True)
class HitFilter:
    """Limits include their ends, and a hit whose value is not known passes. Time is on the timeline."""

    time_s: Limits = OPEN
    hidden_channels: tuple[int, ...] = ()
    amplitude_db: Limits = OPEN
    peak_frequency_hz: Limits = OPEN
    hidden_frequencies_hz: tuple[tuple[float, float], ...] = ()
    hidden_classes: tuple[int, ...] = ()
    confidence: Limits = OPEN

    def describe(self) -> str:
        """The limits that bear on what is counted, which those of class and confidence do not."""

        def limited(name: str, limits: Limits, unit: str, scale: float = 1.0) -> str:
            ends = [
                f"{word} {end * scale:g}"
                for word, end in zip(("from", "up to"), limits, strict=True)
                if end is not None
            ]
            return " ".join([name, *ends, unit]) if ends else ""

        parts = (
            limited("time", self.time_s, "s"),
            limited("amplitude", self.amplitude_db, "dB"),
            limited("peak frequency", self.peak_frequency_hz, "kHz", 1e-3),
            *(limited("no peak frequency", band, "kHz", 1e-3) for band in self.hidden_frequencies_hz),
            *(f"not channel {channel}" for channel in self.hidden_channels),
        )
        return ", ".join(filter(None, parts))


FILTER: Slot[HitFilter] = Slot("filter", HitFilter, HitFilter())
FILTER_TOPICS = (*CLASS_TOPICS, FILTER)


def change_filter(project: Project, /, **limits: Any) -> None:
    """Set some fields of `HitFilter` and keep the others."""
    with project.lock:
        set_filter(project, replace(project.state.get(FILTER), **limits))


def set_filter(project: Project, hit_filter: HitFilter) -> None:
    limited = {
        "time": hit_filter.time_s,
        "amplitude": hit_filter.amplitude_db,
        "peak frequency": hit_filter.peak_frequency_hz,
        "confidence": hit_filter.confidence,
    }
    for name, (low, high) in limited.items():
        if low is not None and high is not None and low > high:
            raise InputError(f"The filter's lowest {name} is above its highest.")
    project.adjust(
        f"Filter hits: {hit_filter.describe() or 'no limits of measurement'}", {FILTER: hit_filter}
    )


def _outside(values: Array, limits: Limits) -> Mask:
    low, high = limits
    return (values < (-np.inf if low is None else low)) | (values > (np.inf if high is None else high))


@derived(HITS, RECORDINGS, FILTER)
def removed_by_measurement(state: State) -> dict[str, Mask]:
    """The hits that each limit in use hides, leaving aside class and confidence."""
    hits, limits = state.hits, state.get(FILTER)
    removed = {}
    if limits.time_s != OPEN:
        removed["time"] = _outside(timeline_s(state), limits.time_s)
    if limits.hidden_channels:
        removed["channel"] = np.isin(hits["channel"], limits.hidden_channels)
    if limits.amplitude_db != OPEN:
        removed["amplitude"] = _outside(hits["amplitude_db"], limits.amplitude_db)
    if limits.peak_frequency_hz != OPEN or limits.hidden_frequencies_hz:
        frequency = hits["peak_frequency_hz"]
        removed["peak frequency"] = _outside(frequency, limits.peak_frequency_hz)
        for low, high in limits.hidden_frequencies_hz:
            removed["peak frequency"] |= (frequency >= low) & (frequency <= high)
    return removed


@derived(*FILTER_TOPICS)
def visible(state: State) -> Mask:
    limits = state.get(FILTER)
    hidden = np.zeros(len(state.hits), bool)
    for removed in removed_by_measurement(state).values():
        hidden |= removed
    if limits.hidden_classes:
        count = len(with_special(state.get(CLASSES)))
        by_class = np.isin(np.r_[: count - 2, -2, -1], limits.hidden_classes)
        hidden |= by_class[best_class(state)]
    if limits.confidence != OPEN:
        hidden |= _outside(confidence(state), limits.confidence)
    return ~hidden
