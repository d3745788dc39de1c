"""The packaged executable's size and start time, once `packaging/start.py --bundle` has built it."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from tests.benchmarks.measure import Figure

DIST = Path(__file__).resolve().parents[2] / "dist"


def seconds_to_window(environment):
    find = ["xdotool", "search", "--onlyvisible", "--name", "aeinspect"]
    began = time.perf_counter()
    with subprocess.Popen([DIST / "aeinspect" / "aeinspect"], env=environment) as program:
        while subprocess.run(find, env=environment, capture_output=True, check=False).returncode:
            if program.poll() is not None:
                raise RuntimeError(f"The executable ended with status {program.returncode}")
            time.sleep(0.02)
        seconds = time.perf_counter() - began
        program.kill()
    return seconds


def run(folder, quick):
    archives = [*DIST.glob("aeinspect-*.tar.xz"), *DIST.glob("aeinspect-*.zip")]
    if not archives:
        yield Figure("the executable", "not measured: dist/ holds no bundle")
        return
    size = max(archives, key=os.path.getmtime).stat().st_size / 1e6
    yield Figure("the executable's archive", f"{size:.0f} MB", target="under 200 MB", met=size < 200)
    work = "the executable's second start, to its window"
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        yield Figure(work, "not measured: it needs Xvfb and xdotool")
        return
    server = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1366x768x24"]
    with subprocess.Popen(server, stdout=subprocess.PIPE, text=True) as screen:
        try:
            display = f":{screen.stdout.readline().strip()}"
            environment = {
                "DISPLAY": display,
                "HOME": str(folder),
                "PATH": os.environ["PATH"],
                "LANG": "C.UTF-8",
            }
            seconds_to_window(environment)
            seconds = seconds_to_window(environment)
        finally:
            screen.terminate()
    yield Figure(work, f"{seconds:.2f} s", target="under 2 s", met=seconds < 2)
