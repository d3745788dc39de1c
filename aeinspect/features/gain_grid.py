"""The few frequencies on which VMD iterates, in place of every bin of the spectrum.

After n iterations a mode's gain has no detail much finer than 1 / sqrt(alpha n) cycles a sample, so an even
grid of about that spacing carries it, whatever the waveform's length. The exception is where several centres
crowd onto one peak. That happens at the loudest bins, which therefore are nodes themselves.
"""

import functools
import math

import numpy as np

from aeinspect.survey.arrays import Floats

_SPACING = 1.125
_STENCIL = 8
_LEAST_STEPS = 64
_LEAST_LOUD_BINS = 256
# Node counts are multiples of this, which leaves the vector loop no remainder.
_LANES = 16


@functools.lru_cache(16)
def _interpolation(step: int) -> Floats:
    """Lagrange's weights: a row for each node of the stencil, a column for each bin of its middle step."""
    nodes = np.arange(_STENCIL)
    bins = _STENCIL // 2 - 1 + np.arange(step) / step
    others = [np.delete(nodes, node)[:, None] for node in nodes]
    weights = [np.prod((bins - rest) / (node - rest), axis=0) for node, rest in enumerate(others)]
    return np.array(weights, np.float32)


class GainGrid:
    """For DCT spectra, a row each: the nodes' `frequencies` in cycles a sample, and their `powers`.

    The sum over the nodes of power times a smooth function is that function's power-weighted mean over the
    bins. Powers may be negative, as interpolation weights are.
    """

    def __init__(self, spectra: Floats, finest_detail: float) -> None:
        count, length = spectra.shape
        step = int(min(_SPACING * finest_detail * 2 * length, length / _LEAST_STEPS))
        loud = max(_LEAST_LOUD_BINS, length // 16 // _LANES * _LANES)
        if step < 2 or length / step + loud >= length:
            step, loud = 1, 0
        self._spectra, self._weights, self._steps = spectra, _interpolation(step), math.ceil(length / step)
        self._even = math.ceil((self._steps + _STENCIL - 1) / _LANES) * _LANES

        bins = np.zeros((count, self._steps * step), np.float32)
        np.square(spectra, out=bins[:, :length])
        bins /= np.maximum(bins.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
        self._loud = np.argpartition(-bins[:, :length], loud, axis=1)[:, :loud]
        self.powers = np.zeros((count, self._even + loud), np.float32)
        self.powers[:, self._even :] = np.take_along_axis(bins, self._loud, axis=1)
        np.put_along_axis(bins, self._loud, 0, axis=1)
        spread = bins.reshape(count, self._steps, step) @ self._weights.T
        for node in range(_STENCIL):
            self.powers[:, node : node + self._steps] += spread[:, :, node]
        even = (np.arange(self._even) - (_STENCIL // 2 - 1)) * step
        self.frequencies = np.hstack([np.tile(even, (count, 1)), self._loud]) * (0.5 / length)

    def filter(self, gains: Floats) -> Floats:
        """The spectra times gains (waveform, mode, node), on every bin."""
        stencils = np.lib.stride_tricks.sliding_window_view(gains, _STENCIL, axis=2)[:, :, : self._steps]
        at_bins = (np.ascontiguousarray(stencils) @ self._weights).reshape(*gains.shape[:2], -1)
        np.put_along_axis(at_bins, self._loud[:, None], gains[:, :, self._even :], axis=2)
        at_bins = at_bins[:, :, : self._spectra.shape[1]]
        return np.multiply(at_bins, self._spectra[:, None], at_bins)
