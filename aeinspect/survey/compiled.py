"""The decorator for hot loops."""

import contextlib
import sys
import zlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching, serialize

from aeinspect.survey.bundled import BUILD_DIGEST

F = TypeVar("F", bound=Callable[..., Any])


class _ExecutableLocator(caching.UserWideCacheLocator):
    """One cache for each user, wherever the executable lies and whichever of its programs is started."""

    def __init__(self, function: Callable[..., Any], source: str) -> None:
        super().__init__(function, source)
        folder = platformdirs.user_cache_path("aeinspect", appauthor=False)
        self._cache_path = str(folder / "kernels" / function.__module__)

    def get_source_stamp(self) -> bytes:
        return BUILD_DIGEST.read_bytes()


class _Storage(caching.CompileResultCacheImpl):
    if getattr(sys, "frozen", False):
        _locator_classes = (_ExecutableLocator,)


class _CheckedFiles(caching.IndexDataCacheFile):
    """Numba would run damaged machine code, or another entry's when two programs have saved at once."""

    def save(self, key: Any, data: Any) -> None:
        code = serialize.dumps(data)
        super().save(key, (self._seal(key, code), code))

    def load(self, key: Any) -> Any:
        seal, code = super().load(key) or (None, b"")
        return serialize.loads(code) if seal == self._seal(key, code) else None

    def _seal(self, key: Any, code: bytes) -> tuple[Any, ...]:
        return key, self._version, self._source_stamp, zlib.crc32(code)


class _ForgivingCache(caching.FunctionCache):
    """Numba's own cache raises on every start once a power cut has emptied its index."""

    _impl_class = _Storage

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Saving reads the index, which may be damaged and beyond our right to replace.
        with contextlib.suppress(Exception):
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
