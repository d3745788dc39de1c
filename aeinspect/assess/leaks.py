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


@dataclass(frozen=True)
class Search:
    """How well leaks could be looked for. `unrecognised` names what the model made nothing of, if much."""

    by_model: bool
    by_duration: bool
    unrecognised: str = ""


def leak_statement(indications: int, isolated_hits: int, overruled: int, search: Search) -> str:
    if indications:
        sentences = [f"{count_of(indications, 'leak indication')} to follow up."]
    elif search.by_model:
        sentences = ["No leak indication stands." if overruled else "No leak indication was found."]
    elif search.by_duration:
        sentences = ["No channel shows the unbroken emission of a large leak."]
    else:
        sentences = ["Leaks could not be looked for: the hits have no durations, and no model knew leaks."]
    if search.unrecognised:
        sentences.append(f"The model did not recognise {search.unrecognised}, which could be a leak.")
    if not search.by_model and search.by_duration:
        sentences.append("No model trained on leaks searched the hits, so a small one could be missed.")
    if isolated_hits:
        sentences.append(
            f"Also classed as leak, but too scattered to follow up: {count_of(isolated_hits, 'hit')}."
        )
    if overruled:
        sentences.append(f"{count_of(overruled, 'indication')} overruled in review.")
    return " ".join(sentences)
