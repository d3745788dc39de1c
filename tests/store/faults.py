"""A run of edits whose every acknowledged step can be checked, and disks that fail under it."""

import errno
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np

from aeinspect.store.disk import Disk
from aeinspect.survey.arrays import Array
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Block
from aeinspect.survey.waveforms import Waveforms
from aeinspect.survey.windows import Window
from aeinspect.workflow.labels import WINDOWS
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import HISTORY, Slot

# Stands in for the saved models: large arrays, of which each step keeps one and replaces one.
WEIGHTS = Slot("weights", tuple[Array, ...], ())
HITS_A_BLOCK, BLOCKS, SAMPLES = 40, 3, 700
SECTOR = 512


def samples_of(rows):
    return ((rows[:, None] * 31 + np.arange(SAMPLES)) % 30011).astype(np.int16)


def weights_of(step):
    return np.arange(20_000.0 + step) * step


def do_step(project, step):
    """Steps import, label and save a model in turn."""
    state = project.state
    if step % 3 == 0:
        with project.transaction(str(step)) as change:
            for first in len(state.hits) + HITS_A_BLOCK * np.arange(BLOCKS):
                rows = first + np.arange(HITS_A_BLOCK)
                hits = Hits({"time_s": rows * 0.5, "channel": rows % 7, "amplitude_db": rows % 90})
                waveforms = Waveforms.of(samples_of(rows), 1e-6, 5e5)
                change.append_block(0, Block(hits, waveforms, np.arange(HITS_A_BLOCK)))
    elif step % 3 == 1:
        project.edit(str(step), {WINDOWS: (*state.get(WINDOWS), Window(0, step, step + 1, 0))})
    else:
        project.edit(str(step), {WEIGHTS: (*state.get(WEIGHTS)[-1:], weights_of(step))})


def steps_done(project):
    return len(project.state.table(HISTORY).get("what", ()))


def checked_steps(path, read_only=False):
    """How many steps the file holds, having checked that it holds exactly those, in full."""
    with Project(path, read_only) as project:
        state, done = project.state, steps_done(project)
        rows = np.arange(len(range(0, done, 3)) * HITS_A_BLOCK * BLOCKS)
        assert list(state.table(HISTORY).get("what", ())) == [str(step) for step in range(done)]
        assert np.array_equal(state.hits["time_s"], rows * 0.5)
        assert np.array_equal(state.hits["amplitude_db"], rows % 90)
        assert np.array_equal(project.waveforms(rows).samples, samples_of(rows).ravel())
        assert [window.start_s for window in state.get(WINDOWS)] == list(range(1, done, 3))
        for saved, step in zip(state.get(WEIGHTS), range(2, done, 3)[-2:], strict=True):
            assert np.array_equal(saved, weights_of(step))
    if not read_only:
        with h5py.File(path, "r") as plain:
            plain.visititems(
                lambda _, item: None if isinstance(item, h5py.Group) or item[()] is not None else 1
            )
    return done


def kill_trials(folder, trials, seed):
    """Kill a writer at random moments, several times over for each file."""
    random = np.random.default_rng(seed)
    for trial in range(trials):
        path = folder / f"killed {trial // 10}.h5"
        if not path.exists():
            Project.create(path).close()
        root = Path(__file__).parents[2]
        with subprocess.Popen(
            [sys.executable, "-m", "tests.store.faults", path], stdout=subprocess.PIPE, cwd=root
        ) as child:
            first = child.stdout.readline()
            if trial % 2:
                # On a busy machine, no step might otherwise ever end.
                first = child.stdout.readline()
            time.sleep(random.uniform(0, 0.08))
            child.kill()
            acknowledged = int([first, *child.stdout.readlines()][-1])
        assert checked_steps(path) in (acknowledged, acknowledged + 1)


def power_loss_trials(folder, trials, seed, steps=7):
    """Cut the power at random points: of what was not synced, any sectors may have reached the disk."""
    random, path, log = np.random.default_rng(seed), folder / "powered.h5", []

    class LoggingDisk(Disk):
        def write(self, offset, data):
            log.append(("write", offset, bytes(data)))
            super().write(offset, data)

        def truncate(self, size):
            log.append(("truncate", size, b""))
            super().truncate(size)

        def sync(self):
            log.append(("sync", 0, b""))

    Project.create(path).close()
    empty = path.read_bytes()
    with Project(path, disk_type=LoggingDisk) as project:
        for step in range(steps):
            do_step(project, step)
            log.append(("acknowledge", 0, b""))
    syncs = [index for index, (kind, *_) in enumerate(log) if kind == "sync"]
    # Just before a sync the most is at stake, so each of those moments is tried first.
    for cut in [*syncs, *random.integers(0, len(log) + 1, trials)][:trials]:
        synced = max((index for index in syncs if index < cut), default=0)
        pending = [piece for entry in log[synced:cut] for piece in _sectors(*entry)]
        survival = random.choice([0.0, 0.5, 0.98, 1.0])
        survivors = [
            pending[index] for index in random.permutation(len(pending)) if random.random() < survival
        ]
        (folder / "cut.h5").write_bytes(_replayed(empty, log[:synced] + survivors))
        acknowledged = sum(kind == "acknowledge" for kind, *_ in log[:cut])
        seen_read_only = checked_steps(folder / "cut.h5", read_only=True)
        assert seen_read_only == checked_steps(folder / "cut.h5") in (acknowledged, acknowledged + 1)


def _sectors(kind, offset, data):
    if kind != "write":
        return [(kind, offset, data)]
    edges = [
        offset,
        *range(offset // SECTOR * SECTOR + SECTOR, offset + len(data), SECTOR),
        offset + len(data),
    ]
    return [(kind, low, data[low - offset : high - offset]) for low, high in pairwise(edges)]


def _replayed(image, log):
    image = bytearray(image)
    for kind, offset, data in log:
        if kind in ("write", "truncate"):
            image.extend(bytes(max(0, offset - len(image))))
            image[offset : offset + len(data) if kind == "write" else None] = data
    return image


def full_disk_trials(folder, trials, seed):
    """Fill the disk at a random size; once there is room again the same open project carries on."""
    random = np.random.default_rng(seed)

    class SmallDisk(Disk):
        capacity = 0

        def write(self, offset, data):
            room = max(0, max(self.capacity, self.size()) - offset)
            super().write(offset, data[:room])
            if room < len(data):
                raise OSError(errno.ENOSPC, "No space left on device")

    for trial in range(trials):
        path = folder / f"full {trial}.h5"
        Project.create(path).close()
        SmallDisk.capacity = int(random.integers(0, 1_800_000))
        with Project(path, disk_type=SmallDisk) as project:
            try:
                while True:
                    do_step(project, steps_done(project))
            except InputError as error:
                assert "No space left" in str(error)
            done = steps_done(project)
            assert checked_steps(path, read_only=True) == done
            SmallDisk.capacity = 1 << 40
            do_step(project, done)
        assert checked_steps(path) == done + 1
        path.unlink()


if __name__ == "__main__":
    with Project(Path(sys.argv[1])) as victim:
        while True:
            sys.stdout.write(f"{steps_done(victim)}\n")
            sys.stdout.flush()
            do_step(victim, steps_done(victim))
