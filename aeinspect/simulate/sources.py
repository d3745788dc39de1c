"""Draws every source of a scenario: when and where it sounds, and its own voice."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from aeinspect.simulate.kinds import KIND_NAMES, KINDS, Place
from aeinspect.simulate.scenario import Patch, Scenario
from aeinspect.survey.arrays import Array, Floats
from aeinspect.survey.tank import Floor

Sources = dict[str, Array]
ALL_CHANNELS = -1

# Standard deviations of the logarithm between sources of one kind. Periods differ by a third of that,
# since no noise is made twice in quite the same way.
_SCATTER = {
    "frequency_hz": 0.22,
    "octaves": 0.25,
    "rise_s": 0.45,
    "decay_s": 0.35,
    "echo": 0.4,
    "echo_delay_s": 0.4,
    "steady": 0.3,
    "throb": 0.3,
    "throb_hz": 0.3,
}
# Amplitudes follow a power law, which is exponential in decibels.
_MEAN_EXCESS_DB = 6.0


def patches_of(scenario: Scenario) -> Sequence[Patch]:
    if scenario.patches is not None:
        return scenario.patches
    rng, floor = np.random.default_rng([scenario.seed, 1]), scenario.tank.floor
    # In the northern half, clear of where the noises are made unless they are moved.
    spots = rng.uniform([[-0.6, 0.1], [0.15, 0.1]], [[-0.15, 0.6], [0.6, 0.6]])
    return [_patch_at(floor, east, north, 0.02) for east, north in spots.tolist()]


def place_of(scenario: Scenario, kind: str) -> Patch:
    """Where a source with a fixed place, such as friction or a leak, is."""
    return scenario.places.get(kind) or _patch_at(scenario.tank.floor, *KINDS[kind].spot)


def _patch_at(floor: Floor, east: float, north: float, spread: float) -> Patch:
    x_m, y_m = floor.centre_m
    return Patch(x_m + east * floor.width_m / 2, y_m + north * floor.length_m / 2, spread * floor.span_m)


def _on_floor(floor: Floor, patch: Patch | None, count: int, rng: Generator) -> Floats:
    """About a patch, or evenly over the floor."""
    points, half = np.empty((0, 2)), np.array([floor.width_m, floor.length_m]) / 2
    for _ in range(100):
        if patch:
            drawn = rng.normal((patch.x_m, patch.y_m), patch.spread_m, (count, 2))
        else:
            drawn = floor.centre_m + rng.uniform(-half, half, (count, 2))
        points = np.concatenate([points, drawn[floor.contains(*drawn.T)]])
        if len(points) >= count:
            return points[:count]
    raise ValueError(f"{patch} lies off the floor")


def _positions(scenario: Scenario, kind: str, count: int, rng: Generator) -> Floats:
    floor, place = scenario.tank.floor, KINDS[kind].place
    level_m = scenario.tank.level_m or floor.span_m / 3
    points = np.zeros((count, 3))
    if place == Place.ONE_CHANNEL:
        points[:] = np.nan
    elif place == Place.FIXED or kind in scenario.places:
        points[:, :2] = _on_floor(floor, place_of(scenario, kind), count, rng)
    elif place == Place.WALL:
        wall = np.array([floor.wall_point(angle_deg / 2) for angle_deg in range(720)])
        points[:, :2], points[:, 2] = rng.choice(wall, count), rng.uniform(0, level_m, count)
    else:
        points[:, :2] = _on_floor(floor, None, count, rng)
    if place == Place.SURFACE:
        points[:, 2] = level_m
    if place == Place.CORRODING_FLOOR and (patches := patches_of(scenario)):
        weights = np.array([patch.weight for patch in patches])
        chosen = rng.choice(len(patches), count, p=weights / weights.sum())
        chosen[rng.random(count) < scenario.scattered] = -1
        for index, patch in enumerate(patches):
            points[chosen == index, :2] = _on_floor(floor, patch, int((chosen == index).sum()), rng)
    return points


def _batch(scenario: Scenario, name: str, time_s: Floats, rng: Generator) -> Sources:
    kind, count, pitch = KINDS[name], len(time_s), scenario.instrument.pitch
    voice = {}
    for quality, scatter in _SCATTER.items():
        spread = 0.0 if name == "interference" and quality == "frequency_hz" else scatter
        scale = pitch if quality.endswith("_hz") else 1 / pitch if quality.endswith("_s") else 1.0
        # Corrosion knows nothing of the technician's schedule.
        drift = 0.0 if name == "corrosion" else rng.normal(0, 1 / 3)
        draws = np.exp(spread * (drift + rng.standard_normal(count, np.float32)))
        voice[quality] = getattr(kind, quality) * scale * draws
    for share in ("echo", "steady", "throb"):
        voice[share] = np.minimum(voice[share], 0.85)
    x_m, y_m, height_m = _positions(scenario, name, count, rng).T
    channels = [sensor.channel for sensor in scenario.tank.sensors]
    alone = kind.place == Place.ONE_CHANNEL
    return voice | {
        "time_s": time_s,
        "kind": np.full(count, KIND_NAMES.index(name), np.int16),
        "x_m": x_m,
        "y_m": y_m,
        "height_m": height_m,
        "level_db": kind.level_db + scenario.loudness_db + rng.exponential(_MEAN_EXCESS_DB, count),
        "only_channel": rng.choice(channels if alone else [ALL_CHANNELS], count).astype(np.int16),
    }


def _batches(scenario: Scenario, rng: Generator) -> Iterator[Sources]:
    def at_random(kind: str, start_s: float, end_s: float, rate: float) -> Sources:
        return _batch(scenario, kind, rng.uniform(start_s, end_s, rng.poisson(rate * (end_s - start_s))), rng)

    for kind, rate in scenario.rates.items():
        yield at_random(kind, 0.0, scenario.duration_s, rate)
    for start_s, end_s, period in scenario.schedule():
        for kind, rate in period.rates.items():
            yield at_random(kind, start_s, end_s, rate)
    for fault in scenario.faults:
        ticks = at_random("stray", fault.start_s, scenario.duration_s, fault.strays_per_s)
        ticks["only_channel"][:] = fault.channel
        yield ticks
    placed = np.array([(b.time_s, b.x_m, b.y_m, b.height_m) for b in scenario.breaks]).reshape(-1, 4)
    yield _batch(scenario, "pencil", placed[:, 0], rng) | {
        "x_m": placed[:, 1],
        "y_m": placed[:, 2],
        "height_m": placed[:, 3],
        "level_db": rng.normal(KINDS["pencil"].level_db, 0.5, len(placed)),
    }


def draw_sources(scenario: Scenario) -> Sources:
    """Columns with a row for each source, in time order."""
    batches = list(_batches(scenario, np.random.default_rng([scenario.seed, 2])))
    order = np.argsort(np.concatenate([batch["time_s"] for batch in batches]))
    return {name: np.concatenate([batch[name] for batch in batches])[order] for name in batches[0]}
