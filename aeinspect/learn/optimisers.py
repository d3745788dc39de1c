"""Seeded searches for the lowest value of a function over a box."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from aeinspect.learn import moves
from aeinspect.learn.swarm import Objective, Swarm
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import SILENT, Progress


@dataclass(frozen=True)
class Optimiser:
    """`cost` is the evaluations that it spends on a member in an iteration."""

    title: str
    iterate: Callable[[Swarm], Iterator[None]]
    cost: int = 1


OPTIMISERS = {
    "bes": Optimiser("Bald eagle search (BES)", moves.bald_eagle, 3),
    "woa": Optimiser("Whale (WOA)", moves.whale),
    "pso": Optimiser("Particle swarm (PSO)", moves.particle_swarm),
    "gwo": Optimiser("Grey wolf (GWO)", moves.grey_wolf),
    "cgo": Optimiser("Chaos game (CGO)", moves.chaos_game, 4),
    "sca": Optimiser("Sine cosine (SCA)", moves.sine_cosine),
    "tso": Optimiser("Transient search (TSO)", moves.transient_search),
    "csa": Optimiser("Cuckoo search (CSA)", moves.cuckoo, 2),
    "random": Optimiser("Random search", moves.random_search),
}


@dataclass(frozen=True)
class Optimum:
    """`curve` is the best value after each iteration, and `evaluations` how many had been spent by then."""

    position: Floats
    value: float
    curve: Floats
    evaluations: Ints


def minimise(
    name: str,
    objective: Objective,
    low: ArrayLike,
    high: ArrayLike,
    population: int = 10,
    iterations: int = 30,
    evaluations: int | None = None,
    seed: int = 0,
    on_iteration: Callable[[float], None] | None = None,
    progress: Progress = SILENT,
) -> Optimum:
    """Run for `iterations`, or for exactly `evaluations` where given. `on_iteration` gets the best so far.

    With one seed, every optimiser starts from the same population.
    """
    if name not in OPTIMISERS:
        raise InputError(f'There is no optimiser "{name}". Choose one of: {", ".join(OPTIMISERS)}.')
    if population < 2 or iterations < 1 or (evaluations is not None and evaluations <= population):
        raise InputError("A search needs a population of at least 2, and at least one iteration.")
    optimiser, lowest, highest = OPTIMISERS[name], np.asarray(low, float), np.asarray(high, float)
    if evaluations is not None:
        iterations = -((population - evaluations) // (population * optimiser.cost))

    def in_box(positions: Floats) -> Floats:
        return np.clip(lowest + (positions + 1) / 2 * (highest - lowest), lowest, highest)

    def evaluate(positions: Floats, to_beat: Floats) -> Floats:
        progress.check()
        return objective(in_box(positions), to_beat)

    swarm = Swarm(evaluate, len(lowest), population, evaluations, seed)
    steps, curve, spent = optimiser.iterate(swarm), [], []
    for done in progress.over(range(iterations)):
        swarm.spent = done / iterations
        next(steps)
        curve.append(swarm.best_value)
        spent.append(swarm.evaluations)
        if on_iteration:
            on_iteration(swarm.best_value)
    return Optimum(in_box(swarm.best), swarm.best_value, np.array(curve), np.array(spent))
