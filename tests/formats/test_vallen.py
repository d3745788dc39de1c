import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from vallenae import io

from aeinspect.formats.vallen.database import Busy, Database
from aeinspect.survey.errors import InputError
from tests.formats.dta_files import Read, written
from tests.formats.vallen_files import VallenWriter


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("name", "count"), [("sample", 4), ("bearing", 490)])
def test_agrees_with_vallenae(samples, name, count):
    path = samples / "vallen" / f"{name}.pridb"
    ours = Read(path)
    with io.PriDatabase(str(path)) as pridb, io.TraDatabase(str(path.with_suffix(".tradb"))) as tradb:
        hits, inputs = pridb.read_hits(), pridb.read_parametric()
        volts = [tradb.read_wave(int(index))[0] for index in hits["trai"]]
    assert len(ours.hits) == len(ours.volts) == count
    assert_allclose(ours.hits["time_s"], hits["time"])
    assert_array_equal(ours.hits["channel"], hits["channel"])
    assert_allclose(1e-6 * 10 ** (ours.hits["amplitude_db"] / 20), hits["amplitude"], rtol=1e-5)
    for column, theirs in [("duration_s", "duration"), ("rise_time_s", "rise_time"), ("counts", "counts")]:
        assert_allclose(ours.hits[column], hits[theirs].to_numpy(float), rtol=1e-6)
    for found, expected in zip(ours.volts, volts, strict=True):
        assert_allclose(found, expected, rtol=1e-6)
    assert_allclose(ours.series("parametrics")["time_s"], inputs["time"])
    assert not ours.said


def test_energy_is_in_joules_into_ten_kilohms(samples):
    found = Read(samples / "vallen/sample.pridb")
    assert_allclose(
        found.hits["energy_j"], [(volts**2).sum() / 5e6 / 1e4 for volts in found.volts], rtol=0.01
    )


def test_markers_and_settings(samples):
    recording = Read(samples / "vallen/bearing.tradb").recording
    assert recording.started == datetime(2022, 11, 17, 18, 45, 3)
    assert [marker.kind for marker in recording.markers] == ["start", "pause"]
    settings = recording.acquisition
    assert (settings.channels, settings.threshold_db, settings.sample_rate_hz) == ((1,), 40, 500e3)


def test_the_halves_find_each_other_by_content(samples, tmp_path):
    plain = Read(samples / "vallen/sample_plain.tradb")
    assert [path.name for path in plain.reader.paths] == ["sample.pridb", "sample_plain.tradb"]
    assert_array_equal(plain.volts[2], Read(samples / "vallen/sample.pridb").volts[2])
    shutil.copy(samples / "vallen/sample.pridb", tmp_path / "a.pridb")
    shutil.copy(samples / "vallen/bearing.tradb", tmp_path / "a.tradb")
    hits_alone, waveforms_alone = Read(tmp_path / "a.pridb"), Read(tmp_path / "a.tradb")
    assert (len(hits_alone.hits), len(hits_alone.volts)) == (4, 0) and ".tradb is not" in hits_alone.said
    assert len(waveforms_alone.hits) == len(waveforms_alone.volts) == 490


def test_pulses_and_status_records_are_not_hits(tmp_path):
    writer = VallenWriter(tmp_path / "t.pridb").write(3)
    writer.hit(status=io.HitFlags.PULSE_SENT)
    writer.hits.write_status(io.StatusRecord(9.0, 2, 1, 5.0, 3e-6))
    writer.hits.write_marker(io.MarkerRecord(9.0, io.SetType.LABEL, "Regen", 2))
    found = Read(writer.close())
    assert (len(found.hits), len(found.series("self_test"))) == (3, 1)
    assert_allclose(found.series("levels")["rms_v"], 3e-6, rtol=0.01)
    assert (found.recording.markers[-1].kind, found.recording.markers[-1].text) == ("comment", "Regen")


@pytest.mark.parametrize("left", [(), ("-wal",), ("-wal", "-shm")])
def test_nothing_is_written_to_or_beside_a_database(tmp_path, left):
    writer = VallenWriter(tmp_path / "t.pridb").write(20)
    if not left:
        writer.close()
    folder = tmp_path / ("罐 #1 100%41" if os.name == "nt" else "罐 #1 100%41?")
    for name in (f"t.{kind}{ending}" for kind in ("pridb", "tradb") for ending in ("", *left)):
        written(folder / name, (tmp_path / name).read_bytes())
    before = contents(folder)
    assert len(Read(folder / "t.pridb").volts) == 20
    assert contents(folder) == before


def test_a_writer_without_a_log_is_never_locked_out(tmp_path):

    path = VallenWriter(tmp_path / "t.pridb").write(5).close()
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as writer:
        writer.execute("PRAGMA journal_mode = DELETE")
        with pytest.raises(Busy), Database(path).connected(growing=True) as connection:
            rows = connection.execute("SELECT * FROM ae_data")
            rows.fetchone()
            writer.execute("INSERT INTO ae_data (SetType, Time) VALUES (1, 1)")


@pytest.fixture(scope="module")
def bearing(samples):
    found = Read(samples / "vallen/bearing.pridb")
    return found, *((samples / f"vallen/bearing.{kind}").read_bytes() for kind in ("pridb", "tradb"))


def test_a_truncated_database_gives_its_whole_records(bearing, tmp_path):
    whole, pridb, tradb = bearing
    written(tmp_path / "b.tradb", tradb[: len(tradb) // 3 + 5])
    found = Read(written(tmp_path / "b.pridb", pridb[:-20_001]))
    assert 200 < len(found.hits) < 490 and 100 < len(found.volts) < 200
    assert_array_equal(found.hits["counts"], whole.hits["counts"][: len(found.hits)])
    assert_array_equal(found.volts, whole.volts[: len(found.volts)])
    assert "truncated" in found.said and "missing or damaged" in found.said


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    path = VallenWriter(tmp_path_factory.mktemp("vallen") / "t.pridb").write(40).close()
    return Read(path), {kind: path.with_suffix(kind).read_bytes() for kind in (".pridb", ".tradb")}


@settings(max_examples=120)
@given(st.sampled_from([".pridb", ".tradb"]), st.integers(0, 2**32), st.booleans())
def test_cut_or_mutated_databases_give_a_message_or_hits(small, tmp_path, kind, seed, cut):
    whole, files = small
    random, data = np.random.default_rng(seed), np.frombuffer(files[kind], np.uint8).copy()
    if cut:
        data = data[: random.integers(1, len(data))]
    else:
        data[random.choice(np.flatnonzero(data), 3)] = random.integers(0, 256, 3)
    for suffix, content in (files | {kind: data.tobytes()}).items():
        written(tmp_path / f"t{suffix}", content)
    try:
        found = Read(tmp_path / "t.pridb")
    except InputError as error:
        assert kind in str(error)
        return
    assert len(found.hits) <= 45
    if cut:
        assert_array_equal(found.hits["time_s"], whole.hits["time_s"][: len(found.hits)])
        assert found.said or len(found.volts) == 40
