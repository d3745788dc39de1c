# The one-folder bundle for Linux, Windows and macOS. build_bundle.py runs it, having drawn the icon.
import hashlib
import re
import sys
from pathlib import Path

from aeinspect.survey.version import VERSION

ROOT = Path(SPECPATH).parent
ICON = {"win32": "aeinspect.ico", "darwin": "aeinspect.icns"}.get(sys.platform)
# Commands, readers, panels and classifiers are imported by name, which PyInstaller cannot follow.
SOURCES = sorted((ROOT / "aeinspect").rglob("*.py"))
OWN_MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in SOURCES
    if path.stem != "__main__"
]
# Optional imports of our libraries, which a developer's environment happens to satisfy.
UNUSED_MODULES = """
    IPython PIL _pytest colorama hypothesis matplotlib mypy openpyxl psutil pygments pytest requests rich setuptools
    tkinter numba.cuda numba.tests numba.testing pyqtgraph.examples pyqtgraph.opengl PySide6.QtNetwork
    PySide6.QtQml PySide6.QtQuick PySide6.QtTest PySide6.QtUiTools PySide6.QtDBus
""".split()
UNUSED_FILES = re.compile(
    r"Qt6(Qml|Quick|Pdf|Network|VirtualKeyboard|EglF|Wayland|Wl)|opengl32sw|/translations/|/tls/|/networkinformation/"
    r"|/egldeviceintegrations/|/generic/|wayland|libq(vnc|linuxfb|eglfs|vkkhr|minimalegl|gtk3|pdf)|tbbpool|omppool"
    r"|sklearn/datasets/"
)

# Compiled kernels are kept between runs for as long as this stays the same.
digest = Path(workpath, "build-digest")
recipe = b"".join(path.read_bytes() for path in (*SOURCES, ROOT / "packaging" / "constraints.txt"))
digest.write_text(hashlib.sha256(recipe).hexdigest())

analysis = Analysis(
    [str(ROOT / "packaging" / "launcher.py")],
    pathex=[str(ROOT)],
    hiddenimports=OWN_MODULES,
    datas=[
        (str(digest), "aeinspect/_bundled"),
        *((str(ROOT / name), f"aeinspect/_bundled/{name}") for name in ("resources", "docs")),
    ],
    excludes=UNUSED_MODULES,
)


def used(entries):
    return [entry for entry in entries if not UNUSED_FILES.search(Path(entry[0]).as_posix())]


def windows_version():
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, VERSION.split(".")), 0)
    texts = {"ProductName": "aeinspect", "FileDescription": "aeinspect", "ProductVersion": VERSION, "FileVersion": VERSION}
    table = info.StringTable("040904B0", [info.StringStruct(*text) for text in texts.items()])
    translation = info.VarFileInfo([info.VarStruct("Translation", [0x409, 1200])])
    return info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), translation])


modules = PYZ(analysis.pure)
shared = {
    "exclude_binaries": True,
    "icon": str(ROOT / "build" / ICON) if ICON else None,
    "version": windows_version() if sys.platform == "win32" else None,
}
programs = [EXE(modules, analysis.scripts, name="aeinspect", console=True, **shared)]
if sys.platform == "win32":
    # A Windows program either always has a console or never has one.
    programs.append(EXE(modules, analysis.scripts, name="aeinspect-window", console=False, **shared))
COLLECT(*programs, used(analysis.binaries), used(analysis.datas), name="aeinspect")
