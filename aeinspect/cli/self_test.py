"""aeinspect self-test: a simulated survey taken from a file to a report and into the window."""

import contextlib
import importlib
import io
import json
import pkgutil
import tempfile
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np
import soundfile
from vallenae.io.compression import decode_data_blob, encode_data_blob

import aeinspect
from aeinspect.cli import main
from aeinspect.report.headless import ensure_application
from aeinspect.simulate.dta import write_dta
from aeinspect.simulate.scenario import Scenario, noise_run, ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import Progress
from aeinspect.ui.tour import visit_every_panel


def configure(parser: ArgumentParser) -> None:
    """It takes no options."""


def _command(*words: object) -> str:
    began = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = main([str(word) for word in words])
    _report(str(words[0]), status == 0, began)
    return printed.getvalue()


def _report(step: str, passed: bool, began: float) -> None:
    if not passed:
        raise InputError(f"The self-test failed at: {step}.")
    print(f"{step}: passed ({time.perf_counter() - began:.1f} s)", flush=True)


def _test_modules() -> None:
    began = time.perf_counter()
    names = [module.name for module in pkgutil.walk_packages(aeinspect.__path__, "aeinspect.")]
    loaded = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    _report(f"{len(loaded)} modules", __name__ in names, began)


def _hits_in(path: Path) -> int:
    project = path.with_suffix(".h5")
    with contextlib.redirect_stdout(io.StringIO()):
        status = main(["import", str(project), str(path)])
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = status or main(["info", str(project), "--json"])
    return 0 if status else json.loads(printed.getvalue())["hits"]


def _test_formats(folder: Path, workbook: Path, hits: int) -> None:
    """Those that need a compiled library of their own."""
    began, flac = time.perf_counter(), 2
    burst = (9000 * np.sin(np.arange(1024)) * np.exp(-np.arange(1024) / 100)).astype(np.int16)
    blob = encode_data_blob(burst, flac, 1.0, raw=True)
    _report("FLAC", np.array_equal(decode_data_blob(blob, flac, 1.0, raw=True), burst), began)
    soundfile.write(folder / "burst.wav", burst, 1_000_000)
    for path, expected in ((folder / "burst.wav", 1), (workbook, hits)):
        began = time.perf_counter()
        _report(f"reading {path.suffix}", _hits_in(path) == expected, began)


def _test_vmd() -> None:
    began, tones = time.perf_counter(), np.sin(2 * np.pi * np.outer([0.05, 0.2], np.arange(4096)))
    modes = aeinspect.vmd(tones.sum(axis=0, keepdims=True), modes=2)[0]
    _report("VMD", np.abs(modes - tones)[:, 500:-500].max() < 0.01, began)
    noise, began = np.random.default_rng(0).normal(size=(1, 4096)), time.perf_counter()
    aeinspect.vmd(noise, tol=0)
    print(f"  500 iterations on 4,096 samples took {1e3 * (time.perf_counter() - began):.1f} ms")


def run(arguments: Namespace, progress: Progress) -> None:
    ensure_application()
    _test_modules()
    _test_vmd()
    tank = ring_tank(20, 6)
    scenario = Scenario(tank, noise_run(("rain", "friction"), 2, 15, 1.0), rates={"corrosion": 0.8})
    with tempfile.TemporaryDirectory() as name:
        folder, simulation = Path(name), Simulation(scenario)
        project = folder / "simulated.h5"
        write_dta(folder / "simulated.DTA", simulation)
        lines = ["start,end,label", *(",".join(map(str, window)) for window in scenario.windows())]
        (folder / "windows.csv").write_text("\n".join(lines), "utf-8")
        _command("import", project, folder / "simulated.DTA")
        _command("label", project, folder / "windows.csv")
        _command("tank", project, "--diameter", 20, "--speed", tank.speed_m_per_s, "--ring", 6)
        _command("train", project, "--name", "self-test")
        _command("classify", project, "--model", "self-test")
        _command("locate", project)
        _command("export", project, "hits", folder / "hits.xlsx")
        _test_formats(folder, folder / "hits.xlsx", len(simulation.hits))
        _command("report", project, folder / "report.pdf")
        began, facts = time.perf_counter(), json.loads(_command("info", project, "--json"))
        _report(
            "results",
            facts["hits"] == sum(facts["predicted"].values()) == len(simulation.hits) and facts["events"] > 0,
            began,
        )
        visit_every_panel(project)
        _report("window", True, began)
    print("The self-test passed.")
