"""What a project holds, in a form that can be compared, and AEwin's text files of a few hits."""

from dataclasses import replace

import numpy as np
from numpy.testing import assert_equal

from aeinspect.workflow.importing import import_paths
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.transaction import series_table
from tests.formats.dta_files import burst, written

LISTING_HEADER = (
    b"C:\\data\\tank.DTA\r\nSAMOS AEwin\r\nVersion E5.90\r\n\r\nTue Mar 03 09:15:00 2026\r\n\r\n"
    b" ID     SSSSSSSS.mmmuuun  CH  RISE  COUN  DURATION  AMP\r\n"
)


def listing_row(time_s, channel, amplitude_db):
    return f"  1 {time_s:20.7f} {channel:3d} {10:5d} {20:5d} {400:9d} {amplitude_db:4d}\r\n".encode()


def export_file(time_s, channel, amplitude_db, gain_db=40, source="tank"):
    volts = burst(amplitude_db, 256) * 10 / 32768 * 10 ** ((gain_db - 40) / 20)
    lines = [
        f"SOURCE FILE NAME: C:\\data\\{source}.DTA",
        "DATE: Tuesday, March 03, 2026",
        "TIME: 09:15:00",
        "SAMPLE INTERVAL (Seconds): 0.0000010000",
        "SIGNAL UNITS: volts",
        "TIME UNITS: Seconds",
        "DATA TYPE: WAVEFORM",
        f"NUMBER OF DATA POINTS PER WAVEFORM: {len(volts)}",
        f"CHANNEL NUMBER: {channel}",
        "HIT NUMBER: 1",
        f"TIME OF TEST: {time_s:.7f}",
        "",
        *(f"{value:.8f}" for value in volts),
        "",
    ]
    return "\r\n".join(lines).encode()


def text_hits(count):
    return [(1.00000025 + 0.0371233 * index, 1 + index % 3, 60 + index % 25) for index in range(count)]


def write_exports(folder, hits, **options):
    return [
        written(folder / f"tank_{hit[1]}_{hit[0] * 1e6:.0f}.csv", export_file(*hit, **options))
        for hit in hits
    ]


def contents(project):
    hits = project.state.hits
    order = np.lexsort((hits["channel"], hits["time_s"], hits["recording"]))
    having = order[hits["waveform"][order] >= 0]
    waveforms = project.waveforms(having)
    return {
        "hits": {name: values[order] for name, values in hits.columns.items() if name != "waveform"},
        "having": hits["time_s"][having],
        "waveforms": vars(waveforms),
        "series": {
            name: project.read_table(series_table(0, name)) for name in project.table_names("series/0")
        },
    }


def assert_as_imported(project, *paths, described=True):
    """It holds what one import of these paths gives, and that import adds nothing to it."""
    with Project.create(project.path.with_name("imported.h5")) as imported:
        import_paths(imported, paths)
        assert_equal(contents(project), contents(imported))
        if described:
            ours, theirs = (each.state.get(RECORDINGS) for each in (project, imported))
            assert [replace(each, sources=()) for each in ours] == [
                replace(each, sources=()) for each in theirs
            ]
    imported.path.unlink()
    assert import_paths(project, paths).recordings == ()
