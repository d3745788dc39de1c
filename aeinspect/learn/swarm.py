"""What every optimiser works on: a population in a box, the best so far, and a budget."""

from collections.abc import Callable

import numpy as np

from aeinspect.survey.arrays import Floats

# Takes candidates, a row each, and the value that each must get below to matter. For one that cannot,
# it may stop early and return any value at or above that.
Objective = Callable[[Floats, Floats], Floats]


class Swarm:
    """Positions run from -1 to 1 on every axis, so the origin, which some moves favour, is the box's centre.

    `spent` is the share of the budget used before this iteration.
    """

    def __init__(
        self, objective: Objective, dimensions: int, population: int, budget: int | None, seed: int
    ) -> None:
        self._objective = objective
        self._budget = budget
        self.rng = np.random.default_rng(seed)
        self.shape = (population, dimensions)
        self.evaluations = 0
        self.spent = 0.0
        self.positions = self.anywhere()
        self.best, self.best_value = self.positions[0].copy(), np.inf
        self.values = self.evaluate(self.positions, np.inf)[1]

    def anywhere(self) -> Floats:
        return self.rng.uniform(-1, 1, self.shape)

    def uniform(self) -> Floats:
        """From 0 to 1, for each coordinate of each member."""
        return self.rng.random(self.shape)

    def uniform_each(self) -> Floats:
        """From 0 to 1, one for each member."""
        return self.rng.random((self.shape[0], 1))

    def shuffled(self) -> Floats:
        return self.rng.permutation(self.positions)

    def evaluate(self, candidates: Floats, to_beat: Floats | float) -> tuple[Floats, Floats]:
        """The candidates brought inside the box, and their values: infinite for those past the budget."""
        inside, values = np.clip(candidates, -1, 1), np.full(len(candidates), np.inf)
        count = len(inside) if self._budget is None else min(len(inside), self._budget - self.evaluations)
        if count:
            values[:count] = self._objective(inside[:count], np.full(len(inside), to_beat)[:count])
            values[np.isnan(values)] = np.inf
            self.evaluations += count
        if values.min() < self.best_value:
            self.best, self.best_value = inside[values.argmin()].copy(), float(values.min())
        return inside, values

    def keep_better(self, candidates: Floats) -> Floats:
        """Each member takes its own candidate if that is better. Returns the candidates inside the box."""
        inside, values = self.evaluate(candidates, self.values)
        better = values < self.values
        self.positions = np.where(better[:, None], inside, self.positions)
        self.values = np.where(better, values, self.values)
        return inside

    def keep_best(self, candidates: Floats, count: int) -> Floats:
        """The best `count` of members and candidates become the members, best first. Returns as above."""
        inside, values = self.evaluate(candidates, np.sort(self.values)[:count][-1])
        pooled = np.concatenate([self.values, values])
        kept = np.argsort(pooled, kind="stable")[:count]
        self.positions, self.values = np.vstack([self.positions, inside])[kept], pooled[kept]
        return inside

    def move(self, candidates: Floats) -> None:
        """Every member goes to its candidate, better or not, so only the best of all is remembered."""
        self.positions = self.evaluate(candidates, self.best_value)[0]
