"""Writing a file that replaces an older one only once it is whole."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aeinspect.survey.errors import InputError


def require_suffix(path: Path, *suffixes: str) -> None:
    """Keeps a slip from overwriting a project or a recording."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"the name must end in {' or '.join(suffixes)}.", path)


@contextmanager
def replacing(path: Path, *suffixes: str) -> Iterator[Path]:
    """Yield a path to write to in its place."""
    require_suffix(path, *suffixes)
    partial = path.with_name(f".{uuid.uuid4().hex}{path.suffix.lower()}")
    try:
        partial.touch()
        yield partial
        partial.replace(path)
    except OSError as error:
        raise InputError(f"it cannot be written: {error.strerror or error}.", path) from error
    finally:
        if partial.exists():
            partial.unlink()
