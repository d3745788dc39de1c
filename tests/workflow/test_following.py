import os
import shutil
import threading
import time

import numpy as np
import pytest
from hypothesis import Phase as Stage
from hypothesis import given, settings
from hypothesis import strategies as st

from aeinspect.formats import watching
from aeinspect.formats.vallen import reader as vallen_reader
from aeinspect.simulate.dta import write_dta
from aeinspect.simulate.scenario import Period, Scenario, ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.errors import InputError
from aeinspect.workflow.feed import Phase
from aeinspect.workflow.following import Follower
from aeinspect.workflow.importing import HeldBlocks, import_paths
from aeinspect.workflow.live_clock import LiveClock
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.replay import Replay, replay_files
from tests.formats.dta_files import burst, continued, header, hit, records, survey, timed, waveform, written
from tests.formats.vallen_files import VallenWriter
from tests.workflow.stored import (
    LISTING_HEADER,
    assert_as_imported,
    export_file,
    listing_row,
    text_hits,
    write_exports,
)


@pytest.fixture(autouse=True)
def list_folders_at_every_poll(monkeypatch):
    monkeypatch.setattr(watching, "_LISTING_SHARE", np.inf)


@pytest.fixture
def clock(monkeypatch):
    """Moves the monotonic clock on."""
    real, ahead = time.monotonic, [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: real() + sum(ahead))
    return ahead.append


def caught_up(feed):
    feed.poll()
    while feed.status.phase == Phase.CATCHING_UP:
        feed.poll()
    return len(feed.project.state.hits)


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


LISTING = LISTING_HEADER + b"".join(listing_row(*each) for each in text_hits(40))
HITS_FIRST = header() + b"".join(hit(t, 1) + waveform(t, 1, burst() + t) for t in range(1, 30))


@pytest.mark.parametrize("data", [survey(40), HITS_FIRST, LISTING], ids=["dta", "hits first", "listing"])
@settings(max_examples=8, phases=[Stage.generate])
@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), min_size=2, max_size=6))
def test_any_cuts_and_restarts_give_what_an_import_gives(tmp_path_factory, data, steps):
    path = tmp_path_factory.mktemp("live") / "tank"
    with Project.create(path.with_name("live.h5")) as project:
        follower, done = Follower(project, path), 0
        for share, restart in [*sorted(steps), (1, False)]:
            append(path, data[done : (done := int(share * len(data)))])
            follower = Follower(project, path) if restart else follower
            caught_up(follower)
        follower.finish()
        assert not follower.status.warning
        assert_as_imported(project, path)


def test_a_real_recording_followed_in_pieces(project, samples, tmp_path):
    data, path = (samples / "mistras-dta/260114-4ch-1para__2.DTA").read_bytes(), tmp_path / "a.DTA"
    follower = Follower(project, path)
    assert (follower.poll(), follower.status.phase, follower.now_s()) == (0, Phase.WAITING, None)
    for start in range(0, len(data), 300_007):
        append(path, data[start : start + 300_007])
        caught_up(follower)
    assert "244 hits" in follower.finish().text
    assert len(project.state.get(RECORDINGS)[0].sources[0].sha256) == 64
    assert_as_imported(project, path)


@pytest.mark.parametrize("followed", ["job", "job/t__1.DTA"])
def test_continued_files_are_followed(project, tmp_path, followed):
    follower = Follower(project, tmp_path / followed)
    for number, (data, total) in enumerate(zip(continued(records(30)[0], (9, 20)), (9, 20, 30), strict=True)):
        for size in (0, 30, 150, len(data)):
            written(tmp_path / f"job/t__{number + 1}.DTA", data[:size])
            caught_up(follower)
        assert len(project.state.hits) == total
    follower.finish()
    assert_as_imported(project, tmp_path / "job")


def test_a_recording_begun_later_in_the_folder_takes_over(project, tmp_path):
    os.utime(written(tmp_path / "job/yesterday.DTA", survey(20)), (0, 0))
    follower = Follower(project, tmp_path / "job")
    caught_up(follower)
    written(tmp_path / "job/today.DTA", survey(30, seed=1))
    assert caught_up(follower) == 50 and follower.status.recording == 1
    assert len(follower.finish().outcomes) == 2


def test_a_writer_that_reserves_space(project, tmp_path):
    data, path = survey(30), tmp_path / "a.DTA"
    follower = Follower(project, path)
    for size in (1500, 3001, len(data) - 20, len(data)):
        written(path, data[:size].ljust(50_000, b"\0"))
        caught_up(follower)
    follower.finish()
    assert_as_imported(project, path)


def test_a_lost_share_leaves_no_gap(project, tmp_path):
    data, path = survey(30), tmp_path / "share/a.DTA"
    follower = Follower(project, written(path, data[:3000]))
    caught_up(follower)
    path.parent.rename(tmp_path / "away")
    follower.poll()
    assert follower.status.phase == Phase.UNREACHABLE
    append(tmp_path / "away/a.DTA", data[3000:])
    (tmp_path / "away").rename(path.parent)
    assert caught_up(follower) == 30 and follower.status.phase == Phase.LIVE


@pytest.mark.parametrize(
    ("other", "word"), [(survey(30)[:2000], "shrunk"), (survey(60, 1), "replaced")], ids=["", ""]
)
def test_a_changed_file_is_reported_and_nothing_is_lost(project, tmp_path, other, word):
    follower = Follower(project, path := written(tmp_path / "a.DTA", survey(30)))
    caught_up(follower)
    written(path, other)
    with pytest.raises(InputError, match=word):
        follower.poll()
    assert follower.status.phase == Phase.FAILED and len(project.state.hits) == 30
    again = Follower(project, path)
    assert caught_up(again) == (30 if word == "shrunk" else 90) and word in again.status.warning


def test_an_import_while_following_doubles_nothing(project, tmp_path):
    data, path = survey(30), tmp_path / "a.DTA"
    follower = Follower(project, written(path, data[:3000]))
    caught_up(follower)
    import_paths(project, [written(path, data[:5000])])
    written(path, data)
    assert caught_up(follower) == 30


def test_a_vallen_database_whose_waveforms_lag(project, tmp_path, clock):
    follower = Follower(project, path := tmp_path / "t.pridb")
    follower.poll()
    writer = VallenWriter(path).write(5)
    assert caught_up(follower) == 5
    lagging = [writer.hit()]
    assert caught_up(follower) == 5
    clock(vallen_reader.WAVEFORM_WAIT_S)
    lagging.append(writer.hit())
    assert caught_up(follower) == 7
    for index in lagging:
        writer.waveform(index)
    writer.write(3)
    caught_up(follower)
    follower = Follower(project, path)
    writer.write(2).close()
    follower.finish()
    assert (project.state.hits["waveform"] >= 0).tolist() == [True] * 12
    assert_as_imported(project, path)


def test_a_replaced_vallen_database_is_reported(project, tmp_path):
    follower = Follower(project, path := VallenWriter(tmp_path / "t.pridb").write(5).close())
    caught_up(follower)
    written(path, VallenWriter(tmp_path / "u.pridb").write(2).close().read_bytes())
    with pytest.raises(InputError, match="replaced"):
        follower.poll()


def test_an_export_folder_with_half_written_files(project, tmp_path):
    folder, hits = tmp_path / "waves", text_hits(12)
    follower = Follower(project, folder)
    for number, each in enumerate(hits[:6]):
        data = export_file(*each)
        for size in (0, 40, 290, 1000, len(data) - 4, len(data)):
            written(folder / f"tank_{number}.csv", data[:size])
            assert caught_up(follower) <= number + (size == len(data))
    assert len(project.state.hits) == 6
    write_exports(folder, hits[6:])
    Follower(project, folder).finish()
    assert_as_imported(project, folder)


def test_now_follows_the_record_that_came_soonest(clock):
    live = LiveClock()
    for behind_s, step in zip((600, 4, 0.1, 3, 8), range(0, 50, 10), strict=True):
        live.saw(1000 + step - behind_s, time.monotonic())
        clock(10)
    assert live.now_s() == pytest.approx(1050, abs=0.5)


def test_now_runs_on_while_the_writer_buffers(project, tmp_path, clock):
    follower = Follower(project, path := written(tmp_path / "a.DTA", header() + timed(128, 0)))
    caught_up(follower)
    clock(30)
    append(path, hit(12, 1))
    caught_up(follower)
    assert follower.now_s() == pytest.approx(30, abs=3)


@pytest.mark.parametrize("name", ["mistras-dta/260114-4ch-1para__2.DTA", "vallen/bearing.pridb"])
def test_a_replay_keeps_pace_and_ends_as_an_import(project, samples, clock, name):
    replay = replay_files(project, [samples / name], speed=2)
    seen = set()
    while not replay.status.is_over:
        seen.add(caught_up(replay))
        assert project.state.hits["time_s"].max(initial=0) <= replay.now_s()
        clock(0.5 * len(seen))
    assert len(seen) > 2
    assert_as_imported(project, samples / name, described=False)


def test_the_simulator_is_replayed_at_a_changing_speed(project, clock):
    simulation = Simulation(Scenario(ring_tank(20, 6), [Period(300)], {"corrosion": 1}))
    replay = Replay(project, HeldBlocks(simulation.recording, simulation.blocks(0)), 1.0)
    replay.poll()
    clock(10)
    replay.set_speed(10)
    clock(10)
    assert replay.now_s() == pytest.approx(110, abs=5)
    assert 0.2 < caught_up(replay) / len(simulation.hits) < 0.6
    clock(20)
    assert caught_up(replay) == len(simulation.hits) and replay.status.phase == Phase.FINISHED
    assert project.state.get(RECORDINGS)[0].end_s == simulation.recording.end_s
    with pytest.raises(InputError, match="1 to 100"):
        replay.set_speed(101)


def test_the_command_follows_a_writer_until_it_is_idle(run, tmp_path):
    data, path = survey(60), tmp_path / "a.DTA"

    def write():
        for start in range(0, len(data), 4001):
            time.sleep(0.1)
            append(path, data[start : start + 4001])

    writer = threading.Thread(target=write)
    writer.start()
    status, said, _ = run("follow", tmp_path / "p.h5", path, "--until-idle", 1)
    writer.join()
    assert status == 0 and "60 hits" in said
    with Project(tmp_path / "p.h5") as project:
        assert_as_imported(project, path)


@pytest.mark.parametrize("content", [None, b"Dear colleague\n"])
def test_the_command_creates_nothing_if_no_recording_comes(run, tmp_path, content):
    path = written(tmp_path / "x.DTA", content) if content else tmp_path / "x.DTA"
    status, _, error = run("follow", tmp_path / "p.h5", path, "--until-idle", 0)
    assert status == 1 and "x.DTA" in error and not (tmp_path / "p.h5").exists()


def test_the_command_classifies_and_locates_as_the_other_commands_do(run, tmp_path):
    def simulated(name, periods, seed):
        simulation = Simulation(Scenario(ring_tank(20, 6), periods, {}, seed=seed))
        write_dta(tmp_path / name, simulation, 0)
        return simulation.scenario

    periods = [Period(10, {kind: 2}, kind) for kind in ("corrosion", "friction") * 3]
    windows = [f"{start},{end},{label}" for start, end, label in simulated("noise.DTA", periods, 1).windows()]
    simulated("survey.DTA", [Period(20, {"corrosion": 1, "friction": 1})], 2)
    live, later = tmp_path / "live.h5", tmp_path / "later.h5"
    for words in [
        ("import", live, tmp_path / "noise.DTA"),
        ("label", live, written(tmp_path / "log.csv", "\n".join(["start,end,label", *windows]).encode())),
        ("train", live, "--name", "m", "--method", "knn"),
        ("tank", live, "--diameter", 20, "--speed", 1482, "--ring", 6),
    ]:
        assert run(*words)[0] == 0
    shutil.copy(live, later)
    for words in [
        ("follow", live, tmp_path / "survey.DTA", "--model", "m", "--until-idle", 0),
        ("import", later, tmp_path / "survey.DTA"),
        ("classify", later, "--model", "m"),
        ("locate", later),
        *(("export", each, "hits", each.with_suffix(".csv")) for each in (live, later)),
    ]:
        assert run(*words)[0] == 0
    assert live.with_suffix(".csv").read_text() == later.with_suffix(".csv").read_text()
    assert "no model" in run("follow", live, tmp_path / "survey.DTA", "--model", "x")[2].lower()
