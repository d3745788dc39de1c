"""Feature values kept in the project: a table for each family and band filter, which only grows."""

import hashlib
from weakref import WeakKeyDictionary

import numpy as np

from aeinspect.features.bands import BandFilter
from aeinspect.features.families import Family
from aeinspect.survey.arrays import Floats, Ints, Mask, mask_of
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import WAVEFORMS

FOLDER = "features"
_ROWS_A_READ = 4096
# Live classifying asks for the latest hits again at each step. By table: their waveforms, and the values.
_MOST_RECENT = 4096
_recent: WeakKeyDictionary[Project, dict[str, tuple[Ints, Floats]]] = WeakKeyDictionary()


def table_name(family: Family, band_filter: BandFilter) -> str:
    """The table's columns are `waveform`, a row of the waveform table, and `values`."""
    settings = "\n".join([family.key, band_filter.describe(), *family.names])
    return f"{FOLDER}/{family.domain} {hashlib.sha256(settings.encode()).hexdigest()[:16]}"


def read_cached(project: Project, table: str, waveforms: Ints, into: Floats) -> Mask:
    """Fill the rows of `into` whose waveform is in the table, and say which those are."""
    stored = project.read_table(table, columns=["waveform"]).get("waveform", np.empty(0, np.int32))
    # Another program may have cached waveforms that came after this one opened the project.
    size = max(len(project.state.table(WAVEFORMS).get("length", ())), int(stored.max(initial=-1)) + 1)
    position = np.full(size + 1, -1)
    position[stored] = np.arange(len(stored))
    wanted = position[waveforms]
    found = np.flatnonzero(wanted >= 0)
    found = found[np.argsort(wanted[found])]
    for rows in np.split(found, np.flatnonzero(np.diff(wanted[found] // _ROWS_A_READ)) + 1):
        if len(rows):
            first, last = wanted[rows[[0, -1]]]
            block = project.read_table(table, slice(first, last + 1), ["values"])["values"]
            into[rows] = block[wanted[rows] - first]
    return wanted >= 0


def remember_recent(project: Project, table: str, waveforms: Ints, values: Floats) -> None:
    """Keep the last of these in memory only, in place of those that were kept before."""
    rows = np.flatnonzero(waveforms >= 0)[-_MOST_RECENT:]
    _recent.setdefault(project, {})[table] = waveforms[rows], values[rows]


def read_recent(project: Project, table: str, waveforms: Ints, into: Floats) -> Mask:
    known, values = _recent.get(project, {}).get(table, (waveforms[:0], into[:0]))
    _, rows, positions = np.intersect1d(waveforms, known, return_indices=True)
    into[rows] = values[positions]
    return mask_of(rows, len(waveforms))
