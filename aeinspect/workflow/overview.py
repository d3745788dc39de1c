"""What a project holds, in words and numbers."""

from typing import Any

import numpy as np

from aeinspect.survey.arrays import Ints
from aeinspect.survey.classes import UNKNOWN, UNLABELLED, with_special
from aeinspect.survey.hits import NO_CHANNEL
from aeinspect.survey.recording import Acquisition, Recording
from aeinspect.survey.wording import minutes_text
from aeinspect.workflow.labels import CLASSES, WINDOWS, labels, predicted
from aeinspect.workflow.locating import current_events
from aeinspect.workflow.models import MODELS
from aeinspect.workflow.recordings import RECORDINGS, channels, is_simulated
from aeinspect.workflow.state import State

_MOST_LISTED = 12
# Field: its name, its scale to the unit, and the unit.
_SETTINGS = {
    "sample_rate_hz": ("sample rate", 1e-3, " kHz"),
    "samples": ("waveform", 1, " samples"),
    "pretrigger_s": ("pre-trigger", 1e6, " µs"),
    "threshold_db": ("threshold", 1, " dB"),
    "preamp_gain_db": ("preamplifier", 1, " dB"),
    "pdt_s": ("PDT", 1e6, " µs"),
    "hdt_s": ("HDT", 1e6, " µs"),
    "hlt_s": ("HLT", 1e6, " µs"),
}


def settings_text(acquisition: Acquisition) -> str:
    known = [
        (name, getattr(acquisition, field), scale, unit) for field, (name, scale, unit) in _SETTINGS.items()
    ]
    parts = [
        f"{name} {round(value * scale, 1):,.10g}{unit}"
        for name, value, scale, unit in known
        if value is not None
    ]
    if band_hz := acquisition.band_hz:
        parts.append(f"band {band_hz[0] / 1e3:g} to {band_hz[1] / 1e3:g} kHz")
    return ", ".join(parts)


def _some(lines: list[tuple[str, str]]) -> list[tuple[str, str]]:
    more = len(lines) - _MOST_LISTED
    return lines if more <= 0 else [*lines[:_MOST_LISTED], (lines[0][0], f"and {more:,} more")]


def recording_details(recording: Recording, with_markers: bool = True) -> list[tuple[str, str]]:
    """Names and values, leaving out what is not known."""
    markers = [("Marker", f"{each.kind} at {each.time_s:.1f} s {each.text}") for each in recording.markers]
    details = [
        ("Format", recording.format),
        ("Instrument", recording.instrument),
        ("Title", recording.title),
        ("Started", f"{recording.started:%Y-%m-%d %H:%M:%S}" if recording.started else ""),
        ("Length", minutes_text(recording.end_s - recording.start_s)),
        ("Settings", settings_text(recording.acquisition)),
        *(("Assumed", sentence) for sentence in recording.assumptions),
        *_some(
            [
                ("Source", f"{each.name}, SHA-256 {each.sha256 or 'not yet taken'}")
                for each in recording.sources
            ]
        ),
        *_some(markers * with_markers),
    ]
    return [(name, value) for name, value in details if value]


def _hits_by_class(state: State, hit_class: Ints) -> dict[str, int]:
    classes, counts = with_special(state.get(CLASSES)), np.bincount(hit_class - UNKNOWN)
    return {
        classes[index].name: int(count)
        for index, count in enumerate(counts, UNKNOWN)
        if count and index != UNLABELLED
    }


def overview(state: State) -> dict[str, Any]:
    hits, events = state.hits, current_events(state)
    counts = np.bincount(hits["recording"], minlength=len(state.get(RECORDINGS)))
    return {
        "hits": len(hits),
        "waveforms": int(np.count_nonzero(hits["waveform"] >= 0)),
        "channels": [channel for channel in channels(state) if channel != NO_CHANNEL],
        "labels": _hits_by_class(state, labels(state)),
        "models": [model.name for model in state.get(MODELS)],
        "predicted": _hits_by_class(state, predicted(state)),
        "windows": len(state.get(WINDOWS)),
        "events": None if events is None else len(events),
        "simulated": is_simulated(state),
        "recordings": [
            {
                "name": recording.shown_name,
                "hits": int(count),
                "start_s": recording.start_s,
                "end_s": recording.end_s,
                "details": [f"{name}: {value}" for name, value in recording_details(recording)],
            }
            for recording, count in zip(state.get(RECORDINGS), counts, strict=True)
        ],
    }
