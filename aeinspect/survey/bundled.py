"""Where the files shipped with the program are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel and the executable carry them inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

RESOURCES = _ROOT / "resources"
MANUAL = _ROOT / "docs"
# Only the executable has this: a digest of all that it was built from.
BUILD_DIGEST = _ROOT / "build-digest"
