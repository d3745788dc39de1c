"""What a survey's events show together: their timing noise, a wrong speed, and late triggers of weak hits."""

from dataclasses import replace

import numpy as np

from aeinspect.locate.fitter import Arrivals, Fitter
from aeinspect.locate.noise import Calibration, Noise, estimate_noise
from aeinspect.locate.positions import origins
from aeinspect.survey.arrays import Floats, Mask
from aeinspect.survey.events import Origin
from aeinspect.survey.tank import Tank

LEAST_EVENTS = 15
# A wrong speed or a walk is believed at this many standard errors.
SIGNIFICANT = 4.0
SLOWNESS_LIMITS = (0.75, 1.3)
_OUTLIER_DOF = 3.0


def calibrate(tank: Tank, arrivals: Arrivals, misfit_m: float) -> Calibration:
    known_db = arrivals.amplitude_db[np.isfinite(arrivals.amplitude_db)]
    faintest_db = float(np.quantile(known_db, 0.01)) if len(known_db) else 0.0
    first = Calibration(misfit_m, Noise(misfit_m, _OUTLIER_DOF), faintest_db=faintest_db)
    fitter = Fitter(tank, arrivals, first)
    drip = origins(fitter) == Origin.DRIP
    slowness, walk_m = _systematic_errors(fitter, drip)
    squares = fitter.fit_as(drip, 1.0, walk_m)["squares"]
    if slowness != 1:
        other = fitter.fit_as(drip, slowness, walk_m)["squares"]
        squares = np.where(other < squares + 6 * misfit_m**2, other, squares)
    return replace(
        first, noise=estimate_noise(squares, fitter.dof(drip), tank), slowness=slowness, walk_m=walk_m
    )


def _systematic_errors(fitter: Fitter, drip: Mask) -> tuple[float, float]:
    """The slowness and the walk that suit all events best, or 1 and 0 for either that they do not prove."""
    if np.count_nonzero(fitter.dof(drip)) < LEAST_EVENTS:
        return 1.0, 0.0
    # Both are counted in steps from no error, which are also the steps of the differences.
    unit = fitter.calibration.misfit_m / np.array([fitter.tank.floor.span_m, 1.0])
    low, high = (np.array(SLOWNESS_LIMITS) - 1) / unit[0]
    # Noise and the wall bias the fits by about this much, however many events there are.
    bias = 0.05 + 15 * unit[0]
    errors = np.zeros(2)
    for _ in range(5):
        model = _quadratic_misfits(fitter, drip, errors * unit, unit)
        free = np.ones(2, bool)
        while True:
            step, standard_error = _robust_minimum(*model, np.where(free, 0.0, -errors), free)
            proof = np.array([abs(errors[0] + step[0]), errors[1] + step[1]]) / (standard_error + bias)
            if (proof[free] > SIGNIFICANT).all():
                break
            free[np.where(free, proof, np.inf).argmin()] = False
        errors = np.clip(errors + step, [low, 0], [high, np.inf])
        if np.abs(step).max() < 1:
            break
    return 1 + float(errors[0] * unit[0]), float(errors[1] * unit[1])


def _quadratic_misfits(
    fitter: Fitter, drip: Mask, errors: Floats, unit: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each event's degrees of freedom, and its squares, their gradient and their curvature about `errors`."""
    dof = fitter.dof(drip)

    def squares(*steps: int) -> Floats:
        slower, walk_m = errors + unit * steps
        return fitter.fit_as(drip, 1 + slower, walk_m)["squares"][dof > 0] / fitter.calibration.misfit_m**2

    middle = squares(0, 0)
    above, below = np.c_[squares(1, 0), squares(0, 1)], np.c_[squares(-1, 0), squares(0, -1)]
    curvature = np.empty((len(middle), 2, 2))
    curvature[:, [0, 1], [0, 1]] = above + below - 2 * middle[:, None]
    curvature[:, 0, 1] = curvature[:, 1, 0] = squares(1, 1) - above.sum(axis=1) + middle
    return dof[dof > 0].astype(float), middle, (above - below) / 2, curvature


def _robust_minimum(
    dof: Floats, squares: Floats, gradient: Floats, curvature: Floats, step: Floats, free: Mask
) -> tuple[Floats, Floats]:
    """Move the free parts of `step` to the least total misfit, in which outliers count little."""
    for _ in range(6):
        slope = gradient + curvature @ step
        weight = (_OUTLIER_DOF + dof) / (
            _OUTLIER_DOF + np.maximum(squares + (gradient + slope) @ step / 2, 0)
        )
        # The small ridge leaves an error that nothing shows, such as a walk with no amplitudes, at zero.
        total = np.tensordot(weight, curvature, 1) + 1e-3 * len(dof) * np.eye(2)
        inverse = np.linalg.pinv(total * np.outer(free, free))
        pulls = (weight[:, None] * slope) @ inverse
        step = step - pulls.sum(axis=0) * free
    return step, np.sqrt((pulls**2).sum(axis=0))
