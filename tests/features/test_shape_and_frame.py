import numpy as np
import pytest

from aeinspect.features.frame import Frame, reframed
from aeinspect.features.remounting import remounted
from aeinspect.features.shape import NAMES, shape_features, signal_band_hz
from aeinspect.survey.waveforms import Waveforms

BAND_HZ = (20e3, 160e3)


def burst(rate_hz, samples, pretrigger, tone_hz=61e3):
    since_s = np.maximum(np.arange(samples) - pretrigger, 0) / rate_hz
    return (since_s * np.exp(-since_s / 3e-4) * np.sin(2 * np.pi * tone_hz * since_s))[None].astype(
        np.float32
    )


def test_shape_ignores_gain_and_offset():
    volts = burst(1e6, 2048, 100)
    expected = shape_features(volts, 1e6, BAND_HZ)
    assert shape_features(volts * 1e-3, 1e6, BAND_HZ) == pytest.approx(expected, abs=1e-3)
    assert shape_features(volts * 1e4 + 0.5, 1e6, BAND_HZ) == pytest.approx(expected, abs=1e-3)


def test_a_tone_falls_in_its_band_and_a_decay_in_its_segments():
    volts = burst(1e6, 2048, 0)
    values = dict(zip(NAMES, shape_features(volts, 1e6, BAND_HZ)[0], strict=True))
    loudest = max(range(32), key=lambda band: values[f"band_{band + 1}"])
    assert loudest == int(32 * np.log(61 / 20) / np.log(8))
    shares = np.square(volts).reshape(16, -1).sum(axis=1) / np.square(volts).sum()
    assert np.exp([values[f"envelope_segment_{n + 1}"] for n in range(16)]) == pytest.approx(shares, abs=1e-3)
    low_hz, high_hz = signal_band_hz(volts, 1e6)
    assert 10e3 < low_hz < 61e3 < high_hz < 130e3


@pytest.mark.parametrize("samples", [1, 7, 129, 1001, 70_001])
def test_odd_waveforms_give_finite_features(samples):
    noise = np.random.default_rng(0).normal(size=samples)
    volts = np.array([np.zeros(samples), np.ones(samples), np.sign(noise), 1e-20 * noise], np.float32)
    band_hz = signal_band_hz(volts, 1e6)
    assert np.isfinite(shape_features(volts, 1e6, band_hz)).all()
    assert np.isfinite(remounted(volts, 1e6, band_hz, np.random.default_rng(0))).all()


@pytest.mark.parametrize(
    "settings", [(5e6, 12_000, 900), (3e6, 7_000, 150), (500e3, 1_500, 50), (1e6, 4096, 100)]
)
def test_other_settings_are_converted_to_the_same_waveform(settings):
    converted = reframed(Waveforms.of(burst(*settings), 1.0, settings[0], settings[2]), Frame(1e6, 2048, 100))
    expected = burst(1e6, 2048, 100)[0]
    assert converted.volts(0) == pytest.approx(expected, abs=0.01 * float(expected.max()))
