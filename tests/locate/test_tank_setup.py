from dataclasses import replace

import numpy as np
import pytest

from aeinspect.locate.coverage import error_map
from aeinspect.locate.products import product_speed
from aeinspect.survey.errors import InputError
from aeinspect.survey.tank import Fitting, Floor, Role, Sensor, Tank
from aeinspect.workflow import tank_setup as setup
from aeinspect.workflow.event_views import expected_error
from aeinspect.workflow.project import Project
from aeinspect.workflow.tank_setup import TANK
from tests.locate.arrivals import plate, ring_tank, scipy_position

GOOD = ring_tank()


def with_extra(sensor):
    return replace(GOOD, sensors=(*GOOD.sensors, sensor))


@pytest.mark.parametrize(
    ("tank", "cause"),
    [
        (with_extra(Sensor(3, 0, 0)), "Duplicate channel: channel 3"),
        (with_extra(Sensor(13, 1500, 0)), "channel 13.*outside the tank"),
        (with_extra(Sensor(13, 0, 0, 1200)), "channel 13 is 1200 m up"),
        (with_extra(Sensor(13, np.nan, 0)), "not a number"),
        (with_extra(Sensor(0, 0, 0)), "Channel 0"),
        (with_extra(Sensor(13, 0, 15, 1)), "1 and 13 have sensors at the same position"),
        (with_extra(Sensor(13, 0, 0, 1, Role.GUARD)), "guard sensor on channel 13"),
        (replace(GOOD, speed_m_per_s=1.48), "km/s.*give 1480"),
        (replace(GOOD, speed_m_per_s=148_000), "cm/s.*give 1480"),
        (replace(GOOD, speed_m_per_s=np.nan), "speed"),
        (replace(GOOD, floor=Floor.round(30_000)), "diameter.*metres"),
        (replace(GOOD, floor=Floor(False, 3, -1)), "length"),
        (replace(GOOD, level_m=0.5), "above the level"),
    ],
)
def test_an_impossible_setup_is_refused_with_its_cause(project, tank, cause):
    with pytest.raises(InputError, match=cause):
        setup.set_tank(project, tank)
    assert project.state.get(TANK) is None


@pytest.mark.parametrize("tank", [plate(), ring_tank(120, 64), ring_tank(0.6, 4, height_m=0.1, guard_m=0.5)])
def test_real_setups_are_ready(project, tank):
    setup.set_tank(project, tank)
    assert setup.setup_problem(project.state) == ""


def test_a_setup_is_built_in_steps_and_each_is_undone(project):
    setup.set_floor(project, Floor(False, 2, 2))
    for x_m in (0.5, 1, 1.5):
        assert "Too few" in setup.setup_problem(project.state)
        setup.add_sensor(project, x_m, 1)
    assert "one straight line" in setup.setup_problem(project.state)
    assert expected_error(project.state) is None
    setup.change_sensor(project, 2, y_m=1.6)
    assert setup.setup_problem(project.state) == ""
    setup.change_sensor(project, 2, enabled=False)
    assert "Too few" in setup.setup_problem(project.state)
    setup.remove_sensors(project, [1])
    assert setup.add_sensor(project, 0, 0) == 1
    for _ in range(8):
        project.undo()
    assert project.state.get(TANK) is None


def test_rings_run_clockwise_from_north_and_follow_the_wall(project):
    setup.set_floor(project, Floor.round(10))
    setup.place_ring(project, 4, 1.0)
    setup.place_ring(project, 8, 3.0, Role.GUARD)
    setup.set_floor(project, Floor.round(20))
    tank = project.state.get(TANK)
    assert tank.positions_m()[:5] == pytest.approx(
        np.array([(0, 10, 1), (10, 0, 1), (0, -10, 1), (-10, 0, 1), (0, 10, 3)]), abs=1e-9
    )
    assert [sensor.channel for sensor in tank.sensors] == list(range(1, 13))
    setup.set_floor(project, Floor(False, 4, 6))
    assert project.state.get(TANK).positions_m()[5] == pytest.approx((4, 6, 3))


@pytest.mark.parametrize(
    ("product", "celsius", "speed"),
    [
        ("water", 10, 1447),
        ("Water", 20, 1482),
        ("water", 30, 1509),
        ("kerosene", 35, 1279),
        ("crude", 20, 1420),
    ],
)
def test_listed_speeds(product, celsius, speed):
    assert product_speed(product, celsius)[0] == pytest.approx(speed, abs=0.5)


def test_a_measured_speed_outlasts_a_change_of_product(project):
    setup.set_floor(project, Floor.round(10))
    setup.set_product(project, "diesel", 20)
    assert project.state.get(TANK).speed_m_per_s == 1375
    with pytest.raises(InputError, match="Celsius"):
        setup.set_product(project, "water", 293)
    setup.set_speed(project, 1390, "measured")
    setup.set_product(project, "kerosene", 25)
    assert project.state.get(TANK).speed_m_per_s == 1390
    setup.use_product_speed(project)
    assert project.state.get(TANK).speed_m_per_s == 1315
    setup.set_product(project, "coal tar", 60)
    with pytest.raises(InputError, match="Measure it"):
        setup.use_product_speed(project)


def test_a_setup_is_reused_from_an_earlier_project(project, tmp_path):
    with Project.create(tmp_path / "earlier.h5") as earlier:
        setup.set_tank(earlier, ring_tank(guard_m=4, level_m=9))
        setup.set_fittings(earlier, [Fitting("N1", "nozzle", 45)])
        expected = earlier.state.get(TANK)
    setup.reuse_setup(project, tmp_path / "earlier.h5")
    assert project.state.get(TANK) == expected


def test_the_expected_error_is_what_fitting_gives():
    tank = Tank(
        Floor(False, 2, 2),
        1480,
        (Sensor(1, 0.5, 0.5), Sensor(2, 1.5, 0.5), Sensor(3, 1.5, 1.5), Sensor(4, 0.5, 1.5)),
    )
    grid, places, rng = error_map(tank, 1e-6), tank.positions_m(), np.random.default_rng(0)
    for column, row in [(40, 40), (8, 25)]:
        source = (grid.x_m[column], grid.y_m[row])
        times_s = np.linalg.norm(places - (*source, 0), axis=1) / 1480 + rng.normal(0, 1e-6, (300, 4))
        errors_m = [np.hypot(*(scipy_position(places, each, 1480, source) - source)) for each in times_s]
        assert grid.radius_m[column, row] == pytest.approx(np.quantile(errors_m, 0.95), rel=0.15)


def test_a_gap_in_the_ring_shows_as_a_blind_spot():
    whole = error_map(GOOD, 40e-6)
    gapped = error_map(
        replace(GOOD, sensors=tuple(replace(s, enabled=s.y_m < 10) for s in GOOD.sensors)), 40e-6
    )
    assert np.isnan(whole.radius_m[0, 0])
    assert gapped.radius_m[40, 78] > 2 * whole.radius_m[40, 78]
