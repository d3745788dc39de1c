"""Loading what the panels need while the start page is up, and off the window's thread."""

import functools
import gc
import importlib
from threading import Lock

_LOCK = Lock()
_FIRST_NEEDED = ("project_page", "panels.timeline", "panels.scatter", "panels.waveform", "panels.windows")


def warm_up() -> None:
    """Returns once it has been done, by this thread or another."""
    with _LOCK:
        _load()


@functools.cache
def _load() -> None:
    import numpy as np

    for module in _FIRST_NEEDED:
        importlib.import_module(f"aeinspect.ui.{module}")
    from aeinspect.plots.points import Points

    # The first kernel to run sets up Numba, which takes far longer than any other.
    Points(np.empty(0), np.empty(0), np.empty(0, np.int16), ())
    # All that is loaded stays for good, so later collections need not look through it.
    gc.freeze()
