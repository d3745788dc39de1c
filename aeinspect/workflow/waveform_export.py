"""Chosen hits' waveforms as CSV, NPY or WAV, in volts at the sensor, with a table of which is which."""

from pathlib import Path
from typing import Any

import numpy as np

from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.errors import InputError
from aeinspect.survey.output import replacing, require_suffix
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.workflow.export import refuse_source
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS, timeline_s
from aeinspect.workflow.state import WAVEFORMS
from aeinspect.workflow.table_export import write_tables

MOST_SAMPLES = 200_000_000
_READ_AT_ONCE = 256


def export_waveforms(project: Project, hit_rows: Ints, path: Path, progress: Progress = SILENT) -> str:
    """Write them in time order, and return a sentence that says what was written.

    CSV has a column a waveform and NPY a row, both padded with NaN. WAV holds them end to end as 32-bit
    floats, scaled so that the largest is 1. The table beside them gives each one's hit, place and scale.
    """
    state, index_path = project.state, path.with_name(f"{path.stem} hits.csv")
    require_suffix(path, ".csv", ".npy", ".wav")
    for target in (path, index_path):
        refuse_source(state, target)
    rows = hit_rows[state.hits["waveform"][hit_rows] >= 0]
    if not len(rows):
        raise InputError("None of the selected hits has a waveform. Select hits that have one.")
    rows = rows[np.argsort(timeline_s(state)[rows], kind="stable")]
    index = {name: values[state.hits["waveform"][rows]] for name, values in state.table(WAVEFORMS).items()}
    length, rates, suffix = index["length"], np.unique(index["sample_rate_hz"]), path.suffix.lower()
    if len(rows) * int(length.max()) > MOST_SAMPLES:
        raise InputError(f"That is over {MOST_SAMPLES:,} samples. Select fewer hits.", path)
    if len(rates) > 1 and suffix == ".wav":
        raise InputError("a WAV file has one sample rate, and these waveforms have several. Use NPY.", path)
    volts = _padded_volts(project, rows, int(length.max()), progress.part(0, 0.3))
    names = [f"waveform_{number}_v" for number in range(1, len(rows) + 1)]
    listed: dict[str, Any] = {
        "waveform": np.arange(1, len(rows) + 1),
        "recording": [state.get(RECORDINGS)[each].shown_name for each in state.hits["recording"][rows]],
        **{name: state.hits[name][rows] for name in ("time_s", "channel", "amplitude_db")},
        **{name: index[name] for name in ("length", "sample_rate_hz", "pretrigger_samples")},
    }
    if suffix == ".csv":
        times = {"time_s": np.arange(volts.shape[1]) / rates[0]} if len(rates) == 1 else {}
        write_tables(path, {"waveforms": times | dict(zip(names, volts, strict=True))}, progress.part(0.3, 1))
    else:
        with replacing(path, suffix) as partial:
            if suffix == ".npy":
                np.save(partial, volts)
            else:
                listed["volts_per_unit"] = np.full(len(rows), _write_wav(partial, volts, float(rates[0])))
    write_tables(index_path, {"hits": listed})
    return f"Wrote {len(rows):,} waveforms to {path}, and their hits to {index_path.name}."


def _padded_volts(project: Project, rows: Ints, longest: int, progress: Progress) -> Floats:
    volts = np.full((len(rows), longest), np.nan, np.float32)
    for start in progress.over(range(0, len(rows), _READ_AT_ONCE), "Reading waveforms"):
        for indexes, matrix, _ in project.waveforms(rows[start : start + _READ_AT_ONCE]).matrices():
            volts[start + indexes, : matrix.shape[1]] = matrix
    return volts


def _write_wav(path: Path, volts: Floats, sample_rate_hz: float) -> float:
    import soundfile

    joined = volts[~np.isnan(volts)]
    full_scale_v = float(np.abs(joined).max(initial=0)) or 1.0
    soundfile.write(path, joined / full_scale_v, round(sample_rate_hz), "FLOAT")
    return full_scale_v
