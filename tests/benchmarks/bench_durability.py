"""The long version of the crash trials, each of which raises at the first damaged project or lost edit."""

from aeinspect.workflow.project import Project
from tests.benchmarks.measure import Figure, best_seconds
from tests.store import faults


def run(folder, quick):
    trials = 10 if quick else 200
    for name, run_trials in (
        ("kills", faults.kill_trials),
        ("simulated power cuts", faults.power_loss_trials),
        ("simulated full disks", faults.full_disk_trials),
    ):
        run_trials(folder, trials, seed=2)
        yield Figure(
            f"{trials} {name} while storing hits, labels and weights", "no loss", target="no loss", met=True
        )
    with Project.create(folder / "edits.h5") as project:
        yield Figure(
            "one durable edit", f"{best_seconds(lambda: faults.do_step(project, 1), 20) * 1e3:.1f} ms"
        )
