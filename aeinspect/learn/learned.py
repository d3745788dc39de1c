"""All that training leaves behind for classifying, and how it is applied."""

from dataclasses import dataclass

import numpy as np

from aeinspect.learn.calibration import sharpened
from aeinspect.learn.decision import Rule
from aeinspect.learn.pooling import Stream, pool, pooled_share
from aeinspect.learn.predictor import UNRECOGNISABLE, Predictor, has_enough
from aeinspect.survey.arrays import Floats, Ints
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
        return bool(len(self.predictors[0].company_limits))

    def assess(self, features: Floats, runs: Ints) -> tuple[Floats, Floats]:
        """Each hit's own probabilities and strangeness. Hits with one number in `runs` are one sequence."""
        probabilities = np.full((len(features), self.rule.class_count), 1 / self.rule.class_count)
        strangeness, waiting = np.full(len(features), UNRECOGNISABLE), np.ones(len(features), bool)
        for predictor in self.predictors:
            if len(rows := np.flatnonzero(waiting & has_enough(features, predictor.columns))):
                lengths = np.unique(runs[rows], return_counts=True)[1]
                probabilities[rows], strangeness[rows] = predictor.combine(
                    *predictor.raw(features[rows], lengths)
                )
                waiting[rows] = False
        return probabilities, strangeness

    def company(
        self, features: Floats, stream: Stream, related: Floats, judged: slice, progress: Progress
    ) -> Floats:
        """The strangeness of each hit's look-alikes: 0 outside `judged`, which begins a stretch."""
        company, heard, predictor = np.zeros(len(features)), slice(judged.stop), self.predictors[0]
        if self.judges_company:
            company[judged] = predictor.company_strangeness(
                predictor.company(features[heard], stream.take(heard), related[heard], progress, judged.start)
            )
        return company

    def conclude(
        self, probabilities: Floats, strangeness: Floats, company: Floats, stream: Stream, related: Floats
    ) -> tuple[Ints, Floats]:
        if self.pools_events:
            probabilities, strangeness = pool(probabilities, strangeness, stream, related)
            strangeness = strangeness * self.tightening ** pooled_share(stream, related)
        return self.rule.decide(sharpened(probabilities, self.sharpness), strangeness, company)
