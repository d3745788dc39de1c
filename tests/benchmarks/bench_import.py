"""Importing DTA and Vallen recordings at survey size, as whole commands, and following a live writer."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import MistrasDTA
import numpy as np
import psutil
from vallenae import io

from aeinspect.workflow.feed import POLL_INTERVAL_S, Phase
from aeinspect.workflow.following import Follower
from aeinspect.workflow.importing import import_paths
from aeinspect.workflow.project import Project
from tests.benchmarks import large_dta
from tests.benchmarks.measure import SAMPLES, Figure, best_seconds, command


def _imported(path, repeats=1):
    """Seconds, peak memory in MB and the project's size."""
    project, runs = path.with_name("project.h5"), []
    for _ in range(repeats):
        runs.append((*command("import", project, path), project.stat().st_size))
        project.unlink()
    return min(runs)


def _hits_only(folder, quick):
    sizes = (10_000, 30_000, 100_000) if quick else (100_000, 1_000_000, 10_000_000)
    seconds = []
    for hits in sizes:
        path = large_dta.write(folder / "hits.DTA", hits)
        taken, memory_mb, _ = _imported(path, 1 if hits == sizes[2] else 3)
        seconds.append(taken)
        if hits == sizes[1]:
            peer = best_seconds(lambda path=path: MistrasDTA.read_bin(str(path)), 1)
            result = f"{taken:.2f} s, {peer / taken:.1f}x"
            yield Figure(
                f"import a DTA of {hits:,} hits",
                result,
                f"MistrasDTA reads it in {peer:.1f} s",
                "5x",
                peer >= 5 * taken,
            )
    yield Figure(
        f"import {', '.join(f'{hits:,}' for hits in sizes)} hits",
        f"{', '.join(f'{each:.2f}' for each in seconds)} s; {memory_mb:.0f} MB for the last",
        target="linear",
        met=seconds[2] / sizes[2] <= 1.2 * seconds[1] / sizes[1],
    )


def _copy_seconds(path):
    """To the disk, as an import's data is when it ends, and to the system's cache."""
    copy, start = path.with_name("copy"), time.perf_counter()
    shutil.copyfile(path, copy)
    cached = time.perf_counter() - start
    with copy.open("r+b") as file:
        os.fsync(file.fileno())
    durable = time.perf_counter() - start
    copy.unlink()
    return durable, cached


def _with_waveforms(folder, quick):
    path = large_dta.write(folder / "waveforms.DTA", 5000 if quick else 304_000, 4096)
    with path.open("r+b") as file:
        os.fsync(file.fileno())
    size = path.stat().st_size
    (durable, cached), (seconds, memory_mb, stored) = _copy_seconds(path), _imported(path)
    work, peer = (
        f"import a {size / 1e9:.2f} GB DTA",
        f"a copy takes {durable:.1f} s ({cached:.1f} s before its sync)",
    )
    yield Figure(work, f"{seconds:.1f} s", peer, "half the speed of a copy", seconds <= 2 * durable)
    yield Figure(f"{work}: memory", f"{memory_mb:.0f} MB", "", "500 MB", memory_mb < 500)
    yield Figure(f"{work}: size", f"{stored / size:.1%} of the recording", "", "110%", stored <= 1.1 * size)
    large_dta.write(path, count := 1000 if quick else 100_000, 4096, peak_frequency=False)
    seconds, memory_mb, _ = _imported(path)
    work = f"import {count:,} waveforms of 4,096 samples and measure their peak frequencies"
    yield Figure(work, f"{seconds:.1f} s, {memory_mb:.0f} MB")
    path.unlink()


def _enlarged(source, path, table, doublings):
    """The real database, with its rows repeated at later times."""
    shutil.copyfile(source, path)
    with closing(sqlite3.connect(path)) as connection, connection:
        names = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")][1:]
        for step in range(doublings):
            moved = {"Time": f"Time + {50_000_000 << step}", "TRAI": f"TRAI + {490 << step}"}
            cells = ", ".join(moved.get(name, name) for name in names)
            connection.execute(f"INSERT INTO {table} ({', '.join(names)}) SELECT {cells} FROM {table}")
    return path


def _vallen(folder, quick):
    def ours():
        with Project.create(folder / "project.h5") as project:
            import_paths(project, [pridb])
        project.path.unlink()

    def theirs():
        with io.PriDatabase(str(pridb)) as hits:
            hits.read_hits(), hits.read_parametric()
        if tradb.exists():
            with io.TraDatabase(str(tradb)) as waveforms:
                waveforms.read()

    pridb, tradb = folder / "large.pridb", folder / "large.tradb"
    for doublings, what in ((3 if quick else 8, "hits"), (1 if quick else 4, "hits with FLAC waveforms")):
        _enlarged(SAMPLES / "vallen/bearing.pridb", pridb, "ae_data", doublings)
        if what != "hits":
            _enlarged(SAMPLES / "vallen/bearing.tradb", tradb, "tr_data", doublings)
        seconds, peer = best_seconds(ours, 2), best_seconds(theirs, 1)
        work, result = f"import {490 << doublings:,} Vallen {what}", f"{seconds:.2f} s, {peer / seconds:.1f}x"
        yield Figure(work, result, f"vallenae reads them in {peer:.2f} s", "2x", peer >= 2 * seconds)


def _following(folder, quick):
    stages = (720, 2, 5000, 1) if quick else (720, 20, 5000, 4)
    path, delays_s, memory_mb = folder / "live.DTA", [], []
    with (
        Project.create(folder / "live.h5") as project,
        subprocess.Popen([sys.executable, "-m", large_dta.__name__, path, *map(str, stages)]) as writer,
    ):
        follower = Follower(project, path)
        while True:
            began, has_ended = time.monotonic(), writer.poll() is not None
            if added := follower.poll():
                delays_s.append(time.monotonic() - project.state.hits["time_s"][-added:])
                memory_mb.append(psutil.Process().memory_info().rss / 1e6)
            if follower.status.phase != Phase.CATCHING_UP:
                if has_ended:
                    break
                time.sleep(max(0, began + POLL_INTERVAL_S - time.monotonic()))
        clock_error_s = abs(follower.now_s() - time.monotonic())
    steady, burst = np.split(np.concatenate(delays_s), [stages[0] * stages[1]])
    work = f"follow 720 hits a second with 4,096 samples for {stages[1]} s: delay until stored"
    yield Figure(
        work, f"{np.median(steady):.2f} s, at worst {steady.max():.2f} s", "", "0.5 s", steady.max() < 0.5
    )
    lost = stages[2] * stages[3] - len(burst)
    result = f"{lost} lost, at worst {burst.max():.2f} s late, {np.ptp(memory_mb):.0f} MB more memory"
    yield Figure(
        f"follow a burst of 5,000 hits a second for {stages[3]} s", result, "", "none lost", not lost
    )
    yield Figure("error of the present on the followed recording's clock", f"{clock_error_s * 1e3:.0f} ms")


def run(folder, quick):
    for part in (_hits_only, _with_waveforms, _vallen, _following):
        yield from part(folder, quick)
