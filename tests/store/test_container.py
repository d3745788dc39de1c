import errno
import json
from dataclasses import dataclass

import h5py
import numpy as np
import pytest

from aeinspect.store.disk import Disk
from aeinspect.survey.arrays import Array
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Block
from aeinspect.survey.waveforms import Waveforms
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import Slot
from tests.store import faults


@dataclass(frozen=True)
class Parts:
    name: str
    score: float
    arrays: dict[str, Array]


PARTS = Slot("parts", tuple[Parts, ...], ())


def filled(path, steps=3):
    with Project.create(path) as project:
        for step in range(steps):
            faults.do_step(project, step)
    return path


def test_a_project_is_one_ordinary_hdf5_file(tmp_path):
    path = filled(tmp_path / "罐 #7 a.h5")
    assert list(tmp_path.iterdir()) == [path]
    with h5py.File(path) as plain:
        assert plain.attrs["format_version"] == 1
        assert len(plain["tables/hits/time_s"]) == 120
        assert json.loads(plain["records/windows/json"][()])[0]["start_s"] == 1


def test_records_round_trip_and_kept_arrays_are_not_written_again(project):
    big = Parts("a/b <b>名", float("inf"), {"w/x": np.arange(500_000.0), "none": np.empty((0, 3), np.int8)})
    project.edit("One", {PARTS: (big,)})
    size = project.path.stat().st_size
    project.edit("Two", {PARTS: (Parts("$array", 1.0, {"$array": np.ones(2)}), big)})
    project.close()
    assert project.path.stat().st_size < size + 50_000
    with Project(project.path) as reopened:
        small, again = reopened.state.get(PARTS)
    assert (again.name, again.score, again.arrays["none"].shape) == (big.name, big.score, (0, 3))
    assert np.array_equal(again.arrays["w/x"], big.arrays["w/x"])
    assert small.arrays["$array"].tolist() == [1, 1]


def test_objects_are_refused_rather_than_pickled(project):
    with pytest.raises(TypeError):
        project.edit("Bad", {PARTS: (Parts("x", 0.0, {"o": np.array([object()])}),)})
    assert project.state.get(PARTS) == () and not project.undo_stack


def test_waveforms_of_any_length_and_type_come_back_in_the_order_asked(project):
    whole = [np.arange(5, dtype=np.int16), np.empty(0, np.int16), np.arange(3, dtype=np.int16)]
    with project.transaction() as change:
        hits = Hits({"time_s": [3, 1, 2, 0], "channel": [1] * 4})
        change.append_block(0, Block(hits, Waveforms.of(whole, 2.0, 1e6), np.array([0, 1, 3])))
        late = Hits({"time_s": [9], "channel": [2], "counts": [7]})
        change.append_block(0, Block(late, Waveforms.of([np.array([0.25, 0.5])], 1.0, 5e5, 1), np.array([0])))
    found = project.waveforms(np.array([4, 3, 1, 0]))
    assert [found.volts(index).tolist() for index in range(4)] == [
        [0.25, 0.5],
        [0, 2, 4],
        [],
        [0, 2, 4, 6, 8],
    ]
    assert np.array_equal(project.state.hits["counts"], [np.nan] * 4 + [7], equal_nan=True)


def test_a_failed_transaction_changes_no_byte(tmp_path):
    path = filled(tmp_path / "a.h5")
    before = path.read_bytes()
    with Project(path) as project, pytest.raises(ZeroDivisionError), project.transaction() as change:
        change.append_waveforms(Waveforms.of(np.ones((300, 5000), np.int16), 1.0, 1.0))
        raise ZeroDivisionError
    assert path.read_bytes() == before


def test_hits_past_the_limit_are_refused(project, monkeypatch):
    monkeypatch.setattr("aeinspect.workflow.transaction.MOST_HITS", 100)
    with pytest.raises(InputError, match="at most 100 hits"):
        faults.do_step(project, 0)
    assert not len(project.state.hits)


def test_a_newer_format_is_refused_by_name_and_left_alone(tmp_path):
    path = filled(tmp_path / "future.h5")
    with h5py.File(path, "r+") as plain:
        plain.attrs["format_version"], plain.attrs["written_by"] = 99, np.bytes_("7.1.0")
    before = path.read_bytes()
    with pytest.raises(InputError, match=r"future\.h5.*aeinspect 7\.1\.0.*format 99"):
        Project(path)
    assert path.read_bytes() == before


def test_other_files_are_refused_and_left_alone(tmp_path):
    with h5py.File(tmp_path / "other.h5", "w") as other:
        other["data"] = [1]
    (tmp_path / "text.h5").write_text("hello")
    whole = filled(tmp_path / "whole.h5").read_bytes()
    (tmp_path / "half.h5").write_bytes(whole[: len(whole) // 2])
    for name, cause in [
        ("other", "not an aeinspect"),
        ("text", "not an aeinspect"),
        ("half", "not copied in full"),
    ]:
        path = tmp_path / f"{name}.h5"
        before = path.read_bytes()
        with pytest.raises(InputError, match=cause):
            Project(path)
        assert path.read_bytes() == before


def test_a_read_only_drive_opens_for_review(tmp_path):
    class ReadOnlyDrive(Disk):
        def __init__(self, path, mode):
            if mode != "rb":
                raise OSError(errno.EROFS, "Read-only file system")
            super().__init__(path, mode)

    with Project(filled(tmp_path / "a.h5"), disk_type=ReadOnlyDrive) as project:
        assert len(project.waveforms(np.arange(120))) == 120
        with pytest.raises(InputError, match="read-only"):
            faults.do_step(project, 3)


def test_a_new_project_is_removed_when_its_first_work_fails(tmp_path):
    with pytest.raises(InputError), Project.opened_or_created(tmp_path / "new.h5"):
        raise InputError("not a recording")
    assert not list(tmp_path.iterdir())
