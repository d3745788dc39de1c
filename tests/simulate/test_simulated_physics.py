from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from aeinspect.simulate.arrivals import outside_lockout
from aeinspect.simulate.kinds import KIND_NAMES, NOISES
from aeinspect.simulate.scenario import (
    IN_TANK_DETECTOR,
    Fault,
    Instrument,
    Patch,
    Period,
    Scenario,
    detector_tank,
    noise_run,
    ring_tank,
    sensor_check,
)
from aeinspect.simulate.simulation import Simulation
from aeinspect.simulate.sources import place_of
from aeinspect.survey.classes import BUILT_IN_CLASSES


def steady(rates, seconds=300, tank=None, **options):
    return Simulation(Scenario(tank or ring_tank(), [Period(seconds)], rates, **options))


def distances_m(simulation):
    sensors = simulation.scenario.tank.positions_m()[simulation.hits["channel"] - 1]
    sources = np.c_[tuple(simulation.sources[axis] for axis in ("x_m", "y_m", "height_m"))]
    return np.linalg.norm(sources[simulation.source] - sensors, axis=1)


def test_kinds_index_the_built_in_classes():
    assert KIND_NAMES[:8] == tuple(each.key for each in BUILT_IN_CLASSES[:8])


def test_arrivals_follow_distance_over_speed_with_the_timing_noise_asked_for():
    tank = ring_tank(40, 9, guards=9, height_m=1.2, speed_m_per_s=1300)
    simulation = steady(
        {"corrosion": 1, "drop-back": 1}, tank=tank, timing_noise_s=40e-6, threshold_delay=False
    )
    sounded_s = simulation.sources["time_s"][simulation.source]
    errors_s = simulation.hits["time_s"] - sounded_s - distances_m(simulation) / 1300
    assert stats.kstest(errors_s / 40e-6, "norm").pvalue > 0.01


def test_far_sensors_hear_less_and_weak_hits_trigger_late():
    simulation = steady({"corrosion": 2})
    hits = simulation.hits
    loss_db = simulation.sources["level_db"][simulation.source] - hits["amplitude_db"]
    assert stats.spearmanr(distances_m(simulation), loss_db).statistic > 0.8
    assert stats.spearmanr(hits["amplitude_db"], hits["time_s"] - simulation.onset_s).statistic < -0.5
    assert hits["amplitude_db"].min() >= 32


def test_guards_hear_drips_first_and_corrosion_last():
    simulation = steady({"corrosion": 0.3, "drop-back": 0.3}, tank=ring_tank(15, 4, guards=4), loudness_db=20)
    times_s = np.full((len(simulation.sources["kind"]), 8), np.nan)
    times_s[simulation.source, simulation.hits["channel"] - 1] = simulation.hits["time_s"]
    lead_s = (times_s[:, :4] - times_s[:, 4:]).mean(axis=1)
    heard = simulation.sensors_hearing == 8
    assert ((lead_s > 0) == (simulation.sources["kind"] == KIND_NAMES.index("drop-back")))[heard].all()


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0.01, 3)), max_size=60))
def test_lockout_matches_a_channel_followed_hit_by_hit(arrivals):
    gaps_s, deaf_s = np.array(arrivals).reshape(-1, 2).T
    time_s, expected, deaf_until = gaps_s.cumsum(), [], -1
    for row, moment in enumerate(time_s):
        if moment > deaf_until:
            expected.append(row)
            deaf_until = moment + deaf_s[row]
    assert outside_lockout(time_s, deaf_s).tolist() == expected


def test_lockout_caps_a_channel_at_45_hits_a_second():
    hits = steady({"corrosion": 2000}, 5).hits
    assert 40 * 5 < np.bincount(hits["channel"]).max() <= 5 / 0.022 + 1


def test_the_schedule_sets_rates_and_corrosion_goes_on_throughout():
    scenario = Scenario(ring_tank(), [Period(500), Period(500, {"rain": 2}, "rain")], {"corrosion": 1})
    sources = Simulation(scenario).sources
    counts = np.histogram2d(sources["time_s"], sources["kind"] > 0, [[0, 500, 1000], 2])[0]
    assert counts == pytest.approx(np.array([[500, 0], [500, 1000]]), rel=0.15)
    assert scenario.windows() == [(500, 1000, "rain")]


def test_sources_lie_where_they_are_put():
    simulation = steady({"corrosion": 5, "friction": 1}, patches=[Patch(-5, 2, 0.2)], scattered=0.4)
    sources, friction = simulation.sources, place_of(simulation.scenario, "friction")
    x_m, y_m, rubs = sources["x_m"], sources["y_m"], sources["kind"] > 0
    assert np.hypot(x_m, y_m).max() <= 15
    assert (np.hypot(x_m + 5, y_m - 2)[~rubs] < 1).mean() == pytest.approx(0.6, abs=0.04)
    assert (np.hypot(x_m - friction.x_m, y_m - friction.y_m)[rubs] < 2).all()
    with pytest.raises(ValueError, match="off the floor"):
        steady({"corrosion": 1}, patches=[Patch(50, 0, 0.1)])


def test_faults_strays_and_pencil_breaks():
    tank = ring_tank(20, 6)
    faults = [Fault(2, 100, loss_db=100), Fault(5, 200, strays_per_s=3)]
    simulation = steady({"corrosion": 1}, tank=tank, faults=faults, breaks=sensor_check(tank, 1))
    hits, kind = simulation.hits, simulation.kind_name
    assert 90 < hits["time_s"][hits["channel"] == 2].max() < 100.1
    assert set(hits["channel"][kind == "stray"]) == {5}
    beside = (kind == "pencil") & (distances_m(simulation) == 0)
    assert beside.sum() >= 17
    assert hits["amplitude_db"][beside] == pytest.approx(88, abs=4)


def test_amplitude_and_peak_frequency_do_not_separate_the_classes():
    simulation = Simulation(Scenario(ring_tank(), noise_run(NOISES, 3), {"corrosion": 0.15}))
    plain = stats.zscore(np.c_[simulation.hits["amplitude_db"], simulation.hits["peak_frequency_hz"]])
    scores = cross_val_score(
        KNeighborsClassifier(40), plain, simulation.kind, cv=3, scoring="balanced_accuracy"
    )
    assert scores.mean() < 0.35


@pytest.mark.parametrize(
    ("tank", "instrument"),
    [
        (ring_tank(), Instrument()),
        (ring_tank(0.6, 4), Instrument(1e6, 3001)),
        (detector_tank(), IN_TANK_DETECTOR),
    ],
)
def test_waveforms_agree_with_their_hits(tank, instrument):
    simulation = steady(
        dict.fromkeys(["corrosion", "friction", "impact"], 0.5), 30, tank, instrument=instrument
    )
    hits, ((_, volts, rate_hz),) = (
        simulation.hits,
        simulation.waveforms(np.arange(len(simulation))).matrices(),
    )
    assert 20 * np.log10(np.abs(volts).max(axis=1) / 1e-6) == pytest.approx(hits["amplitude_db"], abs=0.2)
    frequency_hz, power = signal.periodogram(volts, rate_hz)
    assert np.median(frequency_hz[power.argmax(axis=1)] / hits["peak_frequency_hz"]) == pytest.approx(
        1, abs=0.1
    )
    assert np.median((volts**2).sum(axis=1) / rate_hz / 1e4 / hits["energy_j"]) == pytest.approx(1.2, abs=0.6)
    crossing = (np.abs(volts) > 1e-6 * 10 ** (instrument.threshold_db / 20)).argmax(axis=1)
    assert abs(np.median(crossing) / rate_hz - instrument.pretrigger_s) < 60e-6
    background_db = 20 * np.log10(
        np.median(volts[:, : instrument.pretrigger_samples // 4].std(axis=1)) / 1e-6
    )
    assert background_db == pytest.approx(instrument.noise_db, abs=2)


def test_interference_draws_a_line():
    simulation = steady({"interference": 2}, 20)
    frequency_hz, power = signal.periodogram(np.array(simulation.block(0, 99).waveforms.raw()), 500e3)
    assert frequency_hz[power.argmax(axis=1)] == pytest.approx(78e3, abs=1e3)
    assert simulation.hits["peak_frequency_hz"] == pytest.approx(78e3, abs=1e3)


def test_a_hit_depends_on_the_seed_and_not_on_its_block():
    simulation = steady({"corrosion": 1}, 30)
    whole, part = simulation.block(0, 100), Simulation(simulation.scenario).block(60, 80, 0.25)
    assert len(part.waveforms) == 5
    assert np.array_equal(part.waveforms.samples, whole.waveforms.take(60 + part.waveform_hits).samples)
    for name, values in part.hits.columns.items():
        assert np.array_equal(values, simulation.hits[name][60:80])
    assert Simulation(replace(simulation.scenario, seed=1)).hits["time_s"][0] != simulation.hits["time_s"][0]
    assert (np.diff(simulation.hits["time_s"]) >= 0).all()


def test_a_silent_tank_gives_no_hits():
    simulation = steady({})
    assert (len(simulation.hits), list(simulation.blocks())) == (0, [])
