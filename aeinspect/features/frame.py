"""Bringing waveforms to the one sample rate and length that a model was trained on."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from aeinspect.features.families import Family
from aeinspect.survey.arrays import Ints, Mask
from aeinspect.survey.waveforms import Waveforms

# Rates that differ by less are one rate, rounded differently by two programs.
_SAME_RATE = 1e-3


@dataclass(frozen=True)
class Frame:
    """A pre-trigger of 0 is what files that state none are given, so it never moves a waveform."""

    sample_rate_hz: float
    samples: int
    pretrigger_samples: int

    @property
    def duration_s(self) -> float:
        return self.samples / self.sample_rate_hz

    def describe(self) -> str:
        return f"{self.samples:,} samples at {self.sample_rate_hz / 1e3:,.6g} kHz"

    def matches(self, length: Ints, sample_rate_hz: np.ndarray, pretrigger_samples: Ints) -> Mask:
        aligned = (pretrigger_samples == self.pretrigger_samples) | (
            np.minimum(pretrigger_samples, self.pretrigger_samples) <= 0
        )
        return (
            (length == self.samples) & (abs(sample_rate_hz / self.sample_rate_hz - 1) < _SAME_RATE) & aligned
        )


def reframed(waveforms: Waveforms, frame: Frame) -> Waveforms:
    """Resampled, lined up by their triggers, and cut or padded with their own mean."""
    result = np.zeros((len(waveforms), frame.samples), np.float32)
    for indexes, volts, sample_rate_hz in waveforms.matrices():
        if not volts.size:
            continue
        ratio = frame.sample_rate_hz / sample_rate_hz
        if abs(ratio - 1) >= _SAME_RATE:
            from scipy.signal import resample_poly

            step = Fraction(ratio).limit_denominator(max(1000, round(1 / ratio)))
            volts = resample_poly(volts, step.numerator, step.denominator, axis=1, padtype="mean")
        for index, row in zip(indexes, volts, strict=True):
            trigger = round(int(waveforms.pretrigger_samples[index]) * ratio)
            shift = trigger - frame.pretrigger_samples if min(trigger, frame.pretrigger_samples) > 0 else 0
            target = result[index, max(0, -shift) :]
            kept = row[max(0, shift) :][: len(target)]
            if len(kept) < frame.samples:
                result[index] = row.mean()
            target[: len(kept)] = kept
    return Waveforms.of(result, 1.0, frame.sample_rate_hz, frame.pretrigger_samples)


def in_frame(family: Family, frame: Frame) -> Family:
    return Family(
        f"{family.key} in {frame}",
        family.domain,
        family.names,
        lambda waveforms, progress: family.compute(reframed(waveforms, frame), progress),
    )
