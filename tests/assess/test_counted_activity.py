from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from aeinspect.assess.verdict import Validity
from aeinspect.simulate.scenario import Period, ring_tank
from aeinspect.survey.classes import UNKNOWN
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Block, Marker, MarkerKind, Recording
from aeinspect.workflow.assess.activity import activity
from aeinspect.workflow.assess.assessment import assess, assessment
from aeinspect.workflow.assess.counting import counted
from aeinspect.workflow.assess.findings import density
from aeinspect.workflow.assess.monitoring import monitor
from aeinspect.workflow.assess.sensitivity import sensitivity
from aeinspect.workflow.assess.settings import AssessSettings, set_assess_settings
from aeinspect.workflow.assess.summary import summary
from aeinspect.workflow.assess.timing import valid_time
from aeinspect.workflow.importing import import_paths, store_recording
from aeinspect.workflow.labelling import label_hits
from aeinspect.workflow.locating import current_events
from aeinspect.workflow.sensor_checks import CheckPeriod, Stage, add_check_period
from aeinspect.workflow.tank_setup import set_product, set_speed, use_product_speed
from tests.assess.surveys import (
    FRICTION,
    LEAK,
    PATCH,
    class_index,
    label,
    limit,
    near,
    predict,
    scenario,
    surveyed,
    truth,
)

RUBBED = scenario(Period(300), Period(300, {"friction": 1.0}))


def removed(assessed):
    return {line.title: (line.hits_removed, line.events_removed) for line in assessed.ledger}


def test_only_classifying_removes_the_false_cluster(project):
    simulation = surveyed(project, RUBBED)
    raw = assess(project)
    assert [near(raw.clusters[0], FRICTION), near(raw.clusters[1], PATCH)] == [True, True]
    assert raw.counted_events == raw.raw_events
    predict(project, truth(simulation))
    clean = assess(project)
    (cluster,) = clean.clusters
    sources = simulation.sources
    corroding = (sources["kind"] == 0) & (simulation.sensors_hearing >= 3)
    in_patch = corroding & (np.hypot(sources["x_m"] - PATCH.x_m, sources["y_m"] - PATCH.y_m) < 1.2)
    assert near(cluster, PATCH, 0.15) and cluster.mix_text == "100% corrosion"
    assert cluster.events_per_hour == pytest.approx(in_patch.sum() * 6, rel=0.06)
    assert cluster.energy_j / simulation.hits["energy_j"][in_patch[simulation.source]].sum() == pytest.approx(
        1, 0.1
    )
    assert clean.events_per_hour == pytest.approx(corroding.sum() * 6, rel=0.04)
    assert clean.raw_events == raw.raw_events
    for is_raw, events in ((True, clean.raw_events), (False, clean.counted_events)):
        floor = density(project.state, raw=is_raw)
        assert np.nansum(floor.values) * floor.cell_m**2 == pytest.approx(events * 6)
    assert density(project.state, within=(0, 150)).seconds == 150


def test_a_noise_window_takes_its_time_with_it_so_the_rate_stays_true(project):
    simulation = surveyed(project, RUBBED)
    label(project, "friction", 300, 600, note="roof leg")
    assessed = assess(project)
    assert assessed.valid_s == 300
    assert assessed.events_per_hour == pytest.approx(0.5 * 3600, rel=0.2)
    assert [each.reason for each in assessed.lost_periods] == ["Labelled friction: roof leg"]
    assert counted(project.state).raw_s == 600 and assessed.raw_events > 3 * assessed.counted_events

    set_assess_settings(project, AssessSettings(count_classified_noise_windows=True))
    assert assess(project).valid_s == 300
    predict(project, truth(simulation))
    rescued = assess(project)
    assert rescued.valid_s == 600
    assert rescued.events_per_hour == pytest.approx(0.5 * 3600, rel=0.2)


def test_valid_time_matches_a_count_second_by_second(project):
    marks = (Marker(0, MarkerKind.START), Marker(500, MarkerKind.PAUSE), Marker(550, MarkerKind.START))
    busy = Period(500, {"corrosion": 0.5})
    surveyed(project, scenario(busy, Period(50), replace(busy, duration_s=50), rates={}), markers=marks)
    surveyed(project, scenario(Period(100), seed=1), name="Second")
    add_check_period(project, CheckPeriod(0, 0, 30, Stage.BEFORE))
    label(project, "excluded", 20, 60)
    label(project, "rain", 100, 200)
    label(project, "corrosion", 120, 140)
    label(project, "excluded", 300, 400, channels=(2,))
    label(project, "impact", 590, 900)
    label(project, "leak", 0, 10, recording=1)
    limit(project, time_s=(None, 690))
    valid = np.zeros(710, bool)
    valid[np.r_[60:100, 120:140, 200:500, 550:590, 620:690]] = True
    time = valid_time(project.state)
    assert (time.valid_s, time.recorded_s) == (valid.sum(), 700)
    assert time.is_valid[time.piece_at(np.arange(710) + 0.5)].tolist() == valid.tolist()
    assert time.channel_s.tolist() == [valid.sum() - 100 * (channel == 2) for channel in range(1, 9)]
    assert sum(each.end_s - each.start_s for each in time.lost) == pytest.approx(700 - valid.sum())
    assert time.moments_s(np.array([10.0, 50.0])) == pytest.approx([70, 130])


def test_hits_after_a_pause_that_was_never_ended_still_count(project):
    simulation = surveyed(project, scenario(), markers=(Marker(100, MarkerKind.PAUSE),))
    assessed = assess(project)
    assert assessed.counted_hits == len(simulation) and 580 < assessed.valid_s < 600


def test_the_ledger_adds_up_and_viewing_limits_stay_out_of_it(project):
    simulation = surveyed(project, RUBBED)
    predict(project, truth(simulation))
    limits = {"time_s": (50, None), "hidden_channels": (3,), "amplitude_db": (36, None)}
    limit(project, **limits, peak_frequency_hz=(None, 55e3))
    assessed, hits = assess(project), simulation.hits
    left = np.ones(len(hits), bool)
    for title, out in {
        "Filter: time": hits["time_s"] < 50,
        "Filter: channel": hits["channel"] == 3,
        "Filter: amplitude": hits["amplitude_db"] < 36,
        "Filter: peak frequency": hits["peak_frequency_hz"] > 55e3,
    }.items():
        assert removed(assessed)[title][0] == (left & out).sum()
        left &= ~out
    for before, line in pairwise(assessed.ledger):
        assert (before.hits_left - line.hits_removed, before.events_left - line.events_removed) == (
            line.hits_left,
            line.events_left,
        )
    assert assessed.ledger[-1].events_left == assessed.counted_events
    assert assessed.counted_hits == pytest.approx((left & (simulation.kind == 0)).sum(), rel=0.02)
    unlocated = sum(each.unlocated_hits for each in assessed.channels)
    assert unlocated == removed(assessed)["Not located, counted by channel"][0]
    limit(project, **limits, peak_frequency_hz=(None, 55e3), hidden_classes=(0,), confidence=(0.99, None))
    assert assess(project).ledger == assessed.ledger


def test_unknown_hits_and_hits_vouched_for_count(project):
    simulation = surveyed(project, scenario())
    everything = assess(project).counted_events
    predict(project, np.full(len(simulation), UNKNOWN))
    assert assess(project).counted_events == everything
    predict(project, np.full(len(simulation), class_index(project, "rain")))
    label_hits(project, current_events(project.state).first_hit[:4], class_index(project, "corrosion"))
    assert assess(project).counted_events == 4


def test_the_guard_ring_removes_drips_without_a_model(project):
    rates = {"corrosion": 0.3, "drop-back": 0.6}
    simulation = surveyed(project, scenario(tank=ring_tank(20, 8, guards=8), rates=rates, loudness_db=6))
    assessed = assess(project)
    assert assessed.counted_events == pytest.approx((simulation.sources["kind"] == 0).sum(), rel=0.15)
    assert removed(assessed)["Drips, by the guard ring"][1] > 300
    assert [each.graded for each in assessed.channels] == [True] * 8 + [False] * 8


def test_no_filter_hides_a_leak(project):
    simulation = surveyed(project, scenario(Period(400), Period(200, {"leak": 1.0})))
    predict(project, truth(simulation))
    assessed = assess(project)
    (leak,) = assessed.leaks.indications
    assert near(leak, LEAK) and leak.start_s > 400
    assert [near(cluster, PATCH) for cluster in assessed.clusters] == [True]
    label(project, "rain", 400, 600)
    limit(project, amplitude_db=(90, None), hidden_classes=(class_index(project, "leak"),), time_s=(0, 100))
    assert [each.sentence for each in assess(project).leaks.indications] == [leak.sentence]


def test_a_leak_is_reported_without_a_tank_and_a_large_one_without_a_model(project):
    simulation = surveyed(project, scenario(Period(200), Period(70, {"leak": 150})), with_tank=False)
    (unbroken,) = assess(project).leaks.indications
    assert not unbroken.located and "unbroken" in unbroken.sentence
    predict(project, np.full(len(simulation), class_index(project, "fluid")))
    assert len(assess(project).leaks.indications) == 1, "a model that knows no leak cannot explain one away"
    predict(project, truth(simulation))
    (classed,) = assess(project).leaks.indications
    assert not classed.located and len(classed.hit_rows) == (simulation.kind_name == "leak").sum()


def test_slips_of_a_model_are_mentioned_but_are_no_indication(project):
    simulation = surveyed(project, scenario())
    slips = np.random.default_rng(0).random(len(simulation)) < 0.02
    predict(project, slips * class_index(project, "leak"))
    leaks = assess(project).leaks
    assert not leaks.indications and f"too scattered to follow up: {slips.sum()} hits" in leaks.statement


def test_stale_events_are_not_assessed(project):
    surveyed(project, scenario())
    assert assess(project).clusters
    set_speed(project, 1400)
    stale = assessment(project.state)
    assert (stale.clusters, density(project.state)) == ((), None)
    assert "speed" in stale.unlocated_reason and np.isnan(stale.events_per_hour)


def test_the_real_tank_listing_is_assessed_by_channel(project, samples):
    path = samples / "aewin-text" / "mistras-tank-sample-1.txt"
    import_paths(project, [path])
    assessed = assess(project)
    assert assessed.valid_s / 60 == pytest.approx(64, abs=1)
    assert sum(each.hits_per_hour for each in assessed.channels) == pytest.approx(21_501 * 60 / 64, rel=0.02)
    assert assessed.verdict.validity == Validity.QUALIFIED
    # Channels 9 and 18 have 9 and 36 hits, and most others over a thousand.
    assert [each.channel for each in assessed.health if each.condition != "good"] == [9, 18]
    assert "tank is not set up" in summary(project.state).missing[0].sentence
    assert "busiest channel" in sensitivity(project.state).sentence


@pytest.mark.parametrize("case", ["empty", "no hits", "no valid time"])
def test_a_survey_with_nothing_to_count_is_not_valid(project, case):
    if case != "empty":
        surveyed(project, scenario(rates={"corrosion": 0.1 * (case == "no valid time")}))
    if case == "no valid time":
        label(project, "excluded", 0, 601)
    assessed = assess(project)
    assert (assessed.verdict.validity, assessed.counted_hits) == (Validity.NOT_VALID, 0)
    assert "Test not valid" in summary(project.state).headline
    assert sensitivity(project.state).survives is None


@pytest.mark.parametrize("time_s", [[5.0], [3.0, 1.0, 2.0], [0.0, 3e7]])
def test_hits_with_nothing_but_times(project, time_s):
    hits = Hits({"time_s": np.array(time_s), "channel": np.zeros(len(time_s))})
    store_recording(project, Recording("Bare", "test", min(time_s), max(time_s)), [Block(hits)])
    assert assess(project).counted_hits == activity(project.state).curve.hits[-1] == len(time_s)
    assert not monitor(project.state).alarms and not summary(project.state).overrulings
    assert len(sensitivity(project.state).variations) == 1


def bare_hits(project, channels, end_s=600.0):
    hits = Hits({"time_s": np.linspace(1, end_s - 1, len(channels)), "channel": np.array(channels)})
    store_recording(project, Recording("bare", "test", 0, end_s), [Block(hits)])


def test_a_source_that_the_model_does_not_recognise_is_named_as_a_possible_leak(project):
    simulation = surveyed(project, scenario(Period(300), Period(60, {"leak": 1.0})))
    predict(project, np.where(simulation.kind_name == "leak", UNKNOWN, 0))
    assert "did not recognise the source of C2 or " in assess(project).leaks.statement


def test_without_durations_or_a_model_no_search_for_leaks_is_claimed(project):
    bare_hits(project, [1, 2, 3] * 20)
    assert assess(project).leaks.statement.startswith("Leaks could not be looked for")


def test_unchecked_sensors_that_heard_nothing_are_not_vouched_for(project):
    surveyed(project, scenario(rates={}))
    bare_hits(project, [1, 1])
    assessed = assess(project)
    assert (
        assessed.verdict.validity == Validity.NOT_VALID
        and "no hit on channels 2" in assessed.verdict.faults[0]
    )


def test_time_from_a_recording_that_cannot_be_located_does_not_improve_the_grade(project):
    surveyed(project, scenario())
    bare_hits(project, [0] * 30)
    assert "makes the floor look quieter" in assess(project).verdict.faults[0]
    label(project, "excluded", 0, 601, recording=1)
    assert not assess(project).verdict.faults


def test_a_speed_that_the_arrivals_contradict_or_that_is_another_products_is_a_reservation(project):
    surveyed(project, scenario())
    use_product_speed(project)
    set_product(project, "coal tar", None)
    assert 'listed for "coal tar"' in assess(project).verdict.reservations[0]
    set_speed(project, 1800)
    assert "fit a lower speed" in assess(project).verdict.reservations[0]
