"""The decorator for hot loops."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])


class _ForgivingCache(FunctionCache):
    """Numba's own cache raises on every start once a power cut has emptied its index."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


def kernel(**options: Any) -> Callable[[F], F]:
    """Compile with Numba on first call, without the GIL, and keep the machine code between runs.

    The cache notices changes only in the kernel's own file, so a kernel calls kernels of that file alone.
    """

    def decorate(function: F) -> F:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        # Numba raises RuntimeError when no folder is writable; the kernel then compiles on each start.
        with contextlib.suppress(RuntimeError):
            compiled._cache = _ForgivingCache(function)
        return cast(F, compiled)

    return decorate
