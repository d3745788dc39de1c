"""Training and classifying through the commands, on files that the simulator had no part in."""

from itertools import count

import pandas as pd
import pytest

from tests.learn.bursts import bursts, noise_run

KINDS = ["corrosion", "friction", "rain", "impact"]
STRANGERS = ["leak", "hum", "whistle", "swell"]


@pytest.fixture
def predictions(tmp_path, run):
    """Train on one set of bursts and classify another. Gives the exported hits and what training said."""
    numbers = count()

    def succeed(*words):
        status, said, error = run(*words)
        assert status == 0, error
        return said

    def imported(made, as_table, **options):
        stem = tmp_path / str(next(numbers))
        write, suffix = (made.write_table, ".csv") if as_table else (made.write_dta, ".DTA")
        succeed("import", stem.with_suffix(".h5"), write(stem.with_suffix(suffix), **options))
        return stem.with_suffix(".h5")

    def predict(training, later, *flags, as_table=False, **options):
        source, target = imported(training, as_table), imported(later, as_table, **options)
        succeed("label", source, training.write_log(tmp_path / "log.csv"))
        said = succeed("train", source, "--name", "own", *flags)
        succeed("classify", target, "--model", "own", "--from", source)
        succeed("export", target, "hits", tmp_path / "hits.csv")
        return pd.read_csv(tmp_path / "hits.csv").assign(truth=later.kinds), said

    return predict


def test_one_sensor_keeps_corrosion_and_does_not_take_strangers_for_noise(predictions):
    training = bursts(noise_run(KINDS, 40, 1, impure=True), 1, channels=1)
    later = bursts([("", dict.fromkeys(KINDS + STRANGERS, 40))], 2, channels=1, rate_hz=1e6, samples=2048)
    hits, said = predictions(training, later, gain_db=46)
    unknown = (hits.predicted == "unknown").groupby(hits.truth).mean()
    assert (unknown[STRANGERS] > 0.8).all()
    assert (hits.predicted == hits.truth)[hits.truth.isin(KINDS)].mean() > 0.85
    assert hits.predicted[hits.truth == "corrosion"].isin(["corrosion", "unknown"]).mean() >= 0.95
    assert "No leak was labelled" in said


@pytest.mark.parametrize("method", ["crf", "auto"])
def test_five_drips_to_each_corrosion_event_from_a_hit_table(predictions, method):
    training = bursts(noise_run(["corrosion", "drop-back"], 100, 1, impure=True), 1, channels=1)
    later = bursts([("", {"corrosion": 100, "drop-back": 500, "whistle": 20})], 2, channels=1)
    hits, _ = predictions(training, later, "--method", method, "--seed", 3, as_table=True)
    right = (hits.predicted == hits.truth).groupby(hits.truth).mean()
    assert right["corrosion"] >= 0.95
    assert right["drop-back"] > 0.8
    assert (hits.predicted[hits.truth == "whistle"] == "unknown").mean() > 0.8
    if method == "auto":
        again, _ = predictions(training, later, "--seed", 3, as_table=True)
        assert again[["predicted", "confidence"]].equals(hits[["predicted", "confidence"]])
