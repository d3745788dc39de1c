from datetime import datetime

import numpy as np
import pytest

from aeinspect.formats import waveform_exports
from aeinspect.workflow.project import Project
from tests.formats.text_files import (
    STEP_V,
    burst,
    export,
    listing,
    open_reader,
    read,
    some_hits,
    volts_of,
    written,
)


@pytest.mark.parametrize("long_header", [True, False])
def test_a_folder_of_exports_is_one_recording_in_sensor_volts(tmp_path, long_header):
    for number, time_s in enumerate([12.5, 2.0000003, 100.25]):
        written(
            tmp_path / f"T7_{number + 1}_1.csv", export(burst(seed=number), number + 1, time_s, long_header)
        )
    reader, hits, blocks = read(tmp_path, gain_db=60)
    assert (hits["time_s"].tolist(), hits["channel"].tolist()) == ([2.0000003, 12.5, 100.25], [2, 1, 3])
    np.testing.assert_allclose(volts_of(blocks)[0], burst(seed=1) * STEP_V / 1000)
    waveforms, recording = blocks[0].waveforms, reader.recording()
    assert (waveforms.samples.dtype, waveforms.sample_rate_hz[0], waveforms.pretrigger_samples[0]) == (
        np.int16,
        5e5,
        128,
    )
    assert (recording.name, recording.started) == ("T7", datetime(2019, 3, 22, 13, 55, 42))
    assert ["assumed" in sentence for sentence in reader.assumptions] == [False, True]


def test_volts_off_the_usual_steps_and_a_rounded_interval(tmp_path):
    counts = burst() * 1.37e-3
    _, _, blocks = read(written(tmp_path / "a.txt", export(counts, 1, 1, interval="0.0000003333")), gain_db=0)
    np.testing.assert_allclose(volts_of(blocks)[0], counts * STEP_V, atol=1e-8)
    assert blocks[0].waveforms.sample_rate_hz[0] == 3e6


def test_faulty_files_are_named_and_the_rest_read(tmp_path):
    text = export(burst(), 1, 1)
    written(tmp_path / "good.csv", text)
    written(tmp_path / "cut.csv", text[:-200])
    written(tmp_path / "word.csv", text.replace("\r\n0.00000000", "\r\noops", 1))
    reader, hits, _ = read(tmp_path)
    assert len(hits) == 1
    assert [(each.path.name, each.place) for each in reader.skipped] == [
        ("cut.csv", ""),
        ("word.csv", "line 13"),
    ]


@pytest.mark.parametrize("long_header", [True, False])
def test_a_half_written_file_is_waited_for(tmp_path, monkeypatch, long_header):
    text = export(burst(), 1, 1, long_header)
    half = text[: text.index("\n", 3000) + 1]
    reader = open_reader(path := written(tmp_path / "a.csv", half))
    assert list(reader.blocks(growing=True)) == []
    written(path, text)
    monkeypatch.setattr(waveform_exports, "_SETTLED_S", 0)
    assert [len(each) for each in volts_of(list(reader.blocks(growing=True)))] == [512]
    reader.extend([written(tmp_path / "b.csv", export(burst(), 2, 2, long_header))])
    assert [block.hits["channel"].tolist() for block in reader.blocks(growing=True)] == [[2]]
    assert list(reader.blocks()) == reader.skipped == []


def test_exports_join_the_hits_of_their_listing(run, tmp_path):
    truth, folder = some_hits(12), tmp_path / "waves"
    folder.mkdir()
    for row in (2, 7):
        written(folder / f"{row}.csv", export(burst(seed=row), truth["channel"][row], truth["time_s"][row]))
    assert (
        run(
            "import", tmp_path / "p.h5", folder, written(tmp_path / "T7.txt", listing(truth)), "--gain-db", 40
        )[0]
        == 0
    )
    with Project(tmp_path / "p.h5") as project:
        hits = project.state.hits
        assert hits["amplitude_db"].tolist() == truth["amplitude_db"].tolist()
        assert np.flatnonzero(hits["waveform"] >= 0).tolist() == [2, 7]
        np.testing.assert_allclose(project.waveforms(np.array([7])).volts(0), burst(seed=7) * STEP_V / 100)


def test_a_file_that_vanishes_is_noted_and_does_not_stop_the_rest(tmp_path):
    paths = [written(tmp_path / f"{hit}.csv", export(burst(), 1, hit)) for hit in (1, 2)]
    reader = open_reader(tmp_path)
    paths[0].unlink()
    assert [block.hits["time_s"].tolist() for block in reader.blocks(growing=True)] == [[2]]
    assert [each.path for each in reader.skipped] == paths[:1]
