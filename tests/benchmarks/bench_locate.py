"""Locating: its quality on simulated arrivals, and its speed beside a loop of SciPy fits."""

import time
from dataclasses import replace

import numpy as np

from aeinspect.locate.survey import locate_hits
from aeinspect.simulate import scenario
from aeinspect.survey.recording import Block
from aeinspect.workflow.live_locating import LiveLocator
from aeinspect.workflow.locating import current_events
from aeinspect.workflow.project import Project
from aeinspect.workflow.tank_setup import set_tank
from tests.benchmarks.measure import Figure, best_seconds, command, show
from tests.locate.arrivals import STRAY, generate, plate, ring_tank, scipy_position, score, simulated, store

TANK = ring_tank()
LARGE = ring_tank(120, 64)
TARGET = "95% within 1%, 90-99% covered, under 3% ghosts"
SEED = 77


def quality(work, truth, tank, target=TARGET, speed_factor=1.0):
    events, _ = locate_hits(truth.hits, replace(tank, speed_m_per_s=tank.speed_m_per_s * speed_factor))
    result = score(truth, events, tank)
    met = 0.9 <= result.covered <= 0.99 and (
        target != TARGET or (result.within_1_percent >= 0.95 and result.ghosts < 0.03)
    )
    said = (
        f"{result.found:.1%} found, {result.within_1_percent:.1%} within 1%, {result.covered:.1%} covered, "
        f"{result.ghosts:.1%} ghosts"
    )
    return Figure(f"Locate, simulated: {work}", said, target=target, met=met if target else None)


def qualities(seconds):
    def made(tank=TANK, **options):
        return generate(tank, seconds, seed=SEED, **options), tank

    yield quality("30 m, 12 sensors, 40 µs, 3 events and 10 strays a second", *made())
    yield quality("the same, far sensors not hearing weak sources", *made(fading=True))
    for late, name in ((False, "exact triggers"), (True, "weak hits triggering late")):
        rates, periods = {"corrosion": 3, "stray": 10}, [scenario.Period(seconds)]
        plan = scenario.Scenario(
            TANK, periods, rates, SEED, scattered=1, timing_noise_s=40e-6, threshold_delay=late
        )
        yield quality(f"the same by the demo's simulator, {name}", simulated(plan), TANK)
    wide = ring_tank(80, 24)
    plan = replace(plan, tank=wide, timing_noise_s=10e-6)
    yield quality(
        "80 m, 24 sensors, 10 µs, weak hits triggering late", simulated(plan), wide, "90-99% covered"
    )
    for noise_us in (5, 200):
        yield quality(f"{noise_us} µs of noise", *made(noise_s=noise_us * 1e-6), "90-99% covered")
    yield quality("0.15 m plate, 4 sensors, 0.1 µs", *made(plate(), noise_s=1e-7, heard=1))
    yield quality("120 m, 64 sensors", *made(LARGE, fading=True))
    yield quality("speed stated 5% too low", *made(), "", 0.95)
    yield quality("30 drips a second, no guard ring", *made(drips=30, lockout_s=2e-3), "")
    yield quality("60 drips a second, 22 ms lockout", *made(drips=60, lockout_s=22e-3), "")

    truth, tank = made(ring_tank(guard_m=4), drips=10, fading=True)
    events, _ = locate_hits(truth.hits, tank)
    source = score(truth, events, tank).source_of_event
    called, is_drip = events.drip[source != STRAY], truth.places[source[source != STRAY], 2] > 0
    said = f"called drips: {called[is_drip].mean():.1%} of drips, {called[~is_drip].mean():.2%} of the rest"
    yield Figure("Guard ring, simulated: 10 drips a second", said)


def speed(name, tank, seconds):
    truth = generate(tank, seconds, seed=SEED)
    rate = len(locate_hits(truth.hits, tank)[0]) / best_seconds(lambda: locate_hits(truth.hits, tank))
    groups = [truth.hits.take(truth.source_of_hit == source) for source in range(200)]
    places = tank.positions_m()
    fits = [(places[hits["channel"] - 1], hits["time_s"], tank.speed_m_per_s, (0, 0)) for hits in groups]
    peer = len(fits) / best_seconds(lambda: [scipy_position(*fit) for fit in fits])
    return Figure(
        f"Build and locate events, {name}, {len(truth.hits):,} hits",
        f"{rate:,.0f} events/s",
        f"least_squares, given each event's hits: {peer:,.0f}/s",
        "20,000 events/s",
        rate >= 20_000,
    )


def through_the_command(path, count):
    with Project.create(path) as project:
        store(project, generate(TANK, count / 40.6, seed=SEED).hits)
        set_tank(project, TANK)
    seconds, peak_mb = command("locate", path)
    with Project(path) as project:
        events = len(current_events(project.state))
    said = f"{seconds:.1f} s, {events / seconds:,.0f} events/s, {peak_mb:.0f} MB"
    return Figure(f"`aeinspect locate`, {count:,} hits", said)


def live(path, minutes):
    hits = generate(TANK, 60 * minutes, rate=69, strays=16, seed=SEED).hits
    edges = np.searchsorted(hits["time_s"], 60 * minutes - np.arange(20, 0, -1))
    with Project.create(path) as project:
        store(project, hits.take(slice(edges[0])))
        set_tank(project, TANK)
        locator, times = LiveLocator(project), []
        locator.update()
        for rows in np.split(np.arange(len(hits)), edges)[1:]:
            with project.transaction() as change:
                change.append_block(0, Block(hits.take(rows)))
            start = time.perf_counter()
            locator.update()
            times.append(time.perf_counter() - start)
    return Figure(
        f"Live locating, one second's 720 hits after {minutes} minutes", f"{np.median(times) * 1e3:.0f} ms"
    )


def run(folder, quick):
    yield from qualities(100 if quick else 400)
    yield speed("12 sensors", TANK, 2_500 if quick else 25_000)
    yield speed("64 sensors", LARGE, 600 if quick else 6_000)
    for count in (10_000,) if quick else (10_000, 1_000_000, 10_000_000):
        yield through_the_command(folder / f"{count}.h5", count)
    yield live(folder / "live.h5", 1 if quick else 10)


if __name__ == "__main__":
    show(run)
