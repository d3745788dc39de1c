"""Set up whatever is missing, then run aeinspect. Needs only Python.

python3 packaging/start.py [ARGUMENTS]     the program, as `aeinspect ARGUMENTS`
python3 packaging/start.py --test [...]    the tests; further words go to pytest
python3 packaging/start.py --check         ruff, mypy and the import rules
python3 packaging/start.py --bundle        the packaged executable, in dist/
python3 packaging/start.py --benchmark [...]
python3 packaging/start.py --set-up        only the set-up, for all of the above at once
"""

from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"

# Debian's package for each library that Qt loads.
QT_LIBRARIES = {
    "libegl1": "libEGL.so.1",
    "libgl1": "libGL.so.1",
    "libglib2.0-0": "libglib-2.0.so.0",
    "libfontconfig1": "libfontconfig.so.1",
    "libdbus-1-3": "libdbus-1.so.3",
    "libxkbcommon0": "libxkbcommon.so.0",
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
    "libx11-xcb1": "libX11-xcb.so.1",
    "libxcb-cursor0": "libxcb-cursor.so.0",
    "libxcb-icccm4": "libxcb-icccm.so.4",
    "libxcb-image0": "libxcb-image.so.0",
    "libxcb-keysyms1": "libxcb-keysyms.so.1",
    "libxcb-randr0": "libxcb-randr.so.0",
    "libxcb-render-util0": "libxcb-render-util.so.0",
    "libxcb-shape0": "libxcb-shape.so.0",
    "libxcb-xkb1": "libxcb-xkb.so.1",
}
# The second is for names in Chinese.
FONTS = {"fonts-dejavu-core": "DejaVuSans.ttf", "fonts-wqy-microhei": "wqy-microhei.ttc"}

# Option: the extras that it needs, and its commands.
TASKS: dict[str, tuple[str, list[list[str | Path]]]] = {
    "--set-up": ("test lint bundle", []),
    "--test": ("test", [[PYTHON, "-m", "pytest", "-n", "auto", "--dist", "worksteal"]]),
    "--benchmark": ("test", [[PYTHON, "-m", "tests.benchmarks"]]),
    "--bundle": ("bundle", [[PYTHON, ROOT / "packaging" / "build_bundle.py"]]),
    "--check": (
        "lint",
        [
            [PROGRAMS / "ruff", "check"],
            [PROGRAMS / "ruff", "format", "--check", "--quiet"],
            [PROGRAMS / "mypy"],
            [PROGRAMS / "lint-imports", "--no-cache"],
        ],
    ),
}


def set_up(*words: str | Path, **variables: str) -> None:
    # To standard error, so that a command's own output can be piped on the first run too.
    print("Setting up:", *words, file=sys.stderr, flush=True)
    if subprocess.call(words, cwd=ROOT, stdout=sys.stderr, env=os.environ | variables):
        sys.exit("That step failed, for the reason above. Run the same command again once it is mended.")


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(for_bundle: bool) -> None:
    if not shutil.which("apt-get"):
        return
    missing = [package for package, library in QT_LIBRARIES.items() if not can_load(library)]
    missing += [package for package, font in FONTS.items() if not any(Path("/usr/share/fonts").rglob(font))]
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    if not importlib.util.find_spec("ensurepip"):
        missing.append(f"python{version}-venv")
    if for_bundle and not shutil.which("objdump"):
        missing.append("binutils")
    if for_bundle and sys.base_prefix == "/usr" and not can_load(f"libpython{version}.so.1.0"):
        missing.append(f"libpython{version}")
    if missing:
        apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        if os.geteuid() and not shutil.which("sudo"):
            install = f"apt-get update && apt-get install {' '.join(missing)}"
            sys.exit(f"As root, run this, then start again:\n  {install}")
        sudo = ["sudo"] if os.geteuid() else []
        set_up(*sudo, *apt, "update")
        set_up(*sudo, *apt, "install", "--yes", "--no-install-recommends", *missing)


def install_python_packages(extras: list[str]) -> None:
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT)
    wanted = hashlib.sha256(recipe).hexdigest()
    stamps = [ENVIRONMENT / f"installed-{part}" for part in ("program", *extras)]
    if PYTHON.exists() and all(stamp.exists() and stamp.read_text() == wanted for stamp in stamps):
        return
    if not (PYTHON.exists() and any(PROGRAMS.glob("pip*"))):
        set_up(sys.executable, "-m", "venv", "--clear", ENVIRONMENT)
    project = f".[{','.join(extras)}]" if extras else "."
    # As variables they also pin the build tools. pip splits them at spaces, which an address does not have.
    pins = dict.fromkeys(("PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT"), CONSTRAINTS.as_uri())
    set_up(PYTHON, "-m", "pip", "install", "--quiet", "--editable", project, **pins)
    for stamp in stamps:
        stamp.write_text(wanted)


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("aeinspect needs Python 3.11 or later.")
    is_task = bool(words) and words[0] in TASKS
    extras, commands = TASKS[words.pop(0)] if is_task else ("", [[PYTHON, "-m", "aeinspect"]])
    install_system_packages(for_bundle="bundle" in extras)
    install_python_packages(extras.split())
    if not is_task and os.name != "nt":
        # In this process's place, so that Ctrl+C and signals reach the program itself.
        os.execv(PYTHON, [*commands[0], *words])
    statuses = [subprocess.call([*command, *words], cwd=ROOT if is_task else None) for command in commands]
    return next(filter(None, statuses), 0)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
