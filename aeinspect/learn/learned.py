"""All that training leaves behind for classifying, and how it is applied."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from aeinspect.learn.calibration import sharpened
from aeinspect.learn.decision import Rule
from aeinspect.learn.pooling import Stream, pool, pooled_share
from aeinspect.learn.predictor import UNRECOGNISABLE, Predictor, has_enough
from aeinspect.survey.arrays import Floats, Ints, Mask
from aeinspect.survey.progress import Progress


@dataclass(frozen=True)
class Learned:
    """A hit goes to the first predictor whose features it has: that of waveforms, then of hit parameters."""

    predictors: tuple[Predictor, ...]
    pools_events: bool
    tightening: float
    sharpness: float
    rule: Rule

    @property
    def is_sequence(self) -> bool:
        return any(predictor.is_sequence for predictor in self.predictors)

    @property
    def judges_company(self) -> bool:
        return any(predictor.company for predictor in self.predictors)

    @property
    def hears_events(self) -> bool:
        return self.pools_events or self.judges_company

    def _shares(self, features: Floats) -> Iterator[tuple[Predictor, Mask]]:
        """Each predictor that has hits to judge, with those hits."""
        waiting = np.ones(len(features), bool)
        for predictor in self.predictors:
            if (own := waiting & has_enough(features, predictor.columns)).any():
                yield predictor, own
                waiting &= ~own

    def assess(self, features: Floats, runs: Ints) -> tuple[Floats, Floats]:
        """Each hit's own probabilities and strangeness. Hits with one number in `runs` are one sequence."""
        probabilities = np.full((len(features), self.rule.class_count), 1 / self.rule.class_count)
        strangeness = np.full(len(features), UNRECOGNISABLE)
        for predictor, own in self._shares(features):
            lengths = np.unique(runs[own], return_counts=True)[1]
            probabilities[own], strangeness[own] = predictor.combine(*predictor.raw(features[own], lengths))
        return probabilities, strangeness

    def company(
        self, features: Floats, stream: Stream, related: Floats, judged: slice, progress: Progress
    ) -> Floats:
        """The strangeness of each hit's look-alikes: 0 outside `judged`, which begins a stretch."""
        strangeness, heard = np.zeros(len(features)), slice(judged.stop)
        for predictor, own in self._shares(features[heard]):
            if company := predictor.company:
                scaled = predictor.scaled(features[heard], own)
                distances = company.distances(
                    scaled, own, stream.take(heard), related[heard], progress, judged.start
                )
                strangeness[judged] += company.strangeness(distances)
        return strangeness

    def conclude(
        self, probabilities: Floats, strangeness: Floats, company: Floats, stream: Stream, related: Floats
    ) -> tuple[Ints, Floats]:
        if self.pools_events:
            probabilities, strangeness = pool(probabilities, strangeness, stream, related)
            strangeness = strangeness * self.tightening ** pooled_share(stream, related)
        return self.rule.decide(sharpened(probabilities, self.sharpness), strangeness, company)
