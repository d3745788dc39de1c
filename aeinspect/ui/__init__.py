"""The window."""

import os

# By default PySide makes each class on first use, which is not safe once other threads draw too.
os.environ.setdefault("PYSIDE6_OPTION_LAZY", "0")
