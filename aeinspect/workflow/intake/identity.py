"""Which of a project's recordings, if any, newly read data belongs to."""

from collections.abc import Sequence

import numpy as np

from aeinspect.formats.reader import Reader
from aeinspect.survey.arrays import Ints, Mask
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Recording
from aeinspect.workflow.intake.matching import NO_MATCH, Matcher, tolerance_s, widest_tolerances_s
from aeinspect.workflow.intake.parts import other_part
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import HITS

_PLACE = ("time_s", "channel", "recording")


def _stored_places(project: Project, first_row: int = 0) -> Hits:
    """From the file, because the project's state does not show the rows of an open transaction."""
    return Hits(project.read_table(HITS.name, slice(first_row, None), (*_PLACE, "waveform")) or None)


def stored_hits(project: Project, rows: Ints) -> Hits:
    first = int(rows.min())
    return Hits(project.read_table(HITS.name, slice(first, int(rows.max()) + 1))).take(rows - first)


def matcher_for(project: Project, recording: int, like: Hits, first_row: int = 0) -> Matcher:
    places = _stored_places(project, first_row)
    rows = np.flatnonzero(places["recording"] == recording)
    return Matcher(places.take(rows), first_row + rows, like)


def find_recording(
    project: Project, recordings: Sequence[Recording], bare: Sequence[int], reader: Reader, hits: Hits
) -> int | None:
    """`hits` are the first that were read. `bare` lists the recordings known only by their waveforms."""
    new, places = reader.recording(), None
    counts = near = np.empty(0, np.int64)
    for index, old in enumerate(recordings):
        same_format = old.format == new.format
        same_start = old.started == new.started or None in (old.started, new.started)
        is_namesake = new.name in (old.name, old.name.rpartition(" (")[0])
        # Times that the reader made up mean something only within one file, which may have grown.
        is_comparable = reader.has_clock or (same_format and is_namesake and len(reader.paths) == 1)
        if (same_format and not same_start) or not is_comparable:
            continue
        same_run = same_format and old.started == new.started and old.instrument == new.instrument
        if same_run and old.started and reader.SPLITS and (old.start_s > 0 or new.start_s > 0):
            return index
        if places is None:
            places = _stored_places(project)
            counts, near = (
                np.bincount(owners, minlength=len(recordings))
                for owners in (places["recording"], places["recording"][_coincide(places, hits)])
            )
        # Where one of the two has no hits yet, there are none to compare.
        if same_run and (
            is_namesake if bool(len(hits)) != bool(counts[index]) else not len(hits) and old.started
        ):
            return index
        if not near[index]:
            continue
        rows = np.flatnonzero(places["recording"] == index)
        matched = _shared_hits(places.take(rows), rows, hits)
        found = np.flatnonzero(matched != NO_MATCH)
        # Round times can agree by chance, but times to the microsecond cannot.
        if not len(found) or not (same_start or (np.round(hits["time_s"][found] * 1e6) % 1000).any()):
            continue
        if (index in bare) != reader.waveforms_only:
            return index
        if _agree(stored_hits(project, matched[found]), hits.take(found), same_format):
            return index
    if places is None or not reader.preview or not len(hits):
        return None
    tables = [i for i, old in enumerate(recordings) if (old.format, old.started) == (new.format, new.started)]
    return other_part(places, tables, hits)


def _coincide(stored: Hits, hits: Hits) -> Mask:
    times_s, within_s = np.r_[np.sort(hits["time_s"]), np.inf], widest_tolerances_s(stored, hits)
    later_s = times_s[np.searchsorted(times_s, stored["time_s"] - within_s)]
    return later_s <= stored["time_s"] + within_s


def _shared_hits(stored: Hits, rows: Ints, hits: Hits) -> Ints:
    """The matches, or none unless most hits match in the period that both cover."""
    within_s = tolerance_s(stored, hits)
    start_s = max(stored["time_s"].min(), hits["time_s"].min()) - within_s
    end_s = min(stored["time_s"].max(), hits["time_s"].max()) + within_s
    old, new = ((each["time_s"] >= start_s) & (each["time_s"] <= end_s) for each in (stored, hits))
    matched = Matcher(stored.take(old), rows[old], hits).match(hits)
    return matched if 2 * np.count_nonzero(matched != NO_MATCH) >= min(old.sum(), new.sum()) else matched[:0]


def _agree(stored: Hits, hits: Hits, same_format: bool) -> bool:
    """Formats round differently, so across formats only the amplitudes are compared."""
    if not same_format:
        return not (np.abs(stored["amplitude_db"] - hits["amplitude_db"]) > 1).any()
    differs = np.zeros(len(hits), bool)
    with np.errstate(invalid="ignore", over="ignore"):
        for name in hits.columns.keys() - _PLACE:
            differs |= np.abs(stored[name] - hits[name]) > 1e-4 * np.abs(hits[name])
    return not differs.any()
