import numpy as np
import pytest
import vallenae.features as vallen
from hypothesis import given
from hypothesis import strategies as st

from aeinspect.features.hit_parameters import hit_parameters
from aeinspect.survey.hits import HIT_PARAMETERS
from aeinspect.survey.waveforms import Waveforms
from tests.formats.text_files import burst, read


@given(st.integers(0, 999), st.sampled_from([np.int16, np.float32]), st.floats(20.1, 55))
def test_agreement_with_vallenae(seed, dtype, threshold_db):
    random = np.random.default_rng(seed)
    rows = []
    for samples in (50, 500, 4096):
        noise = random.normal(0, 4, samples).round()
        rows.append((np.pad(burst(samples // 2, seed), samples // 4 + 1)[:samples] + noise).astype(dtype))
        rows[-1][0] = 0
    found = hit_parameters(Waveforms.of(rows, 1e-6, 1e6), threshold_db=threshold_db)
    level = 1e-6 * 10 ** (threshold_db / 20)
    for index, row in enumerate(rows):
        volts = row.astype(float) * 1e-6
        hit = volts[
            vallen.first_threshold_crossing(volts, level) : vallen.last_threshold_crossing(volts, level) + 1
        ]
        counts, duration_s = vallen.counts(volts, level), vallen.duration(volts, level, 10**6)
        expected = (
            vallen.amplitude_to_db(vallen.peak_amplitude(volts)),
            counts,
            duration_s,
            vallen.rise_time(volts, level, 10**6),
            vallen.energy(hit, 10**6) * 1e-18,
            counts / duration_s if duration_s else 0,
            np.abs(np.fft.rfft(volts - volts.mean())).argmax() * 1e6 / len(volts),
        )
        np.testing.assert_allclose([found[name][index] for name in HIT_PARAMETERS], expected, rtol=1e-5)


@pytest.mark.parametrize(
    "name",
    [
        "mistras-dta/210527-CH1-15.DTA",
        "mistras-dta/260114-4ch-1para__2.DTA",
        "vallen/sample.pridb",
        "vallen/bearing.pridb",
    ],
)
def test_agreement_with_the_instruments(samples, name):
    reader, _, blocks = read(samples / name)
    block = max(blocks, key=lambda each: len(each.waveform_hits))
    hits, waveforms = block.hits.take(block.waveform_hits), block.waveforms
    threshold_db = (
        hits["threshold_db"] if "threshold_db" in hits else reader.recording().acquisition.threshold_db
    )
    found = hit_parameters(waveforms, threshold_db=threshold_db)
    # The instrument measures the whole hit, which can outlast its waveform.
    recorded_s = (waveforms.length - waveforms.pretrigger_samples) / waveforms.sample_rate_hz
    whole = (hits["rise_time_s"] > 0) & (hits["counts"] > 0) & (hits["duration_s"] <= recorded_s * 1.001)
    assert whole.sum() >= 4
    # Mistras rounds amplitudes down to whole decibels, and rise times to whole microseconds.
    assert abs(np.median((found["amplitude_db"] - hits["amplitude_db"])[whole])) < 1
    assert abs(np.median((found["rise_time_s"] - hits["rise_time_s"])[whole])) < 5e-6
    for column in set(HIT_PARAMETERS) & hits.columns.keys() - {"amplitude_db", "rise_time_s"}:
        assert np.median(found[column][whole] / hits[column][whole]) == pytest.approx(1, abs=0.05), column


def test_silent_empty_offset_and_weak_waveforms():
    tone = 20_000 + 50 * np.sin(np.arange(1009) * 2 * np.pi / 10)
    rows = [np.zeros(64), np.zeros(0), tone, np.array([0, -30, 0]), np.full(10, -32768)]
    found = hit_parameters(Waveforms.of([row.astype(np.int16) for row in rows], 1e-6, 1e6), threshold_db=40)
    assert np.isnan([found[name][:2] for name in HIT_PARAMETERS]).all()
    assert found["peak_frequency_hz"][2] == pytest.approx(1e5, rel=0.01)
    assert [found[name][3] for name in ("counts", "duration_s", "average_frequency_hz")] == [0, 0, 0]
    assert found["amplitude_db"][4] == pytest.approx(90.309, abs=1e-3)


def test_only_what_is_wanted_and_a_tenth_of_the_peak_for_no_threshold():
    waveforms = Waveforms.of(np.array([[0, 9, 10, -100, 10, 9]] * 2, np.int16), 1e-6, 1)
    found = hit_parameters(waveforms, ["duration_s"], [np.nan, 19])
    assert {name: values.tolist() for name, values in found.items()} == {"duration_s": [2, 4]}
    assert len(hit_parameters(Waveforms.of([], 1, 1))["counts"]) == 0
