from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aeinspect.features.rate_changes import rate_changes
from aeinspect.survey.classes import BUILT_IN_CLASSES, UNLABELLED, Meaning
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Block, Recording
from aeinspect.survey.windows import Window, window_of_each_hit
from aeinspect.workflow import labelling
from aeinspect.workflow.clock import clock_text, from_clock_text
from aeinspect.workflow.importing import store_recording
from aeinspect.workflow.labels import CLASSES, WINDOWS, labels
from aeinspect.workflow.project import Project
from aeinspect.workflow.proposals import proposals
from aeinspect.workflow.state import HISTORY, PREDICTIONS

EXCLUDED = 8


def add_hits(project, times_s, end_s):
    hits = Hits({"time_s": times_s, "channel": np.ones(len(times_s))})
    store_recording(project, Recording("run", "table", 0, end_s), [Block(hits)])


windows = st.builds(
    lambda recording, start, length, hit_class, channels: Window(
        recording, start, start + length, hit_class, channels
    ),
    *(st.integers(0, 1), st.integers(0, 20), st.integers(1, 12), st.sampled_from([0, 5, EXCLUDED])),
    st.sampled_from([(), (1,), (2, 3)]),
)


@given(st.lists(windows, max_size=6))
def test_overlaps_follow_the_stated_rule(drawn):
    random = np.random.default_rng(0)
    hits = Hits(
        {
            name: random.integers(*span, 150)
            for name, span in (("time_s", (0, 30)), ("channel", (1, 4)), ("recording", (0, 2)))
        }
    )
    owners = window_of_each_hit(
        hits, np.lexsort((hits["time_s"], hits["recording"])), drawn, BUILT_IN_CLASSES
    )
    for owner, time_s, channel, recording in zip(owners, *hits.columns.values(), strict=True):
        ranks = [
            (each.hit_class != EXCLUDED, each.duration_s)
            for each in drawn
            if each.recording == recording
            and each.start_s <= time_s < each.end_s
            and channel in (each.channels or [channel])
        ]
        assert min(ranks, default=None) == (
            None if owner < 0 else (drawn[owner].hit_class != EXCLUDED, drawn[owner].duration_s)
        )


def test_every_edit_is_undone_and_redone_and_is_in_the_history(project):
    add_hits(project, np.arange(10.0), 10)
    steps = [
        lambda: labelling.add_windows(project, [Window(0, 2, 8, 5)]),
        lambda: labelling.add_class(project, "pump", Meaning.NOISE),
        lambda: labelling.label_hits(project, np.array([0, 3]), 9),
        lambda: labelling.label_hits(project, np.array([4]), UNLABELLED),
        lambda: labelling.change_class(project, 5, "Regen", Meaning.NOISE, "#000000"),
    ]

    def seen():
        return labels(project.state).tolist(), project.state.get(CLASSES)

    states = [seen()] + [step() or seen() for step in steps]
    assert states[-1][0] == [9, -1, 5, 9, -1, 5, 5, 5, -1, -1]
    assert [project.undo() or seen() for _ in steps] == states[-2::-1]
    assert [project.redo() or seen() for _ in steps] == states[1:]
    project.close()
    with Project(project.path) as reopened:
        assert (
            labels(reopened.state).tolist() == states[-1][0]
            and len(reopened.state.table(HISTORY)["what"]) == 16
        )


def test_undo_keeps_a_class_that_predictions_point_to(project):
    add_hits(project, [1.0], 2)
    labelling.add_class(project, "pump", Meaning.NOISE)
    with project.transaction() as change:
        change.write(
            PREDICTIONS, {"hit_class": np.array([9], np.int16), "confidence": np.ones(1, np.float32)}
        )
    project.undo()
    assert project.state.get(CLASSES)[9].name == "pump"


def test_corrosion_cannot_be_made_noise_nor_a_name_used_twice(project):
    with pytest.raises(InputError, match="stays a finding"):
        labelling.change_class(project, 0, "corrosion", Meaning.NOISE, "#000000")
    for name in ("Drop back", "unknown", " "):
        with pytest.raises(InputError):
            labelling.add_class(project, name, Meaning.NOISE)
    assert project.state.get(CLASSES) == BUILT_IN_CLASSES


def test_starting_one_window_ends_the_one_that_is_running(project):
    add_hits(project, [1.0], 50)
    for hit_class, now_s in ((0, 10), (5, 20), (5, 30), (3, 40)):
        labelling.toggle_running_window(project, hit_class, 0, now_s)
    labelling.end_running_windows(project)
    assert project.state.get(WINDOWS) == (Window(0, 10, 20, 0), Window(0, 20, 30, 5), Window(0, 40, 50, 3))


def test_a_raised_rate_is_proposed_and_a_steady_clumped_one_is_not(project):
    random = np.random.default_rng(1)

    def events(rate, start_s, end_s):
        return np.repeat(random.uniform(start_s, end_s, random.poisson(rate * (end_s - start_s))), 8)

    assert sum(len(rate_changes(np.sort(events(0.5, 0, 3000)), 0, 3000)) > 2 for _ in range(10)) <= 1
    add_hits(project, np.r_[events(0.5, 0, 3000), events(4, 1000, 1200)], 3000)
    assert [(each.start_s, each.end_s) for each in proposals(project.state)] == [
        pytest.approx((1000, 1200), abs=3)
    ]


def test_two_sources_with_a_slower_one_between_them_are_proposed_apart(project):
    random = np.random.default_rng(2)
    periods = ((1, 0, 3000), (10, 1000, 1100), (1.5, 1100, 1300), (8, 1300, 1400))
    times_s = [
        random.uniform(start_s, end_s, int(rate * (end_s - start_s))) for rate, start_s, end_s in periods
    ]
    add_hits(project, np.concatenate(times_s), 3000)
    assert [each.start_s for each in proposals(project.state)] == pytest.approx([1000, 1100, 1300], abs=5)


def test_a_time_of_day_is_read_across_midnight():
    recording = Recording("night", "table", 0, 7200, datetime(2026, 3, 1, 23, 30))
    assert from_clock_text(recording, "00:10:05.5", 3600) == 2405.5
    assert (from_clock_text(recording, "23:45", 3600), clock_text(recording, 2405.5)) == (900, "00:10:05")


def test_a_copy_is_whole_and_never_replaces_an_open_project(project, tmp_path):
    add_hits(project, [1.0, 2.0], 3)
    project.copy_to(tmp_path / "copy.h5")
    with Project(tmp_path / "copy.h5") as copy:
        assert copy.state.hits["time_s"].tolist() == [1, 2]
        with pytest.raises(InputError, match="open in another program"):
            project.copy_to(copy.path)
