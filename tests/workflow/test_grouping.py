import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Block, Recording
from aeinspect.workflow.filtering import HitFilter, set_filter
from aeinspect.workflow.grouping import NO_GROUP, group_hits
from tests.features.signals import RATE_HZ, tones
from tests.learn.surveys import add, add_waveforms


def add_hits(project, count, **columns):
    hits = Hits({"time_s": np.arange(count), "channel": 1 + np.arange(count) % 4} | columns)
    add(project, Recording("run", "test", 0, count), [Block(hits)])


def add_three_kinds(project):
    rng, kind = np.random.default_rng(0), np.repeat([0, 1, 2], [300, 1200, 600])
    add_hits(
        project,
        len(kind),
        channel=np.where(kind == 0, 3, rng.integers(1, 5, len(kind))),
        amplitude_db=rng.normal(50, 5, len(kind)),
        duration_s=rng.lognormal(np.log([2e-4, 2e-4, 5e-3])[kind], 0.3),
        peak_frequency_hz=rng.normal(np.array([90e3, 40e3, 40e3])[kind], 4e3),
    )
    return kind


def test_finds_the_kinds_from_hit_parameters_and_says_what_marks_them(project):
    kind = add_three_kinds(project)
    found = group_hits(project)
    assert [len(group.rows) for group in found.groups] == pytest.approx([1200, 600, 300], abs=3)
    assert adjusted_rand_score(kind, found.group) > 0.99
    assert silhouette_score(np.c_[found.x, found.y], kind) > 0.7
    assert np.array_equal(found.groups[2].rows, found.rows[found.group == 2])
    assert "peak frequency 90 kHz. Mostly on channel 3. Mostly from" in found.groups[2].description
    assert "Mostly" not in found.groups[0].description
    assert np.array_equal(group_hits(project).x, found.x)


def test_heeds_the_filter_and_a_chosen_count(project):
    add_three_kinds(project)
    set_filter(project, HitFilter(time_s=(300, None)))
    found = group_hits(project, 5)
    assert found.rows.tolist() == list(range(300, 2100))
    assert len(found.groups) == 5
    assert (found.group == NO_GROUP).any()


def test_waveforms_part_what_the_parameters_cannot(project):
    rng, kind = np.random.default_rng(0), np.arange(200) % 2
    add_waveforms(project, "run", tones(40e3 + 40e3 * kind, 512) + rng.normal(0, 1e-5, (200, 512)), RATE_HZ)
    assert adjusted_rand_score(kind, group_hits(project, 2).group) == 1
    assert adjusted_rand_score(kind, group_hits(project, 2, use_waveforms=False).group) < 0.2


def test_hits_that_are_all_alike_form_one_group(project):
    add_hits(project, 50, amplitude_db=np.full(50, 40))
    found = group_hits(project)
    assert [len(group.rows) for group in found.groups] == [50]
    assert np.isfinite([found.x, found.y]).all()


def test_too_little_to_go_by(project):
    with pytest.raises(InputError, match="at least 20 hits"):
        group_hits(project)
    add_hits(project, 50)
    with pytest.raises(InputError, match="neither waveforms nor parameters"):
        group_hits(project)
