from dataclasses import replace

import numpy as np
import pytest

from aeinspect.locate.breaks import speed_from_breaks
from aeinspect.simulate.scenario import Fault, PencilBreak, Period, Scenario, ring_tank, sensor_check
from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import Hits
from aeinspect.workflow import sensor_checks as checks
from aeinspect.workflow.sensor_checks import CheckPeriod, Stage
from aeinspect.workflow.tank_setup import TANK, set_tank
from tests.locate.arrivals import store

RING = ring_tank()


def record(project, breaks, tank=RING, **options):
    scenario = Scenario(RING, [Period(100)], {"corrosion": 1, "stray": 5}, breaks=breaks, **options)
    store(project, Simulation(scenario).hits)
    set_tank(project, tank)


def test_a_weak_and_a_dead_channel_fail_only_the_later_check(project):
    faults = [Fault(4, 45, loss_db=6), Fault(9, 45, loss_db=100)]
    record(project, sensor_check(RING, 1) + sensor_check(RING, 60), faults=faults)
    assert checks.check_results(project.state) == ()
    checks.add_check_period(project, CheckPeriod(0, 0, 40, Stage.BEFORE))
    checks.add_check_period(project, CheckPeriod(0, 59, 99, Stage.AFTER))
    before, after = checks.check_results(project.state)
    assert before.failed_channels == ()
    assert {check.breaks for check in before.channels} == {3}
    assert after.failed_channels == (4, 9)
    assert "channel 4 (-" in after.summary
    checks.set_check_tolerance(project, 10)
    assert checks.check_results(project.state)[1].failed_channels == (9,)
    checks.remove_check_period(project, CheckPeriod(0, 0, 40, Stage.BEFORE))
    assert [result.stage for result in checks.check_results(project.state)] == [Stage.AFTER]


def test_each_channel_is_compared_with_the_mean(project):
    levels = {1: [90, 91, 92], 2: [95, 95, 95], 3: [84, 85, 86], 4: [93, 93, 93]}
    own = [(channel, level) for channel, three in levels.items() for level in three]
    rows = [(second, *hit) for second, hit in enumerate(own)]
    rows += [(second + 0.01, channel % 4 + 1, 80) for second, (channel, _) in enumerate(own)]
    store(project, Hits(dict(zip(("time_s", "channel", "amplitude_db"), np.array(rows).T, strict=True))))
    checks.add_check_period(project, CheckPeriod(0, 0, 20, Stage.BEFORE))
    (result,) = checks.check_results(project.state)
    assert result.mean_db == 91
    assert [check.deviation_db for check in result.channels] == [0, 4, -6, 2]
    assert result.failed_channels == (2, 3)


def test_a_check_with_no_amplitudes_fails(project):
    store(project, Hits({"time_s": np.arange(5.0), "channel": np.arange(1, 6)}))
    checks.add_check_period(project, CheckPeriod(0, 0, 5, Stage.BEFORE))
    (result,) = checks.check_results(project.state)
    assert result.failed_channels == (1, 2, 3, 4, 5)
    assert "no hit with an amplitude" in result.summary


@pytest.mark.parametrize(
    ("period", "cause"), [((0, 5, 5), "end after"), ((0, 500, 600), "outside"), ((1, 0, 5), "recording")]
)
def test_an_impossible_period_is_refused(project, period, cause):
    record(project, [])
    with pytest.raises(InputError, match=cause):
        checks.add_check_period(project, CheckPeriod(*period, Stage.BEFORE))


def test_the_speed_is_measured_whatever_was_stated(project):
    record(project, [PencilBreak(second, 0, 15) for second in (2, 4, 6)], replace(RING, speed_m_per_s=3000))
    period = CheckPeriod(0, 1, 7, Stage.SPEED)
    measured = checks.measure_speed(project.state, period, 0, 15)
    assert measured.breaks == 3
    assert measured.speed_m_per_s == pytest.approx(RING.speed_m_per_s, abs=3)
    checks.use_measured_speed(project, measured)
    assert "measured from 3 breaks" in project.state.get(TANK).speed_origin
    with pytest.raises(InputError, match="equally far"):
        checks.measure_speed(project.state, period, 0, 0)
    with pytest.raises(InputError, match="outside the tank"):
        checks.measure_speed(project.state, period, 0, 150)
    with pytest.raises(InputError, match="Fewer than two"):
        checks.measure_speed(project.state, CheckPeriod(0, 200, 300, Stage.SPEED), 0, 15)


@pytest.mark.parametrize("misplaced_m", [0.0, 0.1])
def test_the_speeds_uncertainty_holds_the_truth(misplaced_m):
    rng, inside = np.random.default_rng(1), []
    distance_m = np.linalg.norm(RING.positions_m() - (0, 15, 0), axis=1)
    for _ in range(200):
        time_s = (
            np.c_[1:4] + (distance_m + rng.normal(0, misplaced_m, 12)) / 1400 + rng.normal(0, 40e-6, (3, 12))
        )
        hits = Hits({"time_s": time_s.ravel(), "channel": np.tile(np.arange(1, 13), 3)})
        measured = speed_from_breaks(hits.take(np.argsort(hits["time_s"])), RING, (0, 15, 0))
        inside.append(abs(measured.speed_m_per_s - 1400) <= measured.uncertainty_m_per_s)
    assert 0.9 <= np.mean(inside) < 1
