"""Where the counted activity is: clusters, the busiest circle and density."""

import math
from dataclasses import dataclass

import numpy as np

from aeinspect.assess.clusters import Concentration, find_clusters
from aeinspect.assess.density import Circle, DensityMap, Grid, busiest_circle, density_map, settled_circle
from aeinspect.assess.valid_time import WHOLE_TIMELINE, Span, per_hour
from aeinspect.survey.arrays import Array, Ints
from aeinspect.survey.classes import UNKNOWN, with_special
from aeinspect.survey.wording import count_of, place_text, rate_text, share_text
from aeinspect.workflow.assess.counting import COUNT_TOPICS, counted, energy_by, event_count
from aeinspect.workflow.assess.remnants import Remnant, Remnants
from aeinspect.workflow.assess.settings import ASSESS_SETTINGS, GRADE_PROFILE
from aeinspect.workflow.assess.timing import valid_time
from aeinspect.workflow.classifying import CLASSIFICATION
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.locating import EVENT_TOPICS, current_events, event_of_hits, event_timeline_s
from aeinspect.workflow.models import MODELS
from aeinspect.workflow.state import State, derived
from aeinspect.workflow.tank_setup import required_tank

FINDING_TOPICS = (*COUNT_TOPICS, GRADE_PROFILE, CLASSIFICATION, MODELS)
_AT_SENSOR_SHARE = 0.01


@dataclass(frozen=True)
class Cluster:
    """`radius_m` holds nine in ten of its events. `mix_text` has its classes, the commonest first.

    `energy_j` is that of its hits, NaN if they have none. `grade` is empty without limits for located events.
    A remnant may be left over from a noise that was removed there. It is counted and graded all the same.
    """

    number: int
    x_m: float
    y_m: float
    radius_m: float
    events: int
    events_per_hour: float
    energy_j: float
    mix_text: str
    three_sensor_events: int
    grade: str
    event_rows: Ints
    is_remnant: bool
    is_unrecognised: bool
    sentence: str

    @property
    def mark(self) -> str:
        """Its name on maps and in tables."""
        return f"C{self.number}" + " noise?" * self.is_remnant


def clusters_text(found: tuple[Cluster, ...]) -> str:
    remnants = sum(each.is_remnant for each in found)
    return count_of(len(found) - remnants, "cluster") + f", and {remnants} that may be left-over noise" * (
        remnants > 0
    )


def cluster_grid(state: State) -> Grid:
    return Grid(required_tank(state).floor, state.get(ASSESS_SETTINGS).cluster_share)


def reference_share(state: State) -> float:
    """Limits mean nothing without the size of circle that they were set for, so the profile's comes first."""
    profile = state.get(GRADE_PROFILE)
    return (
        profile.circle_share
        if profile and profile.located_limits
        else state.get(ASSESS_SETTINGS).cluster_share
    )


@derived(*EVENT_TOPICS)
def _event_energy_j(state: State) -> Array:
    return energy_by(state, event_of_hits(state) + 1, slice(None), event_count(state) + 1)[1:]


@derived(*FINDING_TOPICS)
def _concentrations(state: State) -> tuple[tuple[Concentration, Remnant | None], ...]:
    if (events := current_events(state)) is None:
        return ()
    rows, grid, remnants = np.flatnonzero(counted(state).events), cluster_grid(state), Remnants(state, events)
    found = find_clusters(grid, events.x_m[rows], events.y_m[rows])
    return tuple((spot, remnants.at(spot, rows[spot.members], grid.radius_m)) for spot in found)


def left_over_sentences(state: State) -> list[str]:
    """Of the concentrations that are not clusters, because they came and went with a noise."""
    return [
        f"{count_of(len(spot.members), 'counted event')} at "
        f"{place_text(spot.x_m, spot.y_m, required_tank(state).floor.span_m)} are no cluster: they came and "
        f"went with the {remnant.noise} removed there."
        for spot, remnant in _concentrations(state)
        if remnant and remnant.kept_time
    ]


def _sensor_at(state: State, spot: Concentration) -> int | None:
    tank = required_tank(state)
    reach_m = _AT_SENSOR_SHARE * tank.floor.span_m
    near = (
        s.channel for s in tank.enabled_sensors if math.hypot(s.x_m - spot.x_m, s.y_m - spot.y_m) <= reach_m
    )
    return next(near, None)


@derived(*FINDING_TOPICS)
def clusters(state: State) -> tuple[Cluster, ...]:
    """The most active first."""
    events, counts = current_events(state), counted(state)
    if events is None:
        return ()
    rows, grid, profile = np.flatnonzero(counts.events), cluster_grid(state), state.get(GRADE_PROFILE)
    x_m, y_m, names = events.x_m[rows], events.y_m[rows], with_special(state.get(CLASSES))
    lasting = [
        (spot, remnant) for spot, remnant in _concentrations(state) if not (remnant and remnant.kept_time)
    ]
    found = []
    for number, (spot, remnant) in enumerate(lasting, 1):
        members, grade = rows[spot.members], ""
        if profile and profile.located_limits:
            circle = settled_circle(
                x_m, y_m, (spot.x_m, spot.y_m), profile.circle_share * grid.floor.span_m / 2
            )
            grade = profile.grade_of(per_hour(circle.events, counts.valid_s), profile.located_limits)
        kinds, sizes = np.unique(counts.event_class[members], return_counts=True)
        mix = tuple(sorted(zip(kinds.tolist(), sizes.tolist(), strict=True), key=lambda pair: -pair[1]))
        mix_text = ", ".join(f"{share_text(size / len(members))} {names[kind].name}" for kind, size in mix)
        rate = per_hour(len(members), counts.valid_s)
        sentence = (
            f"{count_of(len(members), 'event')} at {place_text(spot.x_m, spot.y_m, grid.floor.span_m)}, "
            f"{rate_text(rate)} per valid hour ({mix_text})."
        )
        if remnant:
            sentence += (
                " It may be left-over noise: the model lets this many through of the "
                f"{remnant.noise} removed there."
            )
        elif (channel := _sensor_at(state, spot)) is not None:
            sentence += (
                f" It is at sensor {channel}, where it could be pencil-lead breaks that were not marked."
            )
        found.append(
            Cluster(
                number=number,
                x_m=spot.x_m,
                y_m=spot.y_m,
                radius_m=spot.radius_m,
                events=len(members),
                events_per_hour=rate,
                energy_j=float(_event_energy_j(state)[members].sum()),
                mix_text=mix_text,
                three_sensor_events=int(events.three_sensor[members].sum()),
                grade=grade,
                event_rows=members,
                is_remnant=bool(remnant),
                is_unrecognised=mix[0][0] == UNKNOWN and not remnant,
                sentence=sentence,
            )
        )
    return tuple(found)


@derived(*FINDING_TOPICS)
def cluster_of_events(state: State) -> Ints:
    """Each event's cluster number, or 0."""
    numbers = np.zeros(len(counted(state).event_fate), np.int32)
    for cluster in clusters(state):
        numbers[cluster.event_rows] = cluster.number
    return numbers


@derived(*FINDING_TOPICS)
def reference_circle(state: State) -> Circle | None:
    """The busiest, which the grade goes by whether or not it stands out as a cluster."""
    if (events := current_events(state)) is None:
        return None
    kept, grid = counted(state).events, Grid(required_tank(state).floor, reference_share(state))
    return busiest_circle(grid, events.x_m[kept], events.y_m[kept])


def density(state: State, raw: bool = False, within: Span = WHOLE_TIMELINE) -> DensityMap | None:
    """Of the counted or the raw events in a span of the timeline. None without current events."""
    if (events := current_events(state)) is None:
        return None
    counts, time, moments_s = counted(state), valid_time(state), event_timeline_s(state)
    kept = (counts.raw if raw else counts.events) & (moments_s >= within[0]) & (moments_s <= within[1])
    seconds = time.seconds(time.is_raw if raw else time.is_valid, within)
    return density_map(cluster_grid(state), events.x_m[kept], events.y_m[kept], seconds)
