"""Waveforms for the feature tests."""

import numpy as np

RATE_HZ = 500e3


def bursts(count, length=1024, seed=0):
    """Damped rings at random frequencies over noise, in sensor volts."""
    rng = np.random.default_rng(seed)
    time_s = np.maximum(np.arange(length) - length // 16, 0) / RATE_HZ
    frequency_hz, decay = rng.uniform(20e3, 100e3, (count, 4, 1)), rng.uniform(2, 12, (count, 4, 1))
    rings = np.sin(2 * np.pi * frequency_hz * time_s) * np.exp(-decay * time_s * RATE_HZ / length)
    return 1e-4 * (rng.uniform(0.2, 1, (count, 4, 1)) * rings).sum(axis=1) + rng.normal(
        0, 4e-6, (count, length)
    )


def tones(frequencies_hz, length=4096):
    return 1e-4 * np.sin(2 * np.pi * np.outer(frequencies_hz, np.arange(length) / RATE_HZ))
