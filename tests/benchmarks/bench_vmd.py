"""VMD beside fast-vmdpy, and the 40 features of a project's waveforms."""

import time

import fast_vmdpy
import numpy as np
import vallenae

import aeinspect
from aeinspect.features.bands import BandFilter
from aeinspect.features.families import all_domains
from aeinspect.simulate.kinds import NOISES
from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.errors import Cancelled
from aeinspect.survey.parallel import CORES
from aeinspect.survey.progress import Progress
from aeinspect.workflow.features import features, waveform_view
from aeinspect.workflow.project import Project
from tests.benchmarks.measure import SAMPLES, Figure, best_seconds
from tests.learn.surveys import add_simulated, mixed_survey

KINDS = ("corrosion", *NOISES)


def core_seconds(work, *arguments, **options):
    """Processor time over all threads, which is what one core would take; and the result."""
    start = time.process_time()
    result = work(*arguments, **options)
    return time.process_time() - start, result


def waveform_sets(count):
    simulation = Simulation(mixed_survey(KINDS, 10, seed=41))
    rows = np.linspace(0, len(simulation.hits) - 1, count).astype(int)
    yield "simulated", next(simulation.waveforms(rows).matrices())[1].astype(float)
    if SAMPLES.is_dir():
        with vallenae.io.TraDatabase(str(SAMPLES / "vallen" / "bearing.tradb")) as database:
            indexes = np.linspace(1, 490, count).astype(int).tolist()
            yield "real bearing", np.array([database.read_wave(i)[0][:4096] for i in indexes], float)


def against_the_peer(count):
    assert fast_vmdpy.NUMBA_AVAILABLE
    fast_vmdpy.VMD(np.arange(64.0), 2000, 0, 10, False, 1, 0)
    aeinspect.vmd(np.arange(64.0))
    for name, volts in waveform_sets(count):
        timed = [core_seconds(fast_vmdpy.VMD, row / row.std(), 2000, 0, 10, False, 1, 0) for row in volts]
        assert all(len(centres) == 499 for _, (_, _, centres) in timed)
        peer_s = min(seconds for seconds, _ in timed)
        own_s = (
            min(core_seconds(aeinspect.vmd, volts, tol=0, max_iterations=499)[0] for _ in range(20)) / count
        )
        yield Figure(
            f"VMD of a {name} waveform: 4,096 samples, K = 10, 499 iterations, one core",
            f"{own_s * 1e3:.2f} ms ({peer_s / own_s:.0f}x)",
            f"fast-vmdpy {peer_s * 1e3:.0f} ms",
            "100x, toward 300x",
            peer_s / own_s >= 100,
        )
        # The peer returns its last iterate but one.
        found = aeinspect.vmd(volts / volts.std(axis=1, keepdims=True), tol=0, max_iterations=498)
        expected = np.array([modes[np.argsort(centres[-1])] for _, (modes, _, centres) in timed])
        # It also copies the bin before it into the Nyquist bin, where a mirrored signal has nothing.
        nyquist = np.resize([1.0, -1.0], volts.shape[1])
        whole = np.linalg.norm(found - expected, axis=(1, 2)) / np.linalg.norm(expected, axis=(1, 2))
        gap = found - expected
        worst, mended = (
            (np.linalg.norm(each, axis=2) / np.linalg.norm(expected, axis=2)).max()
            for each in (gap, gap - (gap @ nyquist)[..., None] * nyquist / len(nyquist))
        )
        yield Figure(
            f"Largest distance of the modes from fast-vmdpy's, {count} {name} waveforms",
            f"{whole.max():.3%} together; of any one, {mended:.3%}, or {worst:.1%} with the peer's "
            "spurious Nyquist line",
            target="1%",
            met=max(whole.max(), mended) < 0.01,
        )


def of_a_project(project, events):
    add_simulated(project, mixed_survey(KINDS, events, seed=42))
    rows, cores = np.arange(len(project.state.hits)), f"{CORES} cores"
    features(project, rows[:2], all_domains(), BandFilter((20e3, 90e3)), keep=False)
    for work, band_filter in (
        (f"The 40 features of {len(rows):,} simulated waveforms, cached as they come, {cores}", None),
        ("The same, read from the cache", None),
        ("The same, through a band-pass and a band-stop", BandFilter((20e3, 100e3), ((77e3, 79e3),))),
    ):
        seconds = best_seconds(lambda bands=band_filter: features(project, rows, all_domains(), bands), 1)
        yield Figure(work, f"{len(rows) / seconds:,.0f} a second")

    seconds = best_seconds(lambda: waveform_view(project, 5))
    yield Figure(
        "A hit's waveform, spectrum and modes", f"{seconds * 1e3:.0f} ms", "", "100 ms", seconds < 0.1
    )

    pressed = []

    def press_cancel(done, _text):
        if done > 0.2 and not pressed:
            pressed.append(time.perf_counter())
            progress.cancelled.set()

    progress = Progress(press_cancel)
    try:
        features(project, rows, all_domains(12), progress=progress)
    except Cancelled:
        seconds = time.perf_counter() - pressed[0]
        yield Figure(
            "Cancel while features are worked out", f"{seconds * 1e3:.0f} ms", "", "1 s", seconds < 1
        )


def run(folder, quick):
    yield from against_the_peer(2 if quick else 8)
    with Project.create(folder / "features.h5") as project:
        yield from of_a_project(project, 5 if quick else 50)
