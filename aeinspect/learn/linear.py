"""Linear discriminant analysis with shrinkage, which needs few hits and extrapolates gently."""

import numpy as np

from aeinspect.learn.classifier import Examples, Fitted, Tuning
from aeinspect.learn.validation import balancing_weights
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.progress import Progress


def class_spread(features: Floats, classes: Ints) -> tuple[Floats, Floats]:
    """The mean of each class that occurs, and the covariance about them with every class counting alike."""
    labels, index = np.unique(classes, return_inverse=True)
    means = np.array([features[classes == label].mean(axis=0, dtype=np.float64) for label in labels])
    residuals = (features - means[index]) * np.sqrt(balancing_weights(index))[:, None]
    return means, residuals.T @ residuals / len(features)


def shrunk(covariance: Floats, share: float) -> Floats:
    size = len(covariance)
    return (1 - share) * covariance + (share * np.trace(covariance) / size + 1e-4) * np.eye(size)


def fit(examples: Examples, tuning: Tuning, progress: Progress) -> Fitted:
    means, covariance = class_spread(examples.features, examples.classes)
    hits, size = examples.features.shape
    weights = np.linalg.solve(shrunk(covariance, max(0.05, size / (size + hits))), means.T)
    return Fitted({"weights": weights, "biases": -0.5 * (means.T * weights).sum(axis=0)})


def scores(fitted: Fitted, features: Floats, lengths: Ints) -> Floats:
    return features @ fitted.arrays["weights"] + fitted.arrays["biases"]
