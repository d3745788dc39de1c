"""The optimisers' rules. Each is a generator that moves the swarm, and yields after every iteration."""

import math
from collections.abc import Iterator

import numpy as np

from aeinspect.learn.swarm import Swarm
from aeinspect.survey.arrays import Floats

_LEVY_INDEX = 1.5
# Mantegna's deviation, which makes a ratio of normal numbers a Lévy flight of that index.
_LEVY_DEVIATION = (
    math.gamma(1 + _LEVY_INDEX)
    * math.sin(math.pi * _LEVY_INDEX / 2)
    / (math.gamma((1 + _LEVY_INDEX) / 2) * _LEVY_INDEX * 2 ** ((_LEVY_INDEX - 1) / 2))
) ** (1 / _LEVY_INDEX)


def _up_to_one(values: Floats) -> Floats:
    return values / np.abs(values).max()


def bald_eagle(swarm: Swarm) -> Iterator[None]:
    while True:
        eagles = swarm.positions
        swarm.keep_better(swarm.best + 2 * swarm.uniform() * (eagles.mean(axis=0) - eagles))

        eagles, angle = swarm.positions, 10 * np.pi * swarm.uniform_each()
        radius = angle + 1.5 * swarm.uniform_each()
        x, y = _up_to_one(radius * np.sin(angle)), _up_to_one(radius * np.cos(angle))
        swarm.keep_better(
            eagles + x * (eagles - eagles.mean(axis=0)) + y * (eagles - np.roll(eagles, -1, axis=0))
        )

        eagles, angle = swarm.positions, 10 * np.pi * swarm.uniform_each()
        x, y = _up_to_one(angle * np.sinh(angle)), _up_to_one(angle * np.cosh(angle))
        swarm.keep_better(
            swarm.uniform() * swarm.best
            + x * (eagles - 2 * eagles.mean(axis=0))
            + y * (eagles - 2 * swarm.best)
        )
        yield


def whale(swarm: Swarm) -> Iterator[None]:
    while True:
        whales = swarm.positions
        reach = 2 * (1 - swarm.spent) * (2 * swarm.uniform_each() - 1)
        prey = np.where(np.abs(reach) < 1, swarm.best, swarm.shuffled())
        encircling = prey - reach * np.abs(2 * swarm.uniform_each() * prey - whales)
        turn = 2 * swarm.uniform_each() - 1
        spiralling = swarm.best + np.abs(swarm.best - whales) * np.exp(turn) * np.cos(2 * np.pi * turn)
        swarm.move(np.where(swarm.uniform_each() < 0.5, encircling, spiralling))
        yield


def particle_swarm(swarm: Swarm) -> Iterator[None]:
    """With Clerc's constriction. The swarm's members are the particles' own best places."""
    particles, velocity = swarm.positions, np.zeros(swarm.shape)
    while True:
        pull = swarm.uniform() * (swarm.positions - particles) + swarm.uniform() * (swarm.best - particles)
        moved = swarm.keep_better(particles + 0.7298 * (velocity + 2.05 * pull))
        particles, velocity = moved, moved - particles
        yield


def grey_wolf(swarm: Swarm) -> Iterator[None]:
    """The swarm's members are the three leaders."""
    wolves = swarm.positions
    while True:
        leaders = swarm.positions[np.argsort(swarm.values)[:3], None]
        reach, weight = swarm.rng.random((2, len(leaders), *swarm.shape))
        aims = leaders - 2 * (1 - swarm.spent) * (2 * reach - 1) * np.abs(2 * weight * leaders - wolves)
        wolves = swarm.keep_best(aims.mean(axis=0), 3)
        yield


def chaos_game(swarm: Swarm) -> Iterator[None]:
    rng, population = swarm.rng, swarm.shape[0]

    def toward(start: Floats, plus: Floats, minus: Floats) -> Floats:
        d, e, b, g = rng.integers(2, size=(4, population, 1))
        u = swarm.uniform()
        a = np.choose(rng.integers(4, size=(population, 1)), [u, 2 * u - 1, d * u + 1, e * u + 1 - e])
        return start + a * ((b + 1) * plus - (g + 1) * minus)

    while True:
        seeds, best = swarm.positions, swarm.best
        means = np.array([swarm.shuffled()[: rng.integers(population) + 1].mean(axis=0) for _ in seeds])
        born = [toward(seeds, best, means), toward(best, means, seeds), toward(means, best, seeds)]
        swarm.keep_best(np.vstack([*born, swarm.anywhere()]), population)
        yield


def sine_cosine(swarm: Swarm) -> Iterator[None]:
    while True:
        angle = 2 * np.pi * swarm.uniform()
        wave = np.where(swarm.uniform() < 0.5, np.sin(angle), np.cos(angle))
        distance = np.abs(2 * swarm.uniform() * swarm.best - swarm.positions)
        swarm.move(swarm.positions + 2 * (1 - swarm.spent) * wave * distance)
        yield


def transient_search(swarm: Swarm) -> Iterator[None]:
    while True:
        z = 2 * (1 - swarm.spent)
        time = z * (2 * swarm.uniform_each() - 1)
        gap = swarm.positions - (z * swarm.uniform_each() + 1) * swarm.best
        oscillating = (np.cos(2 * np.pi * time) + np.sin(2 * np.pi * time)) * np.abs(gap)
        swarm.move(swarm.best + np.exp(-time) * np.where(swarm.uniform_each() < 0.5, gap, oscillating))
        yield


def cuckoo(swarm: Swarm) -> Iterator[None]:
    """Lévy flights, then a walk for the coordinates of a nest that is found out, which 1 in 4 escape."""
    while True:
        top, bottom, sign = swarm.rng.normal(size=(3, *swarm.shape))
        flight = _LEVY_DEVIATION * top / np.abs(bottom) ** (1 / _LEVY_INDEX)
        swarm.keep_better(swarm.positions + 0.01 * flight * sign * (swarm.positions - swarm.best))
        walk = swarm.uniform_each() * (swarm.shuffled() - swarm.shuffled())
        swarm.keep_better(swarm.positions + walk * (swarm.uniform() > 0.25))
        yield


def random_search(swarm: Swarm) -> Iterator[None]:
    while True:
        swarm.move(swarm.anywhere())
        yield
