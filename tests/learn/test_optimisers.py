import numpy as np
import pytest
from scipy.optimize import rosen

from aeinspect.learn.optimisers import OPTIMISERS, minimise
from aeinspect.survey.errors import Cancelled, InputError
from aeinspect.survey.progress import Progress

LOW, HIGH = [-5, -5], [5, 5]
# Each has its lowest value, 0, at the origin. Beside it is what a search must get below.
FUNCTIONS = {
    "sphere": (lambda x: np.sum(x**2, axis=1), 0.01),
    "rosenbrock": (lambda x: rosen(x.T + 1), 0.15),
    "rastrigin": (lambda x: np.sum(x**2 + 10 - 10 * np.cos(2 * np.pi * x), axis=1), 1.5),
    "ackley": (
        lambda x: (
            20
            + np.e
            - 20 * np.exp(-0.2 * np.sqrt(np.mean(x**2, axis=1)))
            - np.exp(np.mean(np.cos(2 * np.pi * x), axis=1))
        ),
        0.5,
    ),
}


def bowl(candidates, _to_beat):
    return np.sum((candidates - [1.7, -2.3]) ** 2, axis=1)


def median_best(name, function, shift):
    def objective(candidates, _to_beat):
        return function(candidates - shift)

    return np.median(
        [minimise(name, objective, LOW, HIGH, 20, evaluations=2000, seed=s).value for s in range(5)]
    )


@pytest.mark.parametrize("shift", [(0, 0), (1.7, -2.3)])
@pytest.mark.parametrize("name", OPTIMISERS)
def test_standard_functions_wherever_their_minimum_lies(name, shift):
    for title, (function, good) in FUNCTIONS.items():
        assert median_best(name, function, shift) < good * (3 if name == "random" else 1), title


@pytest.mark.parametrize("name", sorted(OPTIMISERS.keys() - {"random"}))
def test_beats_random_search_at_equal_evaluations(name):
    sphere = FUNCTIONS["sphere"][0]
    assert median_best(name, sphere, (1.7, -2.3)) < median_best("random", sphere, (1.7, -2.3))


@pytest.mark.parametrize("name", OPTIMISERS)
def test_budgets_bounds_and_the_live_curve(name):
    seen, live = [], []

    def objective(candidates, to_beat):
        seen.extend(candidates)
        return bowl(candidates, to_beat)

    found = minimise(name, objective, [2, -9], [3, 40], 7, 12, on_iteration=live.append)
    assert len(seen) == found.evaluations[-1] == 7 + 12 * 7 * OPTIMISERS[name].cost
    assert live == found.curve.tolist() == sorted(live, reverse=True)
    assert len(live) == 12
    assert found.value == bowl(np.array(seen), None).min() == bowl(found.position[None], None)[0]
    assert ((np.array(seen) >= [2, -9]) & (np.array(seen) <= [3, 40])).all()
    seen.clear()
    assert minimise(name, objective, LOW, HIGH, 2, evaluations=101).evaluations[-1] == len(seen) == 101


@pytest.mark.parametrize("name", OPTIMISERS)
def test_the_seed_decides_and_giving_up_on_hopeless_candidates_changes_nothing(name):
    def lazy(candidates, to_beat):
        return np.minimum(bowl(candidates, None), to_beat)

    exact = minimise(name, bowl, LOW, HIGH, seed=3)
    assert np.array_equal(minimise(name, lazy, LOW, HIGH, seed=3).position, exact.position)
    assert not np.array_equal(minimise(name, bowl, LOW, HIGH, seed=4).curve, exact.curve)


def test_cancel_and_bad_settings():
    progress = Progress()
    with pytest.raises(Cancelled):
        minimise("bes", bowl, LOW, HIGH, on_iteration=lambda _: progress.cancelled.set(), progress=progress)
    with pytest.raises(InputError, match="bes, woa"):
        minimise("eagle", bowl, LOW, HIGH)
    with pytest.raises(InputError, match="population"):
        minimise("bes", bowl, LOW, HIGH, population=1)
