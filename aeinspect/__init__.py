"""Acoustic emission inspection of storage-tank floors."""

from typing import Any

from aeinspect.survey.version import VERSION as __version__

__all__ = ["__version__", "vmd"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that starting the window or a command does not wait for the numerics.
    if name == "vmd":
        from aeinspect.features.vmd import vmd

        return vmd
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
