"""The way from a source to a hit: travel, attenuation, coupling, threshold and lockout."""

import numpy as np
from numpy.random import Generator

from aeinspect.simulate.scenario import Scenario
from aeinspect.simulate.sources import ALL_CHANNELS, Sources
from aeinspect.survey.arrays import Array, Floats, Ints
from aeinspect.survey.tank import Sensor

Arrivals = dict[str, Array]

# Between the spherical spreading of open liquid and the cylindrical spreading of a shallow layer.
_SPREADING_DB_PER_DECADE = 15.0
_ABSORPTION_DB_PER_M = 0.1
_FADING_DB = 1.5
_COUPLING_DB = 1.0
# Paths of different lengths smear a burst: over this distance its rise time doubles.
_SMEARING_M = 30.0


def sensor_rng(scenario: Scenario, channel: int, purpose: int) -> Generator:
    """For what belongs to a sensor and its mounting, not to the survey."""
    seed = scenario.seed if scenario.sensor_seed is None else scenario.sensor_seed
    return np.random.default_rng([seed, 3, channel, purpose])


def outside_lockout(time_s: Floats, deaf_s: Floats) -> Ints:
    """Which of one channel's arrivals, in time order, find it listening."""
    ends = time_s + deaf_s
    following = np.searchsorted(time_s, ends, "right")
    # An arrival later than every earlier end is certain. Each leads on to the first one after its own end.
    kept = np.ones(len(time_s) + 1, bool)
    kept[1:-1] = time_s[1:] > np.maximum.accumulate(ends)[:-1]
    frontier = np.flatnonzero(kept[:-1])
    while len(frontier):
        frontier = following[frontier]
        frontier = frontier[~kept[frontier]]
        kept[frontier] = True
    return np.flatnonzero(kept[:-1])


def _heard_by(sensor: Sensor, scenario: Scenario, sources: Sources) -> Arrivals:
    rng = np.random.default_rng([scenario.seed, 4, sensor.channel])
    instrument, half_span_m = scenario.instrument, scenario.tank.floor.span_m / 2

    def normal(deviation: float, like: Array) -> Floats:
        return deviation * rng.standard_normal(len(like), np.float32)

    travels = sources["only_channel"] == ALL_CHANNELS
    squares = sum((sources[axis] - getattr(sensor, axis)) ** 2 for axis in ("x_m", "y_m", "height_m"))
    distance_m = np.where(travels, np.sqrt(squares), 0.0)
    path_m = np.where(travels, np.maximum(distance_m, half_span_m / 10), half_span_m).astype(np.float32)
    amplitude_db = sources["level_db"] - _SPREADING_DB_PER_DECADE * np.log10(path_m / half_span_m)
    amplitude_db -= _ABSORPTION_DB_PER_M * (path_m - half_span_m)
    amplitude_db += normal(_FADING_DB, path_m) * np.minimum(distance_m / half_span_m, 1)
    amplitude_db += sensor_rng(scenario, sensor.channel, 0).normal(0, _COUPLING_DB)
    for fault in scenario.faults:
        if fault.channel == sensor.channel:
            amplitude_db[sources["time_s"] >= fault.start_s] -= fault.loss_db
    # Only a path can be blocked, so a break at the sensor itself is never missed.
    reached = travels & ((rng.random(len(path_m), np.float32) >= scenario.missed) | (distance_m == 0))
    reached |= sources["only_channel"] == sensor.channel
    source = np.flatnonzero(reached & (amplitude_db > instrument.threshold_db))

    distance_m = distance_m[source]
    amplitude_db = np.minimum(amplitude_db[source], instrument.full_scale_db).astype(np.float32)
    rise_s = sources["rise_s"][source] * (1 + distance_m / _SMEARING_M) * np.exp(normal(0.2, source))
    decay_s = sources["decay_s"][source] * np.exp(normal(0.12, source))
    above = np.exp((amplitude_db - instrument.threshold_db) * np.float32(np.log(10) / 20))
    delay_s = rise_s / above if scenario.threshold_delay else np.zeros(len(source))
    onset_s = sources["time_s"][source] + distance_m / scenario.tank.speed_m_per_s
    time_s = onset_s + normal(scenario.timing_noise_s, source) + delay_s
    echo_above = np.maximum(above * sources["echo"][source], 1)
    echo_end_s = np.where(echo_above > 1, sources["echo_delay_s"][source] + decay_s * np.log(echo_above), 0)
    duration_s = rise_s - delay_s + np.maximum(decay_s * np.log(above), echo_end_s)

    order = np.argsort(time_s, kind="stable")
    order = order[(time_s[order] >= 0) & (time_s[order] < scenario.duration_s)]
    kept = order[outside_lockout(time_s[order], duration_s[order] + instrument.hdt_s + instrument.hlt_s)]
    shape = {"rise_s": rise_s, "decay_s": decay_s, "delay_s": delay_s, "duration_s": duration_s}
    return {name: values[kept].astype(np.float32) for name, values in shape.items()} | {
        "time_s": time_s[kept],
        "channel": np.full(len(kept), sensor.channel, np.int16),
        "source": source[kept].astype(np.int32),
        "amplitude_db": amplitude_db[kept],
        "distance_m": distance_m[kept].astype(np.float32),
    }


def draw_arrivals(scenario: Scenario, sources: Sources) -> Arrivals:
    """Columns with a row for each hit, in time order. A hit comes `delay_s` after its wave's onset."""
    channels = [_heard_by(sensor, scenario, sources) for sensor in scenario.tank.sensors]
    order = np.argsort(np.concatenate([heard["time_s"] for heard in channels]), kind="stable")
    return {name: np.concatenate([c.pop(name) for c in channels])[order] for name in list(channels[0])}
