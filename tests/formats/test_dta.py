import struct
from datetime import datetime

import MistrasDTA
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from aeinspect.formats.dta import reader as dta_reader
from aeinspect.survey.errors import InputError
from aeinspect.survey.recording import MarkerKind
from tests.formats.dta_files import (
    Read,
    burst,
    continued,
    header,
    hit,
    message,
    records,
    survey,
    timed,
    waveform,
    written,
)

EXPRESS = "mistras-dta/210527-CH1-15.DTA"
SELF_TEST = "mistras-dta/260114-4ch-1para.DTA"
CONTINUED = "mistras-dta/260114-4ch-1para__2.DTA"


@pytest.fixture
def read(tmp_path):
    return lambda data: Read(written(tmp_path / "test.DTA", data))


def test_express_file_agrees_with_mistrasdta(samples):
    ours, (hits, waveforms) = Read(samples / EXPRESS), MistrasDTA.read_bin(str(samples / EXPRESS))
    for column, name, unit in [
        ("time_s", "SSSSSSSS.mmmuuun", 1),
        ("channel", "CH", 1),
        ("rise_time_s", "RISE", 1e-6),
        ("counts", "COUN", 1),
        ("energy_counts", "ENER", 1),
        ("duration_s", "DURATION", 1e-6),
        ("amplitude_db", "AMP", 1),
        ("energy_j", "ABS-ENERGY", 1e-18),
        ("centroid_frequency_hz", "FRQ-C", 1e3),
        ("peak_frequency_hz", "P-FRQ", 1e3),
    ]:
        assert_allclose(ours.hits[column], hits[name] * unit, rtol=1e-6)
    for index, row in enumerate(waveforms):
        times_us, volts = MistrasDTA.get_waveform_data(row)
        # It leaves the 60 dB of the preamplifier in, and drops trailing zeros.
        assert_allclose(ours.volts[index][: len(volts)] * 1000, volts)
        assert_allclose(ours.blocks[0].waveforms.times_s(index)[: len(volts)] * 1e6, times_us)
    assert ours.recording.started == datetime(2021, 5, 27, 10, 53, 54)
    assert [marker.kind for marker in ours.recording.markers] == ["start", "pause", "stop"]
    settings = ours.recording.acquisition
    assert (settings.sample_rate_hz, settings.samples, settings.preamp_gain_db) == (10e6, 3072, 60)
    assert not ours.said


def test_micro_shm_files_have_their_published_counts(samples):
    part = Read(samples / CONTINUED)
    assert np.bincount(part.hits["channel"]).tolist() == [0, 66, 47, 61, 70]
    assert (len(part.volts), np.count_nonzero(np.diff(part.hits["time_s"]) < 0)) == (243, 65)
    powers = sum(part.hits[f"partial_power_{band}_percent"] for band in (1, 2, 3, 4))
    assert powers.min() >= 98 and powers.max() <= 102
    assert "continues an earlier file" in part.said and part.recording.start_s > 180
    assert part.recording.end_s < 300
    levels = part.series("levels")
    assert len(levels) == 4 * len(part.series("parametrics")) == 4 * 658
    loud = levels.take(levels["asl_db"] > 55)
    assert abs(np.median(20 * np.log10(loud["rms_v"] * 1e6) - loud["asl_db"])) < 4
    self_test = Read(samples / SELF_TEST)
    assert (len(self_test.hits), len(self_test.series("self_test")), len(self_test.reader.paths)) == (
        0,
        40,
        1,
    )


@pytest.mark.parametrize("name", [EXPRESS, CONTINUED])
def test_waveforms_are_in_sensor_volts(samples, name):
    found = Read(samples / name)
    peaks_db = [20 * np.log10(np.abs(volts).max() * 1e6) for volts in found.volts]
    assert abs(np.median(peaks_db - found.with_waveforms("amplitude_db"))) < 1


def test_amplitudes_settle_the_scale_of_an_unknown_instrument(read):
    found = read(header() + b"".join(waveform(t, 1, 5 * burst(60)) + hit(t, 1, 60) for t in range(1, 6)))
    assert_allclose([np.abs(volts).max() for volts in found.volts], 1e-3, rtol=0.01)
    odd = read(header() + b"".join(waveform(t, 1, burst(86)) + hit(t, 1, 60) for t in range(1, 6)))
    assert "+26 dB" in odd.said


def test_every_feature_and_the_parametrics(read):
    features = [
        (1, "<H", 12, "rise_time_s", 12e-6),
        (2, "<H", 3, "counts_to_peak", 3),
        (14, "<H", 9, None, None),
        (3, "<H", 65535, "counts", 65535),
        (4, "<H", 8, "energy_counts", 8),
        (5, "<I", 3_000_000_000, "duration_s", 3000),
        (6, "B", 71, None, None),
        (27, "<H", 714, "amplitude_db", 71.4),
        (28, "<H", 223, "asl_db", 22.3),
        (8, "B", 22, None, None),
        (7, "B", 2, None, None),
        (9, "B", 6, "gain_db", 6),
        (10, "B", 45, "threshold_db", 45),
        (15, "6s", b"abcdef", None, None),
        (11, "B", 17, "preamp_current", 17),
        (12, "<I", 5, "lost_hits", 5),
        (13, "<H", 140, "average_frequency_hz", 140e3),
        (16, "<I", 1, None, None),
        (17, "<H", 500, "rms_v", 0.1 / 100),
        (18, "<H", 90, "reverberation_frequency_hz", 90e3),
        (19, "<H", 250, "initiation_frequency_hz", 250e3),
        (20, "<I", 1000, "signal_strength_vs", 3050e-12),
        (21, "<f", 1e6, "energy_j", 931e-18),
        (22, "2s", bytes([30, 70]), "partial_power_2_percent", 70),
        (23, "<H", 200, "centroid_frequency_hz", 200e3),
        (24, "<H", 155, "peak_frequency_hz", 155e3),
        (31, "<f", 20.5, "feature_31", 20.5),
    ]
    body = b"".join(struct.pack(packing, raw) for _, packing, raw, _, _ in features)
    inputs = struct.pack("<BhBh", 1, -16384, 3, 8192)
    setup = message(109, struct.pack("<BH", 0, 2))
    data = header([feature[0] for feature in features], 2, setup)
    found = read(data + timed(1, 2**40 / 4e6, b"\2" + body + inputs) + timed(1, 1, b"\1" + body + inputs[:3]))
    for _, _, _, column, expected in features:
        if column:
            assert found.hits[column][0] == pytest.approx(expected, rel=1e-6, abs=0), column
    assert found.hits["time_s"].tolist() == [2**40 / 4e6, 1]
    assert_array_equal(found.hits["parametric_1_v"], [-5, -5])
    assert_array_equal(found.hits["parametric_3_v"], [2.5, np.nan])


def test_an_unknown_feature_shifts_nothing(read):
    found = read(header((6, 77, 3)) + timed(1, 1, b"\1" + bytes([55, 1, 2, 3, 9, 0])))
    assert found.hits["amplitude_db"][0] == 55 and "counts" not in found.hits
    assert "unknown feature 77" in found.said


def test_time_driven_records_with_a_cycle_counter(read):
    data = header(setup=message(6, bytes([2, 17, 8, 2, 9, 1])))
    inputs = b"\x09" + (70_000).to_bytes(3, "little") + struct.pack("<Bh", 1, 3277)
    channels = struct.pack("<BHBBHB", 1, 50, 30, 2, 100, 36)
    found = read(data + timed(2, 1, inputs + channels) + timed(3, 2, inputs + channels))
    levels, inputs = found.series("levels"), found.series("parametrics")
    assert levels["time_s"].tolist() == [1, 1, 2, 2] and levels["asl_db"].tolist() == [30, 36, 30, 36]
    assert_allclose(levels["rms_v"][:2], [1e-4, 2e-4], rtol=1e-6)
    assert inputs["cycle_count"].tolist() == [70_000] * 2
    assert_allclose(inputs["parametric_1_v"], 1, rtol=1e-3)


def test_markers_gain_changes_and_unknown_messages(read):
    found = read(
        header()
        + timed(128, 0, b"\1")
        + waveform(1, 1, [100, 0, 0])
        + hit(1, 1)
        + message(7, "Pumpe läuft\0".encode("cp1252"))
        + message(77, hit(1.5, 1) * 5)
        + timed(211, 2)
        + timed(211, 3, message(23, bytes([1, 20, 20])))
        + waveform(4, 1, [100, 0, 0])
        + hit(4, 1, tail=b"more")
        + timed(130, 5)
        + timed(128, 6)
        + timed(16, 7, struct.pack("<BBBI", 1, 2, 3, 99))
        + message(15, b"\xff\xff\xff\xff\xff\x7f\x01")
    )
    assert found.hits["time_s"].tolist() == [1, 4]
    assert_allclose(found.volts, np.array([[1, 0, 0], [0.1, 0, 0]]) * 10 / 32768)
    assert [(marker.time_s, marker.kind, marker.text) for marker in found.recording.markers] == [
        (0, "start", ""),
        (1, "comment", "Pumpe läuft"),
        (2, "time mark", ""),
        (3, "setting", "Gain of channel 1 set to 20 dB"),
        (5, "pause", ""),
        (6, "start", ""),
        (7, "alarm", "Trip of alarm 2 on channel 3, value 99"),
        (7, "stop", "Aborted"),
    ]
    assert (found.recording.title, found.recording.end_s) == ("Tank 7", 7)
    assert "unknown type 77" in found.said


def test_a_clock_reset_does_not_lay_hits_over_earlier_ones(read):
    found = read(header() + hit(5, 1) + message(11) + hit(1, 1))
    assert found.hits["time_s"].tolist() == [5, 6]


def test_waveforms_without_hits(read):
    alone = read(header() + waveform(1, 1, burst()) + waveform(2, 2, burst()))
    assert alone.hits["channel"].tolist() == [1, 2] and len(alone.volts) == 2
    stray = read(header() + waveform(1, 1, burst()) + hit(2, 2))
    assert (len(stray.hits), len(stray.volts)) == (1, 0) and "have no hit" in stray.said


@pytest.mark.parametrize("names", [("t__1", "t__2", "t__10"), ("t", "t__1", "t__2"), ("c", "a", "b")])
def test_continued_files_join_whichever_is_opened(tmp_path, names):
    pieces, times_s = records(30)
    paths = [
        written(tmp_path / f"{name}.DTA", data)
        for name, data in zip(names, continued(pieces, (9, 20)), strict=True)
    ]
    written(tmp_path / "other.DTA", survey(5, seed=9))
    for path in paths:
        found = Read(path)
        assert found.reader.paths == paths
        assert_array_equal(found.hits["time_s"], times_s)


def test_a_missing_part_is_a_pause_and_not_a_quiet_time(tmp_path):
    pieces, times_s = records(30)
    first, _, third = continued(pieces, (9, 20))
    written(tmp_path / "t__1.DTA", first)
    found = Read(written(tmp_path / "t__3.DTA", third + timed(129, 99)))
    gap = [(marker.kind, marker.time_s) for marker in found.recording.markers[1:-1]]
    assert gap == [(MarkerKind.PAUSE, times_s[8]), (MarkerKind.START, times_s[20])]
    assert "is missing" in found.said


def test_block_size_changes_nothing(samples, monkeypatch):
    whole = Read(samples / CONTINUED)
    monkeypatch.setattr(dta_reader, "BLOCK_BYTES", 70_001)
    pieces = Read(samples / CONTINUED)
    assert len(pieces.blocks) > 30 and pieces.recording == whole.recording
    assert_array_equal(pieces.hits["time_s"], whole.hits["time_s"])
    assert_array_equal(pieces.volts, whole.volts)


PIECES, TIMES_S = records(60)
START = header() + timed(128, 0)
WHOLE = START + b"".join(PIECES)
ENDS = len(START) + np.cumsum([len(piece) for piece in PIECES])


@settings(max_examples=150)
@given(st.integers(1, len(WHOLE)))
def test_a_cut_file_gives_every_whole_hit(read, size):
    try:
        found = read(WHOLE[:size])
    except InputError as error:
        assert size < len(START) and "test.DTA" in str(error)
        return
    assert_array_equal(found.hits["time_s"], TIMES_S[size >= ENDS])
    assert size in ENDS or size <= len(START) or "truncated" in found.said or "no hit" in found.said


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, len(WHOLE) - 1), st.binary(min_size=1, max_size=4)), max_size=4))
def test_a_mutated_file_gives_a_message_or_the_hits_before_the_damage(read, changes):
    data = bytearray(WHOLE)
    for offset, value in changes:
        data[offset : offset + len(value)] = value
    first = min((offset for offset, _ in changes), default=len(WHOLE))
    try:
        found = read(bytes(data))
    except InputError:
        assert first < len(START)
        return
    assert first < len(START) or np.isin(TIMES_S[first >= ENDS][:-1], found.hits["time_s"]).all()


@pytest.mark.parametrize("damage", [bytes(512), bytes(3 << 20), np.random.default_rng(1).bytes(700)], ids=len)
@pytest.mark.parametrize("waveform_share", [0, 1])
def test_reading_goes_on_after_a_damaged_stretch(read, damage, waveform_share):
    pieces, times_s = records(400, waveform_share=waveform_share)
    found = read(START + b"".join(pieces[:100]) + damage + b"".join(pieces[110:]))
    assert_array_equal(found.hits["time_s"], np.r_[times_s[:100], times_s[110:]])
    assert "damaged stretch" in found.said


def test_a_tail_of_zeros_is_reported(read):
    found = read(WHOLE + bytes(5000))
    assert len(found.hits) == 60 and "5,000 bytes" in found.said
