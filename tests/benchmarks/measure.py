"""What the benchmarks share. Each is a module here whose `run(folder, quick)` yields `Figure`s."""

import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

SAMPLES = Path(__file__).resolve().parents[3] / "shared" / "samples"


@dataclass(frozen=True)
class Figure:
    """One row of the results: what was measured, the result with its unit, the peer's, and the target."""

    work: str
    result: str
    peer: str = ""
    target: str = ""
    met: bool | None = None

    def row(self):
        verdict = {True: " (met)", False: " (**missed**)", None: ""}[
            None if self.met is None else bool(self.met)
        ]
        return f"| {self.work} | {self.result} | {self.peer} | {self.target}{verdict} |"


def best_seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*words):
    """Run a program to its end; return its seconds and its peak memory in MB."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([str(word) for word in words], stdout=subprocess.DEVNULL) as child:
        while child.poll() is None:
            try:
                peak = max(peak, child.memory_info().rss)
            except psutil.NoSuchProcess:
                break
            time.sleep(0.005)
    if child.returncode:
        raise RuntimeError(f"{words} ended with status {child.returncode}")
    return time.perf_counter() - start, peak / 1e6


def command(*words):
    return process(sys.executable, "-m", "aeinspect", *words)


def show(run, quick=False):
    """Print a benchmark's figures as Markdown rows."""
    with tempfile.TemporaryDirectory() as folder:
        for figure in run(Path(folder), quick):
            print(figure.row(), flush=True)
