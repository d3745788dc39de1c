"""A cut or damaged file gives a clear error or a right result."""

import io
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import wavfile

from aeinspect.formats.sensor_table import read_sensors
from aeinspect.formats.window_table import read_logged_windows
from aeinspect.survey.errors import InputError
from aeinspect.survey.recording import Recording
from aeinspect.survey.tank import Floor
from aeinspect.workflow.log_times import lay_windows
from tests.formats import text_files
from tests.formats.text_files import burst, read, some_hits, stream, volts_of

pytestmark = pytest.mark.filterwarnings("error")
TRUTH = some_hits(25)
STREAM = stream([[2000, 9000], [15_000]], 17_000)


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def workbook(file):
    book = openpyxl.Workbook()
    for line in text_files.hit_table(TRUTH).splitlines():
        book.active.append([float(cell) if cell[0].isdigit() else cell for cell in line.split(",")])
    book.save(file)


LISTS = {
    "listing.txt": text_files.listing(TRUTH).encode(),
    "vallen.txt": text_files.vallen_listing(TRUTH).encode(),
    "hits.csv": text_files.hit_table(TRUTH).encode(),
}
FILES = LISTS | {
    "hits.xlsx": saved(workbook),
    "long.csv": text_files.export(burst(64), 1, 1).encode(),
    "short.csv": text_files.export(burst(64), 1, 1, long_header=False).encode(),
    "parts.csv": text_files.export(burst(64), 1, 1)
    .replace("HIT NUMBER: 1", "NUMBER OF SAMPLES STORED IN THIS FILE: 64(0-63)")
    .encode(),
    "samples.csv": (
        "time,ch1\n" + "".join(f"{at}e-6,{value}\n" for at, value in enumerate(burst(64)))
    ).encode(),
    "stream.wav": saved(lambda file: wavfile.write(file, 500_000, STREAM)),
    "stream.npy": saved(lambda file: np.save(file, STREAM)),
    "matrix.npy": saved(lambda file: np.save(file, np.array([burst(80) / 1e6] * 3))),
}
SPLINTERS = st.binary(max_size=3) | st.sampled_from(
    [
        b"",
        b"\n",
        b"\r",
        b'"',
        b",",
        b";",
        b"\t",
        b" ",
        b"-",
        b":",
        b"[",
        b"9" * 25,
        b"e55",
        b"\xff\xff\xff\x7f",
        b"\0\0\0\0",
    ]
)
# Most changes fall near the start, where the headers are.
CHANGES = st.lists(
    st.tuples(st.floats(0, 1).map(lambda share: share**3), st.integers(0, 4), SPLINTERS),
    min_size=1,
    max_size=4,
)


def changed(data, changes):
    for share, removed, added in changes:
        at = int(share * min(len(data), 5000))
        data = data[:at] + added + data[at + removed :]
    return data


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mutations")


@pytest.mark.parametrize("name", FILES)
@given(changes=CHANGES, kept=st.just(1) | st.floats(0, 1))
def test_a_damaged_file(folder, name, changes, kept):
    data = changed(FILES[name], changes)
    (folder / name).write_bytes(data[: int(kept * len(data))])
    try:
        reader, hits, blocks = read(folder / name)
    except InputError as error:
        assert name in str(error)
        return
    recording = reader.recording()
    assert np.isfinite([*hits["time_s"], recording.start_s, recording.end_s]).all()
    assert not any(np.isinf(values).any() for values in hits.columns.values())
    assert (hits["channel"] >= 0).all()
    assert all(np.isfinite(volts).all() for volts in volts_of([block for block in blocks if block.waveforms]))


@pytest.mark.parametrize("name", LISTS)
@given(share=st.floats(0.3, 1))
def test_a_cut_list_gives_every_whole_row(folder, name, share):
    data = LISTS[name][: int(share * len(LISTS[name]))]
    (folder / name).write_bytes(data)
    _, hits, _ = read(folder / name)
    (folder / name).write_bytes(data[: data.rfind(b"\n") + 1])
    whole = len(read(folder / name)[1])
    assert 0 < whole <= len(hits) <= whole + 1
    np.testing.assert_allclose(hits["time_s"], TRUTH["time_s"][: len(hits)], rtol=0, atol=1e-7)
    np.testing.assert_array_equal(hits["amplitude_db"], TRUTH["amplitude_db"][: len(hits)])


@pytest.mark.parametrize("name", LISTS)
@given(row=st.integers(1, 20), at=st.integers(0, 60), splinter=SPLINTERS)
def test_damage_to_one_row_spares_the_others(folder, name, row, at, splinter):
    lines = LISTS[name].split(b"\n")
    index = [index for index, line in enumerate(lines) if line.startswith((b"  1 ", b"Ht", b"0.", b"1."))][
        row
    ]
    lines[index] = lines[index][:at] + splinter + lines[index][at:]
    (folder / name).write_bytes(b"\n".join(lines))
    try:
        _, hits, _ = read(folder / name)
    except InputError as error:
        assert "row" in str(error)
        return
    found = set(zip(hits["time_s"].round(7).tolist(), hits["amplitude_db"].tolist(), strict=True))
    expected = list(zip(TRUTH["time_s"].round(7).tolist(), TRUTH["amplitude_db"].tolist(), strict=True))
    assert set(expected[:row] + expected[row + 1 :]) <= found


@given(changes=CHANGES)
def test_a_damaged_field_log_or_sensor_list(folder, changes):
    log = b"start,end,label,channels\n1.5,20,rain,1-3\n23:10,00:10:30,fluid,\n"
    log += b"2026-03-10 23:30,10.03.2026 23:40,leak,4\n"
    sensors = b"channel;angle_deg;height_m;role\n1;0;1,5;floor\n2;120;1,5;guard\n"
    path, night = folder / "typed.csv", Recording("night", "test", 0, 7200, datetime(2026, 3, 10, 23))
    for data, numbers_in in (
        (
            log,
            lambda: [
                span.end_s - span.start_s
                for each in lay_windows(read_logged_windows(path), [night])[0]
                for span in each
            ],
        ),
        (sensors, lambda: [np.hypot(each.x_m, each.y_m) for each in read_sensors(path, Floor.round(10))]),
    ):
        path.write_bytes(changed(data, [(share ** (1 / 3), *rest) for share, *rest in changes]))
        try:
            assert all(0 < number < np.inf for number in numbers_in())
        except InputError as error:
            assert "typed.csv" in str(error)
