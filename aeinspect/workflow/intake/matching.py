"""Telling which records a project already has, by their channel and time."""

import numpy as np

from aeinspect.survey.arrays import Array, Floats, Ints, Mask
from aeinspect.survey.hits import Hits

NO_MATCH = -1
# Exact matches are settled first. Text formats round times to whole microseconds, and spreadsheets further.
_EXACT_S, _TEXT_S = 1e-9, 1.01e-6
_ROUNDINGS_S = (1e-3, 1e-4, 1e-5)
_FEWEST_TO_SHOW_ROUNDING, _MOST_LOOKED_AT = 10, 1_000


def _is_multiple(times_s: Floats, step_s: float) -> Mask:
    return np.abs(times_s - np.rint(times_s / step_s) * step_s) < 100 * _EXACT_S


def _rounding_s(records: Hits) -> float:
    times_s = records["time_s"][:_MOST_LOOKED_AT]
    for step_s in _ROUNDINGS_S if len(times_s) >= _FEWEST_TO_SHOW_ROUNDING else ():
        if _is_multiple(times_s, step_s).all():
            return step_s
    return 0.0


def tolerance_s(stored: Hits, records: Hits) -> float:
    """How far apart the two may give the time of one hit."""
    first, second = _rounding_s(stored), _rounding_s(records)
    return _TEXT_S + (0.0 if first == second else max(first, second) / 2)


def widest_tolerances_s(stored: Hits, records: Hits) -> Floats:
    """For each stored hit, no less than `tolerance_s` gives, whichever recording it is of."""
    may_be_rounded = _is_multiple(stored["time_s"], _ROUNDINGS_S[-1])
    return _TEXT_S + np.where(may_be_rounded, _ROUNDINGS_S[0], _rounding_s(records)) / 2


def _has_channels(records: Hits) -> bool:
    return "channel" in records and bool(records["channel"].any())


class Matcher:
    """Each stored record matches once, so records that truly share a time and channel are all kept."""

    def __init__(self, stored: Hits, rows: Ints, like: Hits) -> None:
        """`rows` names the stored records. Channels count if both they and records `like` these have them."""
        self._by_channel = _has_channels(stored) and _has_channels(like)
        self._tolerances_s = (_EXACT_S, tolerance_s(stored, like))
        keys = self._keys(stored)
        order = np.argsort(keys, kind="stable")
        self._sorted, self._rows = keys[order], rows[order]
        self._taken = np.zeros(len(rows), bool)
        self._taken_from = np.zeros(len(rows) + 1, np.int32)

    def _keys(self, records: Hits) -> Array:
        # Complex numbers sort by their real part and then by their imaginary part.
        return (records["channel"] if self._by_channel else 0) + 1j * records["time_s"]

    @property
    def unmatched(self) -> int:
        return len(self._taken) - int(np.count_nonzero(self._taken))

    def match(self, records: Hits) -> Ints:
        """For each, the row of the stored record that it is, or `NO_MATCH`."""
        keys = self._keys(records)
        rows = np.full(len(keys), NO_MATCH, np.int64)
        left = np.argsort(keys, kind="stable")
        for within_s in self._tolerances_s:
            first = np.searchsorted(self._sorted, keys[left] - 1j * within_s)
            end = np.searchsorted(self._sorted, keys[left] + 1j * within_s, "right")
            near = first < end
            seeking, first, end = left[near], first[near], end[near]
            # Records that begin at the same place take the places from there in turn.
            places = first + self._taken_from[first] + np.arange(len(first)) - np.searchsorted(first, first)
            found = np.flatnonzero(places < end)
            found = found[np.unique(places[found], return_index=True)[1]]
            found = found[~self._taken[places[found]]]
            self._taken[places[found]] = True
            np.add.at(self._taken_from, first[found], np.int32(1))
            rows[seeking[found]] = self._rows[places[found]]
            left = left[rows[left] == NO_MATCH]
        return rows
