import csv
import json
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
import soundfile

from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Block, Recording
from aeinspect.survey.waveforms import Waveforms
from aeinspect.workflow.importing import store_recording
from aeinspect.workflow.project import Project
from aeinspect.workflow.waveform_export import export_waveforms

NAMES = ["=1+1", "{=A1}", '雨, "heavy"']


@pytest.fixture
def small(run, project, tmp_path):
    """Three hits out of time order, of which one has no waveform and one no amplitude."""
    hits = Hits({"time_s": [2.5, 0.5, 1.5], "channel": [3, 1, 2], "amplitude_db": [43.1, 50, np.nan]})
    waveforms = Waveforms.of([np.array([1, -8, 4, 2], np.int16), np.array([5, -3], np.int16)], 1e-6, 1e6)
    store_recording(project, Recording("run", "table", 0, 3), [Block(hits, waveforms, np.array([0, 1]))])
    project.close()
    with (tmp_path / "log.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [("start", "end", "label"), *((n, n + 1, name) for n, name in enumerate(NAMES))]
        )
    assert run("label", project.path, tmp_path / "log.csv")[0] == 0
    return project.path


def test_info_prints_json_alone(run, small):
    facts = json.loads(run("info", small, "--json")[1])
    wanted = {
        "hits": 3,
        "waveforms": 2,
        "channels": [1, 2, 3],
        "labels": dict.fromkeys(NAMES, 1),
        "models": [],
    }
    assert {key: facts[key] for key in wanted} == wanted
    assert "Hits: 3" in run("info", small)[1]


def test_hits_are_in_time_order_with_empty_cells_and_labels_as_text(run, small, tmp_path):
    for suffix in ("csv", "xlsx"):
        assert run("export", small, "hits", tmp_path / f"hits.{suffix}")[0] == 0
    with (tmp_path / "hits.csv").open(encoding="utf-8") as file:
        rows = [
            [
                row[key]
                for key in ("time_s", "channel", "amplitude_db", "label", "predicted", "confidence", "event")
            ]
            for row in csv.DictReader(file)
        ]
    assert rows == [
        ["0.5", "1", "50.0", "'=1+1", "", "", ""],
        ["1.5", "2", "", "{=A1}", "", "", ""],
        ["2.5", "3", "43.1", NAMES[2], "", "", ""],
    ]
    columns = {
        cells[0].value: cells[1:] for cells in openpyxl.load_workbook(tmp_path / "hits.xlsx").active.columns
    }
    assert [(cell.value, cell.data_type) for cell in columns["label"]] == [(name, "s") for name in NAMES]
    assert [cell.value for cell in columns["amplitude_db"]] == [50, None, 43.1]


def test_features_are_in_sensor_volts_for_the_hits_with_waveforms(run, small, tmp_path):
    run("export", small, "features", tmp_path / "features.csv")
    table = pd.read_csv(tmp_path / "features.csv")
    assert np.allclose(
        table[["time_s", "maximum_v", "minimum_v"]], [[0.5, 5e-6, -3e-6], [2.5, 4e-6, -8e-6]], atol=0
    )


def test_events_clusters_and_hits_agree(run, surveyed, tmp_path):
    project, tables = shutil.copy(surveyed, tmp_path), {}
    for name in ("hits", "events", "clusters"):
        assert run("export", project, name, tmp_path / f"{name}.csv")[0] == 0
        tables[name] = pd.read_csv(tmp_path / f"{name}.csv")
    hits, events, clusters = tables.values()
    assert np.array_equal(hits.groupby("event").size(), events["sensors"])
    assert np.array_equal(hits.groupby("event")["time_s"].min(), events["time_s"])
    assert np.array_equal(events.groupby("cluster").size(), clusters["events"])
    assert events["predicted"].notna().all() and hits["recording"].str.contains("imulated").all()


@pytest.mark.parametrize(
    ("table", "name", "cause"), [("hits", "survey.h5", "must end in"), ("events", "e.csv", "not set up")]
)
def test_a_wrong_export_is_refused_and_changes_nothing(run, small, tmp_path, table, name, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, errors = run("export", small, table, tmp_path / name)
    assert (
        status == 1 and cause in errors and before == {path: path.read_bytes() for path in tmp_path.iterdir()}
    )


def test_an_export_never_replaces_a_recording(run, tmp_path):
    (tmp_path / "hits.csv").write_text("time_s,channel,amplitude_db\n1,1,40\n")
    run("import", tmp_path / "p.h5", tmp_path / "hits.csv")
    assert "recordings" in run("export", tmp_path / "p.h5", "hits", tmp_path / "hits.csv")[2]
    assert (tmp_path / "hits.csv").read_text().endswith("1,1,40\n")


def test_waveforms_come_back_from_csv_npy_and_wav(small, tmp_path):
    microvolts = [[5, -3, np.nan, np.nan], [1, -8, 4, 2]]
    with Project(small) as project:
        for suffix in ("csv", "npy", "wav"):
            export_waveforms(project, np.arange(3), tmp_path / f"w.{suffix}")
        with pytest.raises(InputError, match="None of the selected"):
            export_waveforms(project, np.array([2]), tmp_path / "none.npy")
    assert np.allclose(np.load(tmp_path / "w.npy") * 1e6, microvolts, equal_nan=True)
    assert np.allclose(pd.read_csv(tmp_path / "w.csv").to_numpy()[:, 1:].T * 1e6, microvolts, equal_nan=True)
    (sound, rate), index = soundfile.read(tmp_path / "w.wav"), pd.read_csv(tmp_path / "w hits.csv")
    assert np.allclose(sound * index["volts_per_unit"][0] * 1e6, [5, -3, 1, -8, 4, 2])
    assert (rate, index["length"].tolist(), index["channel"].tolist()) == (1e6, [2, 4], [1, 3])
