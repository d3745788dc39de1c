"""When a wave really began, which is before it crossed the threshold, and the more so the weaker it is."""

import numpy as np

from aeinspect.survey.arrays import Floats
from aeinspect.survey.waveforms import Waveforms

# Fewer samples than this on either side of the onset give no variance worth comparing.
_LEAST_SAMPLES = 8


def onset_shifts_s(waveforms: Waveforms) -> Floats:
    """What to add to each hit's time to get its onset. NaN where there is too little pre-trigger to tell."""
    shifts_s = np.full(len(waveforms), np.nan, np.float32)
    for indexes, volts, rate_hz in waveforms.matrices():
        pretriggers = waveforms.pretrigger_samples[indexes]
        for trigger in np.unique(pretriggers).tolist():
            if 2 * _LEAST_SAMPLES <= trigger < volts.shape[1] - _LEAST_SAMPLES:
                alike = pretriggers == trigger
                # The search ends soon after the trigger, before a louder, later wave can draw it away.
                onsets = _onsets(volts[alike, : trigger + max(trigger // 4, _LEAST_SAMPLES)], trigger)
                shifts_s[indexes[alike]] = (onsets - trigger) / rate_hz
    return shifts_s


def _onsets(volts: Floats, latest: int) -> Floats:
    """The split into a quiet and a loud part that Akaike's criterion likes best. NaN for a flat signal."""
    length = volts.shape[1]
    centred = volts - volts[:, :latest].mean(axis=1, keepdims=True, dtype=np.float64)
    energy = np.cumsum(centred * centred, axis=1)
    total, quiet_energy = energy[:, -1:], energy[:, _LEAST_SAMPLES - 1 : latest]
    quiet = np.arange(_LEAST_SAMPLES, latest + 1)
    # Keeps a run of exact zeros, as from a coarse converter, from outweighing everything.
    least = 1e-6 * total / length + 1e-300
    criterion = quiet * np.log(quiet_energy / quiet + least)
    criterion += (length - quiet) * np.log((total - quiet_energy) / (length - quiet) + least)
    return np.where(total[:, 0] > 0, quiet[criterion.argmin(axis=1)], np.nan)
