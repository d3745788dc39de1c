from dataclasses import replace

import numpy as np
import pytest

from aeinspect.features.bands import NO_FILTER, BandFilter
from aeinspect.features.families import FREQUENCY, TIME, all_domains, time_frequency
from aeinspect.survey.errors import Cancelled, InputError
from aeinspect.survey.hits import Hits
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Block, Recording
from aeinspect.survey.waveforms import Waveforms
from aeinspect.workflow import features as module
from aeinspect.workflow.features import BAND_FILTER, features, filtered_peaks, set_band_filter, waveform_view
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS
from tests.features.signals import RATE_HZ, bursts, tones


def fill(project, rows):
    """Every second hit has a waveform."""
    waveforms, count = Waveforms.of(rows, 1.0, RATE_HZ, 16), 2 * len(rows)
    hits = Hits({"time_s": np.arange(count), "channel": np.ones(count), "amplitude_db": np.full(count, 55)})
    with project.transaction() as change:
        change.set(RECORDINGS, (Recording("run", "test", 0, count),))
        change.append_block(0, Block(hits, waveforms, np.arange(0, count, 2)))
    return waveforms


def counting(family):
    seen = []

    def compute(waveforms, progress):
        seen.extend(waveforms.length)
        return family.compute(waveforms, progress)

    return replace(family, compute=compute), seen


def test_any_rows_in_any_order_match_a_direct_calculation(project):
    waveforms = fill(project, [*bursts(5, 300), *bursts(4, 411)])
    direct = np.hstack([family.compute(waveforms, SILENT) for family in all_domains()])
    features(project, np.array([4, 12]), [FREQUENCY])
    for _ in range(2):
        found = features(project, np.array([16, 3, 0, 4, 16, 12]), all_domains())
        assert found.shape == (6, 40)
        assert np.isnan(found[1]).all()
        assert np.array_equal(found[[0, 2, 3, 4, 5]], direct[[8, 0, 2, 8, 6]])
    assert features(project, np.array([], int), all_domains()).shape == (0, 40)


def test_values_are_kept_under_their_settings(tmp_path):
    family, seen = counting(time_frequency(3))
    rows = np.arange(12)
    with Project.create(tmp_path / "a.h5") as project:
        fill(project, bursts(6, 200))
        first = features(project, rows, [family])
    with Project(tmp_path / "a.h5") as project:
        assert np.array_equal(features(project, rows, [family]), first, equal_nan=True)
        assert len(seen) == 6
        assert features(project, rows, [time_frequency(4)]).shape == (12, 8)
        set_band_filter(project, BandFilter((60e3, 200e3)))
        assert not np.allclose(features(project, rows, [family])[::2], first[::2], atol=0)
        assert np.array_equal(features(project, rows, [family], NO_FILTER), first, equal_nan=True)
        project.undo()
        assert np.array_equal(features(project, rows, [family]), first, equal_nan=True)
        assert len(seen) == 12


def test_work_done_before_a_cancel_is_kept(project, monkeypatch):
    monkeypatch.setattr(module, "_SAMPLES_A_BATCH", 512)
    monkeypatch.setattr(module, "_BATCHES_A_COMMIT", 8)
    waveforms = fill(project, bursts(60, 256))
    family, seen = counting(TIME)
    progress = Progress(lambda done, _: done > 0.35 and progress.cancelled.set())
    with pytest.raises(Cancelled):
        features(project, np.arange(120), [family], progress=progress)
    assert 20 < len(seen) < 60
    assert np.array_equal(features(project, np.arange(120), [family])[::2], TIME.compute(waveforms, SILENT))
    assert len(seen) == 60


def test_a_read_only_project_works_without_changing(project):
    fill(project, bursts(3, 100))
    with Project(project.path, read_only=True) as reader:
        set_band_filter(reader, BandFilter((20e3, 100e3)))
        assert np.isfinite(features(reader, np.array([0, 2]), all_domains())).all()
    assert project.table_names("features") == []


def test_a_band_stop_takes_interference_out_of_the_view_and_the_plot(project):
    signal, hum = tones([40e3, 90e3]) * [[1], [3]]
    fill(project, [signal + hum])
    assert filtered_peaks(project)["amplitude_db"].tolist() == [55, 55]
    set_band_filter(project, BandFilter(stops_hz=((85e3, 95e3),)))
    view = waveform_view(project, 0)
    assert view.frequencies_hz[view.raw_spectrum_v.argmax()] == pytest.approx(90e3, abs=200)
    assert view.frequencies_hz[view.spectrum_v.argmax()] == pytest.approx(40e3, abs=200)
    assert view.volts[500:-500] == pytest.approx(signal[500:-500], abs=1e-6)
    assert view.times_s[16] == 0
    assert view.mode_centres_hz[np.square(view.modes_v).sum(axis=1).argmax()] == pytest.approx(40e3, abs=500)
    assert waveform_view(project, 0, modes=0).modes_v.shape == (0, 4096)
    assert waveform_view(project, 1) is None
    peaks = filtered_peaks(project)
    assert peaks["peak_frequency_hz"][0] == pytest.approx(40e3, abs=200)
    assert peaks["amplitude_db"] == pytest.approx([40, 55], abs=1)


def test_a_filter_that_would_silence_the_waveforms_is_refused(project):
    fill(project, bursts(1))
    with pytest.raises(InputError, match="reach 250 kHz"):
        set_band_filter(project, BandFilter((300e3, 400e3)))
    assert not project.state.get(BAND_FILTER)
