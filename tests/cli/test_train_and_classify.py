"""The two commands, on the real pencil breaks and recordings."""

import json

import numpy as np
import pytest

from aeinspect.features.remounting import remounted
from aeinspect.workflow.models import models_in
from aeinspect.workflow.project import Project
from tests.learn.surveys import add_waveforms, pencil_breaks, predicted_names

RATE_HZ = 10e6


def test_pencil_breaks_from_training_to_another_project(run, samples, tmp_path):
    breaks = {angle: volts for angle, volts in pencil_breaks(samples).items() if angle in ("20deg", "40deg")}
    later = np.vstack([volts[50:] for volts in breaks.values()])
    truth = np.concatenate([[angle] * (len(volts) - 50) for angle, volts in breaks.items()])
    random = np.random.default_rng(0)
    hum = np.sin(np.arange(1024) * random.uniform(0.8, 0.9, (20, 1)))
    first, second = tmp_path / "first.h5", tmp_path / "second.h5"
    with Project.create(first) as project, Project.create(second) as other:
        for angle, volts in breaks.items():
            add_waveforms(project, angle, volts[:50], RATE_HZ, angle)
        add_waveforms(
            other,
            "later",
            np.vstack([later, 0.1 * remounted(later, RATE_HZ, (2e4, 1e6), random), hum]),
            RATE_HZ,
        )

    status, out, _ = run("train", first, "--name", "angles", "--json")
    result = json.loads(out)
    assert status == 0 and result["classes"] == list(breaks) and result["accuracy"] > 0.9
    assert any("Class and recording are confounded" in warning for warning in result["warnings"])
    for _ in range(2):
        assert run("classify", second, "--model", "angles", "--from", first)[0] == 0
    assert [model.name for model in models_in(second)] == ["angles"]
    with Project(second) as other:
        same, elsewhere, strange = np.split(predicted_names(other), [len(later), 2 * len(later)])
    assert (same == truth).mean() > 0.9 and (elsewhere == truth).mean() > 0.75
    assert (strange == "unknown").all()


def test_a_real_recording_with_two_windows(run, samples, tmp_path):
    path, log = tmp_path / "real.h5", tmp_path / "log.csv"
    assert run("import", path, samples / "mistras-dta" / "260114-4ch-1para__2.DTA")[0] == 0
    with Project(path) as project:
        start, middle, end = np.quantile(project.state.hits["time_s"], [0, 0.5, 1])
    log.write_text(f"start,end,label\n{start},{middle},corrosion\n{middle},{end},rain\n")
    assert run("label", path, log)[0] == 0
    status, out, _ = run("train", path, "--name", "svm", "--method", "bes-svm", "--iterations", 2)
    assert status == 0 and "95% interval" in out and "precision" in out
    assert "classified 244 hits" in run("classify", path, "--model", "svm")[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["train", "--name", "a"], "too few labelled hits"),
        (["train", "--name", " "], "needs a name"),
        (["train", "--name", "a", "--seed", "-1"], "seed must be"),
        (["train", "--name", "a", "--leave-out", "hail"], 'no class "hail"'),
        (["classify", "--model", "a"], "train one first"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_nothing(run, tmp_path, words, cause):
    path = tmp_path / "thin.h5"
    with Project.create(path) as project:
        add_waveforms(project, "one class", np.random.default_rng(0).normal(size=(20, 256)), 1e6, "rain")
    before = path.read_bytes()
    status, out, error = run(words[0], path, *words[1:])
    assert (status, out) == (1, "") and cause in error and path.read_bytes() == before
