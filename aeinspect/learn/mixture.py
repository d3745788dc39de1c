"""Groups of similar hits, found without labels, and a flat map on which they lie apart."""

import warnings
from dataclasses import dataclass

import numpy as np

from aeinspect.learn.calibration import softmax
from aeinspect.learn.linear import class_spread, shrunk
from aeinspect.learn.scaling import Scaling, fit_scaling
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.progress import Progress

_DIMENSIONS = 8
_SHRINKAGE = 0.05
_MOST_CHOSEN_GROUPS = 10
_LEAST_HITS_A_GROUP = 10
# No group is thinner than this share of the mean variance, or each small whole count would make one.
_LEAST_VARIANCE = 0.02


@dataclass(frozen=True)
class Mixture:
    """Gaussian groups among a few `components` of the features. `axes` lead from these to the map."""

    scaling: Scaling
    components: Floats
    log_weights: Floats
    means: Floats
    whitening: Floats
    axes: Floats

    def place(self, features: Floats) -> tuple[Ints, Floats, Floats]:
        """Each hit's likeliest group, the chance that it belongs there, and its two map coordinates."""
        reduced = self.scaling.apply(features) @ self.components
        offsets = (reduced - self.means[:, None]) @ self.whitening
        chances = softmax(self.log_weights - 0.5 * np.einsum("ghd,ghd->hg", offsets, offsets))
        return chances.argmax(axis=1), chances.max(axis=1), reduced @ self.axes


def _components(scaled: Floats, pairs: Ints) -> Floats:
    """Directions in which hits differ much and those of one event little: the source's, not the path's.

    With no pairs, or pairs that are mere coincidences, these are the principal components.
    """
    from scipy.linalg import eigh

    gaps = scaled[pairs[:, 0]] - scaled[pairs[:, 1]]
    count, size = gaps.shape
    within = shrunk(gaps.T @ gaps / (2 * max(1, count)), max(_SHRINKAGE, size / (size + count)))
    variances, directions = eigh(scaled.T @ scaled / len(scaled), within)
    return directions[:, ::-1][:, :_DIMENSIONS] / np.sqrt(max(variances[-_DIMENSIONS:].mean(), 1e-12))


def fit_mixture(features: Floats, pairs: Ints, count: int | None, seed: int, progress: Progress) -> Mixture:
    """`pairs` has rows of two hits that are likely one event's.

    With no `count`, there are as many groups as pay for their parameters and their overlap (ICL).
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    scaling = fit_scaling(features)
    scaled = scaling.apply(features).astype(float)
    components = _components(scaled, pairs)
    reduced = scaled @ components
    most = max(1, len(reduced) // _LEAST_HITS_A_GROUP)
    counts = [min(count, most)] if count else range(1, min(_MOST_CHOSEN_GROUPS, most) + 1)
    tried = []
    for groups in progress.over(counts):
        mixture = GaussianMixture(groups, reg_covar=_LEAST_VARIANCE, tol=3e-3, max_iter=40, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            chances = mixture.fit(reduced).predict_proba(reduced)
        tried.append((mixture.bic(reduced) - 2 * np.log(chances.max(axis=1)).sum(), groups, mixture))
    best = min(tried)[2]
    whitening = best.precisions_cholesky_
    log_weights = np.log(best.weights_) + np.log(np.diagonal(whitening, axis1=1, axis2=2)).sum(axis=1)
    return Mixture(
        scaling, components, log_weights, best.means_, whitening, _axes(reduced, best.predict(reduced))
    )


def _axes(reduced: Floats, groups: Ints) -> Floats:
    """The two directions that part the groups best. Where fewer do, the widest spread fills in."""
    from scipy.linalg import eigh

    means, within = class_spread(reduced, groups)
    offsets, total = means - means.mean(axis=0), reduced.T @ reduced / len(reduced)
    directions = eigh(offsets.T @ offsets + 1e-3 * total @ total, shrunk(within, 0.05))[1][:, ::-1]
    return np.pad(directions, ((0, 0), (0, 1)))[:, :2]
