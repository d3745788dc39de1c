"""Variational mode decomposition, on the cosine transform of the waveform.

The spectrum of a mirrored signal is its DCT-II up to a phase, and every update multiplies by a real number.
So the whole iteration runs on N real coefficients, with one running residual.
"""

import math
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from aeinspect.survey.arrays import Floats, Mask
from aeinspect.survey.compiled import kernel
from aeinspect.survey.parallel import parallel_map
from aeinspect.survey.progress import SILENT, Progress

ALPHA = 2000.0
TOLERANCE = 1e-7
MAX_ITERATIONS = 500
# Each waveform is scaled to this peak, so that float32 powers neither overflow nor turn denormal.
_PEAK = 1024.0
_SAMPLES_A_BATCH = 1 << 15
_UPDATES_BETWEEN_CHECKS = 200_000_000


@kernel(fastmath=True)
def _iterate(
    residuals: Floats,
    spectra: Floats,
    centres: Floats,
    axis: Floats,
    limits: Floats,
    settled: Mask,
    count: int,
) -> None:
    one = np.float32(1)
    for row in range(len(residuals)):
        residual = residuals[row]
        for _ in range(count):
            if settled[row]:
                break
            change = np.float32(0)
            for mode in range(spectra.shape[1]):
                spectrum, centre = spectra[row, mode], centres[row, mode]
                power = moment = np.float32(0)
                for i in range(len(axis)):
                    offset = axis[i] - centre
                    new = (residual[i] + spectrum[i]) / (one + offset * offset)
                    step = new - spectrum[i]
                    residual[i] -= step
                    spectrum[i] = new
                    change += step * step
                    power += new * new
                    moment += new * new * offset
                if power > 0:
                    centres[row, mode] = centre + moment / power
            settled[row] = change < limits[row]


def decompose(
    signals: Floats,
    modes: int,
    alpha: float = ALPHA,
    tol: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
    progress: Progress = SILENT,
) -> tuple[Floats, Floats]:
    """On this thread: the modes (n, modes, samples), and their rising centres in cycles a sample."""
    count, length = signals.shape
    peak = np.abs(signals).max(axis=1, keepdims=True)
    peak[peak == 0] = 1
    residuals = fft.dct((signals / peak * _PEAK).astype(np.float32, order="C"), overwrite_x=True)
    limits = tol * np.square(residuals, dtype=np.float64).sum(axis=1)
    # Frequencies carry the root of alpha, which saves a multiplication in every update.
    stretch = math.sqrt(alpha)
    axis = (np.arange(length) * (0.5 * stretch / length)).astype(np.float32)
    centres = np.tile(np.arange(modes) * (0.5 * stretch / modes), (count, 1)).astype(np.float32)
    spectra = np.zeros((count, modes, length), np.float32)
    settled = ~residuals.any(axis=1)
    stride = max(1, _UPDATES_BETWEEN_CHECKS // spectra.size)
    for done in range(0, max_iterations, stride):
        progress.check()
        _iterate(residuals, spectra, centres, axis, limits, settled, min(stride, max_iterations - done))
        if settled.all():
            break
    order = np.arange(count)[:, None], np.argsort(centres, axis=1, kind="stable")
    shapes = fft.idct(spectra[order], overwrite_x=True)
    return shapes * (peak / _PEAK)[:, None], centres[order] / stretch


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
        batch = rows[start : start + step].astype(result.dtype)
        result[start : start + step] = decompose(batch, int(modes), alpha, tol, int(max_iterations))[0]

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
