import hashlib
import os
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

from aeinspect.formats.dta import reader as dta_reader
from aeinspect.formats.options import ImportOptions, RawLayout
from aeinspect.simulate.dta import write_dta
from aeinspect.simulate.scenario import Period, Scenario, ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.errors import Cancelled, InputError
from aeinspect.survey.hits import HIT_PARAMETERS
from aeinspect.survey.progress import Progress
from aeinspect.workflow.importing import import_paths, inspect_paths, store_recording, suggest_project_path
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS
from tests.formats.dta_files import burst, continued, header, hit, records, survey, timed, waveform, written
from tests.workflow.stored import (
    LISTING_HEADER,
    assert_as_imported,
    contents,
    listing_row,
    text_hits,
    write_exports,
)


def counts(project):
    hits = project.state.hits
    return len(project.state.get(RECORDINGS)), len(hits), int(np.count_nonzero(hits["waveform"] >= 0))


def test_the_sample_folders_come_in_once(project, samples):
    folders = [samples / name for name in ("mistras-dta", "vallen", "aewin-text")]
    summary = import_paths(project, folders)
    assert counts(project) == (6, 8 + 244 + 490 + 4 + 21_501, 8 + 243 + 490 + 4)
    assert "244 hits and 243 waveforms" in summary.text and "LICENSE: not a recording" in summary.text
    source = project.state.get(RECORDINGS)[0].sources[0]
    assert source.sha256 == hashlib.sha256((folders[0] / source.name).read_bytes()).hexdigest()
    hits = project.state.hits
    assert all(np.isfinite(hits[name][hits["waveform"] >= 0]).all() for name in HIT_PARAMETERS)
    before = project.path.read_bytes()
    assert "nothing was added" in import_paths(project, folders).text
    assert project.path.read_bytes() == before


def test_copies_and_shorter_copies_add_nothing(project, tmp_path):
    data = survey(50)
    import_paths(project, [written(tmp_path / "a.DTA", data), written(tmp_path / "罐 #2%.dat", data)])
    before = project.path.read_bytes()
    import_paths(project, [written(tmp_path / "cut.DTA", data[:-3000])])
    assert counts(project)[:2] == (1, 50) and project.path.read_bytes() == before


def test_different_data_under_the_same_header_and_name_is_kept_apart(project, tmp_path):
    for amplitude_db in (50, 51):
        data = header() + b"".join(hit(time_s, 1, amplitude_db) for time_s in range(1, 9))
        import_paths(project, [written(tmp_path / "a.DTA", data)])
    import_paths(project, [written(tmp_path / "a.DTA", survey(5))])
    assert [each.name for each in project.state.get(RECORDINGS)] == ["a", "a (2)", "a (3)"]
    assert counts(project)[1] == 21


def test_a_grown_file_adds_only_what_is_new(project, samples, tmp_path):
    data = (samples / "mistras-dta/260114-4ch-1para__2.DTA").read_bytes()
    for size in (13_604, 700_001, 1_500_000, len(data)):
        import_paths(project, [written(tmp_path / "a.DTA", data[:size])])
    assert counts(project) == (1, 244, 243)
    assert [source.size for source in project.state.get(RECORDINGS)[0].sources] == [len(data)]
    assert_as_imported(project, tmp_path / "a.DTA", described=False)


def test_raw_waveforms_are_known_by_their_files_and_values(project, tmp_path):
    shapes = np.array([burst(60 + row, 512) for row in range(6)], np.int16)
    for name, rows in [("a", shapes[:3]), ("a", shapes[:5]), ("copy", shapes[:5]), ("b", shapes[::-1])]:
        np.save(tmp_path / f"{name}.npy", rows)
        import_paths(project, [tmp_path / f"{name}.npy"], ImportOptions(layout=RawLayout.HITS))
    assert np.bincount(project.state.hits["recording"]).tolist() == [5, 6]


def test_hits_that_share_a_time_and_channel_are_all_kept(project, tmp_path):
    for repeats in (2, 5):
        data = header() + (waveform(1, 1, burst()) + hit(1, 1)) * repeats
        import_paths(project, [written(tmp_path / "a.DTA", data)])
    assert counts(project) == (1, 5, 5)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (1, 2, 0)])
def test_parts_imported_one_by_one_make_one_recording(project, tmp_path, order):
    parts = continued(records(30)[0], (9, 20))
    for number in order:
        import_paths(project, [written(tmp_path / f"{number}" / f"t__{number + 1}.DTA", parts[number])])
        written(tmp_path / "all" / f"t__{number + 1}.DTA", parts[number])
    assert counts(project)[:2] == (1, 30)
    assert_as_imported(project, tmp_path / "all", described=False)


@pytest.mark.parametrize("kinds", [("pridb", "tradb"), ("tradb", "pridb")])
def test_a_vallen_recording_gains_its_other_half(project, samples, tmp_path, kinds):
    for kind in kinds:
        import_paths(project, [tmp_path / shutil.copy(samples / f"vallen/sample.{kind}", tmp_path)])
    assert counts(project) == (1, 4, 4) and project.state.get(RECORDINGS)[0].started
    with Project.create(tmp_path / "whole.h5") as whole:
        import_paths(whole, [samples / "vallen/sample.pridb"])
        for name in HIT_PARAMETERS:
            assert_allclose(contents(project)["hits"][name], contents(whole)["hits"][name], rtol=1e-6)


def test_waveforms_that_follow_their_hits_across_blocks(project, tmp_path, monkeypatch):
    monkeypatch.setattr(dta_reader, "BLOCK_BYTES", 70_000)
    pieces = [hit(time_s, 1) + waveform(time_s, 1, burst(length=9000) + time_s) for time_s in range(1, 30)]
    import_paths(project, [written(tmp_path / "a.DTA", header() + b"".join(pieces))])
    assert [samples[-1] for samples in project.waveforms(np.arange(29)).raw()] == list(range(1, 30))


@pytest.mark.parametrize("steps", [["both"], ["listing", "exports"], ["exports", "listing"]])
def test_exports_join_the_hits_of_their_listing(project, tmp_path, steps):
    hits = text_hits(30)
    listing = written(
        tmp_path / "tank.txt", LISTING_HEADER + b"".join(listing_row(*each) for each in hits[:28])
    )
    write_exports(tmp_path / "waves", hits[10:])
    paths = {"listing": [listing], "exports": [tmp_path / "waves"], "both": [tmp_path / "waves", listing]}
    for step in steps:
        import_paths(project, paths[step])
    assert counts(project) == (1, 30, 20)
    stored = project.state.hits.take(np.argsort(project.state.hits["time_s"]))
    assert stored["amplitude_db"][:28].tolist() == [each[2] for each in hits[:28]]
    assert_allclose(stored["peak_frequency_hz"][10:], 150e3, rtol=0.03)


def test_the_listing_shows_the_gain_of_its_exports(project, tmp_path):
    hits = text_hits(8)
    written(tmp_path / "waves/tank.txt", LISTING_HEADER + b"".join(listing_row(*each) for each in hits))
    write_exports(tmp_path / "waves", hits, gain_db=26)
    text = import_paths(project, [tmp_path / "waves"]).text
    assert "gain: 26 dB" in text and "gain: 40 dB" not in text
    assert project.waveforms(np.array([0])).volts(0).max() == pytest.approx(1e-3, rel=0.01)


def test_an_export_folder_that_grows_or_holds_copies(project, tmp_path):
    hits = text_hits(70)
    write_exports(tmp_path / "waves", hits[:60])
    write_exports(tmp_path / "waves/copy", hits[:5])
    import_paths(project, [tmp_path / "waves"])
    write_exports(tmp_path / "waves", hits)
    assert import_paths(project, [tmp_path / "waves"]).hits == 10
    assert counts(project) == (1, 70, 70) and len(project.state.get(RECORDINGS)[0].sources) == 1


def test_a_listing_of_a_recording_in_the_project_doubles_nothing(project, tmp_path):
    hits = text_hits(20)
    written(tmp_path / "job/tank.DTA", header() + b"".join(hit(*each) for each in hits))
    written(tmp_path / "job/tank.txt", LISTING_HEADER + b"".join(listing_row(*each) for each in hits))
    written(tmp_path / "job/sensors.csv", b"channel,x_m,y_m\n1,0,5\n2,5,0\n")
    written(tmp_path / "job/log.csv", b"start,end,label\n1,2,rain\n")
    import_paths(project, [tmp_path / "job"])
    assert counts(project) == (1, 20, 0)


def test_questions_are_asked_once_and_the_answers_recorded(project, tmp_path):
    write_exports(tmp_path / "a", text_hits(3))
    write_exports(tmp_path / "b", text_hits(2), source="other", gain_db=50)
    folders = [tmp_path / "a", tmp_path / "b"]
    assert [question.option for question in inspect_paths(folders).questions] == ["gain_db", "pretrigger_s"]
    assert not inspect_paths([written(tmp_path / "a.DTA", survey(3))]).needs_answers
    import_paths(project, folders, ImportOptions(gain_db=20))
    said = " ".join(project.state.get(RECORDINGS)[0].assumptions)
    assert "20 dB, as given" in said and "assumed (--pretrigger-us" in said
    assert counts(project) == (2, 5, 5)
    assert project.state.hits["amplitude_db"][0] == pytest.approx(80, abs=0.1)


def test_a_bad_file_or_cancel_changes_nothing(project, tmp_path):
    good, bad = written(tmp_path / "a.DTA", survey(9)), written(tmp_path / "b.DTA", header()[:90])
    before = project.path.read_bytes()
    with pytest.raises(InputError, match=r"b\.DTA.*header"):
        import_paths(project, [good, bad])
    progress = Progress(lambda done, _: done > 0.6 and progress.cancelled.set())
    with pytest.raises(Cancelled):
        import_paths(project, [good, written(bad, header() + timed(128, 0))], progress=progress)
    assert counts(project) == (0, 0, 0) and project.path.read_bytes() == before


@pytest.mark.parametrize(
    "content", [b"", b"Dear colleague,\nsee you on site.\n", bytes(range(256)) * 50, None]
)
def test_the_command_creates_nothing_for_what_is_no_recording(run, tmp_path, content):
    path = tmp_path / "x.DTA" if content is None else written(tmp_path / "x.DTA", content)
    status, _, error = run("import", tmp_path / "p.h5", path)
    assert status == 1 and "x.DTA" in error and error.count("\n") == 1
    assert not (tmp_path / "p.h5").exists()


def test_the_command_takes_its_answers_from_flags(run, tmp_path):
    write_exports(tmp_path / "a", text_hits(3))
    assert run("import", tmp_path / "p.h5", tmp_path / "a", "--gain-db", "nan")[0] == 1
    status, said, _ = run("import", tmp_path / "p.h5", tmp_path / "a", "--pretrigger-us", "50")
    assert status == 0 and "3 hits and 3 waveforms" in said
    with Project(tmp_path / "p.h5") as project:
        assert project.waveforms(np.array([0])).pretrigger_samples[0] == 50


@pytest.mark.skipif(os.name == "nt", reason="file names are always text on Windows")
def test_a_file_name_that_is_not_text(run, tmp_path):
    path = written(tmp_path / os.fsdecode(b"\xb9\xde.DTA"), survey(3))
    assert run("import", tmp_path / "p.h5", path)[0] == 0


def test_a_simulated_recording_says_so_from_a_file_or_from_memory(project, tmp_path):
    simulation = Simulation(Scenario(ring_tank(20, 6), [Period(5)], {"corrosion": 2}))
    write_dta(tmp_path / "tank.DTA", simulation)
    assert "tank (simulated)" in import_paths(project, [tmp_path / "tank.DTA"]).text
    assert_allclose(project.state.hits["time_s"], simulation.hits["time_s"], atol=2e-7)
    other = Simulation(Scenario(ring_tank(20, 6), [Period(5)], {"corrosion": 2}, seed=3))
    assert store_recording(project, other.recording, other.blocks()) == 1
    assert all(recording.simulated for recording in project.state.get(RECORDINGS))


def test_the_suggested_project_path_is_free(tmp_path):
    written(tmp_path / "tank 7.h5", b"")
    assert suggest_project_path([written(tmp_path / "tank 7.DTA", b"")]) == tmp_path / "tank 7 (2).h5"


def events_table(path, keep=lambda time_s, channel: True, decimals=7, seed=0):
    """Sixty events, each heard by four channels."""
    random = np.random.default_rng(seed)
    times_s = np.sort(random.uniform(0, 300, 60))[:, None] + random.uniform(0, 0.01, (60, 4))
    rows = sorted(zip(times_s.ravel(), [1, 2, 3, 4] * 60, random.integers(35, 80, 240), strict=True))
    lines = [f"{time_s:.{decimals}f},{channel},{db}" for time_s, channel, db in rows if keep(time_s, channel)]
    path.write_text("\n".join(["time_s,channel,amplitude_db", *lines, ""]))
    return path


@pytest.mark.parametrize(
    "parts",
    [
        [lambda time_s, _: time_s < 150, lambda time_s, _: time_s >= 150],
        [lambda time_s, _: time_s >= 150, lambda time_s, _: time_s < 150],
        [lambda _, channel, own=own: channel == own for own in (1, 2, 3, 4)],
    ],
)
def test_a_table_cut_by_time_or_channel_is_one_recording_that_the_whole_adds_nothing_to(
    project, tmp_path, parts
):
    import_paths(project, [events_table(tmp_path / f"{n}.csv", keep) for n, keep in enumerate(parts)])
    assert counts(project) == (1, 240, 0)
    import_paths(project, [events_table(tmp_path / "whole.csv")])
    assert counts(project) == (1, 240, 0)


def test_two_tests_on_different_channels_stay_apart(project, tmp_path):
    tables = [events_table(tmp_path / f"{n}.csv", lambda _, ch, n=n: ch == n, seed=n) for n in (1, 2)]
    import_paths(project, tables)
    assert counts(project) == (2, 120, 0)


@pytest.mark.parametrize("decimals", [(7, 3), (3, 7), (6, 4)])
def test_a_table_saved_again_with_rounded_times_adds_nothing(project, tmp_path, decimals):
    for each in decimals:
        import_paths(project, [events_table(tmp_path / f"{each}.csv", decimals=each)])
    assert counts(project) == (1, 240, 0)


def test_a_weather_log_beside_the_recording_is_not_taken_for_hits(project, tmp_path):
    (folder := tmp_path / "job").mkdir()
    events_table(folder / "hits.csv")
    (folder / "weather.csv").write_text("time,temperature,wind\n09:00:00,12,3\n11:00:00,13,4\n")
    assert "weather.csv: no column is known to hold a channel" in import_paths(project, [folder]).text
    assert counts(project) == (1, 240, 0)
    with pytest.raises(InputError, match="a channel or a hit parameter"):
        import_paths(project, [folder / "weather.csv"])
