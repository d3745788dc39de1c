"""Hits, features, events and clusters as tables, and waveforms as files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from aeinspect.assess.fates import FATE_TITLES, Fate
from aeinspect.features.families import all_domains, names_of
from aeinspect.survey.arrays import Array, Ints
from aeinspect.survey.classes import UNLABELLED, with_special
from aeinspect.survey.errors import InputError
from aeinspect.survey.events import NO_EVENT, ORIGIN_NAMES, Events
from aeinspect.survey.hits import NO_CHANNEL, QUANTITIES
from aeinspect.survey.output import require_suffix
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.workflow.assess.counting import counted
from aeinspect.workflow.assess.findings import cluster_of_events, clusters
from aeinspect.workflow.features import features
from aeinspect.workflow.labels import CLASSES, confidence, labels, predicted
from aeinspect.workflow.locating import ensure_located, event_of_hits, stale_reason
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS, is_simulated, time_order
from aeinspect.workflow.state import State

Columns = dict[str, Any]


def _class_names(state: State, hit_class: Ints) -> Array:
    names = np.array([each.name for each in with_special(state.get(CLASSES))], object)
    names[UNLABELLED] = None
    return names[hit_class]


def _recording_names(state: State, recording: Ints) -> Array:
    return np.array([each.shown_name for each in state.get(RECORDINGS)], object)[recording]


def _identities(state: State, rows: Ints) -> Columns:
    return {
        "time_s": state.hits["time_s"][rows],
        "channel": np.ma.masked_equal(state.hits["channel"][rows], NO_CHANNEL),
    }


def _hits(project: Project, progress: Progress) -> Columns:
    ensure_located(project, progress)
    state = project.state
    rows, hits = time_order(state), state.hits
    measured = dict.fromkeys(
        ["amplitude_db", *(name for name in (*QUANTITIES, *hits.columns) if name in hits)]
    )
    return {
        **_identities(state, rows),
        **{name: hits[name][rows] for name in measured if hits[name].dtype == np.float32},
        "label": _class_names(state, labels(state)[rows]),
        "predicted": _class_names(state, predicted(state)[rows]),
        "confidence": confidence(state)[rows],
        "event": np.ma.masked_equal(event_of_hits(state)[rows], NO_EVENT) + 1,
        "recording": _recording_names(state, hits["recording"][rows]),
    }


def _features(project: Project, progress: Progress) -> Columns:
    state, families = project.state, all_domains()
    rows = time_order(state)[state.hits["waveform"][time_order(state)] >= 0]
    values = features(project, rows, families, progress=progress)
    return {
        **_identities(state, rows),
        **dict(zip(names_of(families), values.T, strict=True)),
        "label": _class_names(state, labels(state)[rows]),
        "recording": _recording_names(state, state.hits["recording"][rows]),
    }


def _located(project: Project, progress: Progress) -> Events:
    events = ensure_located(project, progress)
    if events is None:
        raise InputError(stale_reason(project.state), project.path)
    return events


def _events(project: Project, progress: Progress) -> Columns:
    events, state = _located(project, progress), project.state
    counts, fate_titles = counted(state), np.array([FATE_TITLES.get(fate, "") for fate in Fate], object)
    is_classified = predicted(state)[events.first_hit] != UNLABELLED
    return {
        "event": np.arange(1, len(events) + 1),
        **{name: getattr(events, name) for name in ("time_s", "x_m", "y_m", "uncertainty_m", "sensors")},
        "predicted": _class_names(state, np.where(is_classified, counts.event_class, UNLABELLED)),
        "confidence": np.where(is_classified, counts.event_confidence, np.nan).astype(np.float32),
        "origin": np.array([name or None for name in ORIGIN_NAMES], object)[events.origin],
        "residual_s": events.residual_s,
        "counted": counts.events.astype(np.int8),
        "removed_by": np.where(counts.events, None, fate_titles[counts.event_fate]),  # type: ignore[call-overload]
        "cluster": np.ma.masked_equal(cluster_of_events(state), 0),
        "recording": _recording_names(state, events.recording),
    }


def _clusters(project: Project, progress: Progress) -> Columns:
    _located(project, progress)
    found = clusters(project.state)
    measures = (
        "x_m",
        "y_m",
        "events",
        "events_per_hour",
        "radius_m",
        "energy_j",
        "three_sensor_events",
        "grade",
    )
    return {
        "cluster": [each.number for each in found],
        **{name: [getattr(each, name) for each in found] for name in measures},
        "may_be_noise": [int(each.is_remnant) for each in found],
        "classes": [each.mix_text for each in found],
        "data": ["simulated" if is_simulated(project.state) else "recorded"] * len(found),
    }


TABLES: dict[str, Callable[[Project, Progress], Columns]] = {
    "hits": _hits,
    "features": _features,
    "events": _events,
    "clusters": _clusters,
}


def export_table(project: Project, table: str, path: Path, progress: Progress = SILENT) -> int:
    """Write every row, whatever the filter hides, and return how many there are."""
    from aeinspect.workflow.table_export import write_tables

    refuse_source(project.state, path)
    require_suffix(path, ".csv", ".xlsx")
    columns = TABLES[table](project, progress.part(0, 0.5))
    write_tables(path, {table: columns}, progress.part(0.5, 1))
    return len(next(iter(columns.values())))


def refuse_source(state: State, path: Path) -> None:
    """A recording is never written to, not even when it is a table that an export is named after."""
    sources = {(source.name, source.size) for each in state.get(RECORDINGS) for source in each.sources}
    if path.is_file() and (path.name, path.stat().st_size) in sources:
        raise InputError("this is one of the project's recordings. Choose another name.", path)
