"""From probabilities to a class, leaning toward findings as far as the user asks."""

from dataclasses import dataclass

import numpy as np

from aeinspect.learn.scores import Scores, score
from aeinspect.survey.arrays import Floats, Ints, Mask

ABSENT = -1
_LEAK_DOUBT = 0.3
_CURVE_POINTS = 100


@dataclass(frozen=True)
class Rule:
    """Classes are numbered from 0, and `class_count` stands for unknown.

    A hit that would be dismissed is called corrosion once that has a probability of `keep_above`.
    With `wariness`, a hit that also lies between classes need be less strange to be unknown.
    """

    class_count: int
    corrosion: int = ABSENT
    leak: int = ABSENT
    wariness: float = 0.0
    keep_above: float | None = None

    def is_other(self, classes: Ints) -> Mask:
        """Neither corrosion, a leak nor unknown."""
        return ~np.isin(classes, (self.corrosion, self.leak, self.class_count))

    def decide(self, probabilities: Floats, strangeness: Floats, company: Floats) -> tuple[Ints, Floats]:
        """The class and the confidence in it. That of an unknown hit is a half or less.

        `strangeness` is the hit's own, and `company` that of its look-alikes.
        """
        classes = probabilities.argmax(axis=1)
        if self.leak != ABSENT:
            classes[self.is_other(classes) & (probabilities[:, self.leak] >= _LEAK_DOUBT)] = self.leak
        classes = self.rescued(classes, probabilities[:, self.corrosion].astype(np.float32))
        confidence = probabilities[np.arange(len(classes)), classes]
        doubt = probabilities.max(axis=1) ** -self.wariness
        # A real leak differs from one that was made for training, and must still be listed as a leak.
        company = np.where(classes == self.leak, 0, company)
        strangeness = np.maximum(strangeness * doubt, company * np.sqrt(doubt))
        is_stranger = strangeness > 1
        return (
            np.where(is_stranger, self.class_count, classes).astype(np.int16),
            (confidence / np.where(is_stranger, 2 * strangeness, 1)).astype(np.float32),
        )

    def rescued(self, classes: Ints, corrosion_probability: Floats) -> Ints:
        if self.keep_above is None:
            return classes
        return np.where(
            self.is_other(classes) & (corrosion_probability >= self.keep_above), self.corrosion, classes
        )


@dataclass(frozen=True)
class TradeOff:
    """Shares of held-out hits: as less corrosion is lost, more noise counts as possible corrosion."""

    corrosion_lost: Floats
    noise_let_through: Floats


@dataclass(frozen=True)
class HeldOut:
    """What became of each labelled hit while it was held out, before any limit on corrosion lost."""

    labels: Ints
    predicted: Ints
    corrosion_probability: Floats
    events: Ints
    windows: Ints

    def under(self, rule: Rule) -> Ints:
        return rule.rescued(self.predicted, self.corrosion_probability)

    def scores(self, rule: Rule) -> Scores:
        return score(self.labels, self.under(rule), rule.class_count, self.events, self.windows)

    def outcome(self, rule: Rule) -> tuple[float, float]:
        """The share of corrosion lost, and of noise let through."""
        dismissed = rule.is_other(self.under(rule))
        lost, passed = dismissed[self.labels == rule.corrosion], ~dismissed[rule.is_other(self.labels)]
        return float(lost.sum() / max(1, len(lost))), float(passed.sum() / max(1, len(passed)))

    def _dismissed(self, rule: Rule, among: Mask) -> Floats:
        return np.sort(self.corrosion_probability[among & rule.is_other(self.predicted)])

    def threshold(self, rule: Rule, loss_limit: float) -> float | None:
        """The `keep_above` that meets the limit with one hit to spare, or None if it is met without."""
        is_corrosion = self.labels == rule.corrosion
        lost = self._dismissed(rule, is_corrosion)
        allowed = max(0, int(loss_limit * (is_corrosion.sum() + 1)) - 1)
        return float(lost[allowed]) if allowed < len(lost) else None

    def trade_off(self, rule: Rule) -> TradeOff:
        is_corrosion, is_noise = self.labels == rule.corrosion, rule.is_other(self.labels)
        lost, noise = self._dismissed(rule, is_corrosion), self._dismissed(rule, is_noise)
        thresholds = np.unique(np.r_[lost[:: 1 + len(lost) // _CURVE_POINTS], np.inf])
        passed = is_noise.sum() - np.searchsorted(noise, thresholds)
        return TradeOff(
            np.searchsorted(lost, thresholds) / max(1, is_corrosion.sum()), passed / max(1, is_noise.sum())
        )
