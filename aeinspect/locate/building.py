"""Which hits of a stretch of time belong together."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from aeinspect.locate.kernels import search
from aeinspect.locate.records import ARRIVAL, FOUND, arrival_records, source_model
from aeinspect.survey.arrays import Array, Floats, Ints, Mask, starts_of
from aeinspect.survey.events import NO_EVENT
from aeinspect.survey.progress import Progress
from aeinspect.survey.tank import Tank

# The log odds at which four or more hits are taken as an event.
LEAST_EVIDENCE = 2.0
# How likely three hits must be to share a source.
LEAST_TRIPLE_PROBABILITY = 0.8
RATE_NEIGHBOURS = 16
GROWTH_STEPS = 6
# A sensor with no hit at all, while the others had this many each, was not listening.
DEAD_BESIDE_HITS = 10


@dataclass(frozen=True)
class Built:
    """Each hit's row in `found`, which holds FOUND records, or NO_EVENT."""

    hit_event: Ints
    found: Array


def _reach_m(tank: Tank) -> float:
    """The longest path difference between two sensors that is worth allowing for."""
    places = tank.positions_m()
    return float(np.linalg.norm(places[:, None] - places, axis=2).max())


def _listening(tank: Tank, sensor: Ints) -> tuple[Tank, Ints]:
    """The tank without its dead sensors, whose silence says nothing of an event, and `sensor` to suit."""
    alive = np.bincount(sensor, minlength=len(tank.enabled_sensors)) > 0
    if alive.all() or not 3 <= alive.sum() <= len(sensor) / DEAD_BESIDE_HITS:
        return tank, sensor
    return replace(tank, sensors=tuple(compress(tank.enabled_sensors, alive))), (np.cumsum(alive) - 1)[sensor]


def build_events(tank: Tank, sensor: Ints, range_m: Floats, noise_m: float, progress: Progress) -> Built:
    """From hits in time order. The best supported events take their hits first, and three-hit ones last."""
    tank, sensor = _listening(tank, sensor)
    places, span_m = tank.positions_m(), _reach_m(tank)
    hits = arrival_records(places, sensor, range_m)
    extent = (range_m[0] - 5 * span_m, range_m[-1] + 5 * span_m)
    hits["activity"] = hits["clutter"] = _log_rates(hits, np.ones(len(hits), bool), extent)
    models = np.concatenate(
        [source_model(tank, noise_m, lifted) for lifted in (False, True)[: 1 + tank.has_guard]]
    )
    found = np.zeros(len(hits) // 3 + 1, FOUND)
    scratch = np.zeros(64 + 12 * len(places), ARRIVAL), np.zeros(len(places), np.int64)
    hit_event, rows, count = np.full(len(hits), NO_EVENT, np.int32), np.arange(len(hits)), 0

    def take_events(sources: Array, needed: float, effort: int, steps: int) -> int:
        progress.check()
        hits["row"] = np.arange(len(hits))
        total = search(hits, places, span_m, sources, needed, effort, steps, *scratch, found, count)
        hit_event[rows] = np.maximum(hits["event"], NO_EVENT)
        return total

    for needed, effort in _rounds(len(places)):
        count = take_events(models, needed, effort, GROWTH_STEPS)
        free = np.flatnonzero(hits["event"] == NO_EVENT)
        if len(free) < 0.9 * len(hits):
            hits, rows = hits.take(free), rows[free]
            hits["clutter"] = _log_rates(hits, np.ones(len(hits), bool), extent)

    free = np.flatnonzero(hits["event"] == NO_EVENT)
    hits, rows = hits.take(free), rows[free]
    hits["clutter"], hits["hope"] = 0.0, np.inf
    confirmed, count = count, take_events(models[:1], -1e9, 100, 0)
    likely = _likely_triples(
        hits, found["evidence"][confirmed:count], confirmed, len(sensor), len(places), extent
    )
    kept = np.r_[np.ones(confirmed, bool), likely]
    renumbered = np.r_[np.where(kept, np.cumsum(kept) - 1, NO_EVENT), NO_EVENT].astype(np.int32)
    return Built(renumbered[hit_event], found[:count][kept])


def _rounds(sensors: int) -> list[tuple[float, int]]:
    """The evidence needed and the effort a seed, round by round. Early rounds clear the way cheaply."""
    needed = [LEAST_EVIDENCE, 5.0, 9.0]
    while needed[-1] < 2.5 * sensors:
        needed.append(needed[-1] * 1.7)
    return [(evidence, min(30 * 2**turn, 500)) for turn, evidence in enumerate(reversed(needed))]


def _log_rates(hits: Array, counted: Mask, extent: tuple[float, float]) -> Floats:
    """For each hit, the log of how many other counted hits its sensor has in a metre of range about then."""
    sensor = hits["sensor"].astype(np.int16)
    order = np.argsort(sensor, kind="stable")
    sensor, counted = sensor[order], counted[order]
    ranges = np.append(hits["range"].copy()[order[counted]], 0.0)
    totals = np.bincount(sensor[counted], minlength=sensor.max(initial=0) + 1)
    first, end = starts_of(totals)[sensor], np.cumsum(totals)[sensor]
    after = np.cumsum(counted)
    low, high = np.maximum(after - counted - RATE_NEIGHBOURS, first), np.minimum(after + RATE_NEIGHBOURS, end)
    length = np.where(high == end, extent[1], ranges[high - 1]) - np.where(
        low == first, extent[0], ranges[low]
    )
    rates = np.empty(len(hits))
    rates[order] = np.log((high - low - counted + 1e-3) / (length + 1e-9))
    return rates


def _likely_triples(
    hits: Array, evidence: Floats, first_event: int, all_hits: int, sensors: int, extent: tuple[float, float]
) -> Mask:
    """Which sets of three are more than chance. `evidence` still lacks the rate of unrelated hits.

    That rate depends on which are real, and so does the rate of real ones, so all three are found in turn.
    """
    if not len(evidence):
        return np.zeros(0, bool)
    triple = np.maximum(hits["event"] - first_event, NO_EVENT)
    taken = triple != NO_EVENT
    # How many three-hit events the search's own prior expects in this stretch.
    expected = all_hits / sensors**2 * np.sum(1 / np.arange(3, sensors + 1))
    probability = np.ones(len(evidence))
    for _ in range(6):
        doubted = probability < 0.5
        unrelated = np.append(doubted, True)[triple]
        clutter = np.bincount(triple[taken], _log_rates(hits, unrelated, extent)[taken])
        for _ in range(4):
            log_odds = evidence - clutter + np.log(probability.sum() / expected + 1e-12)
            probability = (1 + np.tanh(log_odds / 2)) / 2
        if np.array_equal(probability < 0.5, doubted):
            break
    return probability > LEAST_TRIPLE_PROBABILITY
