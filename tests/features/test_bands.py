import numpy as np
import pytest

from aeinspect.features.bands import BandFilter, filtered
from aeinspect.survey.errors import InputError
from aeinspect.survey.waveforms import Waveforms
from tests.features.signals import RATE_HZ, bursts, tones

FREQUENCIES_HZ = [5e3, 40e3, 70e3, 200e3]


def through(band_filter, rows):
    return np.array(filtered(Waveforms.of(rows, 1.0, RATE_HZ), band_filter).raw())


@pytest.mark.parametrize(
    ("band_filter", "kept"),
    [
        (BandFilter((20e3, 100e3)), [0, 1, 1, 0]),
        (BandFilter((0, 120e3)), [1, 1, 1, 0]),
        (BandFilter((20e3, 400e3)), [0, 1, 1, 1]),
        (BandFilter((0, 400e3)), [1, 1, 1, 1]),
        (BandFilter(stops_hz=((68e3, 72e3), (0, 15e3))), [0, 1, 0, 1]),
        (BandFilter(stops_hz=((130e3, 300e3),)), [1, 1, 1, 0]),
        (BandFilter((20e3, 100e3), ((38e3, 42e3), (300e3, 310e3))), [0, 0, 1, 0]),
    ],
)
def test_tones_pass_unshifted_or_are_stopped(band_filter, kept):
    signals = tones(FREQUENCIES_HZ)
    error = through(band_filter, signals) - signals * np.c_[kept]
    assert np.abs(error[:, 800:-800]).max() < 2e-6


@pytest.mark.parametrize("width_hz", [300, 2e3, 10e3])
def test_loud_interference_leaves_no_trace_at_the_ends(width_hz):
    band_filter = BandFilter((10e3, 200e3), ((150e3 - width_hz, 150e3 + width_hz),))
    clean = bursts(4, 4096)
    hum = 1e-3 * np.cos(2 * np.pi * 150e3 * np.arange(4096) / RATE_HZ + np.c_[:4])
    only_stop = BandFilter(stops_hz=band_filter.stops_hz)
    assert np.abs(through(only_stop, clean + hum) - clean).max() < 2e-5
    assert np.abs(through(band_filter, clean + hum) - through(band_filter, clean)).max() < 2e-5


def test_any_lengths_keep_their_places():
    rows = [np.arange(length, dtype=np.int16) for length in (300, 0, 1, 2, 7, 300)]
    result = filtered(Waveforms.of(rows, 1e-6, RATE_HZ), BandFilter((20e3, 100e3), ((50e3, 51e3),)))
    assert [len(row) for row in result.raw()] == [300, 0, 1, 2, 7, 300]
    assert np.isfinite(result.samples).all()
    assert result.volts(0) == pytest.approx(result.volts(5), abs=1e-15)


@pytest.mark.parametrize(
    "band_filter",
    [
        BandFilter((100e3, 20e3)),
        BandFilter((np.nan, 20e3)),
        BandFilter(stops_hz=((-1, 5),)),
        BandFilter((20e3, 100e3), ((10e3, 60e3), (60e3, 110e3))),
        BandFilter(stops_hz=((0, 250e3),)),
    ],
)
def test_senseless_bands_are_refused(band_filter):
    with pytest.raises(InputError, match="band-"):
        through(band_filter, bursts(1))
