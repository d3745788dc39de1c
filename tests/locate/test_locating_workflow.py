from dataclasses import fields
from threading import Event

import numpy as np
import pytest
import vallenae

from aeinspect.features.arrivals import onset_shifts_s
from aeinspect.simulate.scenario import Period, Scenario
from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.errors import Cancelled
from aeinspect.survey.events import NO_EVENT
from aeinspect.survey.progress import Progress
from aeinspect.survey.recording import Block, Recording
from aeinspect.survey.tank import Floor
from aeinspect.survey.waveforms import Waveforms
from aeinspect.workflow import locating, tank_setup
from aeinspect.workflow.event_views import event_traces
from aeinspect.workflow.filtering import HitFilter, set_filter
from aeinspect.workflow.importing import store_recording
from aeinspect.workflow.live_locating import LiveLocator
from aeinspect.workflow.locating import LocateSettings, current_events, locate, stale_reason
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS
from tests.locate.arrivals import generate, ring_tank, scipy_position, score, store

TANK = ring_tank()


@pytest.fixture
def survey(project):
    store(project, generate(TANK, 30).hits)
    tank_setup.set_tank(project, TANK)
    return project


def assert_same(events, others):
    for field in fields(events):
        assert np.array_equal(getattr(events, field.name), getattr(others, field.name)), field.name


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda project: tank_setup.set_speed(project, 1400), "speed"),
        (lambda project: tank_setup.set_floor(project, Floor.round(31)), "size"),
        (lambda project: tank_setup.change_sensor(project, 3, enabled=False), "sensors"),
        (lambda project: locating.set_locate_settings(project, LocateSettings(repick=True)), "picked"),
    ],
)
def test_an_edit_makes_the_events_stale_until_it_is_undone(survey, edit, reason):
    events = locate(survey)
    edit(survey)
    assert current_events(survey.state) is None
    assert reason in stale_reason(survey.state)
    assert (locating.event_of_hits(survey.state) == NO_EVENT).all()
    assert event_traces(survey, 0) == []
    survey.undo()
    assert current_events(survey.state) is events


def test_new_hits_make_them_stale_but_names_and_filters_do_not(survey):
    assert "not been located" in stale_reason(survey.state)
    events = locate(survey)
    tank_setup.change_tank(survey, "Name the tank", name="T-101")
    set_filter(survey, HitFilter(hidden_channels=(1, 2)))
    assert locating.ensure_located(survey) is events
    store(survey, generate(TANK, 10, seed=1).hits, "second")
    assert "Hits have been added" in stale_reason(survey.state)
    assert len(locating.ensure_located(survey)) == len(events) + 30
    assert (np.diff(locating.event_timeline_s(survey.state)) > 0).all()


def test_events_are_stored_and_a_read_only_project_locates_in_memory(survey):
    survey.close()
    untouched = survey.path.read_bytes()
    with Project(survey.path, read_only=True) as reading:
        events = locating.ensure_located(reading)
        assert current_events(reading.state) is events
    assert survey.path.read_bytes() == untouched
    with Project(survey.path) as writing:
        locate(writing)
    with Project(survey.path) as reopened:
        assert_same(current_events(reopened.state), events)


def test_cancel_stores_nothing(survey):
    pressed = Event()
    with pytest.raises(Cancelled):
        locate(survey, Progress(lambda done, _: done > 0.05 and pressed.set(), pressed))
    assert current_events(survey.state) is None


def test_another_speed_moves_the_same_events_as_locating_at_it_would(survey):
    events = locate(survey)
    moved = locating.relocated(survey.state, 1430)
    assert current_events(survey.state) is events
    assert np.array_equal(moved.hit_event, events.hit_event)
    assert np.median(np.hypot(moved.x_m - events.x_m, moved.y_m - events.y_m)) > 0.1
    tank_setup.set_speed(survey, 1430)
    assert np.median(np.abs(locate(survey).x_m - moved.x_m)) < 1e-3
    assert locating.fitting_speed_m_per_s(survey.state) == pytest.approx(1480, abs=8)
    assert "not the stated" in locating.locating_summary(survey.state)


def test_live_events_keep_up_and_end_as_those_located_afterwards(project):
    truth, live = generate(TANK, 60, rate=8), LiveLocator(project)
    live.update()
    tank_setup.set_tank(project, TANK)
    live.update()
    # Hits reach the file a little out of order, and a poll may end in the middle of an event.
    order = np.argsort(truth.hits["time_s"] + np.random.default_rng(0).uniform(0, 0.2, len(truth.hits)))
    for rows in np.array_split(order, 25):
        with project.transaction() as change:
            change.set(RECORDINGS, (Recording("live", "simulation", end_s=61, simulated=True),))
            change.append_block(0, Block(truth.hits.take(rows)))
        live.update()
        assert len(current_events(project.state).hit_event) == len(project.state.hits)
    provisional = current_events(project.state)
    truth.source_of_hit = truth.source_of_hit[order]
    result = score(truth, provisional, TANK)
    assert result.within_1_percent > 0.98
    assert result.ghosts < 0.01
    assert np.array_equal(project.state.hits["time_s"][provisional.first_hit], provisional.time_s)
    live.finish()
    final = current_events(project.state)
    assert final is not provisional
    assert_same(final, locate(project))


def test_repicking_finds_the_onsets_and_the_traces_show_them(project):
    simulation = Simulation(Scenario(TANK, [Period(12)], {"corrosion": 3}, timing_noise_s=0, loudness_db=6))
    store_recording(project, simulation.recording, simulation.blocks(waveform_share=0.9))
    tank_setup.set_tank(project, TANK)
    locating.set_locate_settings(project, LocateSettings(repick=True))
    events, hit_s = locate(project), project.state.hits["time_s"]
    picked_s = events.arrivals_s(hit_s, np.arange(len(hit_s)))
    assert np.std(picked_s - simulation.onset_s) < 0.85 * np.std(hit_s - simulation.onset_s)
    event = int(events.sensors.argmax())
    traces = event_traces(project, event)
    assert len(traces) == events.sensors[event]
    assert min(trace.picked_s for trace in traces) == 0
    for trace in traces:
        assert trace.fitted_s == pytest.approx(trace.picked_s, abs=100e-6)
        assert len(trace.volts) == len(trace.times_s)
        if len(trace.volts):
            assert trace.times_s[0] == pytest.approx(trace.trigger_s - 256e-6)


def test_onsets_of_made_up_bursts():
    rng, steps = np.random.default_rng(0), np.arange(1000)
    rows = [
        rng.normal(0, 1, 1000) + np.where(steps >= at, 30 * np.cos(steps - at), 0) for at in (120, 190, 50)
    ]
    waveforms = Waveforms.of([*rows, np.zeros(1000)], 1e-6, 1e6, [200, 200, 0, 200])
    assert onset_shifts_s(waveforms) == pytest.approx(
        [-80e-6, -10e-6, np.nan, np.nan], abs=1.5e-6, nan_ok=True
    )


@pytest.mark.parametrize("repick", [False, True])
def test_the_real_steel_plate_event(run, samples, tmp_path, repick):
    places = np.array([(0.6, 0.6, 0), (0.15, 0.6, 0), (0.15, 0.15, 0), (0.6, 0.15, 0)])
    path, table = tmp_path / "plate.h5", tmp_path / "sensors.csv"
    table.write_text("channel,x_m,y_m\n" + "".join(f"{n},{x},{y}\n" for n, (x, y, _) in enumerate(places, 1)))
    assert run("import", path, samples / "vallen" / "sample.pridb")[0] == 0
    assert run("tank", path, "--rectangle", 0.75, 0.75, "--speed", 5000, "--sensors", table)[0] == 0
    assert "1 event from 4 of 4 hits" in run("locate", path, *["--repick"] * repick)[1]
    with vallenae.io.PriDatabase(str(samples / "vallen" / "sample.pridb")) as database:
        hits = list(database.iread_hits())
    times_s = np.array([hit.time for hit in hits])
    expected = scipy_position(places[[hit.channel - 1 for hit in hits]], times_s, 5000, (0.4, 0.4))
    with Project(path) as project:
        events = current_events(project.state)
    assert (events.x_m[0], events.y_m[0]) == pytest.approx(expected, abs=5e-3 if repick else 1e-5)
    assert bool(len(events.hit_shift_s)) == repick
