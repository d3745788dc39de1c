"""The window and the commands that only read, on simulated surveys of three sizes."""

import numpy as np

from aeinspect.simulate.scenario import Patch, Period, Scenario, noise_run, ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.classes import BUILT_IN_CLASSES, UNKNOWN, find_class
from aeinspect.survey.windows import Window
from aeinspect.workflow.importing import store_recording
from aeinspect.workflow.labels import WINDOWS
from aeinspect.workflow.locating import locate
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import PREDICTIONS
from aeinspect.workflow.tank_setup import TANK
from tests.benchmarks.measure import Figure, command
from tests.benchmarks.window_timing import in_own_process

# Hits, and the share of them with waveforms.
SIZES = ((10_000, 1.0), (1_000_000, 0.2), (10_000_000, 0.0))
_HITS_A_SECOND = 68


def large_survey(path, hits, waveform_share):
    """Labelled and located. The simulator's truth stands in for predictions, which cost the same to show."""
    training = noise_run(("rain", "friction", "impact"), 3, window_s=min(60, hits / 2000), rate=4)
    rest = Period(
        hits / _HITS_A_SECOND - sum(period.duration_s for period in training), {"friction": 1, "rain": 1}
    )
    patches = [Patch(-6, 5, 0.6), Patch(8, 2, 0.4)]
    scenario = Scenario(
        ring_tank(30, 16), [*training, rest], {"corrosion": 4, "stray": 5}, seed=11, patches=patches
    )
    simulation = Simulation(scenario)
    with Project.create(path) as project:
        store_recording(project, simulation.recording, simulation.blocks(waveform_share))
        windows = [
            Window(0, start, end, find_class(BUILT_IN_CLASSES, name))
            for start, end, name in scenario.windows()
        ]
        kinds = np.where(simulation.kind < 8, simulation.kind, UNKNOWN).astype(np.int16)
        with project.transaction() as change:
            change.set(TANK, scenario.tank)
            change.set(WINDOWS, tuple(windows))
            change.write(PREDICTIONS, {"hit_class": kinds, "confidence": np.ones(len(kinds), np.float32)})
        locate(project)
        return len(simulation), int((project.state.hits["waveform"] >= 0).sum())


def run(folder, quick):
    for hits, waveform_share in SIZES[: 1 if quick else None]:
        path = folder / "survey.h5"
        count, waveforms = large_survey(path, hits, waveform_share)
        found, has_targets = in_own_process("window_review", path), hits <= 1_000_000
        assert not found["messages"], found["messages"]

        def figure(work, result, target, met, has_targets=has_targets):
            return Figure(work, result, "", *(target, met) * has_targets)

        yield Figure(f"**{count:,} simulated hits, {waveforms:,} waveforms**", "")
        yield figure("start to a usable window", f"{found['start']:.2f} s", "2 s", found["start"] < 2)
        yield figure("open the project and draw it", f"{found['open']:.2f} s", "2 s", found["open"] < 2)
        for name, seconds in found["edits"].items():
            yield figure(name, f"{seconds * 1e3:,.0f} ms", "100 ms", seconds < 0.1)
        for name, rate in found["frames"].items():
            yield figure(f"pan and zoom: {name}", f"{rate:.0f} frames/s", "30", rate >= 30)
        yield Figure(
            ", ".join(found["pages"]) + " after an edit",
            ", ".join(f"{s:.2f} s" for s in found["pages"].values()),
        )
        yield figure(
            "Cancel while training, worst of 3", f"{found['cancel']:.2f} s", "1 s", found["cancel"] < 1
        )
        yield figure(
            "most memory while reviewing", f"{found['memory']:,.0f} MB", "1 GB", found["memory"] < 1000
        )
        commands = {
            "info": (),
            "report": (folder / "report.pdf",),
            "export": ("events", folder / "events.csv"),
        }
        times = [command(name, path, *words)[0] for name, words in commands.items()]
        yield Figure("`info`, `report`, `export events`", ", ".join(f"{seconds:.1f} s" for seconds in times))
        if has_targets:
            yield Figure(
                "`export hits` as CSV", f"{command('export', path, 'hits', folder / 'hits.csv')[0]:.1f} s"
            )
        path.unlink()
