"""Following in the window while classifying and locating, with another process writing simulated hits."""

from aeinspect.workflow.models import copy_model
from aeinspect.workflow.project import Project
from aeinspect.workflow.tank_setup import set_tank
from tests.benchmarks.measure import Figure, command
from tests.benchmarks.window_live import TANK
from tests.benchmarks.window_timing import in_own_process


def follow(folder, trained, seconds, rate):
    folder.mkdir()
    with Project.create(folder / "live.h5") as project:
        set_tank(project, TANK)
        copy_model(project, trained, "auto")
    found = in_own_process("window_live", "follow", folder, seconds, rate)
    assert not found["messages"], found["messages"]
    for name in ("live.h5", "growing.DTA"):
        (folder / name).unlink()
    return found


def run(folder, quick):
    trained, seconds = folder / "demo.h5", 20 if quick else 600
    command("demo", "--save", trained)
    command("train", trained, "--name", "auto")
    burst = follow(folder / "burst", trained, 10, 5000)
    result = f"{burst['lost']} of {burst['hits']:,} lost; all classified {burst['caught_up']:.0f} s after it"
    yield Figure("a burst of 5,000 hits a second for 10 s", result, "", "none lost", not burst["lost"])
    found = follow(folder / "steady", trained, seconds, 720)
    work = f"720 hits a second with 4,096 samples, for {seconds} s"
    yield Figure(work, f"{found['lost']} of {found['hits']:,} lost", "", "none lost", not found["lost"])
    median, most, worst = found["delay"]
    delays = f"median {median:.2f} s, 99% within {most:.2f} s, worst {worst:.2f} s"
    yield Figure("from the file to stored and drawn", delays, "", "0.5 s", worst < 0.5)
    long = [block_s for block_s in found["blocks"] if block_s >= 0.1]
    blocks = f"{1e3 * max(found['blocks'], default=0.03):.0f} ms; {len(long)} of 100 ms or more"
    yield Figure("longest that the window was blocked", blocks, "", "under 100 ms", not long)
    yield Figure("most that classifying fell behind", f"{found['behind']:,} hits")
    yield Figure(
        "memory after a tenth of the time, and at most", "{:,.0f} MB, {:,.0f} MB".format(*found["memory"])
    )
