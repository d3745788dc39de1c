"""Simulated arrivals with their truth, from a generator of their own, and how located events score."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from aeinspect.simulate.simulation import Simulation
from aeinspect.simulate.sources import ALL_CHANNELS
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Block, Recording
from aeinspect.survey.tank import Floor, Role, Sensor, Tank, ring
from aeinspect.workflow.importing import store_recording

STRAY = -1


def ring_tank(diameter_m=30.0, count=12, speed=1480.0, height_m=1.0, guard_m=None, level_m=None):
    floor = Floor.round(diameter_m)
    guard = ring(floor, count, count + 1, guard_m, Role.GUARD) if guard_m else ()
    return Tank(floor, speed, ring(floor, count, height_m=height_m) + guard, level_m=level_m)


def plate(side_m=0.15):
    corners = [(0, 0), (side_m, 0), (side_m, side_m), (0, side_m)]
    return Tank(
        Floor(False, side_m, side_m), 5000.0, tuple(Sensor(n, *at) for n, at in enumerate(corners, 1))
    )


@dataclass
class Truth:
    hits: Hits
    source_of_hit: np.ndarray
    places: np.ndarray

    @property
    def heard_by(self):
        return np.bincount(self.source_of_hit[self.source_of_hit != STRAY], minlength=len(self.places))


def generate(
    tank, seconds=300.0, *, rate=3.0, strays=10.0, noise_s=40e-6, heard=0.85, fading=False, delay_s=0.0,
    drips=0.0, drip_height_m=10.0, lockout_s=0.0, seed=0,
):  # fmt: skip
    """Each sensor hears a source with chance `heard`, and if `fading` only where it is above a threshold.

    `delay_s` is how late a hit just above the threshold triggers. Rates are a second.
    """
    rng = np.random.default_rng(seed)
    floor, sensors = tank.floor, tank.positions_m()
    on_floor, count = round(rate * seconds), round(rate * seconds) + round(drips * seconds)
    plan = (rng.random((2 * count + 50, 2)) - 0.5) * (floor.width_m, floor.length_m) + floor.centre_m
    plan = plan[floor.contains(*plan.T)][:count]
    places = np.c_[plan, np.where(np.arange(count) < on_floor, 0.0, drip_height_m)]
    distance = np.linalg.norm(places[:, None] - sensors, axis=2)
    margin_db = rng.exponential(8, (count, 1)) - 20 * np.log10(distance / (0.4 * floor.span_m))
    margin_db += rng.normal(0, 2, distance.shape)
    times = rng.uniform(0, seconds, (count, 1)) + distance / tank.speed_m_per_s
    times += rng.normal(0, noise_s, times.shape) + delay_s * 10 ** (-np.maximum(margin_db, 0) / 20)
    source, sensor = np.nonzero((rng.random(times.shape) < heard) & ((margin_db > 0) | (not fading)))
    extra = round(strays * seconds)
    above_db = np.r_[np.maximum(margin_db, 0)[source, sensor], rng.exponential(4, extra)]
    time_s = np.r_[times[source, sensor], rng.uniform(0, seconds, extra)]
    sensor, source = (
        np.r_[sensor, rng.integers(len(sensors), size=extra)],
        np.r_[source, np.full(extra, STRAY)],
    )
    order = np.argsort(time_s)
    if lockout_s:
        ready, kept = np.full(len(sensors), -np.inf), []
        for row in order:
            if time_s[row] >= ready[sensor[row]]:
                ready[sensor[row]] = time_s[row] + lockout_s
                kept.append(row)
        order = np.array(kept)
    channels = np.array([each.channel for each in tank.enabled_sensors])
    columns = {"time_s": time_s[order], "channel": channels[sensor[order]], "recording": np.zeros(len(order))}
    return Truth(Hits(columns | {"amplitude_db": np.round(35 + above_db[order])}), source[order], places)


@dataclass
class Score:
    """Shares, for floor sources heard by four or more sensors and for events of four or more."""

    found: float
    within_1_percent: float
    covered: float
    ghosts: float
    source_of_event: np.ndarray
    error_m: np.ndarray


def score(truth, events, tank):
    """An event is a source's if that gave it more than half of its hits and three at least. One counts."""
    taken = (events.hit_event >= 0) & (truth.source_of_hit != STRAY)
    pairs, shared = np.unique(np.c_[events.hit_event, truth.source_of_hit][taken], axis=0, return_counts=True)
    good = (shared >= 3) & (2 * shared > events.sensors[pairs[:, 0]])
    pairs = pairs[good][np.argsort(-shared[good], kind="stable")]
    pairs = pairs[np.unique(pairs[:, 1], return_index=True)[1]]
    source = np.full(len(events), STRAY)
    source[pairs[:, 0]] = pairs[:, 1]
    error_m = np.hypot(events.x_m - truth.places[source, 0], events.y_m - truth.places[source, 1])
    wanted = (truth.heard_by >= 4) & (truth.places[:, 2] == 0)
    real = (source != STRAY) & wanted[source]
    return Score(
        real.sum() / wanted.sum(),
        (error_m[real] <= 0.01 * tank.floor.width_m).sum() / wanted.sum(),
        np.mean(error_m[real] <= events.uncertainty_m[real]),
        np.mean(source[events.sensors >= 4] == STRAY),
        source,
        error_m,
    )


def simulated(scenario):
    """The product's simulator in the same terms. Only corrosion counts as a source on the floor."""
    simulation = Simulation(scenario)
    sources = simulation.sources
    hits = Hits(simulation.hits.columns | {"recording": np.zeros(len(simulation))})
    is_stray = sources["only_channel"][simulation.source] != ALL_CHANNELS
    height_m = np.where(sources["kind"] == 0, 0.0, np.maximum(sources["height_m"], 1e-3))
    return Truth(
        hits, np.where(is_stray, STRAY, simulation.source), np.c_[sources["x_m"], sources["y_m"], height_m]
    )


def scipy_position(places, times_s, speed, start):
    """An independent fit of one source on the floor."""

    def misfits(guess):
        return np.linalg.norm(places - (guess[0], guess[1], 0), axis=1) + guess[2] - ranges

    def gradients(guess):
        rays = (guess[0], guess[1], 0) - places
        rays /= np.linalg.norm(rays, axis=1)[:, None]
        rays[:, 2] = 1
        return rays

    ranges = (times_s - times_s.min()) * speed
    guess = [*start, -np.linalg.norm(places - (*start, 0), axis=1).min()]
    return least_squares(misfits, guess, gradients, method="lm").x[:2]


def store(project, hits, name="arrivals"):
    """Add the hits to a project as one simulated recording."""
    columns = {key: values for key, values in hits.columns.items() if key != "recording"}
    recording = Recording(name, "simulation", end_s=float(hits["time_s"].max()), simulated=True)
    store_recording(project, recording, [Block(Hits(columns))])
