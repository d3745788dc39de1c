from datetime import datetime

import numpy as np
import pytest

from aeinspect.formats.tail import Replaced
from aeinspect.survey.hits import NO_CHANNEL, Hits
from tests.formats.text_files import PREAMBLE, VALLEN_HEAD, listing, open_reader, read, some_hits, written


def test_the_real_tank_listing_agrees_with_a_plain_split(samples):
    path = samples / "aewin-text" / "mistras-tank-sample-1.txt"
    rows = [cells for line in path.read_text().splitlines() if (cells := line.split())[:1] == ["1"]]
    reader, hits, _ = read(path)
    assert len(hits) == len(rows) == 21_501
    clock = np.array([row[2].split(":") for row in rows], float) @ [3600, 60, 1]
    np.testing.assert_allclose(hits["time_s"], clock, rtol=0, atol=1e-9)
    names = [
        "parametric_1_v",
        "channel",
        "rise_time_s",
        "counts",
        "energy_counts",
        "duration_s",
        "amplitude_db",
        "asl_db",
    ]
    expected = np.array([row[3:] for row in rows], float) * [1, 1, 1e-6, 1, 1, 1e-6, 1, 1]
    np.testing.assert_allclose(np.column_stack([hits[name] for name in names]), expected, rtol=1e-6)
    recording = reader.recording()
    assert (recording.title, recording.started) == ("TANK 001", datetime(2014, 10, 12, 12))
    assert (reader.skipped, reader.assumptions) == ([], [])


def test_mixed_records_under_changing_headers(tmp_path):
    text = (
        f"\ufeff{PREAMBLE}"
        " ID     SSSSSSSS.mmmuuun  CH AMP SIG STRNGTH  ABS-ENERGY C-FRQ FREQPP1 ODD\r\n"
        "128            0.0000000\tResume Test or Start Of Test\r\n"
        "  1            2.5000001   3  47 270.785E+03   1.500E+00   120      40   9\n"
        "\r\n ID     SSSSSSSS.mmmuuun  CH\r\n173            2.5000001   3\r\n"
        "\r\n ID     SSSSSSSS.mmmuuun      PARA1\r\n CH:[ RMS THR ABS-ENERGY ASL]\r\n"
        "  2            3.0000000    -0.1250\r\n"
        "  1:[ 0.0200 45 1.000E+03 21]\r\n  2:[ 0.0400 45 2.000E+03 22]\r\n"
        "\r\n ID DDD HH:MM:SS.mmmuuun AMP\r\n"
        "  1   1 01:00:00.0000000  51\r\n  1   0 00:00:01.0000000 ***\r\n  1   0 00:00:02.0000000\r\n"
        " 15\tAbort\r\n  1   1 01:00:01.0000000  5"
    )
    reader, hits, blocks = read(written(tmp_path / "log.txt", text))
    assert hits["time_s"].tolist() == [2.5000001, 90000, 1]
    assert hits["channel"].tolist() == [3, NO_CHANNEL, NO_CHANNEL]
    np.testing.assert_array_equal(hits["amplitude_db"], [47, 51, np.nan])
    names = ("signal_strength_vs", "energy_j", "centroid_frequency_hz", "partial_power_1_percent")
    np.testing.assert_allclose([hits[name][0] for name in names], [270.785e-9, 1.5e-18, 120e3, 40], rtol=1e-6)
    levels, parametrics = blocks[0].series["levels"], blocks[0].series["parametrics"]
    assert (levels["time_s"].tolist(), levels["asl_db"].tolist()) == ([3, 3], [21, 22])
    np.testing.assert_allclose(levels["rms_v"], [2e-4, 4e-4])
    assert parametrics["parametric_1_v"].tolist() == [-0.125]
    recording = reader.recording()
    assert recording.started == datetime(2019, 3, 22, 13, 55, 42)
    assert [(each.time_s, each.kind) for each in recording.markers] == [(0, "start"), (90000, "stop")]
    assert sorted(each.place for each in reader.skipped) == ["line 23", "line 24", "line 26"]
    assert any('"ODD"' in sentence for sentence in reader.assumptions)


def test_a_log_followed_in_arbitrary_steps_gives_each_hit_once(tmp_path):
    truth = some_hits(60)
    data, path = listing(truth).encode(), written(tmp_path / "log.txt", PREAMBLE)
    reader, parts = open_reader(path), []
    for end in [*range(len(PREAMBLE), len(data), 37), len(data)]:
        path.write_bytes(data[:end])
        parts += [block.hits for block in reader.blocks(growing=True)]
    hits = Hits.concatenate(parts)
    np.testing.assert_allclose(hits["time_s"], truth["time_s"], rtol=0, atol=1e-9)
    assert hits["amplitude_db"].tolist() == truth["amplitude_db"].tolist()
    assert reader.skipped == []
    path.write_bytes(data[:500])
    with pytest.raises(Replaced):
        list(reader.blocks(growing=True))


def test_an_excerpt_does_not_count_the_time_before_it(tmp_path):
    truth = some_hits(5)
    truth["time_s"] += 5000
    assert read(written(tmp_path / "late.txt", listing(truth)))[0].recording().start_s == pytest.approx(
        5000, abs=1
    )


def test_a_vallen_listing_across_midnight_and_a_pause(tmp_path):
    text = VALLEN_HEAD + (
        "La\tLabel  1: 23:59 Resume\r\nDt\t10 März 2026, Host Time: 23:59:02\r\n"
        "Ev\t21\t23:59:05\t120,2500\t 3\t44,5\t6\t18,0\t61,2\t\t410E-1\r\n"
        "Ht\t22\t00:00:05\t  1,7500\t 4\t41,1\t2\t 7,4\t20,8\t\t122E00\r\n"
        "Ps\t23\t00:00:06\t  0,0000\r\n"
        "La\tLabel  2: 00:01 Suspend\r\nLa\tLabel  3: 23:00 Resume\r\n"
        "Dt\t12 mars 2026, Host Time: 23:00:00\r\n"
        "LE\t24\t23:00:01\t  0,0000\t 1\t50,0\t9\t 1,0\t90,0\t1,5\t100E01\r\n"
    )
    reader, hits, _ = read(written(tmp_path / "list.txt", text))
    later = 2 * 86400 - 3542
    np.testing.assert_allclose(hits["time_s"], [3.12025, 63.00175, later + 1], rtol=0, atol=1e-9)
    assert hits["channel"].tolist() == [3, 4, 1]
    np.testing.assert_allclose(hits["energy_j"], [41e-18, 122e-18, 1e-15], rtol=1e-6)
    np.testing.assert_allclose(hits["rise_time_s"], [18e-6, 7.4e-6, 1e-6], rtol=1e-6)
    recording = reader.recording()
    assert recording.started == datetime(2026, 3, 10, 23, 59, 2)
    assert [(round(each.time_s), each.kind) for each in recording.markers] == [
        (0, "start"),
        (63, "pause"),
        (later, "start"),
    ]
    assert [each.place for each in reader.skipped] == ["row 7"]


def test_a_vallen_listing_in_time_since_the_start(tmp_path):
    text = (
        VALLEN_HEAD
        + "Dt\t1 May 2026, Host Time: 09:00:00\r\n"
        + "Ht\t1\t00:00:05\t500.0000\t1\t44.5\t6\t18.0\t61.2\t\t4E1\r\n"
    )
    assert read(written(tmp_path / "list.txt", text))[1]["time_s"].tolist() == [5.5]
