"""Waveform features of a project's hits, and the band filter that waveforms pass through first."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aeinspect.features.bands import NO_FILTER, BandFilter, filtered
from aeinspect.features.families import MODES, PEAK, Family, names_of
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.hits import Columns
from aeinspect.survey.parallel import CORES, parallel_map
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.workflow.feature_cache import read_cached, read_recent, remember_recent, table_name
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import WAVEFORMS, Slot

BAND_FILTER: Slot[BandFilter] = Slot("band_filter", BandFilter, NO_FILTER)

_SAMPLES_A_BATCH = 1 << 17
# Short waveforms count as this long, since each costs something whatever its length.
_LEAST_SAMPLES = 256
_BATCHES_A_COMMIT = 32 * CORES


def set_band_filter(project: Project, band_filter: BandFilter) -> None:
    """On a read-only project the filter lasts until it is closed."""
    rates = project.state.table(WAVEFORMS).get("sample_rate_hz", np.empty(0))
    band_filter.check(rates.min(initial=np.inf))
    project.adjust(f"Filter waveforms: {band_filter.describe()}", {BAND_FILTER: band_filter})


def features(
    project: Project,
    hit_rows: Ints,
    families: Sequence[Family],
    band_filter: BandFilter | None = None,
    progress: Progress = SILENT,
    keep: bool = True,
) -> Floats:
    """A float32 row for each hit, with the columns `names_of(families)`: NaN without a waveform, else finite.

    `band_filter` is the project's unless given. New values are cached as they come, so a Cancel loses
    none, unless `keep` is false or the project is read-only.
    """
    state, hit_rows = project.state, np.asarray(hit_rows, np.int64)
    bands = state.get(BAND_FILTER) if band_filter is None else band_filter
    waveform = state.hits["waveform"][hit_rows]
    result = np.full((len(hit_rows), len(names_of(families))), np.nan, np.float32)
    if not families or not (waveform >= 0).any():
        return result
    parts = np.split(result, np.cumsum([len(family.names) for family in families])[:-1], axis=1)
    tables = [table_name(family, bands) for family in families]
    missing = [
        ~read_cached(project, table, waveform, part)
        & (waveform >= 0)
        & (keep or ~read_recent(project, table, waveform, part))
        for table, part in zip(tables, parts, strict=True)
    ]
    finished: list[Ints] = []

    def work_out(rows: Ints) -> None:
        waveforms = filtered(project.waveforms(hit_rows[rows]), bands)
        for family, part, lacks in zip(families, parts, missing, strict=True):
            if len(indexes := np.flatnonzero(lacks[rows])):
                some = waveforms if len(indexes) == len(rows) else waveforms.take(indexes)
                part[rows[indexes]] = np.nan_to_num(family.compute(some, progress))
        finished.append(rows)

    def store(rows: Ints) -> None:
        with project.transaction() as change:
            for table, part, lacks in zip(tables, parts, missing, strict=True):
                if len(new := rows[lacks[rows]]):
                    change.write(table, {"waveform": waveform[new], "values": part[new]})

    needed = np.flatnonzero(np.any(missing, axis=0))
    needed = needed[np.argsort(waveform[needed])]
    batches = _batches(needed, state.table(WAVEFORMS)["length"][waveform[needed]])
    for start in range(0, len(batches), _BATCHES_A_COMMIT):
        wave = batches[start : start + _BATCHES_A_COMMIT]
        share = start / len(batches), (start + len(wave)) / len(batches)
        try:
            parallel_map(work_out, wave, progress.part(*share, "Working out waveform features"))
        finally:
            if finished and keep and not project.read_only_reason:
                store(np.concatenate(finished))
            finished.clear()
    if not keep:
        for table, part in zip(tables, parts, strict=True):
            remember_recent(project, table, waveform, part)
    return result


def _batches(rows: Ints, lengths: Ints) -> list[Ints]:
    ends = np.cumsum(np.maximum(lengths, _LEAST_SAMPLES), dtype=np.int64)
    if not len(ends):
        return []
    size = min(_SAMPLES_A_BATCH, -(-ends[-1] // CORES))
    return np.split(rows, np.flatnonzero(np.diff((ends - 1) // size)) + 1)


def filtered_peaks(project: Project, progress: Progress = SILENT) -> Columns:
    """Every hit's `amplitude_db` and `peak_frequency_hz` as the band filter leaves them, for plotting.

    A hit without a waveform keeps what was recorded, as all do while there is no filter.
    """
    hits, bands = project.state.hits, project.state.get(BAND_FILTER)
    peaks = {name: hits[name].copy() for name in PEAK.names}
    if bands:
        rows = np.flatnonzero(hits["waveform"] >= 0)
        for name, values in zip(PEAK.names, features(project, rows, [PEAK], bands, progress).T, strict=True):
            peaks[name][rows] = values
    return peaks


@dataclass(frozen=True)
class WaveformView:
    """Times are from the hit's own. Spectra are in volts. The modes are those of the filtered waveform."""

    times_s: Floats
    volts: Floats
    raw_volts: Floats
    frequencies_hz: Floats
    spectrum_v: Floats
    raw_spectrum_v: Floats
    modes_v: Floats
    mode_centres_hz: Floats
    sample_rate_hz: float
    band_filter: BandFilter


def waveform_view(
    project: Project, hit_row: int, modes: int = MODES, progress: Progress = SILENT
) -> WaveformView | None:
    """None where the hit has no waveform. `modes=0` leaves out the VMD, and so never waits for a compiler."""
    from aeinspect.features.spectrum import amplitude_spectrum

    state = project.state
    if state.hits["waveform"][hit_row] < 0:
        return None
    raw, bands = project.waveforms(np.array([hit_row])), state.get(BAND_FILTER)
    if not raw.length[0]:
        return None
    raw_volts, volts, rate = raw.volts(0), filtered(raw, bands).volts(0), float(raw.sample_rate_hz[0])
    frequencies_hz, (spectrum, raw_spectrum) = amplitude_spectrum(np.stack([volts, raw_volts]), rate)
    shapes: Floats = np.empty((1, 0, len(volts)))
    centres: Floats = np.empty((1, 0))
    if modes:
        from aeinspect.features.vmd import decompose

        progress.check()
        shapes, centres = decompose(volts[None], modes)
    return WaveformView(
        raw.times_s(0),
        volts,
        raw_volts,
        frequencies_hz,
        spectrum,
        raw_spectrum,
        shapes[0],
        centres[0] * rate,
        rate,
        bands,
    )
