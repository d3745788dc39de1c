"""Loading what the panels need while the start page is up."""

import functools
import gc
import importlib
from threading import Lock

_LOCK = Lock()
_WORKFLOW = ("features", "filtering", "labelling", "locating", "proposals", "sensor_checks")
_FIRST_SHOWN = ("project_page", "panels.timeline", "panels.scatter", "panels.waveform", "panels.windows")


def warm_up() -> None:
    """All that has no Qt in it, for any thread. Returns once it is done, by this thread or another."""
    with _LOCK:
        _load_numerics()


@functools.cache
def _load_numerics() -> None:
    import numpy as np

    from aeinspect.plots import raster

    for module in _WORKFLOW:
        importlib.import_module(f"aeinspect.workflow.{module}")
    # The first kernel to run sets up Numba, which takes far longer than any other.
    raster.bounds(np.empty(0), np.empty(0, np.float32), np.empty(0, np.int16), np.zeros(4))


@functools.cache
def load_panels() -> None:
    """On the window's thread only: PySide crashes if that meets a class which another is still making."""
    for module in _FIRST_SHOWN:
        importlib.import_module(f"aeinspect.ui.{module}")
    # All that is loaded stays for good, so later collections need not look through it.
    gc.freeze()
