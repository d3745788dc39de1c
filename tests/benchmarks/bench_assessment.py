"""The simulator's speed, and the assessment's speed and quality on simulated surveys."""

import time

import numpy as np
from sklearn.cluster import DBSCAN

from aeinspect.assess.clusters import find_clusters
from aeinspect.simulate.dta import write_dta
from aeinspect.simulate.scenario import Patch, Period, ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.workflow.assess.assessment import assessment
from aeinspect.workflow.assess.findings import density
from aeinspect.workflow.assess.monitoring import monitor
from aeinspect.workflow.assess.review import overrule, review_queue
from aeinspect.workflow.assess.sensitivity import sensitivity
from aeinspect.workflow.locating import locate
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import HITS, Held
from tests.assess.surveys import GRID, label, predict, scatter, scenario, surveyed, truth
from tests.benchmarks.measure import Figure, best_seconds, command, show


def busy(hits):
    patches = [Patch(-6, 5, 0.6), Patch(8, 2, 0.4)]
    rates = {"corrosion": 2.0, "friction": 1.0, "leak": 0.1, "stray": 3.0}
    return scenario(Period(hits / 30), tank=ring_tank(), patches=patches, rates=rates, seed=7)


def simulator(folder, quick):
    seconds, _ = command("demo", "--save", folder / "demo.h5")
    yield Figure("`aeinspect demo --save`", f"{seconds:.1f} s", "", "within seconds", seconds < 5)
    start = time.perf_counter()
    hits = sum(len(block.hits) for block in Simulation(busy(1e5 if quick else 1e7)).blocks(0))
    yield Figure(f"Simulate {hits:,} hits without waveforms", f"{time.perf_counter() - start:.1f} s")
    simulation, path = Simulation(busy(1e3 if quick else 2e4)), folder / "simulated.DTA"
    seconds = best_seconds(lambda: write_dta(path, simulation), 1)
    yield Figure("Write a simulated .DTA with waveforms", f"{path.stat().st_size / seconds / 1e6:.0f} MB/s")


def assessing(folder, hits):
    with Project.create(folder / f"{hits}.h5") as project:
        simulation = surveyed(project, busy(hits))
        predict(project, truth(simulation))
        locate(project)
        size = f"{len(simulation):,} simulated hits"
        label(project, "rain", 10, 20)
        seconds = best_seconds(lambda: assessment(project.state), 1)
        yield Figure(f"Assess {size} after an edit", f"{seconds * 1e3:,.0f} ms")
        assessed, sources = assessment(project.state), simulation.sources
        true_rate = (
            ((sources["kind"] == 0) & (simulation.sensors_hearing >= 3)).sum() * 3600 / assessed.recorded_s
        )
        yield Figure(
            "Its event rate against the truth, given true classes",
            f"{assessed.events_per_hour / true_rate - 1:+.1%}",
        )
        seconds = best_seconds(lambda: density(project.state, within=(5, hits / 60)))
        yield Figure(
            "Its density map for a span of time", f"{seconds * 1e3:.1f} ms", "", "33 ms", seconds < 0.033
        )

        def after_new_hits():
            monitor(project.state.replaced({HITS.name: Held(project.state.table(HITS))}))

        yield Figure(
            "Its grade's sensitivity", f"{best_seconds(lambda: sensitivity(project.state), 1):.2f} s"
        )
        first = review_queue(project.state)[1]
        seconds = best_seconds(
            lambda: (overrule(project, first, "Benchmark"), review_queue(project.state)), 1
        )
        yield Figure("Overrule a cluster in it and renew the queue", f"{seconds * 1e3:,.0f} ms")
        seconds = best_seconds(after_new_hits)
        yield Figure(
            "Its live health, alarms and pack-up line",
            f"{seconds * 1e3:.0f} ms",
            "",
            "twice a second",
            seconds < 0.1,
        )


def clustering(quick):
    rng, trials = np.random.default_rng(11), 50 if quick else 500
    points = scatter(rng, 10_000, (-6, 5, 0.6, 6000), (8, 2, 0.4, 4000))
    ours = best_seconds(lambda: find_clusters(GRID, *points))
    peer = best_seconds(lambda: DBSCAN(0.75, min_samples=60).fit(points.T), 1)
    yield Figure(
        "Cluster 20,000 events",
        f"{ours * 1e3:.0f} ms",
        f"scikit-learn DBSCAN {peer * 1e3:.0f} ms",
        "2x",
        peer > 2 * ours,
    )
    flukes = np.mean(
        [bool(find_clusters(GRID, *scatter(rng, int(10 ** rng.uniform(1, 4))))) for _ in range(trials)]
    )
    yield Figure("Evenly scattered surveys that show a cluster", f"{flukes:.1%} of {trials}")
    patches = [(*rng.uniform(-9, 9, 2), 0.5, 15) for _ in range(trials)]
    found = np.mean([len(find_clusters(GRID, *scatter(rng, 300, patch))) == 1 for patch in patches])
    yield Figure("A patch of 15 events found among 300 scattered", f"{found:.0%} of {trials}")


def run(folder, quick):
    yield from simulator(folder, quick)
    yield from clustering(quick)
    for hits in (10_000,) if quick else (10_000, 1_000_000):
        yield from assessing(folder, hits)


if __name__ == "__main__":
    show(run)
