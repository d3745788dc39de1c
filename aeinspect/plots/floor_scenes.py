"""A survey's events and their density as scenes of the floor, the same in the window and the report."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from aeinspect.assess.density import DensityMap
from aeinspect.assess.fates import Fate
from aeinspect.assess.valid_time import WHOLE_TIMELINE, Span
from aeinspect.plots.floor_drawing import FloorScene, Grid, Ring
from aeinspect.plots.groups import class_groups
from aeinspect.plots.points import Points
from aeinspect.survey.arrays import Ints, Mask, mask_of
from aeinspect.survey.classes import DROP_BACK, LEAK, UNLABELLED, find_class
from aeinspect.survey.events import Events
from aeinspect.workflow.assess.counting import counted
from aeinspect.workflow.assess.findings import clusters
from aeinspect.workflow.assess.leaks import leaks
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.locating import event_timeline_s
from aeinspect.workflow.state import State
from aeinspect.workflow.tank_setup import required_tank

DENSITY_TITLE = "Events per m² per valid hour"
_PALE = 0.3
# More names than this would cover the map.
_CLUSTERS_NAMED = 10
_LESSER_CLUSTER = "#888D959D"
_NO_SELECTION = np.empty(0, np.int64)


def shown_events(state: State, raw: bool, within: Span = WHOLE_TIMELINE) -> Mask:
    """With noise removed, leaks stay on the map although they are not counted as corrosion."""
    counts, moments_s = counted(state), event_timeline_s(state)
    kept = counts.raw if raw else counts.events | (counts.event_fate == Fate.LEAK)
    return kept & (moments_s >= within[0]) & (moments_s <= within[1])


def leak_events(state: State, within: Span = WHOLE_TIMELINE) -> Mask:
    """Those of the leak indications, which no window or filter takes off the map."""
    moments_s = event_timeline_s(state)
    rows = np.concatenate([_NO_SELECTION, *(each.event_rows for each in leaks(state).indications)])
    return mask_of(rows, len(moments_s)) & (moments_s >= within[0]) & (moments_s <= within[1])


def finding_map(state: State, events: Events) -> FloorScene:
    """The whole survey with noise removed, and with its clusters and leak indications."""
    return event_scene(
        state, events, shown_events(state, raw=False) | leak_events(state), finding_rings(state)
    )


def finding_rings(state: State) -> list[Ring]:
    classes = state.get(CLASSES)
    leak_colour = next(each.colour for each in classes if each.key == LEAK)
    located = [leak for leak in leaks(state).indications if not math.isnan(leak.x_m)]
    return [
        *(
            Ring(each.x_m, each.y_m, each.radius_m, each.mark, dashed=each.is_remnant)
            if each.number <= _CLUSTERS_NAMED
            else Ring(each.x_m, each.y_m, each.radius_m, colour=_LESSER_CLUSTER, least_px=3)
            for each in clusters(state)
        ),
        *(Ring(each.x_m, each.y_m, each.radius_m, f"L{each.number}", leak_colour) for each in located),
    ]


def event_scene(
    state: State,
    events: Events,
    shown: Mask,
    rings: Sequence[Ring] = (),
    selected: Ints = _NO_SELECTION,
    raw: bool = False,
) -> FloorScene:
    """On the raw map noise is drawn on top, to show what it was faking. The other map has the findings."""
    classes, event_class = state.get(CLASSES), counted(state).event_class
    event_class = np.where(
        events.drip & (event_class == UNLABELLED), find_class(classes, DROP_BACK) or 0, event_class
    )
    groups = class_groups(classes, event_class, shown, noise_on_top=raw)
    layer, colours = groups.layered(selected)
    # Each layer becomes two, with events from only three sensors paler and underneath.
    layer = np.where(layer < 0, layer, 2 * layer + ~events.three_sensor)
    pairs = [(QColor(c.red(), c.green(), c.blue(), round(c.alpha() * _PALE)), c) for c in colours]
    points = Points(events.x_m, events.y_m, layer, [colour for pair in pairs for colour in pair])
    note = [("pale: three sensors only", "#558D959D")] * bool((shown & events.three_sensor).any())
    return FloorScene(required_tank(state), points, [*groups.legend, *note], rings=rings)


def highest_density(*maps: DensityMap) -> float:
    return max(float(np.fmax.reduce(np.abs(each.values), None, initial=0)) for each in maps) or 1.0


def density_grid(density: DensityMap, high: float) -> Grid:
    rows, columns = density.values.shape
    area = QRectF(*density.origin_m, columns * density.cell_m, rows * density.cell_m)
    return Grid(density.values, area, DENSITY_TITLE, 0.0, high)
