import numpy as np
import pytest
import vallenae
import vmdpy

import aeinspect
from aeinspect.features import gain_grid
from aeinspect.features.vmd import decompose
from tests.features.signals import RATE_HZ, bursts, tones


def distance(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("modes", "alpha", "length"), [(10, 2000, 1024), (5, 300, 202), (1, 2000, 64), (3, 5e4, 128)]
)
def test_agrees_with_vmdpy(modes, alpha, length):
    signal = bursts(1, length, seed=modes)[0] * 1e4
    expected, _, centres = vmdpy.VMD(signal, alpha, 0, modes, False, 1, 0)
    # vmdpy runs 499 iterations and returns the last but one. It also copies a neighbour into the Nyquist bin.
    found = aeinspect.vmd(signal[None], modes, alpha, tol=0, max_iterations=498)[0]
    assert distance(found, expected[np.argsort(centres[-1])]) < 2e-3


@pytest.mark.parametrize("scale", [1e-200, 1e-6, 1e4, 1e200])
def test_does_not_depend_on_scale(scale):
    signals = bursts(3)
    assert distance(aeinspect.vmd(signals * scale) / scale, aeinspect.vmd(signals)) < 1e-4


@pytest.mark.parametrize("length", [4096, 2001])
def test_parts_tones_in_rising_order(length):
    parts = tones([30e3, 110e3, 190e3], length)
    modes, centres = decompose(parts.sum(axis=0)[None], 3)
    assert distance(modes[0, :, 100:-100], parts[:, 100:-100]) < 0.01
    assert centres[0] * RATE_HZ == pytest.approx([30e3, 110e3, 190e3], rel=0.01)


def test_a_waveform_gives_the_same_alone_and_in_any_batch():
    signals = bursts(70, 999)
    together = aeinspect.vmd(signals, 5)
    assert together.shape == (70, 5, 999)
    assert np.array_equal(aeinspect.vmd(signals[37], 5), together[37])


def test_zero_tolerance_runs_every_iteration():
    signals = bursts(1)
    whole = aeinspect.vmd(signals, tol=0, max_iterations=41)
    assert not np.array_equal(whole, aeinspect.vmd(signals, tol=0, max_iterations=40))
    assert not np.array_equal(whole, aeinspect.vmd(signals, tol=1e-2, max_iterations=41))


def test_stops_at_the_first_change_below_the_tolerance():
    signal = bursts(1, 2048)[0]
    steps = np.array([aeinspect.vmd(signal, tol=0, max_iterations=count) for count in range(1, 30)])
    change = np.square(np.diff(steps, axis=0)).sum(axis=(1, 2)) / np.square(signal).sum()
    assert np.array_equal(aeinspect.vmd(signal, tol=1e-3), steps[np.flatnonzero(change < 1e-3)[0] + 1])


def test_takes_any_real_array_and_leaves_it_alone():
    counts = np.asfortranarray(np.clip(bursts(2, 300) * 1e9, -32768, 32767).astype(np.int16))
    before = counts.copy()
    assert np.array_equal(aeinspect.vmd(counts), aeinspect.vmd(counts.astype(float).tolist()))
    assert np.array_equal(counts, before)
    assert aeinspect.vmd(counts.astype(np.float32)).dtype == np.float32
    assert aeinspect.vmd(np.empty((0, 50))).shape == (0, 10, 50)
    assert not aeinspect.vmd(np.zeros((1, 50))).any()
    assert aeinspect.vmd(np.full((1, 50), 3.0)).sum(axis=1) == pytest.approx(3, rel=1e-5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0, 1], [2, np.nan]],), "sample 1 of waveform 1"),
        ((np.ones((2, 2, 2)),), "shape"),
        ((np.ones((2, 0)),), "shape"),
        ((np.ones((2, 8), complex),), "real numbers"),
        (([[1, 2]], 0), "modes"),
        (([[1, 2]], 2.5), "modes"),
        (([[1, 2]], 2, -1), "alpha"),
        (([[1, 2]], 2, 2000, np.nan), "tol"),
        (([[1, 2]], 2, 2000, 0, 0), "max_iterations"),
    ],
)
def test_refuses_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        aeinspect.vmd(*arguments)


def test_the_grid_gives_the_modes_that_every_bin_gives(samples, monkeypatch):
    with vallenae.io.TraDatabase(str(samples / "vallen" / "bearing.tradb")) as database:
        real = np.array([database.read_wave(index)[0] for index in range(1, 490, 60)])
    cases = [
        (real, 10, 2000),
        (bursts(8, 4096), 10, 2000),
        (bursts(3, 1501), 20, 300),
        (bursts(1, 20_001), 5, 2e4),
    ]
    found = [aeinspect.vmd(*case, tol=0) for case in cases]
    monkeypatch.setattr(gain_grid, "_SPACING", 0)
    for case, modes in zip(cases, found, strict=True):
        expected = aeinspect.vmd(*case, tol=0)
        assert 0 < (np.linalg.norm(modes - expected, axis=2) / np.linalg.norm(expected, axis=2)).max() < 0.01
