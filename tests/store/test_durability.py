import errno
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from aeinspect.store.disk import Disk
from aeinspect.survey.errors import InputError
from aeinspect.workflow.project import Project
from tests.store import faults


def test_kills_lose_no_acknowledged_edit(tmp_path):
    faults.kill_trials(tmp_path, trials=8, seed=1)
    assert faults.checked_steps(tmp_path / "killed 0.h5") > 0


def test_power_loss_loses_no_acknowledged_edit(tmp_path):
    faults.power_loss_trials(tmp_path, trials=50, seed=1)
    assert faults.checked_steps(tmp_path / "powered.h5") == 7


def test_the_power_loss_trials_notice_a_store_without_recovery(tmp_path, monkeypatch):
    monkeypatch.setattr("aeinspect.store.journal._read_journal", lambda disk: None)
    with pytest.raises((AssertionError, InputError, OSError, KeyError)):
        faults.power_loss_trials(tmp_path, trials=50, seed=1)


def test_a_full_disk_loses_nothing_and_work_goes_on(tmp_path):
    faults.full_disk_trials(tmp_path, trials=15, seed=1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("failing_sync", [0, 1, 2])
def test_what_is_shown_after_a_failed_sync_is_what_the_file_holds(tmp_path, failing_sync):
    class FlakyDisk(Disk):
        syncs = 0

        def sync(self):
            FlakyDisk.syncs += 1
            if FlakyDisk.syncs == 4 + failing_sync:
                raise OSError(errno.EIO, "Input/output error")

    path = tmp_path / "flaky.h5"
    Project.create(path).close()
    with Project(path, disk_type=FlakyDisk) as project:
        faults.do_step(project, 0)
        try:
            faults.do_step(project, 1)
        except InputError as error:
            assert "not saved" in str(error)
        assert faults.steps_done(project) == faults.checked_steps(path, read_only=True)
        for _ in range(3):
            faults.do_step(project, faults.steps_done(project))
        shown = faults.steps_done(project)
    assert faults.checked_steps(path) == shown


def test_a_second_program_reads_whole_states_and_cannot_write(tmp_path):
    path = tmp_path / "shared.h5"
    Project.create(path).close()
    words = [sys.executable, "-m", "tests.store.faults", path]
    with subprocess.Popen(words, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as writer:
        try:
            while int(writer.stdout.readline()) < 3:
                pass
            with Project(path) as second:
                with pytest.raises(InputError, match="open in another program"):
                    faults.do_step(second, 1)
                seen = [faults.checked_steps(path, read_only=True) for _ in range(4)]
                rows = np.arange(len(second.state.hits))
                assert np.array_equal(second.waveforms(rows).samples, faults.samples_of(rows).ravel())
        finally:
            writer.kill()
    assert seen == sorted(seen)
    assert faults.checked_steps(path) >= seen[-1]
