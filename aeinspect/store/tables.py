"""Groups of equal-length columns that grow."""

from collections.abc import Iterable

import h5py
import numpy as np

from aeinspect.survey.arrays import Array
from aeinspect.survey.hits import Columns

_CHUNK_BYTES = 32 << 10


def table_length(h5: h5py.File, table: str) -> int:
    return len(next(iter(h5["tables"][table].values()), ())) if table in h5["tables"] else 0


def table_names(h5: h5py.File, folder: str) -> list[str]:
    return list(h5["tables"].get(folder, ()))


def read_table(
    h5: h5py.File, table: str, rows: slice = slice(None), columns: Iterable[str] | None = None
) -> dict[str, Array]:
    """No columns where the table is absent."""
    group = h5["tables"].get(table, {})
    stored = {name: group[name] for name in (group if columns is None else columns) if name in group}
    return {name: (data.asstr() if data.dtype == object else data)[rows] for name, data in stored.items()}


def write_table(h5: h5py.File, table: str, columns: Columns, start: int | None = None) -> int:
    """Write rows from `start`, or append them, and return where they begin.

    Cells that were never written, in a column that comes late or is left out, are NaN, or 0 in integers.
    """
    length = table_length(h5, table)
    start = length if start is None else start
    end = start + len(next(iter(columns.values())))
    group = h5["tables"].require_group(table)
    for name in columns.keys() - group.keys():
        _create_column(group, name, columns[name], length)
    for name, data in group.items():
        if end > length:
            data.resize(end, axis=0)
        if name in columns and end > start:
            data[start:end] = columns[name]
    return start


def _create_column(group: h5py.Group, name: str, like: Array, length: int) -> None:
    cell = like.shape[1:]
    group.create_dataset(
        name,
        shape=(length, *cell),
        maxshape=(None, *cell),
        dtype=h5py.string_dtype() if like.dtype == object else like.dtype,
        chunks=(max(1, _CHUNK_BYTES // (like.itemsize * int(np.prod(cell)))), *cell),
        fillvalue=np.nan if like.dtype.kind == "f" else None,
    )


def drop_table(h5: h5py.File, table: str) -> None:
    if table in h5["tables"]:
        del h5["tables"][table]
