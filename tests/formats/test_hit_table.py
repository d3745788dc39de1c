from datetime import datetime

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aeinspect.formats.options import ColumnChoice
from aeinspect.formats.tables.grid import TEXT, Grid
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import QUANTITIES
from aeinspect.workflow.project import Project
from tests.formats.text_files import hit_table, open_reader, read, some_hits, written


@given(
    st.floats(1e-30, 1e30) | st.integers(0, 10**15), st.sampled_from(["{}", "{:.7f}", "-{:.3E}", ' "{:g}" '])
)
def test_the_scanner_agrees_with_float(value, layout):
    text = layout.format(value)
    scanned = Grid.of(f"x,{text},\n".encode(), ",").values[1]
    is_too_long = len(text.split(".")[0]) > 18
    assert (
        scanned >= TEXT
        if is_too_long
        else scanned == pytest.approx(float(text.strip(' "')), rel=1e-15, abs=0)
    )


@pytest.mark.parametrize(
    "text", ["1.2.3", "1e", "-", "12:30", "1:2:3", "1 2", "0x10", "1e999", '"1', ".", "1_0"]
)
def test_the_scanner_leaves_what_is_not_a_plain_number(text):
    assert Grid.of(text.encode(), ",").values.tolist() >= [TEXT]


@pytest.mark.parametrize(
    "text",
    [
        "time_s,channel,amplitude_db,duration_s\n0.5,1,40,0.0012\n1200.25,12,60,0.00003\n",
        "Tank 7\n\nDURATION;AMP;CH;Zeit [ms]\n1.200,0;40;1;500\n30;60;12;1.200.250\n;;;\nTotal;100;13;\n",
        "Time\tSensor\tAmplitude\tDuration\n[s]\t\t[mV]\t[ms]\n0,5\tCH1\t0,1\t1,2\n1200,25\tCH12\t1\t0,03",
        'time,channel,amplitude,duration,note\r0.5,1,0.0001,0.0012,"a,\rb"\r'
        '"1,200.25",12,0.001,0.00003,5" pipe\r',
        "time ch amp dur\n  00:00:00.5  1  40dB  1.2ms\ntime ch amp dur\n  00:20:00.25  12  60  30\n",
        "时间(s),通道,幅值(dB),持续时间(μs)\n０.５,1,40,1200\n1200.25,12.0,60,30\n",
        "time,channel,amp,dur\n2026-03-10T23:50:00.5,1,40,1200\n2026-03-11 00:10:00.25,12,60,30\n",
        "time,channel,amp,dur\n3/22/2026 11:50:00.5 PM,1,40,1200\n3/23/2026 12:10:00.25 AM,12,60,30\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_ways_of_writing_two_hits(tmp_path, text, encoding):
    reader, hits, _ = read(written(tmp_path / "hits.csv", text, encoding))
    assert (hits["time_s"].tolist(), hits["channel"].tolist()) == ([0.5, 1200.25], [1, 12])
    np.testing.assert_allclose(hits["amplitude_db"], [40, 60], rtol=1e-6)
    np.testing.assert_allclose(hits["duration_s"], [1200e-6, 30e-6], rtol=1e-6)
    assert reader.skipped == []


def test_a_micro_sign_from_a_windows_code_page(tmp_path):
    truth = some_hits(3)
    hits = read(written(tmp_path / "hits.csv", hit_table(truth), "cp1252"))[1]
    np.testing.assert_allclose(hits["rise_time_s"], truth["rise"] * 1e-6, rtol=1e-6)


def test_an_aewin_listing_saved_from_a_spreadsheet(tmp_path):
    header = "ID,DDD,HH:MM:SS.mmmuuun,CH,AMP\n"
    text = f"Tank 7\n{header}1,0,23:00:00.5,3,40\nID,,,,\n173,0,23:00:00.5,3,\n{header}1,2,00:00:01,4,50\n"
    hits = read(written(tmp_path / "hits.csv", text))[1]
    assert (hits["time_s"].tolist(), hits["amplitude_db"].tolist()) == ([82800.5, 172801], [40, 50])


def test_clock_times_run_on_past_midnight(tmp_path):
    reader, hits, _ = read(
        written(tmp_path / "hits.csv", "time,ch\n23:59:59.5,1\n00:00:01,2\n23:59:59.75,3\n")
    )
    assert hits["time_s"].tolist() == [86399.5, 86401, 86399.75]
    assert reader.recording().start_s == 86399.5


def test_faulty_cells_are_counted_and_their_hits_kept(tmp_path):
    text = "time_s,channel,amplitude_db\n1,1,#REF!\n2,1.5,40\nsoon,1,41\n4,2,n/a\n5,3"
    reader, hits, _ = read(written(tmp_path / "hits.csv", text))
    assert (hits["time_s"].tolist(), hits["channel"].tolist()) == ([1, 2, 4], [1, 0, 2])
    assert sorted((each.place, each.count) for each in reader.skipped) == [
        ("row 3", 2),
        ("row 4", 1),
        ("row 6", 1),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time_s,channel\n0,5,1\n1,5,2\n", "row 2: this row has 3 cells"),
        ('time_s,channel\n900,1\n"1,200",2\n', 'row 3, column "time_s".*could mean 1200'),
        ("time,channel\n12:30,1\n", "Write all three"),
        ("time (weeks),channel\n1,1\n", "unit of"),
        ("time,channel\n46091.97,1\n46092.01,1\n", "spreadsheet's dates"),
        ("time_s,channel\n", "no hits"),
        ("start,end,label\n1,2,rain\n", "not a recording"),
        ("time_s,channel,recording\n1,1,a\n2,1,b\n3,1,a\n", "row 4.*Sort the table"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(written(tmp_path / "hits.csv", text))


def test_the_preview_shows_guesses_that_can_be_corrected(tmp_path):
    path = written(tmp_path / "hits.csv", "tijd;kanaal;amp;duur\n10;1;40;2\n25;2;50;3\n")
    preview = open_reader(path).preview
    assert (preview.headings, preview.rows[1]) == (("tijd", "kanaal", "amp", "duur"), ("25", "2", "50", "3"))
    assert preview.choices == (
        ColumnChoice(""),
        ColumnChoice(""),
        ColumnChoice("amplitude_db", "dB"),
        ColumnChoice(""),
    )
    assert "times" in preview.problem
    columns = {
        "tijd": ColumnChoice("time_s", "ms"),
        "Kanaal": ColumnChoice("channel"),
        "amp": ColumnChoice(""),
    }
    reader, hits, _ = read(path, columns=columns | {"duur": ColumnChoice("duration_s")})
    assert list(hits.columns) == ["time_s", "channel", "duration_s"]
    assert hits["time_s"].tolist() == [0.01, 0.025]
    assert 'guessed: "duur" in µs' in reader.assumptions[0]


def test_a_workbook_and_its_other_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Tank 7", 30])
    for name, amplitude in (("A", 41.5), ("B", "52,5")):
        sheet = book.create_sheet(name)
        sheet.append(["Time", "Channel", "Amplitude"])
        sheet.append([datetime(2026, 3, 10, 23, 59, 59, 250_000), 1, amplitude])
        sheet.append([datetime(2026, 3, 11), 2, 1.234e1])
    book.save(tmp_path / "hits.xlsx")
    reader, hits, _ = read(tmp_path / "hits.xlsx")
    assert (reader.preview.sheet, reader.recording().started) == ("A", datetime(2026, 3, 10, 23, 59, 59))
    assert (hits["time_s"].tolist(), hits["amplitude_db"][0]) == ([0.25, 1], 41.5)
    assert read(tmp_path / "hits.xlsx", sheet="B")[1]["amplitude_db"][0] == 52.5


@pytest.mark.parametrize("duration", ["1,200", "1.200"])
def test_a_number_typed_as_text_in_a_sheet_must_be_clear(tmp_path, duration):
    book = openpyxl.Workbook()
    for row in (["time", "amplitude", "duration"], [0.5, "41,5", duration]):
        book.active.append(row)
    book.save(tmp_path / "hits.xlsx")
    with pytest.raises(InputError, match=f'"{duration}" could'):
        read(tmp_path / "hits.xlsx")


def test_a_stray_far_cell_is_refused_before_it_takes_all_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "time", 1
    book.save(tmp_path / "hits.xlsx")
    with pytest.raises(InputError, match="spans more than"):
        read(tmp_path / "hits.xlsx")


def test_a_table_longer_than_one_piece(tmp_path):
    truth = some_hits(90_000)
    _, hits, blocks = read(written(tmp_path / "hits.csv", hit_table(truth)))
    assert len(blocks) > 1
    np.testing.assert_array_equal(hits["time_s"], truth["time_s"])


def test_every_quantity_is_known_by_its_own_name_and_its_heading(tmp_path):
    for headings in (list(QUANTITIES), [each.heading for each in QUANTITIES.values()]):
        text = ",".join(headings) + "\n" + ",".join(["1.5"] * len(headings)) + "\n"
        choices = open_reader(written(tmp_path / "hits.csv", text)).preview.choices
        assert [choice.column for choice in choices] == list(QUANTITIES)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_exported_hits_import_again_with_their_recordings_apart(run, tmp_path, suffix):
    paths = [written(tmp_path / f"{seed}.csv", hit_table(some_hits(20, seed))) for seed in (1, 2)]
    first, second, table = tmp_path / "first.h5", tmp_path / "second.h5", tmp_path / f"hits{suffix}"
    for words in (("import", first, *paths), ("export", first, "hits", table), ("import", second, table)):
        assert run(*words)[0] == 0
    with Project(first) as before, Project(second) as after:
        old, new = before.state.hits, after.state.hits
    for name in ("channel", "amplitude_db", "rise_time_s", "duration_s", "counts"):
        np.testing.assert_allclose(new[name], old[name], rtol=1e-6)
    np.testing.assert_allclose(
        new["time_s"] - old["time_s"], [0] * 20 + [np.ceil(old["time_s"][19] + 10 - old["time_s"][20])] * 20
    )
