import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aeinspect.features.stream_cutting import Cutting, cut_stream
from aeinspect.survey.hits import Hits

RATE_HZ = 2000.0


def cut(values, chunk, pdt=5, hdt=10, hlt=20):
    """At a threshold of 100 counts, where the longest hit has 200 samples."""
    cutting = Cutting(40, *(samples / RATE_HZ for samples in (pdt, hdt, hlt, 8, 32)))
    chunks = (values[at : at + chunk] for at in range(0, len(values), chunk))
    blocks = list(cut_stream(chunks, range(1, values.shape[1] + 1), RATE_HZ, 1e-6, cutting))
    return Hits.concatenate([block.hits for block in blocks]), [
        row for block in blocks for row in block.waveforms.raw()
    ]


def by_timers(values, hdt, hlt):
    """An instrument's way: a sample at a time. Yields first sample, channel and last crossing."""
    for channel, column in enumerate(np.abs(values.T.astype(int)), 1):
        start = last = None
        deaf_until = 0
        for at, size in enumerate(column):
            if start is not None and (at - last > hdt or at - start == 200):
                yield start, channel, last
                start, deaf_until = None, at + hlt
            if size >= 100 and at >= deaf_until:
                start, last = at if start is None else start, at
        if start is not None:
            yield start, channel, last


@given(
    st.integers(0, 999),
    st.integers(1, 3000),
    st.integers(1, 30),
    st.integers(0, 500),
    st.sampled_from([40, 55, 200]),
)
def test_hits_are_those_of_a_plain_timer_whatever_the_chunks(seed, chunk, hdt, hlt, noise):
    values = np.random.default_rng(seed).normal(0, noise, (2500, 2)).astype(np.int16)
    hits, waveforms = cut(values, chunk, hdt=hdt, hlt=hlt)
    expected = sorted(by_timers(values, hdt, hlt))
    found = np.column_stack(
        [hits["time_s"] * RATE_HZ, hits["channel"], (hits["time_s"] + hits["duration_s"]) * RATE_HZ]
    )
    assert np.rint(found).tolist() == [list(hit) for hit in expected]
    padded = np.pad(values, ((8, 32), (0, 0)))
    for row, (start, channel, last) in enumerate(expected):
        np.testing.assert_array_equal(waveforms[row], padded[start : start + 32, channel - 1])
        volts = values[start : last + 1, channel - 1] * 1e-6
        assert hits["energy_j"][row] == pytest.approx((volts**2).sum() / RATE_HZ / 1e4, rel=1e-5, abs=0)


@pytest.mark.parametrize(("pdt", "rise"), [(3, 2), (4, 6)])
def test_a_later_peak_counts_only_within_the_peak_definition_time(pdt, rise):
    values = np.zeros((100, 1), np.float32)
    values[50:58, 0] = [110, -120, 300, 0, 150, 0, -1000, 101]
    hits, _ = cut(values, 7, pdt=pdt)
    assert (hits["amplitude_db"][0], hits["counts"][0]) == (60, 4)
    assert hits["rise_time_s"][0] == pytest.approx(rise / RATE_HZ)


def test_a_signal_that_never_ends_gives_hit_after_hit():
    hits, _ = cut(np.tile(np.array([[500], [-500]], np.int16), (550, 1)), 64)
    assert (hits["time_s"] * RATE_HZ).round().tolist() == [0, 220, 440, 660, 880]
