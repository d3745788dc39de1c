import numpy as np
import pytest

from aeinspect.assess.health import Condition
from aeinspect.assess.verdict import Validity
from aeinspect.simulate import demo
from aeinspect.simulate.scenario import Instrument, Patch, Period, ring_tank
from aeinspect.simulate.sources import place_of
from aeinspect.survey.errors import InputError
from aeinspect.workflow.assess.assessment import assess
from aeinspect.workflow.assess.comparison import compare
from aeinspect.workflow.assess.decisions import Ruling, Subject
from aeinspect.workflow.assess.review import accept, overrule, reopen, review_queue
from aeinspect.workflow.assess.summary import summary
from aeinspect.workflow.demo import replay_demo
from aeinspect.workflow.labels import labels
from aeinspect.workflow.locating import current_events
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import is_simulated
from aeinspect.workflow.tank_setup import TANK, set_speed
from tests.assess.surveys import (
    FRICTION,
    LEAK,
    PATCH,
    class_index,
    label,
    near,
    predict,
    scenario,
    surveyed,
    truth,
)


def test_decisions_outlast_relocating_and_reopening(project):
    surveyed(project, scenario(Period(600, {"friction": 0.6})))
    before = assess(project)
    false, real = review_queue(project.state)
    assert near(false, FRICTION)
    with pytest.raises(InputError, match="note"):
        overrule(project, false, " ")
    overrule(project, false, "Roof leg <b>7</b>")
    accept(project, real)
    assert assess(project).counted_events == before.counted_events - before.clusters[0].events
    project.undo(), project.undo()
    assert assess(project).counted_events == before.counted_events
    project.redo(), project.redo()
    set_speed(project, 1520)
    project.close()

    with Project(project.path, read_only=True) as reopened:
        after = assess(reopened)
        assert [near(cluster, PATCH) for cluster in after.clusters] == [True]
        overruled = next(line for line in after.ledger if line.title == "Overruled in review")
        assert overruled.events_removed == pytest.approx(before.clusters[0].events, rel=0.03)
        assert [item.decision.ruling for item in review_queue(reopened.state)] == [
            Ruling.ACCEPTED,
            Ruling.DISMISSED,
        ]
        assert "Roof leg <b>7</b>" in summary(reopened.state).overrulings[0]
        assert not any("review" in each.sentence for each in summary(reopened.state).missing)


def test_a_doubtful_event_can_be_restored_and_reopened(project):
    simulation = surveyed(project, scenario())
    everything = assess(project).counted_events
    doubted = current_events(project.state).hit_event == 10
    predict(project, doubted * class_index(project, "rain"), np.where(doubted, 0.5, 0.95))
    _, item = review_queue(project.state)
    assert (item.subject, item.event_rows.tolist()) == (Subject.REMOVED_EVENT, [10])
    assert assess(project).counted_events == everything - 1
    overrule(project, item, "In the patch")
    assessed = assess(project)
    assert (assessed.counted_events, assessed.counted_hits) == (everything, len(simulation))
    assert {line.title: line.events_removed for line in assessed.ledger}["Restored in review"] == -1
    _, decided = review_queue(project.state)
    reopen(project, decided)
    assert review_queue(project.state)[1].decision is None
    with pytest.raises(InputError, match="meanwhile"):
        accept(project, decided)


def test_overruling_a_leak_hides_no_activity(project):
    simulation = surveyed(project, scenario(Period(600, {"leak": 0.2})))
    predict(project, truth(simulation))
    assess(project)
    overrule(project, review_queue(project.state)[0], "Tracer test was negative")
    assessed = assess(project)
    assert not assessed.leaks.indications and "1 indication overruled" in assessed.leaks.statement
    assert any(near(cluster, LEAK) for cluster in assessed.clusters)


def test_overruling_a_leak_made_for_training_leaves_a_real_one(project):
    simulation = surveyed(project, scenario(Period(100, {"leak": 1}), Period(300), Period(100, {"leak": 1})))
    label(project, "leak", 0, 100)
    predict(project, truth(simulation))
    assess(project)
    overrule(
        project, next(item for item in review_queue(project.state) if "purpose" in item.description), "Valve"
    )
    (real,) = assess(project).leaks.indications
    assert real.start_s > 400


def earlier(tmp_path, **options):
    with Project.create(tmp_path / "earlier.h5") as other:
        surveyed(other, scenario(Period(1200), seed=5, **options))
    return tmp_path / "earlier.h5"


def test_comparing_finds_the_new_patch_and_leaves_the_other_file_alone(project, tmp_path):
    path = earlier(tmp_path, scattered=0.3)
    content = path.read_bytes()
    surveyed(project, scenario(patches=[PATCH, Patch(3, 6, 0.3)], rates={"corrosion": 0.85}, scattered=0.18))
    compared = compare(project, path)
    difference = compared.change.difference
    row, column = np.unravel_index(np.nanargmax(difference.values), difference.values.shape)
    assert difference.origin_m + np.array([column, row]) * difference.cell_m == pytest.approx((3, 6), abs=0.4)
    assert compared.comparable and "more than chance" in compared.sentence
    assert path.read_bytes() == content


def test_unlike_set_ups_are_named(project, tmp_path):
    surveyed(project, scenario())
    compared = compare(
        project, earlier(tmp_path, tank=ring_tank(20, 6), instrument=Instrument(threshold_db=36))
    )
    assert compared.differences == (
        "There are 8 sensors here and 6 there.",
        "The threshold is 32 dB here and 36 dB there.",
    )


def test_another_tank_is_refused(project, tmp_path):
    surveyed(project, scenario())
    with pytest.raises(InputError, match=r"earlier\.h5.*30 m across"):
        compare(project, earlier(tmp_path, tank=ring_tank(30, 8)))


def test_the_demo_shows_friction_beside_the_real_patches(run, tmp_path):
    path = tmp_path / "demo.h5"
    assert run("demo", "--save", path)[0] == 0
    content = path.read_bytes()
    status, _, error = run("demo", "--save", path)
    assert (status, path.read_bytes() == content) == (1, True) and "demo.h5" in error
    with Project(path) as project:
        assessed, hits = assess(project), project.state.hits
        assert is_simulated(project.state) and 3000 < len(hits) <= 10_000 and (hits["waveform"] >= 0).all()
        assert np.bincount(labels(project.state) + 1)[1:9].min() > 300
    places = [*demo.PATCHES, place_of(demo.finished_survey(), "friction")]
    assert [sum(near(cluster, place) for cluster in assessed.clusters) for place in places] == [1, 1, 1]
    assert assessed.verdict.validity == Validity.VALID
    assert {each.condition for each in assessed.health} == {Condition.GOOD}


def test_the_demo_plays_as_if_live(project):
    replay = replay_demo(project, 100)
    while not len(project.state.hits):
        replay.poll()
    replay.finish()
    assert is_simulated(project.state) and project.state.get(TANK) == demo.TANK
