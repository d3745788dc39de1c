"""Variational mode decomposition, on the cosine transform of the waveform.

The spectrum of a mirrored signal is its DCT-II up to a phase, and every update multiplies by a real number.
So each mode is the DCT times a real gain, and the iteration runs on the gains, with one running residual.
"""

import math
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from aeinspect.features.gain_grid import GainGrid
from aeinspect.survey.arrays import Floats
from aeinspect.survey.compiled import kernel
from aeinspect.survey.parallel import parallel_map

ALPHA = 2000.0
TOLERANCE = 1e-7
MAX_ITERATIONS = 500
_SAMPLES_A_BATCH = 1 << 15


@kernel(fastmath={"reassoc", "contract", "nsz"})
def _iterate(
    powers: Floats, nodes: Floats, gains: Floats, centres: Floats, top: float, tol: float, iterations: int
) -> None:
    """Frequencies, which reach `top`, carry the root of alpha. That saves a product in every update."""
    one, size = np.float32(1), nodes.shape[1]
    residual, before = np.empty(size, np.float32), np.empty(size, np.float32)
    for row in range(len(powers)):
        weight, node, gain = powers[row], nodes[row], gains[row]
        residual[:] = 1
        for _ in range(iterations):
            change = np.float32(0)
            for mode in range(len(gain)):
                # The change is summed only until it shows that this iteration is not the last.
                watched = change < tol
                if watched:
                    for i in range(size):
                        before[i] = gain[mode, i]
                centre = centres[row, mode]
                power = moment = np.float32(0)
                for i in range(size):
                    offset = node[i] - centre
                    left = residual[i] + gain[mode, i]
                    new = left / (one + offset * offset)
                    residual[i], gain[mode, i] = left - new, new
                    share = new * new * weight[i]
                    power += share
                    moment += share * offset
                if power > 0:
                    centres[row, mode] = min(max(centre + moment / power, 0), top)
                if watched:
                    moved = np.float32(0)
                    for i in range(size):
                        step = gain[mode, i] - before[i]
                        moved += step * step * weight[i]
                    change += abs(moved)
            if change < tol:
                break


def decompose(
    signals: Floats,
    modes: int,
    alpha: float = ALPHA,
    tol: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
    out: Floats | None = None,
) -> tuple[Floats, Floats]:
    """On this thread: the modes (n, modes, samples), and their rising centres in cycles a sample."""
    peak = np.abs(signals).max(axis=1, keepdims=True)
    peak[peak == 0] = 1
    spectra = fft.dct((signals / peak).astype(np.float32, order="C"), overwrite_x=True)
    grid = GainGrid(spectra, (alpha * max(max_iterations, MAX_ITERATIONS)) ** -0.5)
    stretch = math.sqrt(alpha)
    nodes = (grid.frequencies * stretch).astype(np.float32)
    centres = np.tile(np.arange(modes) * (0.5 * stretch / modes), (len(signals), 1)).astype(np.float32)
    gains = np.zeros((len(signals), modes, nodes.shape[1]), np.float32)
    _iterate(grid.powers, nodes, gains, centres, 0.5 * stretch, float(tol), max_iterations)
    order = np.arange(len(signals))[:, None], np.argsort(centres, axis=1, kind="stable")
    shapes = fft.idct(grid.filter(gains[order]), overwrite_x=True)
    return np.multiply(shapes, peak[:, None], out), centres[order] / stretch


def vmd(
    waveforms: ArrayLike,
    modes: int = 10,
    alpha: float = ALPHA,
    tol: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
) -> Floats:
    """Split each waveform into band-limited modes, on all cores.

    Takes an array (n, samples) and returns (n, modes, samples), the modes in rising centre frequency; a
    single waveform gives (modes, samples). The larger `alpha`, the narrower the modes. Iteration stops when
    the modes change by less than `tol` of the waveform's energy, so the result does not depend on scale,
    and `tol=0` runs every iteration. The arithmetic is float32. The result is float32 for float32 input,
    and otherwise float64.
    """
    signals = _checked(waveforms)
    for name, whole in (("modes", modes), ("max_iterations", max_iterations)):
        if not isinstance(whole, Integral) or whole < 1:
            raise ValueError(f"{name} must be a whole number of at least 1, not {whole!r}")
    if not isinstance(alpha, Real) or not 0 < alpha <= 1e12:
        raise ValueError(f"alpha must be above 0 and at most 1e12, not {alpha!r}")
    if not isinstance(tol, Real) or not 0 <= tol < math.inf:
        raise ValueError(f"tol must be a finite number of at least 0, not {tol!r}")
    length = signals.shape[-1]
    rows = signals.reshape(-1, length)
    result = np.empty((len(rows), modes, length), np.float32 if rows.dtype == np.float32 else np.float64)
    step = max(1, _SAMPLES_A_BATCH // length)

    def fill(start: int) -> None:
        some = slice(start, start + step)
        batch = rows[some].astype(result.dtype, copy=False)
        decompose(batch, int(modes), float(alpha), tol, int(max_iterations), result[some])

    parallel_map(fill, range(0, len(rows), step))
    return result if signals.ndim == 2 else result[0]


def _checked(waveforms: ArrayLike) -> Floats:
    signals = np.asarray(waveforms)
    if signals.dtype.kind not in "iuf":
        raise ValueError(f"waveforms must hold real numbers, not {signals.dtype}")
    if signals.ndim not in (1, 2) or not signals.shape[-1]:
        raise ValueError(f"waveforms must have the shape (n, samples) with samples > 0, not {signals.shape}")
    if not np.isfinite(signals).all():
        *row, sample = np.argwhere(~np.isfinite(signals))[0]
        raise ValueError(f"sample {sample} of waveform {row[0] if row else 0} is not finite")
    return signals
