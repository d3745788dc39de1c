import math
from dataclasses import replace

import pytest

from aeinspect.assess.grading import NOT_GRADED, GradeProfile, grade
from aeinspect.assess.health import Condition
from aeinspect.assess.verdict import Validity
from aeinspect.simulate.scenario import Fault, Period, sensor_check
from aeinspect.survey.errors import InputError
from aeinspect.workflow.assess.assessment import assess
from aeinspect.workflow.assess.sensitivity import sensitivity
from aeinspect.workflow.assess.settings import (
    AssessSettings,
    read_profile,
    set_assess_settings,
    set_profile,
    write_profile,
)
from aeinspect.workflow.filtering import FILTER, HitFilter
from aeinspect.workflow.sensor_checks import CheckPeriod, Stage, add_check_period
from tests.assess.surveys import TANK, scenario, surveyed

PROFILE = GradeProfile("Test limits 罐", ("A", "B", "C"), (100, 10_000), (5000, 50_000))


def checked_survey(project, *faults):
    breaks = [*sensor_check(TANK, 1), *sensor_check(TANK, 571)]
    surveyed(project, scenario(breaks=breaks, faults=faults, sensor_seed=1))
    add_check_period(project, CheckPeriod(0, 0, 30, Stage.BEFORE))
    add_check_period(project, CheckPeriod(0, 570, 600, Stage.AFTER))
    return assess(project)


@pytest.mark.parametrize(
    ("circle", "channel", "expected"),
    [(99, 0, "A"), (100, 0, "B"), (0, 50_000, "C"), (math.nan, 6000, "B"), (math.nan, math.nan, NOT_GRADED)],
)
def test_the_worse_scheme_decides(circle, channel, expected):
    assert grade(PROFILE, circle, channel).name == expected


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": " "}, "name"),
        ({"grades": ("A", "A", "B")}, "own name"),
        ({"located_limits": (1,)}, "need 2"),
        ({"channel_limits": (9, 3)}, "rise"),
        ({"located_limits": (1, math.nan)}, "rise"),
        ({"located_limits": (), "channel_limits": ()}, "needs limits"),
        ({"circle_share": 10}, "50%"),
    ],
)
def test_an_impossible_profile_is_refused(project, fields, cause):
    with pytest.raises(InputError, match=cause):
        set_profile(project, replace(PROFILE, **fields))
    assert not project.undo_stack


def test_a_profile_travels_as_a_file(tmp_path):
    path = tmp_path / "limits.json"
    write_profile(path, PROFILE)
    text = path.read_text("utf-8")
    path.write_text(text, "utf-8-sig", newline="\r\n")
    assert read_profile(path) == PROFILE
    for content, cause in (
        (text[:40], "not a grade profile"),
        (text.replace("channel_", "chanel_"), "chanel_"),
    ):
        path.write_text(content, "utf-8")
        with pytest.raises(InputError, match=rf"limits\.json.*{cause}"):
            read_profile(path)


def test_a_grade_needs_a_profile_and_a_valid_test(project):
    surveyed(project, scenario())
    assert assess(project).grade.name == NOT_GRADED
    set_profile(project, PROFILE)
    assessed = assess(project)
    assert (assessed.grade.name, assessed.grade.by_channel, assessed.clusters[0].grade) == ("B", "A", "B")
    set_assess_settings(project, AssessSettings(planned_minutes=60))
    assert assess(project).grade.sentence == "Not graded: the test is not valid."


def test_a_grade_near_a_limit_is_called_borderline(project):
    surveyed(project, scenario())
    set_profile(project, PROFILE)
    rate = assess(project).circle_per_hour
    assert sensitivity(project.state).survives
    set_profile(project, replace(PROFILE, located_limits=(100, 0.99 * rate)))
    varied = sensitivity(project.state)
    assert not varied.survives and "B with threshold +3 dB" in varied.sentence
    assert {each.title for each in varied.variations} >= {
        "Speed -5%",
        "Speed +5%",
        "Circle -20%",
        "Circle +20%",
    }
    assert (project.state.get(FILTER), assess(project).grade.name) == (HitFilter(), "C")


def test_a_sound_test_is_valid(project):
    assessed = checked_survey(project)
    assert (assessed.verdict.validity, assessed.valid_s) == (Validity.VALID, 540)


def test_faulty_channels_are_named(project):
    assessed = checked_survey(project, Fault(2, 300, loss_db=100), Fault(6, strays_per_s=4))
    faulty = {each.channel: each.condition for each in assessed.health if each.condition != Condition.GOOD}
    assert faulty == {2: Condition.SILENT, 6: Condition.NOISY}
    assert assessed.verdict.validity == Validity.QUALIFIED
    assert "after the test failed on channel 2" in " ".join(assessed.verdict.reasons)


@pytest.mark.parametrize("dead", [3, 6])
def test_losing_many_channels_voids_the_test(project, dead):
    surveyed(project, scenario(faults=[Fault(channel, 200, 100) for channel in range(1, dead + 1)]))
    assessed = assess(project)
    assert sum(each.condition == Condition.SILENT for each in assessed.health) == dead
    assert assessed.verdict.validity == Validity.NOT_VALID


def test_clipping_is_saturation(project):
    surveyed(project, scenario(Period(300), loudness_db=55), with_tank=False)
    assert {each.condition for each in assess(project).health} == {Condition.SATURATED}
