import pytest

from aeinspect.survey.tank import Role
from aeinspect.workflow.project import Project
from aeinspect.workflow.tank_setup import TANK
from tests.locate.arrivals import generate, ring_tank, store

ROUND = ("--diameter", 30, "--speed", 1480)


def tank_of(path):
    with Project(path) as project:
        return project.state.get(TANK)


def test_tank_then_locate(run, project):
    store(project, generate(ring_tank(height_m=0), 20).hits)
    project.close()
    status, _, message = run("locate", project.path)
    assert (status, "not set up" in message) == (1, True)
    status, said, _ = run("tank", project.path, *ROUND, "--ring", 12, "--disable", 5)
    assert status == 0
    assert "11 floor, 1 disabled" in said
    assert "Located 60 events" in run("locate", project.path)[1]
    assert "not located: 9, 10, 11, 12" in run("tank", project.path, "--ring", 8)[1]
    assert "feet a second, give 1481" in run("tank", project.path, "--speed", 4860)[1]


def test_what_is_not_given_is_kept(run, tmp_path):
    first, second = tmp_path / "first.h5", tmp_path / "second.h5"
    guard = ("--guard-ring", 6, "--guard-height", 4)
    assert (
        run("tank", first, "--diameter", 20, "--product", "water", "--ring", 6, "--height", 1, *guard)[0] == 0
    )
    assert run("tank", second, "--from", first, "--temperature", 10, "--level", 8)[0] == 0
    tank = tank_of(second)
    assert tank.sensors == tank_of(first).sensors
    assert [sensor.role for sensor in tank.sensors] == [Role.FLOOR] * 6 + [Role.GUARD] * 6
    assert (round(tank.speed_m_per_s), tank.level_m) == (1447, 8)
    assert "water at 10 °C" in run("tank", second)[1]


@pytest.mark.parametrize(
    ("words", "table", "cause"),
    [
        (("--diameter", 30, "--speed", 1.48, "--ring", 12), "", "km/s"),
        (("--diameter", 0, "--speed", 1480, "--ring", 12), "", "diameter"),
        (("--diameter", 30, "--ring", 12), "", "speed"),
        (("--speed", 1480, "--ring", 12), "", "size"),
        (("--diameter", 30, "--product", "tar", "--ring", 12), "", "Measure"),
        ((*ROUND, "--ring", 2), "", "Too few"),
        ((*ROUND, "--ring", 10**9), "", "ring takes"),
        ((*ROUND, "--ring", 6, "--guard-ring", 6), "", "height"),
        ((*ROUND, "--ring", 6, "--disable", 7), "", "channel 7"),
        (ROUND, "channel,angle_deg\n1,0\n1,120\n3,240\n", "uplicate"),
        (ROUND, "channel,x_m,y_m\n1,0,15\n2,15,0\n3,-150,0\n", "sensors.csv: The sensor on channel 3"),
        (ROUND, "channel,x_m,y_m\n1,0,15\n2,0,0\n3,0,-15\n", "sensors.csv: The sensors lie on one"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_project(run, tmp_path, words, table, cause):
    (tmp_path / "sensors.csv").write_text(table)
    status, _, message = run(
        "tank", tmp_path / "new.h5", *words, *("--sensors", tmp_path / "sensors.csv") * bool(table)
    )
    assert status == 1
    assert cause in message
    assert not (tmp_path / "new.h5").exists()
