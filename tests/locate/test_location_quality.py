from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from aeinspect.locate.noise import radius_95, with_bias
from aeinspect.locate.survey import STRETCH_HITS, locate_hits, refit
from aeinspect.simulate import scenario
from aeinspect.survey.events import NO_EVENT, Origin
from aeinspect.survey.hits import Hits
from aeinspect.survey.tank import Floor, Sensor, Tank, ring
from tests.locate.arrivals import STRAY, generate, plate, ring_tank, scipy_position, score, simulated

TANK = ring_tank()


def located(tank=TANK, speed_factor=1.0, **options):
    truth = generate(tank, **options)
    events, calibration = locate_hits(
        truth.hits, replace(tank, speed_m_per_s=tank.speed_m_per_s * speed_factor)
    )
    return truth, events, calibration, score(truth, events, tank)


def assert_on_target(result):
    assert result.within_1_percent >= 0.95
    assert 0.90 <= result.covered <= 0.99
    assert result.ghosts < 0.03


def hits_of(tank, place, start_s=1.0, sensors=slice(None)):
    time_s = start_s + np.linalg.norm(tank.positions_m() - place, axis=1) / tank.speed_m_per_s
    channel = np.array([sensor.channel for sensor in tank.enabled_sensors])
    return Hits({"time_s": time_s, "channel": channel, "recording": 0 * channel}).take(sensors)


@pytest.mark.parametrize(
    "options",
    [{}, {"fading": True}, {"heard": 0.5}, {"rate": 30, "seconds": 30}, {"strays": 60, "seconds": 150}],
    ids=["plain", "weak sources", "missed sensors", "overlapping", "many strays"],
)
def test_a_30_m_tank(options):
    assert_on_target(located(**options)[3])


@pytest.mark.parametrize("threshold_delay", [False, True])
def test_the_products_simulator(threshold_delay):
    tank = scenario.ring_tank()
    rates, periods = {"corrosion": 3, "stray": 10}, [scenario.Period(300)]
    truth = simulated(
        scenario.Scenario(
            tank, periods, rates, scattered=1, timing_noise_s=40e-6, threshold_delay=threshold_delay
        )
    )
    assert_on_target(score(truth, locate_hits(truth.hits, tank)[0], tank))


@pytest.mark.parametrize(
    ("tank", "options"),
    [
        (plate(), {"noise_s": 0.1e-6, "heard": 1}),
        (ring_tank(0.6, 4, height_m=0.1), {"noise_s": 0.8e-6, "heard": 1}),
        (Tank(Floor(False, 40, 10), 1300, ring(Floor(False, 40, 10), 10)), {"noise_s": 20e-6}),
        (ring_tank(120, 64), {"seconds": 150, "fading": True}),
    ],
    ids=["plate", "rig", "rectangle", "120 m"],
)
def test_every_size(tank, options):
    _, events, _, result = located(tank, **options)
    assert_on_target(result)
    assert tank.floor.contains(events.x_m, events.y_m).all()


@pytest.mark.parametrize("noise_s", [1e-6, 10e-6, 150e-6, 400e-6])
def test_the_radius_is_calibrated_at_any_noise(noise_s):
    runs = [located(noise_s=noise_s, seconds=200, seed=seed) for seed in range(4)]
    assert 0.93 <= np.mean([run[3].covered for run in runs]) <= 0.97
    _, events, calibration, result = runs[0]
    assert result.found > 0.98
    assert events.timing_noise_s == pytest.approx(noise_s, rel=0.1)
    assert (calibration.slowness, calibration.walk_m) == (1, 0)


@pytest.mark.parametrize("noise_s", [10e-6, 150e-6])
def test_the_radius_holds_for_a_survey_of_two_events(noise_s):
    results = [located(seconds=1, rate=2, noise_s=noise_s, seed=seed)[3] for seed in range(60)]
    assert np.mean([result.covered for result in results]) >= 0.88


@pytest.mark.parametrize("factor", [0.95, 1.03, 1.2])
def test_a_wrong_speed_loses_no_event_and_is_found_out(factor):
    _, _, calibration, result = located(speed_factor=factor, seconds=150, fading=True)
    assert result.found > 0.97
    assert result.covered > 0.85
    assert calibration.slowness == pytest.approx(factor, abs=0.004)


def test_the_radius_allows_for_sources_that_trigger_later_than_the_rest():
    tank = ring_tank(80, 24)
    plan = scenario.Scenario(
        tank,
        [scenario.Period(300)],
        {"corrosion": 3},
        scattered=1,
        timing_noise_s=10e-6,
        threshold_delay=True,
    )
    truth = simulated(plan)
    assert 0.93 <= score(truth, locate_hits(truth.hits, tank)[0], tank).covered <= 0.99


@pytest.mark.parametrize("guard_m", [None, 4])
def test_dead_sensors_cost_no_events(guard_m):
    whole = ring_tank(count=16) if guard_m is None else ring_tank(count=8, guard_m=guard_m)
    alive = replace(whole, sensors=whole.sensors[::2] if guard_m is None else whole.sensors[:8])
    hits = generate(alive, heard=0.5).hits
    with_dead, without = (locate_hits(hits, tank)[0] for tank in (whole, alive))
    assert len(with_dead) == pytest.approx(len(without), rel=0.01)


def test_late_triggers_of_weak_hits_are_corrected():
    truth, _, calibration, result = located(delay_s=400e-6, fading=True)
    assert_on_target(result)
    assert calibration.walk_m / TANK.speed_m_per_s == pytest.approx(400e-6, rel=0.15)
    bare = Hits({name: truth.hits[name] for name in ("time_s", "channel", "recording")})
    assert score(truth, locate_hits(bare, TANK)[0], TANK).found > 0.98


def test_heavy_rain_hides_no_floor_event():
    result = located(drips=30, seconds=60, lockout_s=2e-3)[3]
    assert result.found > 0.97
    assert result.within_1_percent > 0.93


@pytest.mark.parametrize(
    ("tank", "options"),
    [
        (ring_tank(guard_m=4), {}),
        (ring_tank(guard_m=4, level_m=10), {"drips": 20, "seconds": 40}),
        (ring_tank(80, 18, guard_m=3), {"speed_factor": 0.96, "delay_s": 200e-6}),
    ],
    ids=["level unknown", "heavy dripping", "80 m with a wrong speed"],
)
def test_the_guard_ring_tells_drips_from_the_floor(tank, options):
    truth, events, _, result = located(tank, **{"drips": 3, "seconds": 80, "fading": True} | options)
    real, is_drip = result.source_of_event != STRAY, truth.places[result.source_of_event, 2] > 0
    assert result.found > 0.97
    assert not events.drip[real & ~is_drip].any()
    assert np.mean(events.origin[real & ~is_drip] == Origin.FLOOR) > 0.93
    assert np.mean(events.drip[real & is_drip]) > 0.88


def test_an_event_that_no_guard_heard_is_undecided():
    tank = ring_tank(guard_m=4)
    events, _ = locate_hits(hits_of(tank, (3, 4, 10), sensors=slice(12)), tank)
    assert events.origin.tolist() == [Origin.UNDECIDED]


@pytest.mark.parametrize("strays", [10, 100])
def test_unrelated_hits_make_next_to_no_events(strays):
    hits = generate(TANK, 10_000 / strays, rate=0, strays=strays).hits
    assert len(locate_hits(hits, TANK)[0]) <= 5


def test_three_sensor_events_are_located_and_marked():
    truth, events, _, result = located(fading=True)
    real = events.three_sensor & (result.source_of_event != STRAY)
    assert real.sum() > 0.7 * (truth.heard_by == 3).sum() > 30
    assert real.sum() > 0.85 * events.three_sensor.sum()
    assert np.mean(result.error_m[real] <= events.uncertainty_m[real]) > 0.85


def test_three_sensors_are_enough_in_a_quiet_survey():
    tank = ring_tank(count=3)
    truth = generate(tank, 100, rate=2, strays=0, heard=1, noise_s=0)
    events, _ = locate_hits(truth.hits, tank)
    assert events.three_sensor.all()
    assert len(events) > 0.93 * len(truth.places)


def test_the_radius_takes_in_a_second_solution():
    floor = Floor(False, 10, 10)
    tank = Tank(floor, 1480, (Sensor(1, 3, 4), Sensor(2, 5, 5), Sensor(3, 7, 4)))
    for place in [(5, 9, 0), (5, 4.9, 0), (1.5, 3, 0), (9, 3.2, 0)]:
        events, _ = locate_hits(hits_of(tank, place), tank)
        assert np.hypot(events.x_m[0] - place[0], events.y_m[0] - place[1]) <= events.uncertainty_m[0]


def test_positions_equal_scipys_given_the_same_hits():
    truth, events, _, _ = located(seconds=15)
    inside = np.flatnonzero(np.hypot(events.x_m, events.y_m) < 14.9)
    assert len(inside) > 40
    for event in inside:
        hits = truth.hits.take(events.hits_of(event))
        expected = scipy_position(TANK.positions_m()[hits["channel"] - 1], hits["time_s"], 1480, (0, 0))
        assert (events.x_m[event], events.y_m[event]) == pytest.approx(expected, abs=2e-3)
        assert events.time_s[event] == hits["time_s"].min() == truth.hits["time_s"][events.first_hit[event]]


def test_a_source_beyond_the_wall_is_put_on_it():
    events, _ = locate_hits(hits_of(TANK, (15.1, 1, 0)), TANK)
    assert np.hypot(events.x_m, events.y_m) == pytest.approx([15])
    assert TANK.floor.contains(events.x_m, events.y_m).all()


def test_one_early_hit_neither_moves_an_event_nor_starts_another():
    hits = hits_of(TANK, (10, 5, 0))
    hits["time_s"][2] -= 1.5e-3
    events, _ = locate_hits(hits, TANK)
    assert (events.x_m, events.y_m) == (pytest.approx([10], abs=0.01), pytest.approx([5], abs=0.01))
    assert events.hit_event[2] == NO_EVENT


def test_order_recordings_and_foreign_channels_change_nothing():
    hits = generate(TANK, 700).hits
    assert len(hits) > 1.5 * STRETCH_HITS
    alone, _ = locate_hits(hits, TANK)
    second = Hits(hits.columns | {"recording": np.ones(len(hits))})
    foreign = Hits(hits.columns | {"channel": np.where(hits["channel"] > 6, 40, 0)})
    mixed = Hits.concatenate([second, foreign, hits])
    mixed = mixed.take(np.random.default_rng(0).permutation(len(mixed)))
    events, _ = locate_hits(mixed, TANK)
    assert (np.diff(events.time_s + 1e3 * events.recording) >= 0).all()
    assert (events.hit_event[np.isin(mixed["channel"], (0, 40))] == NO_EVENT).all()
    assert np.array_equal(np.bincount(events.hit_event + 1)[1:], events.sensors)
    for recording in (0, 1):
        assert events.x_m[events.recording == recording] == pytest.approx(alone.x_m, abs=0.01)


@pytest.mark.parametrize("count", [0, 2, 500])
def test_hits_of_one_channel_give_no_events(count):
    hits = Hits({"time_s": np.zeros(count), "channel": np.ones(count), "recording": np.zeros(count)})
    tank = ring_tank(guard_m=4)
    events, _ = locate_hits(hits, tank)
    assert len(events) == len(refit(hits, events, tank)) == 0
    assert events.hit_event.tolist() == [NO_EVENT] * count


@pytest.mark.parametrize(
    ("minor", "dof"), [(0.0, 1e9), (0.3, 1e9), (0.7, 1e9), (1.0, 1e9), (1.0, 4), (0.5, 10)]
)
def test_the_radius_formula_against_sampling(minor, dof):
    scale = np.array([[1 + minor**2, 1 - minor**2], [1 - minor**2, 1 + minor**2]]) / 2
    points = stats.multivariate_t(shape=scale, df=dof, allow_singular=True, seed=0).rvs(100_000)
    radius = radius_95(scale[0, 0], scale[0, 1], scale[1, 1], dof)
    assert radius == pytest.approx(np.quantile(np.hypot(*points.T), 0.95), rel=0.025)


@pytest.mark.parametrize("bias", [0.0, 0.5, 2.0, 10.0])
def test_the_biased_radius_against_rices_law(bias):
    assert with_bias(stats.rayleigh.ppf(0.95), bias) == pytest.approx(stats.rice.ppf(0.95, bias), rel=0.02)
