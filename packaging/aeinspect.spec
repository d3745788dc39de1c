# The one-folder bundle for Linux, Windows and macOS. build_bundle.py runs it, having drawn the icon.
import hashlib
import re
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports, resolve_library_path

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
# Optional imports of our libraries, and the parts of them that we never call.
UNUSED_MODULES = """
    IPython PIL _pytest hypothesis matplotlib mypy openpyxl psutil pygments pytest requests rich setuptools yaml
    charset_normalizer defusedxml jinja2 distutils doctest pdb pydoc_data readline tkinter xmlrpc _ssl
    numba.cuda numba.pycc numba.testing numba.tests numba.np.ufunc.tbbpool numba.np.ufunc.omppool
    pandas.io.clipboard pandas.io.formats.style pandas.plotting._matplotlib scipy.cluster scipy.io
    sklearn.datasets sklearn.ensemble sklearn.gaussian_process
    pyqtgraph.console pyqtgraph.dockarea pyqtgraph.examples pyqtgraph.flowchart pyqtgraph.opengl
    PySide6.QtDBus PySide6.QtNetwork PySide6.QtQml PySide6.QtQuick PySide6.QtTest PySide6.QtUiTools
""".split()
UNUSED_FILES = re.compile(
    r"Qt6?(Qml|Quick|Pdf|Network|VirtualKeyboard|EglF|Wayland|Wl)|opengl32sw|/translations/|wayland|libmvec"
    r"|/(tls|networkinformation|egldeviceintegrations|xcbglintegrations|generic)/"
    r"|q(vnc|linuxfb|eglfs|vkkhr|minimal|direct2d|gtk3|pdf|tga|wbmp|icns)\w*\.(so|dll|dylib)$"
    r"|sklearn/datasets/|pyqtgraph/icons/peegee/|\.(pyx|pxd|pxi|pyi|tp|c|cpp|h|tpl|build|lib)$"
)
# PyInstaller leaves these to the system, but Qt needs them even for a report on a server that has none.
# They hold no graphics driver, and aeinspect draws without one.
LINUX_LIBRARIES = ("libGL.so.1", "libEGL.so.1", "libGLX.so.0", "libGLdispatch.so.0", "libxcb.so.1")
LINUX_FONTS = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "wqy-microhei.ttc")

# Compiled kernels are kept between runs for as long as this stays the same.
digest = Path(workpath, "build-digest")
recipe = b"".join(path.read_bytes() for path in (*SOURCES, ROOT / "packaging" / "constraints.txt"))
digest.write_text(hashlib.sha256(recipe).hexdigest())

analysis = Analysis(
    [str(ROOT / "packaging" / "launcher.py")],
    pathex=[str(ROOT)],
    # Numba imports this one from C.
    hiddenimports=[*OWN_MODULES, "numba._devicearray"],
    datas=[
        (str(digest), "aeinspect/_bundled"),
        *((str(ROOT / name), f"aeinspect/_bundled/{name}") for name in ("resources", "docs")),
    ],
    excludes=UNUSED_MODULES,
)


def used(entries):
    return [entry for entry in entries if not UNUSED_FILES.search(Path(entry[0]).as_posix())]


def for_linux(binaries):
    """Add what a bare system lacks, and drop the system libraries that only unused plug-ins asked for."""
    binaries = binaries + [(name, resolve_library_path(name), "BINARY") for name in LINUX_LIBRARIES]
    system = {name for name, _, _ in binaries if re.fullmatch(r"lib(?!python)[^/]+", name)}
    users = [source for name, source, _ in binaries if name not in system]
    needed = {library for source in users for library, _ in get_imports(source)}
    fonts = [next(Path("/usr/share/fonts").rglob(name)) for name in LINUX_FONTS]
    return [
        *(entry for entry in binaries if entry[0] in needed or entry[0] not in system),
        *((f"fonts/{file.name}", str(file), "DATA") for file in (*fonts, ROOT / "packaging" / "fonts.conf")),
    ]


def windows_version():
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, VERSION.split(".")), 0)
    texts = {"ProductName": "aeinspect", "FileDescription": "aeinspect", "ProductVersion": VERSION, "FileVersion": VERSION}
    table = info.StringTable("040904B0", [info.StringStruct(*text) for text in texts.items()])
    translation = info.VarFileInfo([info.VarStruct("Translation", [0x409, 1200])])
    return info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), translation])


modules = PYZ(analysis.pure)
# Without UTF-8 mode, printing a Chinese name to a pipe fails on Windows.
scripts = [*analysis.scripts, ("X utf8", None, "OPTION")]
shared = {
    "exclude_binaries": True,
    "icon": str(ROOT / "build" / ICON) if ICON else None,
    "version": windows_version() if sys.platform == "win32" else None,
}
programs = [EXE(modules, scripts, name="aeinspect", console=True, **shared)]
if sys.platform == "win32":
    # A Windows program either always has a console or never has one.
    programs.append(EXE(modules, scripts, name="aeinspect-window", console=False, **shared))
libraries = for_linux(used(analysis.binaries)) if sys.platform == "linux" else used(analysis.binaries)
COLLECT(*programs, libraries, used(analysis.datas), name="aeinspect")
