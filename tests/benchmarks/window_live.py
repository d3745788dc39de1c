"""The window following a file that another process writes: window_live follow|write FOLDER SECONDS RATE"""

import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from aeinspect.simulate import dta
from aeinspect.simulate.scenario import Instrument, Period, Scenario, ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.hits import Hits

TANK = ring_tank(20, 16)
_WRITE_EVERY_S = 0.05
_DISTINCT_HITS = 3600


def write(folder, seconds, rate):
    """The same few simulated hits over and over, so that the writer leaves the cores to the window."""
    scenario = Scenario(
        TANK, [Period(30)], {"corrosion": 30, "rain": 20, "friction": 10}, instrument=Instrument(hlt_s=0.002)
    )
    simulation, step = Simulation(scenario), round(rate * _WRITE_EVERY_S)
    blocks = [simulation.block(start, start + step) for start in range(0, _DISTINCT_HITS, step)]
    cycle_s, written = max(simulation.hits["time_s"][len(blocks) * step], len(blocks) * _WRITE_EVERY_S), []
    with (folder / "growing.DTA").open("wb", buffering=0) as file:
        file.write(dta.header(simulation))
        began = time.time()
        for number in range(round(seconds / _WRITE_EVERY_S)):
            cycle, block = number // len(blocks), blocks[number % len(blocks)]
            hits = Hits({**block.hits.columns, "time_s": block.hits["time_s"] + cycle * cycle_s})
            time.sleep(max(0, began + (number + 1) * _WRITE_EVERY_S - time.time()))
            file.write(dta.encode(replace(block, hits=hits)))
            written.append((time.time(), (number + 1) * step))
    (folder / "written.json").write_text(json.dumps(written))


def follow(folder, seconds, rate):
    from aeinspect.ui.live import start_live
    from aeinspect.workflow.following import Follower
    from tests.benchmarks.window_timing import TimedDriver, report
    from tests.ui.driver import pause

    ui = TimedDriver()
    try:
        ui.open(folder / "live.h5")
        panel, drawn, behind, memory = ui.panel("Hit rate"), [], [], []
        start_live(ui.session, lambda project: Follower(project, folder / "growing.DTA"))
        ui.until(lambda: ui.session.live)
        # Through the plot's own painting, so that a hit counts once it is on screen.
        paint = panel.plot.drawForeground
        panel.plot.drawForeground = lambda *given: (
            paint(*given),
            drawn.append((time.time(), panel.drawn_hits)),
        )[0]
        ui.settle()
        ui.blocks_s.clear()
        with subprocess.Popen(
            [sys.executable, "-m", __spec__.name, "write", folder, str(seconds), str(rate)]
        ) as writer:
            while writer.poll() is None:
                pause(1)
                behind.append(ui.session.live.unclassified)
                memory.append(ui.memory_mb)
        written_at, counts = np.transpose(json.loads((folder / "written.json").read_text()))
        ui.until(lambda: drawn[-1][1] == counts[-1] and not ui.session.live.unclassified, 300)
        caught_up_s, (drawn_at, drawn_counts) = time.time() - written_at[-1], np.transpose(drawn)
        delays_s = drawn_at[np.searchsorted(drawn_counts, counts)] - written_at
        report(
            lost=int(counts[-1]) - len(ui.state.hits),
            hits=len(ui.state.hits),
            delay=np.quantile(delays_s, [0.5, 0.99, 1]).tolist(),
            blocks=sorted(ui.blocks_s, reverse=True)[:200],
            behind=max(behind),
            caught_up=caught_up_s,
            memory=[memory[len(memory) // 10], max(memory)],
            messages=ui.messages(),
        )
    finally:
        ui.close()


if __name__ == "__main__":
    {"follow": follow, "write": write}[sys.argv[1]](Path(sys.argv[2]), float(sys.argv[3]), float(sys.argv[4]))
