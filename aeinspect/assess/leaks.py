"""Signs of a leak, which are reported apart from corrosion and which no filter hides."""

from dataclasses import dataclass

import numpy as np

from aeinspect.assess.health import Heard
from aeinspect.survey.arrays import Array, Ints, Mask
from aeinspect.survey.recording import Acquisition
from aeinspect.survey.wording import count_of

_STRETCH_S = 10.0
_STRETCHES = 6
_FEWEST_HITS = 10
_LEAST_SHARE = 0.2
_UNBROKEN_SHARE = 0.5


@dataclass(frozen=True)
class LeakIndication:
    """One that is not located has NaN for its place. Times are on the timeline."""

    number: int
    x_m: float
    y_m: float
    radius_m: float
    channels: tuple[int, ...]
    start_s: float
    end_s: float
    event_rows: Ints
    hit_rows: Ints
    sentence: str

    @property
    def located(self) -> bool:
        return bool(len(self.event_rows))


def _minutes(heard: Heard, weights: Array | None) -> Array:
    """Sums by channel over each minute, taken every ten seconds."""
    stretch = (heard.time_s.clip(0) / _STRETCH_S).astype(np.int64)
    # Long silences are cut to a minute, so that a recording of months needs no more memory than its hits.
    place = np.bincount(stretch)
    used = np.flatnonzero(place)
    place[used] = np.minimum(np.diff(used, prepend=0), _STRETCHES).cumsum()
    shape = (int(place.max(initial=0)) + 1, len(heard.channels))
    cells = place[stretch] * shape[1] + heard.column
    running = np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape).cumsum(axis=0)
    running = np.pad(running, ((_STRETCHES, 0), (0, 0)))
    return running[_STRETCHES:] - running[:-_STRETCHES]


def leaking_channels(heard: Heard, is_leak: Mask) -> Mask:
    """Those on which hits classed as leak are too many to be a model's occasional slips."""
    if not is_leak.any():
        return np.zeros(len(heard.channels), bool)
    leaks = np.vstack([_minutes(heard, is_leak), heard.by_channel(is_leak)])
    everything = np.vstack([_minutes(heard, None), heard.by_channel()])
    return (leaks >= np.maximum(_FEWEST_HITS, _LEAST_SHARE * everything)).any(axis=0)


def unbroken_channels(heard: Heard, acquisition: Acquisition) -> Mask:
    """Those that are triggered for most of a whole minute, as by the hiss of a leak. This needs no model."""
    busy_s = _minutes(heard, heard.deaf_s(acquisition))
    return busy_s.max(axis=0) >= _UNBROKEN_SHARE * _STRETCH_S * _STRETCHES


def leak_statement(indications: int, isolated_hits: int, overruled: int, was_sought: bool) -> str:
    """`was_sought` says that a model which knows leaks has classified the hits."""
    if indications:
        sentences = [f"{count_of(indications, 'leak indication')} to follow up."]
    elif was_sought:
        sentences = ["No leak indication stands." if overruled else "No leak indication was found."]
    else:
        sentences = ["No channel shows the unbroken emission of a large leak."]
    if not was_sought:
        sentences.append(
            "The hits were not searched with a model trained on leaks, so a small one could be missed."
        )
    if isolated_hits:
        sentences.append(
            f"Too scattered to be an indication: {count_of(isolated_hits, 'hit')} classed as leak."
        )
    if overruled:
        sentences.append(f"{count_of(overruled, 'indication')} overruled in review.")
    return " ".join(sentences)
