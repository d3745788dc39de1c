import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).resolve().parents[2]


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_installed_wheel_finds_its_icons_themes_and_manual(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    installed = tmp_path / "installed"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)
    ask = "from aeinspect.survey.bundled import *; print(RESOURCES, MANUAL, sep='\\n')"
    answer = subprocess.check_output([sys.executable, "-Xutf8", "-c", ask], cwd=installed, encoding="utf-8")
    resources, manual = map(Path, answer.splitlines())
    assert resources.is_relative_to(installed)
    assert manual.is_relative_to(installed)
    assert files_in(resources) == files_in(ROOT / "resources")
    assert files_in(manual) == files_in(ROOT / "docs")


def test_the_constraints_agree_with_every_direct_pin():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    project = settings["project"]
    groups = [settings["build-system"]["requires"], project["dependencies"]]
    pins = {pin.lower() for group in (*groups, *project["optional-dependencies"].values()) for pin in group}
    assert pins <= set((ROOT / "packaging" / "constraints.txt").read_text("utf-8").splitlines())
