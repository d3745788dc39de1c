"""What instruments record besides hits: levels on a timer, parametric inputs and self-test records."""

from dataclasses import dataclass

import numpy as np

from aeinspect.survey.arrays import Floats
from aeinspect.survey.hits import quantity
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import offsets_s
from aeinspect.workflow.transaction import series_table

SeriesKey = tuple[str, str]


@dataclass(frozen=True)
class SeriesTrace:
    """On the timeline and in the unit shown. Channel 0 stands for none."""

    channel: int
    timeline_s: Floats
    values: Floats


def series_titles(project: Project) -> dict[SeriesKey, str]:
    """By the series and column, across all recordings."""
    return {
        (name, column): f"{name.replace('_', '-').capitalize()}: {quantity(column).heading}"
        for recording in project.table_names("series")
        for name in project.table_names(f"series/{recording}")
        for column in project.read_table(series_table(int(recording), name), slice(0))
        if column not in ("time_s", "channel")
    }


def series_traces(project: Project, key: SeriesKey) -> list[SeriesTrace]:
    name, column = key
    parts = []
    for recording, offset_s in enumerate(offsets_s(project.state)):
        table = project.read_table(series_table(recording, name), columns=("time_s", "channel", column))
        if column in table:
            channel = table.get("channel", np.zeros(len(table[column]), np.int16))
            parts.append((channel, table["time_s"] + offset_s, table[column] * quantity(column).scale))
    if not parts:
        return []
    channel, time_s, values = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((time_s, channel))
    by_channel = np.split(order, np.flatnonzero(np.diff(channel[order])) + 1)
    return [
        SeriesTrace(int(channel[rows[0]]), time_s[rows], values[rows]) for rows in by_channel if len(rows)
    ]
