from datetime import datetime, time, timedelta

import openpyxl
import pytest

from aeinspect.survey.classes import Meaning
from aeinspect.survey.errors import InputError
from aeinspect.survey.recording import Recording, SourceFile
from aeinspect.workflow.field_log import export_field_log, import_field_log
from aeinspect.workflow.labels import CLASSES, WINDOWS
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS

NIGHT = Recording("night", "test", 0, 7200, datetime(2026, 3, 10, 23), sources=(SourceFile("N1.DTA", 1, ""),))
NEXT = Recording("next", "test", 0, 3600, datetime(2026, 3, 11, 1, 10))


def give(project, *recordings):
    with project.transaction() as change:
        change.set(RECORDINGS, recordings)


@pytest.fixture
def log(project, tmp_path):
    give(project, NIGHT)

    def import_text(text, encoding="utf-8"):
        (tmp_path / "log.csv").write_bytes(text.encode(encoding))
        return import_field_log(project, tmp_path / "log.csv")

    return import_text


def spans(result):
    return [(window.start_s, window.end_s) for window in result.added]


@pytest.mark.parametrize(
    "text",
    [
        "start,end,label\n600,4230,rain",
        "Tank 7\n\nLabel;From (min);To (min);Who\nRain;10;70,5;A\n;;;\n",
        "sep=;\nstart;end;label\n600,0;4.230,0;rain.\n",
        'start_s, end_s, class\n600 s, "4,230.0", RAIN\nTotal,4230,\n',
        "start\tend\tlabel\nmin\ts\t\n10\t4230\train\r",
        "start,end,label\n23:10,00:10:30,rain",
        "start,end,label\n11:10 pm,12:10:30 AM,rain",
        "start,end,label\n23h10,24:10:30,rain",
        "开始,结束,标签\n２３：１０,0:10:30,rain",
        "start,end,label\n2026-03-10T23:10:00,2026-03-11 00:10:30,rain",
        "start,end,label\n10/03/2026 23:10,11/03/2026 00:10:30,rain",
        "start,end,label\n3/10/2026 11:10 PM,3/11/2026 12:10:30 AM,rain",
        "date;start;end;label\n10.03.2026;23:10;00:10:30;rain",
        "start,end,label\n0 23:10:00,1 00:10:30,rain",
    ],
)
def test_ways_of_writing_one_window(log, project, text):
    result = log(text)
    assert spans(result) == [(600, 4230)]
    assert project.state.get(CLASSES)[result.added[0].hit_class].name == "rain"


def test_a_list_of_channels_is_not_a_decimal_comma(log):
    result = log('start,end,label,channels\n1.234,5.678,ｒａｉｎ,"1,2"')
    assert (spans(result), result.added[0].channels, result.sentences) == (
        [(1.234, 5.678)],
        (1, 2),
        ("Added 1 window.",),
    )


def test_a_window_wholly_after_midnight(log):
    assert spans(log("start,end,label\n00:30,00:40,rain", "utf-16")) == [(5400, 6000)]


def test_time_since_the_start_is_used_where_clock_times_fit_nothing(log):
    result = log("start,end,label\n01:10:00,01:20:00,rain")
    assert spans(result) == [(4200, 4800)]
    assert "since its start" in result.sentences[1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("20,10,rain", "row 2: the window must end after"),
        ("23:30,23:20,rain", "row 2: the window must end after"),
        ("1,2,rain\nsoon,9,rain", 'row 3, column "start": "soon" is not a number'),
        ('"1,200",1500,rain', "could mean 1200"),
        ("0,5,10,5,rain", "5 cells where 3"),
        ("1,2,", "no label"),
        ('1,2,"rain\n3,4,fluid\n', "quotation mark"),
        ("23:10,900,rain", "both alike"),
        ("2026-03-10T23:10:00Z,2026-03-10T23:20:00Z,rain", "time zone"),
        ("10:00.5,20:00.5,rain", "no hour"),
        ("14:00,14:10,rain", "night runs from 0.0 to 7200.0 s, counted from 2026-03-10 23:00:00"),
        ("1,2,Düse", "UTF-8"),
        ("09.00,09.05,rain", "Write 09:00 or 09.00 s"),
        ("23.10,23.25,rain", "could be a clock time or seconds"),
        ("", "no windows"),
    ],
)
def test_a_fault_is_named_and_changes_nothing(log, project, rows, message):
    with pytest.raises(InputError, match=message):
        log(f"start,end,label\n{rows}", "cp1252")
    assert not project.state.get(WINDOWS)
    assert not project.undo_stack


def test_one_undo_takes_back_the_log_and_a_repeat_adds_nothing(log, project):
    text = "start,end,label,meaning\n1,2,pump,\n3,4,Pump,noise\n5,6,odd,\n7,8,leak,noise\n9000,9100,rain,"
    before = project.state.get(CLASSES)
    said = " ".join(log(text).sentences)
    meanings = {each.name: each.meaning for each in project.state.get(CLASSES)}
    assert [meanings[name] for name in ("Pump", "odd", "leak")] == ["noise", "finding", "finding"]
    assert '"odd" is a new class. It counts as a finding' in said
    assert "outside every recording (row 6)" in said
    assert log(text).added == ()
    project.undo()
    assert (project.state.get(WINDOWS), project.state.get(CLASSES)) == ((), before)


def test_choosing_among_recordings(log, project):
    give(project, NIGHT, NEXT)
    with pytest.raises(InputError, match="more than one recording"):
        log("start,end,label\n1,2,rain")
    named = log("start,end,label,recording\n1,2,rain,D:\\data\\n1.dta\n1,2,rain,Next\n3,4,rain,2")
    assert [window.recording for window in named.added] == [0, 1, 1]
    assert spans(log("start,end,label\n00:50,01:20,rain")) == [(6600, 8400), (-1200, 600)]


def test_a_clock_time_that_fits_two_days_needs_its_date(log, project):
    give(project, Recording("long", "test", 0, 100_000, NIGHT.started))
    with pytest.raises(InputError, match="fits 2026-03-10 and 2026-03-11"):
        log("start,end,label\n23:10,23:20,rain")


def test_a_workbook_with_time_cells_on_a_later_sheet(project, tmp_path):
    give(project, NIGHT)
    book = openpyxl.Workbook()
    book.active.append(["Tank 7"])
    sheet = book.create_sheet("Log")
    sheet.append([])
    sheet.append([None, "Start", "End", "Label", "Channels"])
    sheet.append([None, time(23, 10), timedelta(hours=24, minutes=5), 7, 3])
    sheet.append([None, datetime(2026, 3, 10, 23, 50), datetime(2026, 3, 11), "rain", "1-3, ch 6"])
    book.save(tmp_path / "log.xlsx")
    result = import_field_log(project, tmp_path / "log.xlsx")
    assert spans(result) == [(600, 3900), (3000, 3600)]
    assert [window.channels for window in result.added] == [(3,), (1, 2, 3, 6)]
    assert project.state.get(CLASSES)[-1].name == "7"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("clock_times", [False, True])
def test_an_exported_log_gives_the_same_windows(log, project, tmp_path, suffix, clock_times):
    give(project, NIGHT, NEXT)
    log(
        "start,end,label,meaning,recording,channels,note\n"
        '-1.234,3700.125001,=SUM(A1),noise,night,1 4,"wind, then\n雨"\n5,6,-x,excluded,next,,@home'
    )
    exported = tmp_path / f"out{suffix}"
    export_field_log(project.state, exported, clock_times)
    if suffix == ".csv":
        assert "'=SUM(A1)" in exported.read_text("utf-8")
    else:
        assert openpyxl.load_workbook(exported).active["C2"].data_type == "s"
    assert import_field_log(project, exported).added == ()
    with Project.create(tmp_path / "other.h5") as other:
        give(other, NIGHT, NEXT)
        import_field_log(other, exported)
        assert other.state.get(WINDOWS) == project.state.get(WINDOWS)
        assert [(each.name, each.meaning) for each in other.state.get(CLASSES)[-2:]] == [
            ("=SUM(A1)", Meaning.NOISE),
            ("-x", Meaning.EXCLUDED),
        ]


def test_the_command(run, tmp_path):
    with Project.create(tmp_path / "p.h5") as project:
        give(project, NIGHT)
    (tmp_path / "log.csv").write_text("start,end,label\n1,2,pump\n")
    status, out, _ = run("label", project.path, tmp_path / "log.csv")
    assert (status, out.splitlines()[0]) == (0, "Added 1 window.")
    assert "counts as a finding" in out
    assert run("label", project.path, tmp_path / "out.csv", "--export", "clock")[0] == 0
    assert "2026-03-10 23:00:01,2026-03-10 23:00:02,pump" in (tmp_path / "out.csv").read_text("utf-8")
    status, _, error = run("label", project.path, project.path)
    assert (status, "not a table" in error) == (1, True)
