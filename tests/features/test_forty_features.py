import EntropyHub
import numpy as np
import openae.features as openae
import pytest
from scipy import signal, stats

import aeinspect
from aeinspect.features.entropy import dispersion_entropy
from aeinspect.features.families import FREQUENCY, TIME, all_domains, names_of, time_frequency
from aeinspect.features.spectrum import amplitude_spectrum
from aeinspect.survey.progress import SILENT
from aeinspect.survey.waveforms import Waveforms
from tests.features.signals import RATE_HZ, bursts, tones


def named(family, volts):
    return dict(
        zip(family.names, family.compute(Waveforms.of([volts], 1.0, RATE_HZ), SILENT)[0], strict=True)
    )


def test_there_are_forty_with_different_names():
    assert [len(family.names) for family in all_domains()] == [14, 6, 20]
    assert len(set(names_of(all_domains()))) == 40


def test_time_features_against_scipy_and_openae():
    volts = (bursts(1, 1001)[0] + 2e-5).astype(np.float32)
    given = openae.Input(RATE_HZ, volts, np.fft.rfft(volts).astype(np.complex64))
    # openae takes its factors from the peak; here they are from peak to peak.
    span = np.ptp(volts) / openae.peak_amplitude(given)
    assert named(TIME, volts) == pytest.approx(
        {
            "maximum_v": volts.max(),
            "minimum_v": volts.min(),
            "mean_v": volts.mean(),
            "peak_to_peak_v": np.ptp(volts),
            "mean_absolute_v": np.abs(volts).mean(),
            "variance_v2": stats.moment(volts, 2),
            "standard_deviation_v": volts.std(),
            "kurtosis": stats.kurtosis(volts, fisher=False),
            "skewness": stats.skew(volts.astype(float)),
            "root_mean_square_v": openae.rms(given),
            "shape_factor": openae.shape_factor(given),
            "crest_factor": openae.crest_factor(given) * span,
            "impulse_factor": openae.impulse_factor(given) * span,
            "margin_factor": openae.clearance_factor(given) * span,
        },
        rel=1e-4,
        abs=0,
    )


@pytest.mark.parametrize("length", [1000, 1001])
def test_frequency_features_against_a_periodogram(length):
    volts = bursts(1, length)[0] + 1e-5
    frequency, power = signal.periodogram(volts, RATE_HZ, detrend=False, scaling="spectrum")
    amplitude = np.sqrt(power * np.where((frequency > 0) & (frequency < RATE_HZ / 2 - 1), 2, 1))
    spread = stats.rv_discrete(values=(frequency, amplitude / amplitude.sum()))
    expected = [spread.mean(), spread.moment(2), spread.moment(2) ** 0.5, spread.var(), spread.std()]
    assert list(named(FREQUENCY, volts).values()) == pytest.approx([*expected, amplitude.mean()], 1e-4, 0)


def test_a_sine_reads_its_amplitude():
    frequency, amplitude = amplitude_spectrum(tones([62.5e3])[0], RATE_HZ)
    assert (frequency[amplitude.argmax()], amplitude.max()) == pytest.approx((62.5e3, 1e-4))


def test_entropy_of_a_worked_example():
    samples = np.array([9, 8, 1, 12, 5, -3, 1.5, 8.01, 2.99, 4, -1, 10])
    assert dispersion_entropy(samples, 2, 3) * np.log(9) == pytest.approx(1.846220, abs=1e-6)


@pytest.mark.parametrize(("dimension", "classes", "delay"), [(3, 6, 1), (2, 4, 3), (4, 3, 2)])
def test_entropy_against_entropyhub(dimension, classes, delay):
    signals = bursts(3, 2000)
    expected = [EntropyHub.DispEn(row, dimension, delay, classes, Norm=True)[0] for row in signals]
    assert dispersion_entropy(signals, dimension, classes, delay) == pytest.approx(expected, abs=5e-4)


def test_mode_features_are_the_energy_and_entropy_of_each_mode():
    volts = bursts(1, 1500)[0].astype(np.float32)
    found = named(time_frequency(4), volts)
    for number, mode in enumerate(aeinspect.vmd(volts, 4), 1):
        assert found[f"mode_{number}_energy_v2"] == pytest.approx(np.sum(mode**2), rel=1e-4, abs=0)
        expected = EntropyHub.DispEn(mode.astype(float), 3, 1, 6, Norm=True)[0]
        assert found[f"mode_{number}_entropy"] == pytest.approx(expected, abs=1e-3)


def test_awkward_waveforms_give_finite_features():
    awkward = [
        np.zeros(4096),
        np.full(1001, 0.3),
        np.clip(bursts(1)[0] * 1e3, -0.01, 0.01),
        np.resize([1.0, -1.0], 64),
        np.eye(1, 501)[0],
        bursts(1)[0] * 1e-30,
        *(np.arange(length) for length in range(6)),
        bursts(1, 100_003)[0],
    ]
    waveforms = Waveforms.of(awkward, 1.0, RATE_HZ)
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        values = np.hstack([family.compute(waveforms, SILENT) for family in all_domains()])
    assert np.isfinite(values).all()
    assert not values[0].any()
    constant = dict(zip(names_of(all_domains()), values[1], strict=True))
    assert constant["kurtosis"] == constant["variance_v2"] == constant["mode_3_entropy"] == 0
