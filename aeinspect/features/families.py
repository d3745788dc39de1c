"""Named groups of waveform features. Importing this loads no numerics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import ModuleType

import numpy as np

from aeinspect.survey.arrays import Floats
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import Progress
from aeinspect.survey.waveforms import Waveforms

MODES = 10
MOST_MODES = 32
Compute = Callable[[Waveforms, Progress], Floats]


@dataclass(frozen=True)
class Family:
    """Features that are worked out together. `compute` gives a row a waveform, and runs on several threads.

    Cached values are found by `key`, so it holds every setting and changes whenever the definition does.
    """

    key: str
    domain: str
    names: tuple[str, ...]
    compute: Compute = field(compare=False)


def by_matrix(
    key: str, domain: str, names: tuple[str, ...], compute: Callable[[Floats, float, Progress], Floats]
) -> Family:
    """A family from a function of float32 volts, a waveform a row, and their sample rate."""

    def for_any_shapes(waveforms: Waveforms, progress: Progress) -> Floats:
        values = np.zeros((len(waveforms), len(names)), np.float32)
        for indexes, volts, sample_rate_hz in waveforms.matrices():
            if volts.size:
                values[indexes] = compute(volts, sample_rate_hz, progress)
        return values

    return Family(key, domain, names, for_any_shapes)


def _statistics() -> ModuleType:
    from aeinspect.features import statistics

    return statistics


TIME = by_matrix(
    "time-1",
    "time",
    (
        *("maximum_v", "minimum_v", "mean_v", "peak_to_peak_v", "mean_absolute_v", "variance_v2"),
        *("standard_deviation_v", "kurtosis", "skewness", "root_mean_square_v"),
        *("shape_factor", "crest_factor", "impulse_factor", "margin_factor"),
    ),
    lambda volts, _rate, _progress: _statistics().time_features(volts),
)
FREQUENCY = by_matrix(
    "frequency-1",
    "frequency",
    (
        *("spectral_centroid_hz", "mean_square_frequency_hz2", "root_mean_square_frequency_hz"),
        *("frequency_variance_hz2", "frequency_deviation_hz", "spectrum_mean_v"),
    ),
    lambda volts, rate, _progress: _statistics().frequency_features(volts, rate),
)
# Not among the 40: the two hit parameters that show what a band filter has done.
PEAK = by_matrix(
    "peak-1",
    "hit parameters",
    ("amplitude_db", "peak_frequency_hz"),
    lambda volts, rate, _progress: _statistics().peak_features(volts, rate),
)


def time_frequency(modes: int = MODES) -> Family:
    """The energy of each VMD mode, then the dispersion entropy of each."""
    if not 1 <= modes <= MOST_MODES:
        raise InputError(f"The number of VMD modes must be from 1 to {MOST_MODES}, not {modes}.")
    return by_matrix(
        f"vmd-1 modes={modes}",
        "time-frequency",
        tuple(f"mode_{mode + 1}_{what}" for what in ("energy_v2", "entropy") for mode in range(modes)),
        lambda volts, _rate, _progress: _statistics().mode_features(volts, modes),
    )


def all_domains(modes: int = MODES) -> tuple[Family, ...]:
    """With ten modes, the 40 features."""
    return TIME, FREQUENCY, time_frequency(modes)


def names_of(families: Sequence[Family]) -> tuple[str, ...]:
    return tuple(name for family in families for name in family.names)
