"""Build dist/aeinspect/ and its archive. Run it as `python3 packaging/start.py --bundle`."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from aeinspect.survey.version import VERSION

ROOT = Path(__file__).resolve().parents[1]
BUNDLE = ROOT / "dist" / "aeinspect"
COMMON_LICENCES = Path("/usr/share/common-licenses")
QT_NOTICE = """\
aeinspect {version} is packaged with the software listed below, each part under its own licence.

Qt, PySide6 and Shiboken (version {qt}) are used, unmodified, under the GNU Lesser General Public License
version 3. They are separate shared libraries in _internal/PySide6 and _internal/shiboken6, and you may
replace them with other builds. Their source is published by The Qt Company as the qt-everywhere and
pyside-setup archives of that version. libsndfile, in _internal/_soundfile_data, is likewise a replaceable
shared library under the LGPL version 2.1. The licence texts follow.
"""


def draw_icons() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtGui import QGuiApplication, QIcon

    application = QGuiApplication([])
    picture = QIcon(str(ROOT / "resources" / "icons" / "aeinspect.svg")).pixmap(256, 256)
    (ROOT / "build").mkdir(exist_ok=True)
    for suffix in ("png", "ico", "icns"):
        if not picture.save(str(ROOT / "build" / f"aeinspect.{suffix}")):
            sys.exit(f"Qt could not write the icon as {suffix}.")
    application.shutdown()


def dependencies(name: str, found: dict[str, metadata.Distribution]) -> dict[str, metadata.Distribution]:
    for requirement in map(Requirement, metadata.requires(name) or ()):
        key = requirement.name.lower().replace("_", "-")
        if key not in found and (requirement.marker is None or requirement.marker.evaluate({"extra": ""})):
            found[key] = metadata.distribution(requirement.name)
            dependencies(requirement.name, found)
    return found


def system_licences() -> dict[str, str]:
    """Of the libraries and fonts taken from Debian, and the common texts that those refer to."""
    if not shutil.which("dpkg-query"):
        return {}
    taken = [*BUNDLE.glob("_internal/lib*.so*"), *BUNDLE.glob("_internal/fonts/*.tt?")]
    names = [f"*/{path.name}" for path in taken if not path.is_symlink()]
    owners = subprocess.run(
        ["dpkg-query", "--search", *names], capture_output=True, text=True, check=False
    ).stdout
    files = [Path("/usr/share/doc", line.split(":")[0], "copyright") for line in owners.splitlines()]
    texts = {path.parent.name: path.read_text("utf-8", "replace") for path in sorted(files) if path.exists()}
    cited = set(re.findall(r"common-licenses/([\w.-]*\w)", "\n".join(texts.values())))
    common = [path for path in sorted(COMMON_LICENCES.iterdir()) if path.name in cited]
    return texts | {path.name: path.read_text("utf-8") for path in common}


def qt_licences() -> dict[str, str]:
    """Qt's wheels carry no copy of the LGPL, so it comes from the building system."""
    files = [Path(os.environ.get("GNU_LICENCES", COMMON_LICENCES), name) for name in ("LGPL-3", "GPL-3")]
    if not all(file.exists() for file in files):
        sys.exit("Set GNU_LICENCES to a folder with the texts LGPL-3 and GPL-3, which must ship with Qt.")
    return {file.name: file.read_text("utf-8") for file in files}


def write_notices(gnu: dict[str, str]) -> None:
    texts = {**gnu, f"Python {platform.python_version()}": python_licence()}
    shipped = dependencies("aeinspect", {"pyinstaller": metadata.distribution("pyinstaller")})
    for _, each in sorted(shipped.items()):
        files = [file for file in each.files or () if re.match(r"(?i)licen[cs]e|copying|notice", file.name)]
        named = each.metadata.get("License-Expression") or each.metadata.get("License") or ""
        texts[f"{each.name} {each.version}"] = "\n\n".join(
            [
                named,
                *(
                    file.read_binary().decode(errors="replace")
                    for file in files
                    if file.suffix not in (".py", ".pyc")
                ),
            ]
        )
    texts |= system_licences()
    parts = [QT_NOTICE.format(version=VERSION, qt=metadata.version("PySide6-Essentials"))]
    parts += [f"{'=' * 78}\n{title}\n{'=' * 78}\n{text}" for title, text in texts.items()]
    (BUNDLE / "THIRD-PARTY-NOTICES.txt").write_text("\n\n".join(parts), "utf-8")


def python_licence() -> str:
    places = (Path(os.__file__).parent, Path(sys.base_prefix))
    files = [file for place in places for file in place.glob("LICENSE*.txt")]
    return files[0].read_text("utf-8") if files else "Python Software Foundation License version 2"


def strip_python() -> None:
    """Some builds carry debugging symbols. Wheels are left alone: stripping breaks some of them."""
    files = [*BUNDLE.glob("_internal/libpython*"), *BUNDLE.glob("_internal/python3*/lib-dynload/*.so")]
    subprocess.run(["strip", "--strip-debug", *files], check=True)


def write_archive() -> Path:
    system = platform.system().lower().replace("darwin", "macos")
    name = BUNDLE.parent / f"aeinspect-{VERSION}-{system}-{platform.machine().lower()}"
    if sys.platform == "win32":
        return Path(shutil.make_archive(str(name), "zip", BUNDLE.parent, BUNDLE.name))
    # Zip would store each symbolic link as a second copy of its library.
    # The quickest xz is a tenth smaller than gzip; its default would take minutes.
    with tarfile.open(f"{name}.tar.xz", "w:xz", preset=0) as archive:
        archive.add(BUNDLE, BUNDLE.name)
    return Path(f"{name}.tar.xz")


def main() -> None:
    gnu = qt_licences()
    draw_icons()
    spec = ROOT / "packaging" / "aeinspect.spec"
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=ERROR", spec], cwd=ROOT, check=True
    )
    if sys.platform == "linux":
        strip_python()
    write_notices(gnu)
    shutil.copytree(ROOT / "docs", BUNDLE / "manual")
    shutil.copy(ROOT / "build" / "aeinspect.png", BUNDLE)
    archive = write_archive()
    print(f"Built {archive} ({archive.stat().st_size / 1e6:.0f} MB).")


if __name__ == "__main__":
    main()
