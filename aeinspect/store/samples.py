"""Waveform samples end to end in one long dataset for each number type, with a table that indexes them."""

import h5py
import numpy as np

from aeinspect.survey.arrays import Ints, starts_of
from aeinspect.survey.hits import Columns
from aeinspect.survey.waveforms import WAVEFORM_FIELDS, Waveforms

_CHUNK_SAMPLES = 1 << 17
_POOLS = ("int16", "float32")


def append_samples(h5: h5py.File, waveforms: Waveforms) -> Columns:
    """Store the samples and return the waveforms' rows for the index table."""
    samples = waveforms.samples
    name = f"samples/{samples.dtype.name}"
    if name not in h5:
        h5.create_dataset(
            name, (0,), samples.dtype, maxshape=(None,), chunks=(_CHUNK_SAMPLES,), fill_time="never"
        )
    pool = h5[name]
    start = len(pool)
    pool.resize((start + len(samples),))
    pool[start:] = samples
    return {
        "start": start + starts_of(waveforms.length),
        "is_float": np.full(len(waveforms), _POOLS.index(samples.dtype.name), np.uint8),
        **{field: np.asarray(getattr(waveforms, field), dtype) for field, dtype in WAVEFORM_FIELDS.items()},
    }


def read_waveforms(h5: h5py.File, index: Columns, rows: Ints) -> Waveforms:
    """The waveforms at `rows` of the index table, in that order."""
    if not len(rows):
        return Waveforms.of([], 1.0, 1.0)
    start, length, is_float = index["start"][rows], index["length"][rows], index["is_float"][rows]
    pools = {kind: h5["samples"][_POOLS[kind]] for kind in np.unique(is_float)}
    samples = np.empty(int(length.sum(dtype=np.int64)), _POOLS[is_float.max()])
    into = starts_of(length)
    # Waveforms that follow each other in the file are read in one go.
    breaks = np.flatnonzero((start[1:] != start[:-1] + length[:-1]) | (is_float[1:] != is_float[:-1])) + 1
    for first, last in zip(np.r_[0, breaks], np.r_[breaks, len(rows)] - 1, strict=True):
        count = start[last] + length[last] - start[first]
        samples[into[first] : into[first] + count] = pools[is_float[first]][
            start[first] : start[first] + count
        ]
    return Waveforms(samples, *(index[field][rows] for field in WAVEFORM_FIELDS))
