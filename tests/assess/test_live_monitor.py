import numpy as np
import pytest

from aeinspect.assess.alarms import AlarmKind
from aeinspect.assess.health import Condition
from aeinspect.simulate.scenario import Fault, Period, sensor_check
from aeinspect.survey.errors import InputError
from aeinspect.workflow.assess.activity import (
    REFERENCE_RUN,
    activity,
    reference_on_timeline,
    set_reference_run,
)
from aeinspect.workflow.assess.monitoring import monitor
from aeinspect.workflow.labelling import toggle_running_window
from aeinspect.workflow.project import Project
from aeinspect.workflow.sensor_checks import CheckPeriod, Stage, add_check_period
from tests.assess.surveys import TANK, class_index, label, predict, scenario, surveyed, truth


def alarms(project, now_s=None):
    return [(alarm.kind, alarm.channels) for alarm in monitor(project.state, now_s).alarms]


@pytest.mark.parametrize(("seconds", "rate"), [(2, 1), (45, 0.5), (600, 0.02), (600, 0.5), (300, 5)])
def test_an_ordinary_survey_raises_no_alarm(project, seconds, rate):
    surveyed(project, scenario(Period(seconds), rates={"corrosion": rate, "stray": rate}))
    assert alarms(project) == []
    assert [each.condition for each in monitor(project.state).health] == [Condition.GOOD] * 8


def test_a_dead_channel(project):
    surveyed(project, scenario(faults=[Fault(4, 500, 100)]))
    assert alarms(project) == [(AlarmKind.DEAD_CHANNEL, (4,))]
    assert "silent on channel 4" in monitor(project.state).pack_up_line


def test_all_channels_falling_silent(project):
    surveyed(project, scenario())
    assert alarms(project, 660) == []
    assert alarms(project, 800) == [(AlarmKind.DEAD_CHANNEL, ())]


def test_a_burst_unless_it_is_being_labelled(project):
    surveyed(project, scenario(Period(200), Period(8, {"rain": 5})))
    assert alarms(project) == [(AlarmKind.NOISE_BURST, ())]
    toggle_running_window(project, class_index(project, "rain"), 0, 200)
    assert alarms(project) == []
    assert monitor(project.state).valid_s == 200
    assert "rain window is still running" in monitor(project.state).pack_up_line


def test_a_suspected_leak(project):
    simulation = surveyed(project, scenario(Period(200), Period(40, {"leak": 0.6})))
    assert alarms(project) == []
    predict(project, truth(simulation))
    assert alarms(project) == [(AlarmKind.LEAK, ())]


def test_packing_up_needs_the_time_and_the_closing_check(project):
    assert not monitor(project.state).can_pack_up
    surveyed(project, scenario(Period(360), breaks=sensor_check(TANK, 331), sensor_seed=1))
    assert "closing sensor check" in monitor(project.state).pack_up_line
    add_check_period(project, CheckPeriod(0, 330, 360, Stage.AFTER))
    assert (
        monitor(project.state).pack_up_line
        == "Yes: 5.5 of 5 planned minutes are valid; no opening sensor check is marked."
    )
    label(project, "rain", 0, 90)
    assert (
        monitor(project.state).pack_up_line
        == "Not yet: 4 of 5 planned minutes are valid; no opening sensor check is marked."
    )


def test_stages_follow_the_corrosion_and_not_the_excluded_time(project):
    surveyed(project, scenario(*(Period(600, {"corrosion": rate}) for rate in (1, 0.3, 1, 0.1)), rates={}))
    label(project, "excluded", 100, 300)
    found = activity(project.state)
    assert [stage.trend for stage in found.stages] == ["", "slower", "faster", "slower"]
    assert [stage.end_s for stage in found.stages] == pytest.approx([600, 1200, 1800, 2400], abs=30)
    assert sum(stage.hits for stage in found.stages) == found.curve.hits[-1]


def test_a_reference_run_stays_without_its_file(project, tmp_path):
    path = tmp_path / "laboratory.h5"
    with Project.create(path) as other:
        hits = len(surveyed(other, scenario(Period(200))))
    surveyed(project, scenario())
    label(project, "excluded", 0, 50)
    set_reference_run(project, path)
    path.unlink()
    timeline_s, counts = reference_on_timeline(project.state)
    assert (timeline_s[0], timeline_s[-1], counts[-1]) == pytest.approx((50, 250, hits))
    assert project.state.get(REFERENCE_RUN).name == "laboratory (simulated)" and np.diff(counts).min() >= 0
    Project.create(path).close()
    with pytest.raises(InputError, match="no counted hits"):
        set_reference_run(project, path)
