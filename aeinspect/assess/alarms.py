"""What needs the technician's attention now."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from aeinspect.assess.health import RECENT_S, ChannelHealth, Condition, Heard
from aeinspect.assess.leaks import leaking_channels, unbroken_channels
from aeinspect.survey.arrays import Mask
from aeinspect.survey.recording import Acquisition
from aeinspect.survey.wording import channels_text, minutes_text

_BURST_S = 10.0
_BURST_FACTOR = 4.0
# One event reaches every channel, so a burst must be several events' worth.
_BURST_HITS_A_CHANNEL = 6
_BASELINE_STRETCHES = 60
_HUSH_S = 120.0


class AlarmKind(StrEnum):
    DEAD_CHANNEL = "dead channel"
    NOISE_BURST = "burst of noise"
    LEAK = "suspected leak"


@dataclass(frozen=True)
class Alarm:
    """It stands for as long as its cause does. `kind` and `channels` tell one from another."""

    kind: AlarmKind
    channels: tuple[int, ...]
    sentence: str


def dead_channel_alarms(heard: Heard, health: Sequence[ChannelHealth]) -> list[Alarm]:
    alarms = [
        Alarm(AlarmKind.DEAD_CHANNEL, (each.channel,), f"{each.sentence} Check its cable and its mounting.")
        for each in health
        if each.condition == Condition.SILENT
    ]
    last_s = float(heard.time_s.max(initial=0.0))
    hush_s = heard.span_s - last_s
    # The median, because a noise that has ended is no reason to expect more hits.
    earlier = np.bincount((heard.time_s // _HUSH_S).astype(np.int64).clip(0))
    if (
        hush_s >= _HUSH_S
        and len(earlier)
        and np.median(earlier) * hush_s / _HUSH_S >= 20 * len(heard.channels)
    ):
        sentence = (
            f"No channel has had a hit for {minutes_text(hush_s)}. Check that the instrument is recording."
        )
        alarms.append(Alarm(AlarmKind.DEAD_CHANNEL, (), sentence))
    return alarms


def burst_alarms(heard: Heard) -> list[Alarm]:
    stretches = min(int(heard.span_s / _BURST_S), _BASELINE_STRETCHES)
    if stretches < 3:
        return []
    *earlier, now = heard.since(heard.span_s - stretches * _BURST_S).binned(stretches).sum(axis=1).tolist()
    usual = float(np.median(earlier))
    if now < max(_BURST_FACTOR * usual, _BURST_HITS_A_CHANNEL * len(heard.channels), 20):
        return []
    sentence = (
        f"{now:,} hits in {_BURST_S:.0f} s, against a usual {usual:,.0f}. Find the cause, and label it."
    )
    return [Alarm(AlarmKind.NOISE_BURST, (), sentence)]


def leak_alarms(heard: Heard, is_leak: Mask, acquisition: Acquisition) -> list[Alarm]:
    start_s = max(heard.span_s - RECENT_S, 0.0)
    recent = heard.since(start_s)
    signs = {
        "Hits are being classed as leak": leaking_channels(recent, is_leak[heard.time_s >= start_s]),
        "Unbroken emission, from a leak or a steady noise,": unbroken_channels(recent, acquisition),
    }
    for sign, found in signs.items():
        if channels := heard.channels[found].tolist():
            return [Alarm(AlarmKind.LEAK, (), f"{sign} on {channels_text(channels)}.")]
    return []
